// A two-candidate run in the real Claude Code, from its spec to a landed commit.
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { sampleSpec } from "../../plugins/arbeitsplan/lib/spec/sample.ts";
import { exists, expectRan, readFile, session, shell, subagent, writeFile } from "../support/host.ts";
import { claude, hostHome } from "../support/host_process.ts";
import { builtPlugin, git, installedProject, newRepository, read, run, write } from "../support/projects.ts";

const SPEC = sampleSpec();
SPEC.problem.acceptance[0].check = "node test/check.js";
SPEC.phases[0].angles = ["@@ONE", "@@TWO"];
SPEC.phases[1].cannotCheck = "@@JUDGE";
const FOLDER = `analysis/arbeitsplan/${SPEC.runId}`;
const FILES = {
  "src/tries.js": "module.exports = 1;\n",
  "test/check.js": 'process.exit(require("../src/tries.js") === 3 ? 0 : 1);\n',
};
const GOOD = "module.exports = 3;\n";
const ACCEPTED = JSON.stringify({ "change-1": { verdict: "accepted", reason: "It stops at three." } });
const allowed = "Bash Read Write Agent Skill Workflow".split(" ");

function alone() {
  const plugin = builtPlugin("arbeitsplan");
  return { root: newRepository(undefined, FILES), plugin, options: { args: ["--plugin-dir", plugin] } };
}

function installed() {
  const root = installedProject(FILES);
  return { root, plugin: join(root, "harness/plugins/arbeitsplan"), options: { home: hostHome(root) } };
}

const rewrite = (path, text) => [readFile(path), writeFile(path, text)];
const refusal = (text) => ({ failed: true, text: expect.stringMatching(new RegExp(`\\[run_guard\\] .*${text}`)) });

test.each([alone, installed].map((setUp) => [setUp.name, setUp]))("from spec to landed commit, %s", (_, setUp) => {
  const { root, plugin, options } = setUp();
  const work = `${root}.arbeitsplan/${SPEC.runId}`;
  const step = (words) => shell(`node "${plugin}/scripts/arbeitsplan.js" ${words}`);
  write(root, { "README.md": "Unsaved.\n" });
  const { results, agents } = session(root, [
    { tool: "Skill", input: { skill: "arbeitsplan:arbeitsplan-run" } },
    writeFile(`${root}/${FOLDER}/workflow.json`, JSON.stringify(SPEC)),
    step(`open ${SPEC.runId}`),
    subagent("arbeitsplan:candidate", "ONE"),
    subagent("arbeitsplan:candidate", "TWO"),
    subagent("arbeitsplan:candidate", "TWO"),
    step("next"),
    writeFile(`${work}/referee-1/verdict.json`, ACCEPTED),
    subagent("arbeitsplan:referee", "JUDGE"),
    step("next"),
    step("land --message 'Try three times'"),
  ], {
    ...options,
    allowed,
    agents: {
      ONE: [
        ...rewrite(`${work}/build-1/src/tries.js`, GOOD),
        shell(`cd ${work}/build-1 && mkdir -p src/tmp && node test/check.js && rm -rf src/tmp && git status --short`),
        shell(`echo > ${work}/build-1/test/check.js`),
        shell(`echo > ${work}/build-2/src/tries.js`),
        shell("echo > src/tries.js"),
      ],
      TWO: rewrite(`${work}/build-2/src/tries.js`, "module.exports = 2;\n"),
      JUDGE: [
        readFile(`${work}/referee-1/change-1.patch`),
        writeFile(`${work}/referee-1/verdict.json`, ACCEPTED),
        readFile(`${root}/${FOLDER}/state.json`),
      ],
    },
  });
  const { ONE, TWO, JUDGE } = agents;
  expectRan(...results.filter((_, at) => at !== 5 && at !== 7), ...TWO.results);
  expectRan(...ONE.results.slice(0, 3), ...JUDGE.results.slice(0, 2));
  expect([results[5], results[7], ...ONE.results.slice(3), JUDGE.results[2]]).toMatchObject(
    ["made already", "Only a referee", "belongs to the referee", "not this agent's", "shared tree", "other agents"]
      .map(refusal),
  );
  expect(JUDGE.told).not.toMatch(/build-\d/);
  expect(git(root, "log", "-1", "--format=%s", "--name-only")).toBe("Try three times\n\nsrc/tries.js\n");
  expect(read(root, "src/tries.js")).toBe(GOOD);
  expect(git(root, "status", "--short")).toBe(" M README.md\n");
  expect(exists(root, "../project.arbeitsplan")).toBe(false);
  expect(JSON.parse(read(root, `${FOLDER}/run.json`))).toMatchObject({
    outcome: "landed",
    commit: git(root, "rev-parse", "HEAD").trim(),
    dispatches: { spent: 3, unannounced: 0 },
    candidates: [{ status: "passed", verdict: "accepted" }, { status: "failed" }],
  });
});

/** What reached the main conversation after it had started the workflow. */
function workflow({ root, options }, args, agents = {}) {
  const { requests, status } = claude(["-p", "Go.", ...options.args, "--allowedTools", ...allowed], {
    cwd: root,
    script: { MAIN: [{ tool: "Workflow", input: { name: "arbeitsplan:run", args } }], ...agents },
  });
  expect(status).toBe(0);
  const { messages } = requests.findLast(({ marker }) => marker === "MAIN");
  return JSON.stringify(messages.filter(({ role }) => role !== "assistant")).replaceAll("\\", "");
}

test("the workflow runs a batch; an agent that returns null is unmeasured, and both are counted", () => {
  const project = alone();
  const { root, plugin } = project;
  const step = (...words) => {
    const ran = run(process.execPath, [`${plugin}/scripts/arbeitsplan.js`, ...words], { cwd: root });
    expect(ran.status, ran.stderr).toBe(0);
    return JSON.parse(ran.stdout);
  };
  write(root, { [`${FOLDER}/workflow.json`]: JSON.stringify(SPEC) });
  const batch = step("open", SPEC.runId);
  const told = workflow(project, batch, {
    ONE: rewrite(`${batch.workFolder}/build-1/src/tries.js`, GOOD),
    TWO: [{ fail: 400 }],
  });
  expect(told).toContain('"label":"build-1","status":"answered"');
  expect(told).toContain('"label":"build-2","status":"unmeasured","why":"it gave no answer"');
  const review = step("next", "--no-wait");
  expect(review).toMatchObject({
    spent: 2,
    unannounced: 2,
    candidates: [{ status: "passed" }, { status: "unmeasured" }],
  });
  workflow(project, JSON.stringify(review), {
    JUDGE: [writeFile(`${batch.workFolder}/referee-1/verdict.json`, ACCEPTED)],
  });
  expect(step("next").accepted).toEqual(["build-1"]);
  expect(step("land").outcome).toBe("landed");
  expect(read(root, "src/tries.js")).toBe(GOOD);
});

test.each([["{not json"], [undefined], [{ dispatches: [{ label: "a" }] }]])(
  "the workflow refuses the args %j",
  (args) => {
    expect(workflow(alone(), args)).toMatch(/arbeitsplan:run: [^.]+\. Pass as args the JSON object/);
  },
);
