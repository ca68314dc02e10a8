import process from "node:process";
import { expect, test } from "vitest";
import { expectRan, session, shell } from "../support/host.ts";
import { claude } from "../support/host_process.ts";
import { builtPlugin, newRepository, read, run } from "../support/projects.ts";
import { commandsOf } from "../support/skills.ts";

const plugin = () => builtPlugin("zirkel");
const solving = () => ({
  prompt: "/zirkel:zirkel-solve it's slow",
  args: ["--plugin-dir", plugin()],
  allowed: ["Read"],
});
const steps = () =>
  commandsOf("zirkel", "zirkel-solve", plugin()).map((command) =>
    shell(command.replace(/\bRUN\b/, "r").replace("run-start", "run-start --run r"))
  );
const holds = ({ hooks }) =>
  hooks.filter(({ hook_event, stdout }) => hook_event === "Stop" && stdout.includes('"decision":"block"'));

test("a solve that is cut short is held once; another session resumes it, and ends freely", () => {
  const root = newRepository();
  const [start, clarify, ...rest] = steps();
  const cut = session(root, [start, clarify], solving());
  expect(holds(cut)).toHaveLength(1);
  expect(cut.told).toContain("no recorded check for Decompose (decompose), Execute");
  const resumed = session(root, [start, ...rest], solving());
  expectRan(...resumed.results);
  expect([resumed.results[0].text.includes('"resumed":true'), holds(resumed)]).toEqual([true, []]);
  expect(JSON.parse(read(root, ".zirkel/runs/r/state.json"))).toMatchObject({ phase: "Done", explore_ran: true });
});

test("never calling the guard is held, and a pause is not", () => {
  expect(holds(session(newRepository(), [], solving()))).toHaveLength(1);
  const [start, clarify] = steps();
  const blocking = shell(clarify.input.command.replace('"blocking": false', '"blocking": true'));
  expect(holds(session(newRepository(), [start, blocking], solving()))).toEqual([]);
});

const gives = (input) => [{ tool: "StructuredOutput", input }];
const FAILS = [{ fail: 400 }];

/** What the workflow returned, or else all that the model was told. */
function workflow(name, args, agents = {}) {
  const script = { MAIN: [{ tool: "Workflow", input: { name: `zirkel:${name}`, args } }], ...agents };
  const { status, requests } = claude(["-p", "Go.", "--plugin-dir", plugin(), "--allowedTools", "Workflow"], {
    cwd: newRepository(),
    script,
  });
  expect(status).toBe(0);
  const told = requests.findLast(({ marker }) => marker === "MAIN").messages.flatMap(({ content }) => content).map((
    block,
  ) => block.text ?? block.content ?? block).join("\n");
  return JSON.parse(/<result>([^]*?)<\/result>/.exec(told)?.[1] ?? JSON.stringify(told));
}

function guard(cwd, check, input, ...args) {
  const { stdout } = run(process.execPath, [`${plugin()}/scripts/zirkel.js`, check, ...args], {
    cwd,
    input: JSON.stringify(input),
  });
  expect(JSON.parse(stdout)).toMatchObject({ ok: true });
  return JSON.parse(stdout);
}

const BRANCHES = {
  "ambitious angle": FAILS,
  "Propose one": gives({ name: "Cache", description: "Keep reports" }),
  "Score this approach": gives({ feasibility: 8, impact: 7, risk: 2, biggest_blocker: "Expiry" }),
};

test("explore-branches takes args as a string, and leaves out a branch whose agent returns null", () => {
  const { branches, unmeasured } = workflow("explore-branches", '{"task": "Speed up"}', BRANCHES);
  expect([guard(newRepository(), "branch-scores", { branches }).result.scored.length, unmeasured]).toEqual([2, [
    "ambitious",
  ]]);
});

test("reason-verify takes plain words, and its attempts are compared", () => {
  const agents = {
    "by forward": gives({ reasoning: "r", answer: "1" }),
    "by backward": gives({ reasoning: "r", answer: "2" }),
    "by constraint": FAILS,
  };
  const { attempts, unmeasured } = workflow("reason-verify", "How many?", agents);
  expect([guard(newRepository(), "self-consistency", { attempts }).result.agreement, unmeasured]).toEqual(["split", [
    "constraint mapping",
  ]]);
});

test("optimize-instruction picks the guard's winner, and names itself on malformed args", () => {
  const { candidates, winner, checklist } = workflow("optimize-instruction", {
    task: "Label",
    cases: [{ input: "a", expected: "b" }],
  }, {
    "Draft a question": gives({ instruction: "zebra stripes" }),
    "Draft a": gives({ instruction: "plain" }),
    "Critique this": gives({ checklist: [..."abcd"].map((criterion) => ({ criterion, pass: true })) }),
    "zebra stripes": gives({ score: 1 }),
    "Score this": gives({ score: 0 }),
  });
  const root = newRepository();
  expect([winner, guard(root, "candidates", { candidates }).result.winner]).toEqual([
    "question-based",
    "question-based",
  ]);
  guard(root, "critique", { checklist });
  expect(workflow("optimize-instruction", "{oops")).toContain(
    "zirkel:optimize-instruction cannot read its args. Call it with",
  );
});

test("solve stops after two revisions, and the guard accepts all that it returns", () => {
  const stage = (id, ...dependsOn) => ({ id, name: id, input_contract: "i", output_contract: "o", dependsOn });
  const { status, still_weak, checks } = workflow("solve", "Speed up", {
    ...BRANCHES,
    "List what is uncertain": gives({ flagged_uncertainties: [], known_facts: [], several_approaches: true }),
    "Cut the work": gives({ stages: [stage("a"), stage("b", "a")] }),
    "Carry out this stage": gives({ mode: "ground-evidence", output: "text" }),
    "Judge this result": gives({ criteria: [2, 5, 5].map((score, index) => ({ criterion: `c${index}`, score })) }),
    "Fix only": gives({ result: "better", changes: [{ criterion: "c0", change: "More" }] }),
  });
  expect([status, still_weak.length, checks.filter(({ check }) => check === "revise-report").length]).toEqual([
    "done",
    1,
    2,
  ]);
  const root = newRepository();
  guard(root, "run-start", { raw_task: "Speed up" }, "--run", "r");
  expect(checks.map(({ check, input }) => guard(root, check, input, "--run", "r")).at(-1).run.unchecked).toEqual([]);
});
