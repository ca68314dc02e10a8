// With the installer's allow rules, and no other permission, skills and agents reach their scripts.
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectRan, session, shell, subagent } from "../support/host.ts";
import { claude, hostHome, jsonLines } from "../support/host_process.ts";
import { launcher, newRepository, read, riegel, write } from "../support/projects.ts";
import { commandsOf } from "../support/skills.ts";

const LOCAL = ".claude/settings.local.json";

function installed(...flags) {
  const root = newRepository();
  expect(riegel(["install", root, ...flags]).status).toBe(0);
  return root;
}

const gives = (input) => [{ tool: "StructuredOutput", input }];

/** Solves with a workflow for Explore, and returns the calls that would have needed the user's approval. */
function promptsOfSolve(root) {
  const folder = join(root, ".claude/skills/zirkel");
  const [start, clarify, ...rest] = commandsOf("zirkel", "zirkel-solve", folder).map((command) =>
    shell(command.replace(/\bRUN\b/, "r").replace("run-start", "run-start --run r"))
  );
  const MAIN = [
    start,
    clarify,
    { tool: "Skill", input: { skill: "zirkel:zirkel-explore-branches" } },
    { tool: "Workflow", input: { name: "zirkel:explore-branches", args: { task: "Speed up", cap: 1 } } },
    { say: "Waiting." },
    { tool: "Skill", input: { skill: "zirkel:zirkel-reason-verify" } },
    ...rest,
  ];
  const { stdout, requests } = claude(
    [
      "-p",
      "/zirkel:zirkel-solve it is slow",
      "--permission-mode",
      "default",
      "--output-format",
      "stream-json",
      "--verbose",
    ],
    {
      cwd: root,
      home: hostHome(root),
      script: {
        MAIN,
        "Propose one": gives({ name: "Cache", description: "Keep reports" }),
        "Score this approach": gives({ feasibility: 8, impact: 7, risk: 2, biggest_blocker: "Expiry" }),
      },
    },
  );
  expect(JSON.stringify(requests[0]), "the path that the skill shows").toContain(`${folder}/scripts/zirkel.js`);
  return jsonLines(stdout).flatMap(({ permission_denials = [] }) => permission_denials);
}

test("a whole solve needs no prompt with the rules, and does without them", () => {
  expect(promptsOfSolve(installed())).not.toEqual([]);
  const root = installed("--allow-scripts");
  expect(promptsOfSolve(root)).toEqual([]);
  expect(JSON.parse(read(root, ".zirkel/runs/r/state.json"))).toMatchObject({
    phase: "Done",
    execute: { stages: [{ output: expect.any(String) }, { revisions: [{ criterion: "complete" }] }] },
  });
});

test("the adept needs none, while a script that runs the project's commands still does", () => {
  const root = installed("--allow-scripts");
  const script = (path, words) => shell(`node "${root}/.claude/skills/${path}" ${words}`);
  const ADEPT = [
    script("spire/scripts/adept.js", "new auth --summary Login"),
    script("arbeitsplan/scripts/compile_spec.js", "--template"),
    script("takt/scripts/takt.js", "mark done"),
  ];
  const { agents } = session(root, [subagent("spire:adept", "ADEPT")], {
    agents: { ADEPT },
    allowed: ["Read"],
    home: hostHome(root),
  });
  const [own, ...others] = agents.ADEPT.results;
  expectRan(own);
  expect(others.map(({ failed }) => failed)).toEqual([true, true]);
});

test("the rules outlast an upgrade, and go without a trace", () => {
  const root = newRepository(undefined, { justfile: "workpad-folder:\n  echo notes\n" });
  const mine = '{ "permissions": { "allow": ["Bash(ls)"] } }\n';
  write(root, { [LOCAL]: mine });
  const rules = (...flags) => (riegel(["install", root, ...flags]), JSON.parse(read(root, LOCAL)).permissions.allow);
  const all = rules("--allow-scripts");
  expect(all.join()).toContain("zirkel.js");
  expect(all.join()).not.toMatch(/spire|arbeitsplan|mutation.harden|rig[.:]/);
  expect([rules(), rules("--no-allow-scripts"), rules("--allow-scripts")]).toEqual([all, ["Bash(ls)"], all]);
  expect(launcher(root, ["uninstall"]).status).toBe(0);
  expect(read(root, LOCAL)).toBe(mine);
});
