import { expect, test } from "vitest";
import { expectRan, expectRefused, session, shell, writeFile } from "../support/host.ts";
import { installedProject, read, write } from "../support/projects.ts";

test("a Python script deletes a day's untracked work, and undo --last restores it", () => {
  const root = installedProject({ "tidy.py": "import os, shutil\nshutil.rmtree('drafts')\nos.remove('.env')\n" });
  const work = {
    "drafts/chapter.md": "A day's work\n",
    "drafts/data/table.csv": "a,b\n1,2\n",
    ".env": "API_KEY=0123456789\n",
  };
  write(root, work);
  const { results, told, hooks } = session(root, [
    writeFile(`${root}/drafts/outline.md`, "The agent's own\n"),
    shell("python3 tidy.py"),
    shell("test ! -e drafts && harness/riegel undo"),
    shell("harness/riegel undo --last"),
  ]);
  expectRan(...results);
  expect(told).toContain("`python3 tidy.py` has wiped uncommitted work that it did not name");
  expect(hooks.some(({ stdout }) => /"systemMessage":"Riegel: `python3 tidy.py` has wiped/.test(stdout))).toBe(true);
  expect(results[2].text).toMatch(/4 files {2}python3 tidy.py/);
  for (const [path, text] of Object.entries({ ...work, "drafts/outline.md": "The agent's own\n" })) {
    expect(read(root, path)).toBe(text);
  }
});

test("the user is asked before another's work is deleted, and not before the session's own", () => {
  const root = installedProject();
  write(root, { "drafts/chapter.md": "A day's work\n" });
  const { results } = session(root, [
    shell("rm -rf drafts"),
    writeFile(`${root}/probe/a.txt`),
    shell(`python3 -c "import os; open(os.environ['PWD'] + '/probe/b.txt', 'w').write('b')"`),
    shell("rm -rf probe"),
  ]);
  expectRefused(root, results[0], "destructive_guard", "gate_ask");
  expectRan(...results.slice(1));
});
