/** A team's own hooks: `harness/local/x.ts` and its selftest, tested and compiled like Riegel's own. */
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { importHook } from "#kit/engine/registry.ts";
import { entryOf, type Hook } from "#kit/engine/verdict.ts";
import { filesBelow, readBytes, replaceFile } from "#kit/fs/files.ts";
import type { InstallForm, Manifest } from "#kit/install/manifest.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { scratchFolder } from "#kit/testing/scratch.ts";
import { distance, unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import { compileLocal } from "../build/compile.ts";
import { type BuiltHook, builtHook, eventsOf } from "../build/dispatcher.ts";
import type { Tree } from "../build/dist.ts";
import { KIT_IMPORTS, SOURCE_ROOT } from "../source.ts";

export const LOCAL = LAYOUT.ownGuards;

const SUBSCRIPTIONS = ["shell", "write", "read", "mcp", "other", "agent", "skill", "workflow"];
const SELFTEST_MS = 120_000;

export interface LocalGuards {
  /** All that is in the folder, which an install always keeps. */
  files: Tree;
  /** Those of them that are to run. */
  accepted: Tree;
}

/** Only `accepts` takes a new or changed file in: an upgrade must not bless an edit. */
export function localGuards(root: string, old: Manifest | undefined, accepts: boolean): LocalGuards {
  const files: Tree = new Map(
    filesBelow(join(root, LOCAL)).map((name) => [`${LOCAL}/${name}`, readBytes(join(root, LOCAL, name))!]),
  );
  if (accepts) return { files, accepted: files };
  const listed = Object.keys(old?.files ?? {}).filter((path) => path.startsWith(`${LOCAL}/`));
  const changed = listed.find((path) => !files.has(path) || contentHash(files.get(path)!) !== old!.files[path]);
  if (changed) throw new Refusal(`${changed} has changed since it was compiled; restore it, or run riegel build_local`);
  return { files, accepted: new Map(listed.map((path) => [path, files.get(path)!])) };
}

/** A folder in which the files can import the kit. */
function workshop(accepted: Tree): string {
  const folder = scratchFolder();
  replaceFile(join(folder, "package.json"), JSON.stringify({ type: "module", imports: KIT_IMPORTS }));
  symlinkSync(join(SOURCE_ROOT, "scripts/kit"), join(folder, "kit"));
  for (const [path, bytes] of accepted) replaceFile(join(folder, path), bytes);
  return folder;
}

/** A misspelt name would make a guard that never runs. A host may have more events and tools than Riegel knows. */
function checkSubscriptions({ on }: Hook, events: string[]): void {
  for (const [event, wanted] of Object.entries(on)) {
    const meant = events.find((each) => each !== event && distance(each.toLowerCase(), event.toLowerCase()) < 2);
    if (meant) throw new Error(`on: ${unknownName("event", event, [meant])}`);
    const wrong = wanted.find((name) => /^[a-z]+$/.test(name) && !SUBSCRIPTIONS.includes(name));
    if (wrong) throw new Error(`on.${event}: "${wrong}" is none of ${SUBSCRIPTIONS.join(", ")}`);
  }
}

function runSelftest(folder: string, path: string): void {
  const tsx = createRequire(import.meta.url).resolve("tsx/cli");
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsx, path], {
    cwd: folder,
    encoding: "utf8",
    timeout: SELFTEST_MS,
  });
  if (status !== 0 || !/^[1-9]\d* passed, 0 failed$/m.test(stdout)) {
    throw new Error(`its selftest does not pass: ${(stdout + stderr).trim() || "it ran no case"}`);
  }
}

/** Adds each guard to `tree`, and returns them for the dispatcher. */
export async function addLocalGuards(
  tree: Tree,
  accepted: Tree,
  form: InstallForm,
  builtIn: BuiltHook[],
): Promise<BuiltHook[]> {
  const sources = [...accepted.keys()].filter((path) => /(?<!_selftest)\.ts$/.test(path));
  const folder = sources.length ? workshop(accepted) : "";
  const events = eventsOf(builtIn);
  const hooks: BuiltHook[] = [];
  for (const path of sources) {
    const [name, selftest] = [path.slice(LOCAL.length + 1, -".ts".length), path.replace(/\.ts$/, "_selftest.ts")];
    try {
      if (!/^[a-z][a-z\d_]*$/.test(name)) {
        throw new Error("a guard lies directly in that folder, with a name such as no_friday_deploys.ts");
      }
      if (builtIn.some((each) => each.name === name)) throw new Error("Riegel has a hook of that name");
      if (!accepted.has(selftest)) throw new Error(`${selftest} is missing`);
      const hook = await importHook(join(folder, path));
      if (!hook?.tier) throw new Error("it does not `export const hook = compliance({ ... })`");
      checkSubscriptions(hook, events);
      runSelftest(folder, selftest);
      const target = `${LAYOUT.hooks}/${hook.tier}/${name}.${form === "built" ? "js" : "ts"}`;
      tree.set(
        target,
        form === "built"
          ? Buffer.from(await compileLocal(folder, path, target, tree.get(`${LAYOUT.code}/lib/kit.js`)!.toString()))
          : accepted.get(path)!,
      );
      hooks.push(builtHook(entryOf(name, hook)));
    } catch (error) {
      throw new Refusal(`${path}: ${messageOf(error).replaceAll(`${folder}/`, "")}`);
    }
  }
  for (const [path, bytes] of accepted) tree.set(path, bytes);
  return hooks;
}
