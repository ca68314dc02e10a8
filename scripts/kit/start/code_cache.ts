/**
 * Starts the built dispatcher quickly. Compiling the kit and the hooks takes longer than Node takes to start, so V8's
 * compiled form is kept in the work tree's git folder. It is used only while none of those files has been
 * touched, and on any doubt those files are loaded in the plain way.
 *
 * Beyond reading stdin and stamps it must not use the kit, which is what it loads.
 *
 * ```js
 * start(__dirname, require, [{ name, tier, on, file: "./compliance/write_guard.js" }], "all");
 * ```
 */
import { Buffer } from "node:buffer";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { argv, env, getBuiltinModule, pid, version } from "node:process";
import { Script } from "node:vm";
import { PLUGIN_FLAG } from "../engine/exit_status.ts";
import type { HookSet } from "../engine/judge.ts";
import type { Hook, HookEntry } from "../engine/verdict.ts";
import { stampOf } from "../fs/file_stamp.ts";
import { guessKind, PLUGIN_DATA_VARIABLE } from "../hosts/claude/before_kit.ts";
import { CACHE_NAME } from "../project/cache_name.ts";
import { SPARE_STATE, STATE, USER_FOLDER } from "../project/layout.ts";
import { MAX_PAYLOAD_BYTES, readStdin } from "../util/stdio.ts";
import type * as Dispatch from "./run_hooks.ts";

const KIT = "../lib/kit.js";
const TRAILER_BYTES = 24;

type Load = ((id: string) => Record<string, unknown>) & { cache?: Record<string, unknown> };
type Factory = (module: { exports: Record<string, unknown> }, require: Load, filename: string) => void;

/** Far quicker than `require`, which builds an ES module of it each time. Node has it from 20.16. */
const builtin = (id: string): Record<string, unknown> | undefined =>
  getBuiltinModule?.(id) as Record<string, unknown> | undefined;

/** In the work tree's git folder; without git, among Riegel's records; otherwise nowhere. */
export function cacheFolder(root: string): string | undefined {
  // The user's own install keeps to its folder, even where the home is a repository.
  for (let folder = root; folder !== dirname(folder) && !root.endsWith(`/${USER_FOLDER}`); folder = dirname(folder)) {
    if (!existsSync(`${folder}/.git`)) continue;
    const pointer = existsSync(`${folder}/.git/.`)
      ? ".git"
      : /^gitdir: (.+?)\r?$/m.exec(readFileSync(`${folder}/.git`, "utf8"))?.[1];
    return pointer && resolve(folder, pointer, CACHE_NAME, root.slice(folder.length + 1));
  }
  const marked = (state: string): boolean =>
    existsSync(`${state}/.gitignore`) && readFileSync(`${state}/.gitignore`, "utf8").startsWith("# Riegel");
  return [`${root}/${SPARE_STATE}`, `${root}/${STATE}`].find(marked)?.concat("/cache");
}

/** After this, whatever runs is compiled from the installed files again. */
export function dropCache(root: string): void {
  const folder = cacheFolder(root);
  if (folder && existsSync(folder)) rmSync(folder, { recursive: true, force: true });
}

/**
 * A cache file is V8's code (first, or V8 would copy it to align it), its source, and one line that describes both. It
 * holds all that twice. V8 runs damaged code unchecked, and comparing two copies is quicker than loading a checksum.
 */
function readCache(cacheFile: string, key: string): { text: string; code: Buffer } | undefined {
  if (!existsSync(cacheFile)) return undefined;
  const both = readFileSync(cacheFile);
  const bytes = both.subarray(0, both.length >> 1);
  if (!bytes.equals(both.subarray(bytes.length))) return undefined;
  const end = bytes.length - TRAILER_BYTES - key.length;
  if (end < 0 || bytes.toString("latin1", end + TRAILER_BYTES) !== key) return undefined;
  const [encoding, codeBytes] = bytes.toString("latin1", end, end + TRAILER_BYTES).split(" ");
  return { text: bytes.toString(encoding as "latin1" | "utf8", +codeBytes, end), code: bytes.subarray(0, +codeBytes) };
}

function writeCache(cacheFile: string, key: string, text: string, code: Buffer): void {
  const source = Buffer.from(text);
  // ASCII is read back much quicker as latin1.
  const trailer = `${source.length === text.length ? "latin1" : "utf8"} ${code.length}`.padEnd(TRAILER_BYTES) + key;
  const temporary = `${cacheFile}.${pid}`;
  mkdirSync(dirname(cacheFile), { recursive: true });
  try {
    const parts = [code, source, Buffer.from(trailer)];
    writeFileSync(temporary, Buffer.concat([...parts, ...parts]), { flush: true });
    renameSync(temporary, cacheFile);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Loads `files` as one script. `save` is there when the cache is missing or out of date. */
function cachedLoader(
  folder: string,
  files: string[],
  cacheFile: string,
  plain: Load,
): { load: Load; save?: () => void } {
  // The change time cannot be set back, so any write to a file shows. It is taken before the file is read.
  const key = files.map((file) => {
    const stamp = stampOf(`${folder}/${file}`);
    if (!stamp) throw new Error(`${file} is missing`);
    return `${stamp.ino}:${stamp.size}:${stamp.ctimeMs}`;
  }).join();
  const stored = readCache(cacheFile, key);
  const body = (file: string): string =>
    `function (module, require, __filename) {${readFileSync(`${folder}/${file}`, "utf8")}\n}`;
  const text = stored?.text ?? `[${files.map(body).join()}]`;
  const script = new Script(text, { filename: `${folder}/dispatch.js`, cachedData: stored?.code });
  const factories: Factory[] = script.runInThisContext();
  const loaded = new Map<string, Record<string, unknown>>();
  const load: Load = (id) => {
    const file = id.endsWith("/kit.js") ? KIT : id;
    if (!loaded.has(file)) {
      if (!files.includes(file)) return /^[/.]/.test(id) ? late(resolve(folder, id)) : builtin(id) ?? plain(id);
      const module = { exports: {} };
      factories[files.indexOf(file)](module, load, `${folder}/${file}`);
      loaded.set(file, module.exports);
    }
    return loaded.get(file)!;
  };
  // A file that is loaded late must find the kit that is running, not start a second one.
  const late = (path: string): Record<string, unknown> => {
    const kit = resolve(folder, KIT);
    plain.cache![kit] ??= { exports: load(KIT), loaded: true, filename: kit };
    return plain(path);
  };
  const save = (): void => writeCache(cacheFile, key, text, script.createCachedData());
  return stored && !script.cachedDataRejected ? { load } : { load, save };
}

export function start(
  folder: string,
  plain: Load,
  hooks: (Omit<HookEntry, "load"> & { file: string })[],
  hookSet: HookSet,
): void {
  const event = argv[2] ?? "";
  const input = readStdin(MAX_PAYLOAD_BYTES);
  // Each kind of call has a cache of only what it needs. A wrong guess costs time, and changes no verdict.
  const kind = guessKind(input ?? "");
  const isFor = (wanted: string): boolean =>
    wanted === "*" || (kind === "other" ? wanted !== "shell" && wanted !== "write" : wanted === kind);
  // A hook that is inert in most projects must not weigh on their cache.
  const isCached = ({ on, liveWhen, plansEnd }: typeof hooks[number]): boolean =>
    (!liveWhen || hookSet === "some") &&
    ((Object.hasOwn(on, event) && on[event].some(isFor)) ||
      (!!plansEnd && event === "PreToolUse" && on.PostToolUse.some(isFor)));
  const files = [KIT, ...hooks.filter(isCached).map(({ file }) => file)];
  let loader: ReturnType<typeof cachedLoader> = { load: plain };
  try {
    const isPlugin = hookSet === "some" || argv.includes(PLUGIN_FLAG);
    const cache = isPlugin ? env[PLUGIN_DATA_VARIABLE] : cacheFolder(dirname(dirname(folder)));
    if (cache) loader = cachedLoader(folder, files, `${cache}/${event}-${kind}-${version}.v8`, plain);
  } catch {
    // A damaged or missing file: loaded one by one, it fails alone and is named.
  }
  const { load, save } = loader;
  // Spelt out, as spreading objects of several shapes is slow.
  const entries = hooks.map(({ name, tier, on, liveWhen, ruleIds, records, plansEnd, file }) => (
    { name, tier, on, liveWhen, ruleIds, records, plansEnd, load: () => load(file).hook as Hook }
  ));
  void (load(KIT)["scripts/kit/start/run_hooks.ts"] as typeof Dispatch).dispatch(
    entries,
    hookSet,
    () => input,
    save && { kind, save },
  );
}
