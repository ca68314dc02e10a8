import assert from "node:assert/strict";
import { filesBelow, readText } from "#kit/fs/files.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { readDomains } from "../lib/domains.ts";
import { driftOf } from "../lib/drift.ts";
import { script } from "./adept.ts";

const AUTH = ".workpad/adepts/auth";

async function withAuth(...more: string[]): Promise<Scratch> {
  const project = scratchProject();
  await project.run(script, "new", "auth", "--summary", 'Login: "the" chain', "--covers", "src/*", ...more);
  return project;
}

selftest(import.meta, {
  async "a new domain reads back, passes lint, is found by path, and is not made twice"() {
    const project = await withAuth();
    assert.equal(readDomains(`${project.root}/.workpad`)[0].summary, 'Login: "the" chain');
    const answers = [["lint"], ["which", "src/a/b.ts"], ["which", "README.md"], ["new", "auth", "--summary", "x"], [
      "new",
      "../x",
      "--summary",
      "x",
    ]];
    for (const [index, args] of answers.entries()) {
      assert.equal((await project.run(script, ...args)).code, index < 2 ? 0 : 1, args.join(" "));
    }
  },
  async "a handoff resets the drift, and loses neither an earlier one nor an entry of the same hour"() {
    const project = await withAuth();
    for (const text of ["one", `two ghp_${"a1B2c3D4e".repeat(4)}`]) {
      for (const verb of ["handoff", "journal"]) await project.run(script, verb, "auth", "--text", text);
    }
    const journal = filesBelow(`${project.root}/${AUTH}/journal`).map((name) =>
      readText(`${project.root}/${AUTH}/journal/${name}`)
    );
    assert.deepEqual([journal.length, /ghp_a/.test(journal.join() + readText(`${project.root}/${AUTH}/handoff.md`))], [
      3,
      false,
    ]);
    assert.deepEqual(driftOf(project.root, readDomains(`${project.root}/.workpad`)), [{
      count: 0,
      since: project.git("rev-parse", "HEAD").trim(),
    }]);
  },
  async "neither the workpad nor what the handoff saw is drift"() {
    const project = await withAuth("--covers", ".");
    const drift = (): unknown[] =>
      [true, false].map((singly) => driftOf(project.root, readDomains(`${project.root}/.workpad`), singly)[0]).map((
        each,
      ) => "count" in each && each.count);
    project.write({ "src/app.ts": "edited\n", 'src/ü "new".ts': "new\n" });
    project.git("rm", "-q", "README.md");
    await project.run(script, "handoff", "auth", "--text", "Seen.");
    for (const text of ["half\n", "edited\n"]) {
      project.write({ "src/app.ts": text });
      project.commit();
    }
    await project.run(script, "journal", "auth", "--text", "More.");
    project.commit();
    assert.deepEqual(drift(), [0, 0]);
    project.write({ 'src/ü "new".ts': "later\n" });
    project.commit();
    assert.deepEqual(drift(), [1, 1]);
  },
  async "moves legacy files, and overwrites none"() {
    const project = await withAuth();
    project.write({ [`${AUTH}/2026-01-01-09-a.md`]: "old", [`${AUTH}/journal/2026-01-01-09-a.md`]: "new" });
    await project.run(script, "migrate");
    assert.deepEqual(filesBelow(`${project.root}/${AUTH}`), [
      "CLAUDE.md",
      "journal/2026-01-01-09-a-2.md",
      "journal/2026-01-01-09-a.md",
      "key-files.md",
    ]);
  },
  async "lint finds a long index, dead key files and covers, and a dangling relation"() {
    const project = await withAuth("--related", "gone", "--covers", "old/");
    project.write({
      [`${AUTH}/CLAUDE.md`]: readText(`${project.root}/${AUTH}/CLAUDE.md`) + "x\n".repeat(60),
      [`${AUTH}/key-files.md`]:
        "- `src/app.ts:3` starts, see `a/b.ts`\n- `src/gone.ts`\n| lib/gone.py | x |\n- `login()` is a function\n- Note e.g. this\n- `src/*.ts`\n",
    });
    const rules = (await project.run(script, "lint")).out.match(/:\d+ [\w-]+/g);
    assert.deepEqual(rules, [
      ":1 index-too-long",
      ":1 dangling-related",
      ":1 dead-covers",
      ":2 dead-key-file",
      ":3 dead-key-file",
    ]);
  },
  async "init names the workpad, and replaces nothing"() {
    const project = scratchProject();
    await project.run(script, "init", "--workpad", "my notes", "--text", "Ours");
    assert.match((await project.run(script, "workpad")).out, /my notes \(from .claude/);
    assert.match((await project.run(script, "init", "--text", "Again")).err, /exists already/);
  },
});
