// The built mutation_harden, with the real StrykerJS.
import { spawn } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { builtPlugin, cleanEnv, git, newRepository, read, REPO, run, tempFolder, write } from "./support/projects.ts";

const script = (name) => join(builtPlugin("zeugnis"), `scripts/${name}.js`);
const RECORDS = "analysis/zeugnis/mutation/r/records";
const SOURCE =
  "export function open(name) {\n  return name.length;\n}\nexport function isAdult(age) {\n  return age >= 18;\n}\n";

function sample(files) {
  const root = newRepository(join(tempFolder(), "my project"), {
    ".gitignore": "node_modules\n",
    "package.json": '{ "type": "module", "scripts": { "test": "vitest run" } }',
    "src/[id].js": SOURCE,
    ...files,
  });
  symlinkSync(join(REPO, "node_modules"), join(root, "node_modules"));
  return root;
}

function harden(root, status, ...args) {
  const result = run("node", [script("mutation_harden"), ...args, "--run-id", "r", "--json"], { cwd: root });
  expect(result.status, result.stdout + result.stderr).toBe(status);
  return JSON.parse(result.stdout);
}

test("a false survivor is caught, and a true one is killed, proven and recorded", () => {
  const head = 'import { beforeAll, expect, test } from "vitest";\nimport { isAdult, open } from "../src/[id].js";\n';
  const root = sample({
    "test/a.test.js": `${head}beforeAll(() => void open("db").toFixed());
test("ages", () => expect([isAdult(30), isAdult(3)]).toEqual([true, false]));\n`,
  });
  const { shards } = harden(root, 0, "run", "--jobs", "1", "--recheck", "0");
  const { mutants } = JSON.parse(read(root, shards[0].results));
  expect(mutants.find(({ line }) => line === 1)).toMatchObject({ toolStatus: "survived", status: "killed" });
  const alive = mutants.filter(({ status }) => status !== "killed");
  expect(alive.map(({ diff }) => diff)).toEqual(["-  return age >= 18;\n+  return age > 18;"]);
  expect(git(root, "status", "--porcelain")).toBe("");

  write(root, { "test/edge.test.js": `${head}test("edge", () => expect(isAdult(18)).toBe(true));\n` });
  expect(harden(root, 0, "prove", alive[0].id, "--test", "test/edge.test.js").proofs)
    .toMatchObject([{ verdict: "killed", cleanExit: 0, mutantExit: 1 }]);
  harden(root, 0, "run", "--remeasure", "--jobs", "1", "--recheck", "0");
  expect(harden(root, 0, "report")).toMatchObject({ kills: 1, before: { survived: 1 }, after: { score: 1 } });

  const record = ["record-pass-result", ".", "--pass-json", `${RECORDS}/pass.json`];
  expect(JSON.parse(run("node", [script("cycle_engine"), ...record], { cwd: root }).stdout).closed).toBe(1);
  harden(root, 0, "report");
  expect(JSON.parse(read(root, `${RECORDS}/pass.json`)).outcomes).toEqual([]);
});

test("after kill -9 the tool ends too, the tree is unchanged, and the shard is incomplete", async () => {
  const beat = join(tempFolder(), "beat");
  const root = sample({
    "check.sh": `[ -z "$__STRYKER_ACTIVE_MUTANT__" ] || while :; do echo >> '${beat}'; sleep 0.1; done`,
  });
  const args = ["run", "src", "--test-command", "sh check.sh", "--jobs", "1", "--run-id", "r"];
  const child = spawn(process.execPath, [script("mutation_harden"), ...args], {
    cwd: root,
    env: cleanEnv(),
    stdio: "ignore",
  });
  await expect.poll(() => existsSync(beat), { timeout: 90_000 }).toBe(true);
  child.kill("SIGKILL");
  let last;
  const hasStopped = () => last === (last = readFileSync(beat).length);
  await expect.poll(hasStopped, { interval: 1000, timeout: 30_000 }).toBe(true);
  expect(git(root, "status", "--porcelain")).toBe("");
  expect(harden(root, 1, "collect")).toMatchObject({ complete: false, counts: { notChecked: 6, score: null } });
  expect(read(root, "analysis/zeugnis/mutation/r/shards/stryker/src/[id].js")).toBe(SOURCE);
});
