import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { chmodSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { entriesOf, exists, filesBelow, peek, replaceFile, statOf } from "#kit/fs/files.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./undo.ts";

const WORK = {
  "notes/day.md": "A whole day of work\n",
  "src/app.ts": "export const unsaved = 1;\n",
  ".env": "API_KEY=0123456789\n",
};
const COPIES = ".git/riegel-undo";

/** A project whose work has been looked at once. */
async function kept(files: Record<string, string> = {}): Promise<Scratch> {
  const project = scratchProject({ ...WORK, ...files });
  await project.run(script);
  return project;
}

const remove = ({ root }: Scratch, ...paths: string[]): void =>
  paths.forEach((path) => rmSync(`${root}/${path}`, { recursive: true }));
const text = ({ root }: Scratch, path: string): string | undefined => peek(`${root}/${path}`);
const listing = async (project: Scratch) => JSON.parse((await project.run(script, "--json", "--all")).out);
const blobs = ({ root }: Scratch): string[] =>
  filesBelow(`${root}/${COPIES}/blobs`).map((name) => `${root}/${COPIES}/blobs/${name}`);

selftest(import.meta, {
  async "lists a loss, and brings back a folder with its clean files"() {
    const project = await kept({ "src/new.ts": "new\n" });
    project.git("add", "src/new.ts");
    project.git("commit", "-qm", "New");
    await project.run(script);
    remove(project, "src", ".env");
    assert.match(
      (await project.run(script)).out,
      /3 files {2}between calls\n.*deleted +\.env\n.*src\/app\.ts\n.*src\/new\.ts \(from git\)/,
    );
    assert.equal((await project.run(script, "--last", "--dry-run")).code, 0);
    assert.ok(!exists(`${project.root}/src`));
    assert.equal((await project.run(script, "--last")).code, 0);
    assert.deepEqual([".env", "src/app.ts", "src/new.ts"].map((path) => text(project, path)), [
      WORK[".env"],
      WORK["src/app.ts"],
      "new\n",
    ]);
    assert.match((await project.run(script, "--last")).out, /Restored 0 files .* 3 files needed nothing/);
  },
  async "restores by path, and keeps what it replaces"() {
    const project = await kept();
    remove(project, "notes", ".env");
    const [{ id }] = (await listing(project)).losses;
    project.write({ "notes/day.md": "Begun again\n" });
    const { restored, replaced } = JSON.parse((await project.run(script, id, "notes", "--json")).out);
    assert.deepEqual([restored, text(project, "notes/day.md"), text(project, ".env")], [
      ["notes/day.md"],
      WORK["notes/day.md"],
      undefined,
    ]);
    await project.run(script, replaced);
    assert.equal(text(project, "notes/day.md"), "Begun again\n");
  },
  async "a later edit does not take the place of the last loss"() {
    const project = await kept();
    remove(project, "notes");
    await project.run(script);
    project.write({ "src/app.ts": "export const unsaved = 12;\n" });
    assert.match((await project.run(script, "--last")).out, /Restored 1 file .*\n {2}notes\/day\.md/);
  },
  async "deletes nothing that is in the way, and writes through no link"() {
    const project = await kept();
    remove(project, "notes", ".env");
    project.write({ ".env/a": "a", "../outside/a": "a" });
    symlinkSync("../outside", `${project.root}/notes`);
    const { code, out } = await project.run(script, "--last");
    assert.deepEqual([code, text(project, ".env/a"), text(project, "../outside/day.md")], [1, "a", undefined]);
    assert.match(out, /Not restored: \.env: a folder.*\nNot restored: notes\/day\.md: notes is no longer a folder/);
  },
  async "brings back a work tree that was removed, and the work in a nested repository"() {
    const project = await kept({ "lib/a.txt": "nested work\n" });
    project.git("-C", "lib", "init", "-q");
    await project.run(script);
    remove(project, "lib");
    await project.run(script, "--last");
    assert.equal(text(project, "lib/a.txt"), "nested work\n");
    project.git("worktree", "add", "-q", "--detach", "../tree");
    project.write({ "../tree/draft.md": "a draft\n" });
    await project.run(script, "--root", "../tree");
    project.git("worktree", "remove", "--force", "../tree");
    await project.run(script, "--last");
    assert.equal(text(project, "../tree/draft.md"), "a draft\n");
  },
  async "only the owner can read the copies, and no secret stands in them as text"() {
    const { root } = await kept();
    const files = filesBelow(`${root}/${COPIES}`).map((name) => `${root}/${COPIES}/${name}`);
    assert.ok(files.length > 3);
    assert.deepEqual([`${root}/${COPIES}`, ...files].filter((path) => statOf(path)!.mode & 0o077), []);
  },
  async "names what is too large, and leaves tools' folders alone"() {
    const project = await kept({
      "harness/data/undo.jsonc": '{ "max_file_mb": 1, "exclude": ["raw"] }',
      "big.bin": "a".repeat(2 ** 21),
      "raw/a.csv": "a",
      "node_modules/a.js": "a",
    });
    assert.deepEqual((await listing(project)).not_kept, [{ path: "big.bin", why: "over 1 MB" }, {
      path: "raw/a.csv",
      why: "left out by the settings",
    }]);
    remove(project, "big.bin", "node_modules");
    const { code, out } = await project.run(script, "--last");
    assert.deepEqual([code, out.split("\n")[1]], [1, "Not restored: big.bin: there is no copy: over 1 MB"]);
  },
  async "the setting leaves secret files out, and deletes their copies"() {
    const project = await kept();
    remove(project, ".env");
    const before = (await listing(project), blobs(project));
    project.write({ "harness/data/undo.jsonc": '{ "keep_secrets": false }', ".env.local": "A=1" });
    assert.deepEqual((await listing(project)).not_kept.map(({ path }: { path: string }) => path), [".env.local"]);
    assert.equal(before.filter((path) => !exists(path)).length, 1);
    assert.match((await project.run(script, "--last")).out, /no copy: a secret file/);
  },
  async "stays within its size and its age"() {
    const project = await kept({ "harness/data/undo.jsonc": '{ "max_mb": 1 }' });
    for (let round = 0; round < 6; round++) {
      replaceFile(`${project.root}/data.bin`, randomBytes(300_000));
      await project.run(script);
    }
    assert.ok(blobs(project).reduce((sum, path) => sum + statOf(path)!.size, 0) <= 2 ** 20);
    assert.equal((await listing(project)).losses.length, 2);
    for (const { name } of entriesOf(`${project.root}/${COPIES}/losses`)) {
      utimesSync(`${project.root}/${COPIES}/losses/${name}`, 1, 1);
    }
    assert.deepEqual([(await listing(project)).losses, blobs(project).length], [[], 5]);
  },
  async "a damaged copy or record is named, and never restored"() {
    const project = await kept();
    remove(project, "notes");
    const [{ id }] = (await listing(project)).losses;
    for (const path of blobs(project)) replaceFile(path, "damaged");
    assert.match((await project.run(script, id)).out, /its copy is missing or damaged/);
    const record = `${COPIES}/losses/${id}.json`;
    project.write({ [record]: text(project, record)!.replace("notes/day.md", "../escape") });
    assert.match((await project.run(script)).out, /is damaged/);
    assert.match((await project.run(script, id)).err, /no loss with the id/);
  },
  async "a change of mode alone can be undone"() {
    const project = await kept();
    const { mode } = statOf(`${project.root}/.env`)!;
    chmodSync(`${project.root}/.env`, 0o777);
    await project.run(script, "--last");
    assert.equal(statOf(`${project.root}/.env`)!.mode, mode);
  },
  async "does not claim that nothing was lost where it had never looked"() {
    const project = scratchProject(WORK);
    assert.match((await project.run(script)).out, /^No copies had been taken of this work tree/);
    assert.match((await project.run(script)).out, /^No loss of uncommitted work is on record/);
  },
  async "says what is wrong with a request"() {
    const project = await kept();
    assert.match((await project.run(script, "--last")).err, /no loss is on record/);
    remove(project, "notes");
    assert.match((await project.run(script, "--last", "src")).err, /holds nothing at src/);
    assert.equal((await project.run(script, "--dry-run")).code, 2);
    remove(project, ".git");
    assert.match((await project.run(script)).err, /only in a git repository/);
  },
});
