import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { readText, statOf } from "#kit/fs/files.ts";
import { projectAt } from "#kit/project/project.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { runningCalls } from "#kit/project/open_calls.ts";
import { script } from "./uninstall.ts";

const RECORDS = { "state/.gitignore": "# Riegel\n*\n", "state/trace/trace-20260101.jsonl": "" };

const left = ({ root }: Scratch): string[] => ["harness", "state"].filter((name) => statOf(join(root, name)));

selftest(import.meta, {
  async "removes the install and its records, and keeps the other settings"() {
    const scratch = scratchProject(RECORDS);
    await scratch.run(script);
    assert.deepEqual(left(scratch), []);
    assert.equal(readText(join(scratch.root, ".claude/settings.json")), '{\n  "model": "opus"\n}');
    assert.equal((await scratch.run(script)).out, "Nothing of Riegel is here.\n");
  },
  async "keeps the records when asked to"() {
    const scratch = scratchProject(RECORDS);
    await scratch.run(script, "--keep-records");
    assert.deepEqual(left(scratch), ["state"]);
  },
  async "keeps a state/ of the project's own"() {
    const scratch = scratchProject({ "state/store.ts": "" });
    await scratch.run(script);
    assert.deepEqual(left(scratch), ["state"]);
  },
  async "keeps a harness/ of the project's own, and the lines that name it"() {
    const eslint = 'export default [{ ignores: ["harness/**"] }];\n';
    const scratch = scratchProject({ ".claude/settings.json": "{}", "eslint.config.js": eslint });
    rmSync(join(scratch.root, "harness"), { recursive: true });
    scratch.write({ "harness/bench.py": "" });
    assert.equal((await scratch.run(script)).out, "Nothing of Riegel is here.\n");
  },
  async "does not take a team's own guard along until git has it"() {
    const scratch = scratchProject();
    scratch.write({ "harness/local/no_tags.ts": "// Ours.\n" });
    assert.match((await scratch.run(script)).err, /no copy of your harness\/local\/no_tags\.ts/);
    assert.deepEqual(left(scratch), ["harness"]);
    scratch.git("add", "harness/local");
    await scratch.run(script);
    assert.deepEqual(left(scratch), []);
  },
  async "changes nothing in a dry run"() {
    const scratch = scratchProject();
    assert.match((await scratch.run(script, "--dry-run")).out, /^remove harness$/m);
    assert.equal(scratch.git("status", "--porcelain"), "");
  },
  async "changes nothing when the settings do not parse"() {
    const scratch = scratchProject({ ".claude/settings.json": "{" });
    assert.deepEqual([(await scratch.run(script)).code, left(scratch)], [1, ["harness"]]);
  },
  async "refuses inside an agent's running call"() {
    const scratch = scratchProject();
    const call = { v: 1 as const, session: "s", trace: { count: 0, size: 0 } };
    runningCalls.replace(projectAt(scratch.root), "call", call);
    scratch.env.CLAUDE_CODE_SESSION_ID = "s";
    assert.match((await scratch.run(script)).err, /Only a human/);
    assert.deepEqual(left(scratch), ["harness", "state"]);
  },
});
