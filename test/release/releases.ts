// Past releases, installed from git's history. The tests of this folder import none of Riegel's source, so that they
// hold whichever way it is arranged.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { describe, expect } from "vitest";
import { succeeds } from "../install/support.ts";
import { cleanEnv, commit, copyFolder, git, newRepository, read, REPO, run, tempFolder } from "../support/projects.ts";

/** The commit of each release that the working tree must upgrade without loss. */
const RELEASES = ["14d632c"];

const POLL_MS = 100;

/** Declares the same tests for each release. */
export function describeReleases(declare) {
  for (const release of RELEASES) {
    const isThere = spawnSync("git", ["cat-file", "-e", `${release}^{commit}`], { cwd: REPO }).status === 0;
    const reason = isThere ? "" : " (skipped: this clone's history lacks that commit; run `git fetch --unshallow`)";
    describe.skipIf(!isThere)(`release ${release}${reason}`, () => declare(release));
  }
}

/** Like `run`, but other processes can be started meanwhile. */
export async function start(program, args, { env = {}, input = "", ...options } = {}) {
  const child = spawn(program, args, { env: cleanEnv(env), ...options });
  // A program that never reads its input may be gone before that is written.
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status, stdout, stderr };
}

/** Runs a project's own launcher. */
export const launch = (root, args, options = {}) =>
  start(join(root, "harness/riegel"), args, { cwd: root, ...options });

/** Runs the bin of the package in `source`, outside any project. */
export const bin = (source, args) =>
  start(process.execPath, [join(source, JSON.parse(read(source, "package.json")).bin.riegel), ...args], {
    cwd: process.env.RIEGEL_TEST_SCRATCH,
  });

/** A folder that is filled once a run. Test files are processes of their own, so the first fills it and the others wait. */
async function shared(name, fill) {
  const folder = join(process.env.RIEGEL_TEST_SCRATCH, name);
  const [done, failed] = [`${folder}.done`, `${folder}.failed`];
  try {
    mkdirSync(folder);
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
    while (!existsSync(done) && !existsSync(failed)) await setTimeout(POLL_MS);
    if (existsSync(failed)) throw new Error(read("/", failed));
    return folder;
  }
  try {
    await fill(folder);
  } catch (error) {
    writeFileSync(failed, `${name}: ${error.message}`);
    throw error;
  }
  writeFileSync(done, "");
  return folder;
}

/** The release's files, with this checkout's packages. */
export const sourceOf = (release) =>
  shared(`source-${release}`, (folder) => {
    git(REPO, "archive", "--output", `${folder}.tar`, release);
    succeeds(run("tar", ["-xf", `${folder}.tar`, "-C", folder]));
    // The release gets a build cache of its own, which the working tree's builds do not push out.
    const [packages, cache] = [join(REPO, "node_modules"), join(REPO, "node_modules/.cache", `riegel-${release}`)];
    mkdirSync(cache, { recursive: true });
    mkdirSync(join(folder, "node_modules"));
    for (const name of new Set([".cache", ...readdirSync(packages)])) {
      symlinkSync(name === ".cache" ? cache : join(packages, name), join(folder, "node_modules", name));
    }
  });

const copyOf = (template) => copyFolder(template, join(tempFolder(), "project"));

/** A repository with the release installed and committed. */
export async function releasedProject(release) {
  return copyOf(
    await shared(`installed-${release}`, async (root) => {
      succeeds(await bin(await sourceOf(release), ["install", newRepository(root)]));
      commit(root);
    }),
  );
}

/** Installs the working tree over what the project has. */
export async function upgrade(root, ...options) {
  const said = succeeds(await bin(REPO, ["install", root, ...options]));
  expect(await launch(root, ["verify_install", "--strict"])).toMatchObject({ status: 0 });
  return said;
}

/** A `releasedProject` with the upgrade committed too. */
export async function upgradedProject(release) {
  return copyOf(
    await shared(`upgraded-${release}`, async (root) => {
      copyFolder(await releasedProject(release), root);
      await upgrade(root);
      commit(root);
    }),
  );
}

/** What the release has and the working tree lacks. */
export const lost = (released, now) => [...new Set(released)].filter((each) => !now.includes(each));
