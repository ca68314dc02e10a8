// run_guard under parallel hook processes, and the independence of its depth and cycle checks.
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { beforeAll, expect, test } from "vitest";
import { sampleSpec } from "../plugins/arbeitsplan/lib/spec/sample.ts";
import {
  builtPlugin,
  git,
  installedProject,
  launcher,
  newRepository,
  read,
  REPO,
  riegel,
  run,
  tempFolder,
  write,
} from "./support/projects.ts";
import { sendTogether } from "./support/racing.ts";

let root;

beforeAll(() => {
  root = installedProject();
});

async function race(runId, count, fieldsOf) {
  const scope = { runId, phase: "p", budget: { totalDispatches: 5 }, writeScope: ["src"] };
  write(root, { "analysis/arbeitsplan/run_scope.json": JSON.stringify(scope) });
  const calls = Array.from({ length: count }, (_, n) => {
    const { prompt, ...more } = fieldsOf(n);
    return { tool_name: "Agent", tool_input: { subagent_type: "other:worker", prompt }, ...more };
  });
  const codes = await sendTogether(root, calls);
  expect(codes.filter((code) => code !== 0 && code !== 2)).toEqual([]);
  const folder = join(root, "analysis/arbeitsplan", runId);
  const records = ["budget", "dispatch"].map((kind) => readdirSync(join(folder, kind)).length);
  const logged = read(folder, "delegation.jsonl").trim().split("\n").map((line) => JSON.parse(line));
  expect(git(root, "status", "--short", "-uall")).not.toContain(`/${runId}/`);
  return { passed: codes.filter((code) => code === 0).length, records: [...records, logged.length] };
}

test("of 20 parallel dispatches against a budget of 5, exactly 5 pass, and the others leave nothing", async () => {
  expect(await race("budget", 20, (n) => ({ prompt: `job ${n}` }))).toEqual({ passed: 5, records: [5, 5, 5] });
});

test("of identical parallel dispatches, one passes", async () => {
  expect(await race("repeat", 6, () => ({ prompt: "job" }))).toEqual({ passed: 1, records: [1, 1, 1] });
});

test("one call that several processes judge at once passes in each, and spends once", async () => {
  expect(await race("twice", 6, () => ({ prompt: "job", tool_use_id: "t" }))).toEqual({
    passed: 6,
    records: [1, 1, 1],
  });
});

test.each([
  ["depth", "MAX_DEPTH = 2", "MAX_DEPTH = 99"],
  ["cycle", "delegates && chain.includes(plugin)", "false"],
])("without the %s check, its cases fail and no others", (check, from, to) => {
  const copy = tempFolder();
  for (const path of ["package.json", "scripts/kit", "plugins/arbeitsplan"]) {
    cpSync(join(REPO, path), join(copy, path), { recursive: true });
  }
  symlinkSync(join(REPO, "node_modules"), join(copy, "node_modules"));
  const guard = "plugins/arbeitsplan/hooks/compliance/run_guard";
  write(copy, { [`${guard}.ts`]: read(copy, `${guard}.ts`).replace(from, to) });
  const tsx = join(REPO, "node_modules/tsx/dist/cli.mjs");
  const { stdout } = run(process.execPath, [tsx, `${guard}_selftest.ts`, "--no-sabotage"], { cwd: copy });
  expect([...new Set(stdout.match(/(?<=^FAIL (?:the examples of dispatch-)?)(?!the )\w+/gm))]).toEqual([check]);
});

test("a run does not land on a branch that the team profile protects", () => {
  const project = newRepository();
  expect(riegel(["install", project, "--plugins", "arbeitsplan", "--profile", "team"]).status).toBe(0);
  const spec = sampleSpec();
  spec.problem.acceptance[0].check = "true";
  spec.phases.pop();
  write(project, { "spec.json": JSON.stringify(spec) });
  git(project, "add", "-A");
  git(project, "-c", "core.hooksPath=/dev/null", "commit", "-qm", "Install");
  const step = (...words) => launcher(project, ["arbeitsplan", ...words]);
  write(JSON.parse(step("open", "spec.json").stdout).workFolder, { "build-1/src/new.ts": "export {};\n" });
  expect(step("next").status).toBe(0);
  expect(step("land")).toMatchObject({ status: 1, stderr: expect.stringMatching(/nothing has landed.*main/) });
  git(project, "switch", "-qc", "topic");
  expect(step("land")).toMatchObject({ status: 0, stderr: "" });
});

test("alone and with no run open, the plugin's hooks start no Node", () => {
  const { hooks } = JSON.parse(read(builtPlugin("arbeitsplan"), "hooks/hooks.json"));
  const cwd = newRepository();
  const codes = () =>
    Object.values(hooks).map(([{ hooks: [{ command }] }]) =>
      run("/bin/sh", ["-c", command], { cwd, env: { PATH: "/nonexistent" } }).status
    );
  expect(codes()).toEqual([0, 0, 0]);
  write(cwd, { "analysis/arbeitsplan/run_scope.json": "{}" });
  expect(codes()).not.toContain(0);
});
