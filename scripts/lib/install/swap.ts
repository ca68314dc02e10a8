/**
 * Replaces a project's `harness/` with no moment at which a call goes unjudged. The folder itself stays, as the
 * registered line lets every call pass while it is missing, and each file in it is replaced by a rename. The dispatcher
 * goes first and last: in between, a stand-in keeps new hooks from loading half of each install.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import process from "node:process";
import { writeLike } from "#kit/formats/json_edit.ts";
import { entriesOf, exists, peek, removeFile, statOf } from "#kit/fs/files.ts";
import { isAliveProcess } from "#kit/fs/locks.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { STAGING } from "#kit/install/manifest.ts";
import { LAYOUT, layoutAt } from "#kit/project/layout.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { basename, dirname, join } from "#kit/util/path.ts";
import { writeTree } from "../build/dist.ts";
import type { Plan } from "./plan.ts";

export type Rename = [from: string, to: string];

const DISPATCHERS = ["hooks/dispatch.js", "hooks/dispatch.ts"];
/** In the staging folder: the files that are still to move in, and the mark that the swap is not over. */
const INCOMING = "incoming";
const UNFINISHED = "unfinished";
const PATIENCE_MS = 2000;

/** Runs in a process group of its own, so that killing the installer cannot come between two renames. */
const MOVER = `const fs = require("node:fs");
for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(signal, () => {});
try {
  for (const [from, to] of JSON.parse(fs.readFileSync(process.argv[1], "utf8"))) fs.renameSync(from, to);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}`;

/** Valid as CommonJS, as an ES module and as TypeScript, since the install's form may be changing. */
function standIn(staging: string): string {
  return `// Stands in for the dispatcher during an upgrade. If it stays, run the installer again.
Promise.all([import("node:fs"), import("node:child_process")]).then(async ([fs, { spawnSync }]) => {
  const root = process.argv[1].split("/").slice(0, -3).join("/");
  const staging = root + "/${basename(staging)}";
  const isOver = () => !fs.existsSync(staging + "/${UNFINISHED}");
  for (let waited = 0; waited < ${PATIENCE_MS} && !isOver(); waited += 10) await new Promise((go) => setTimeout(go, 10));
  // After a power cut the swap never ends, and the staged copy judges.
  const code = (isOver() ? root : staging) + "/${LAYOUT.code}";
  const file = code + "/hooks/dispatch." + (fs.existsSync(code + "/hooks/dispatch.js") ? "js" : "ts");
  if (fs.readFileSync(file, "utf8").startsWith("// Stands in")) throw new Error("an upgrade was cut short");
  const tsx = file.endsWith(".ts") ? [code + "/node_modules/tsx/dist/cli.mjs", "--tsconfig", code + "/tsconfig.json"] : [];
  process.exit(spawnSync(process.execPath, [...tsx, file, ...process.argv.slice(2)], { stdio: "inherit" }).status ?? 1);
});
`;
}

function isSameFile(a: string, b: string): boolean {
  const [first, second] = [statOf(a, false)!, statOf(b, false)!];
  return first.isFile() && second.isFile() && first.mode === second.mode && first.size === second.size &&
    readFileSync(a).equals(readFileSync(b));
}

/** The renames that bring `from` into the folder `to`, and what only `to` has. Drops from `from` what is there already. */
function difference(from: string, to: string, discard: (path: string) => Rename): { moves: Rename[]; stale: string[] } {
  const moves: Rename[] = [];
  const stale: string[] = [];
  const visit = (prefix: string): void => {
    const entries = entriesOf(join(from, prefix));
    const names = new Set(entries.map(({ name }) => name));
    stale.push(...entriesOf(join(to, prefix)).filter(({ name }) => !names.has(name)).map(({ name }) => prefix + name));
    for (const entry of entries) {
      const path = prefix + entry.name;
      const [source, target] = [join(from, path), join(to, path)];
      const found = statOf(target, false);
      if (entry.isDirectory() && found?.isDirectory()) visit(`${path}/`);
      else if (found && !DISPATCHERS.includes(path) && isSameFile(source, target)) removeFile(source);
      else {
        if (found && found.isDirectory() !== entry.isDirectory()) moves.push(discard(target));
        moves.push([source, target]);
      }
    }
  };
  visit("");
  const isLast = ([source]: Rename): number => +DISPATCHERS.some((name) => source === join(from, name));
  return { moves: moves.sort((a, b) => isLast(a) - isLast(b)), stale };
}

function discarder(staging: string): (path: string) => Rename {
  let count = 0;
  return (path) => [path, join(staging, `discarded-${process.pid}-${count++}`)];
}

/** Clears up after installers that were killed, and finishes a swap that a power cut has caught. */
export function recover(root: string): void {
  const { code } = layoutAt(root);
  for (const { name } of entriesOf(root).filter((entry) => entry.name.startsWith(STAGING))) {
    const [staging, pid] = [join(root, name), Number(name.slice(STAGING.length))];
    if (pid !== process.pid && isAliveProcess(pid)) {
      throw new Refusal(`another installer is at work here; if not, delete ${staging}`);
    }
    // Version 0.1.0 moved the whole folder aside.
    if (!statOf(code) && statOf(join(staging, "old"))) renameSync(join(staging, "old"), code);
    const standIns = DISPATCHERS.map((path) => join(code, path)).filter((path) => peek(path) === standIn(staging));
    if (standIns.length) {
      // What is stale stays, as the user may have added to it since. The install that follows keeps a copy.
      for (const [from, to] of difference(join(staging, INCOMING), code, discarder(staging)).moves) {
        renameSync(from, to);
      }
    }
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Writes the new install into `staging`, and returns the renames that put it in place. A hook may run between any two. */
export function stage(root: string, staging: string, plan: Pick<Plan, "tree" | "packages" | "edits">): Rename[] {
  const [code, staged] = [layoutAt(root).code, layoutAt(staging).code];
  mkdirSync(staging);
  writeFileSync(join(staging, ".gitignore"), "*\n");
  writeTree(staging, plan.tree);
  for (const [name, folder] of plan.packages) {
    const filter = (path: string): boolean => path !== join(folder, "node_modules");
    cpSync(folder, join(staged, "node_modules", name), { recursive: true, filter });
  }
  const edits = [...plan.edits].map(([path, text], index): Rename => {
    const [from, to] = [join(staging, `edit-${index}`), realPath(path)];
    writeLike(path, from, text);
    mkdirSync(dirname(to), { recursive: true });
    return [from, to];
  });
  if (!statOf(code, false)) return [[staged, code], ...edits];

  cpSync(staged, join(staging, INCOMING), { recursive: true });
  writeFileSync(join(staging, UNFINISHED), "");
  const standIns = DISPATCHERS.filter((path) => exists(join(code, path))).map((path): Rename => {
    writeFileSync(join(staging, basename(path)), standIn(staging));
    return [join(staging, basename(path)), join(code, path)];
  });
  const discard = discarder(staging);
  const { moves, stale } = difference(join(staging, INCOMING), code, discard);
  // The old registration needs these until the edits have replaced it.
  const startsHooks = (path: string): boolean => DISPATCHERS.includes(path) || path === "node_modules";
  const drop = (late: boolean): Rename[] =>
    stale.filter((path) => startsHooks(path) === late).map((path) => discard(join(code, path)));
  return [...standIns, ...drop(false), ...moves, ...edits, ...drop(true), discard(join(staging, UNFINISHED))];
}

export async function swapIn(root: string, plan: Plan): Promise<void> {
  const staging = join(root, STAGING + process.pid);
  try {
    const renames = stage(root, staging, plan);
    for (const folder of new Set(renames.flat().map((path) => dirname(path)))) accessSync(folder, constants.W_OK);
    writeFileSync(join(staging, "renames.json"), JSON.stringify(renames));
  } catch (error) {
    recover(root);
    throw new Refusal(`${layoutAt(root).code} could not be replaced (${messageOf(error)}); it is as it was`);
  }
  const mover = spawn("Deno" in globalThis ? "node" : process.execPath, ["-e", MOVER, join(staging, "renames.json")], {
    detached: true,
    stdio: ["ignore", "ignore", "pipe"],
    env: { PATH: process.env.PATH },
  });
  let cause = "";
  mover.stderr.on("data", (text) => cause += text);
  const [status] = await once(mover, "close");
  // The staged copy stays, and guards the project until the next run has finished the swap.
  if (status !== 0) {
    throw new Refusal(`the install was cut short (${cause.trim() || "killed"}); mend that and install again`);
  }
  recover(root);
}
