/** Lays out the built tree, which mirrors the source and is also a plugin marketplace. */
import { Buffer } from "node:buffer";
import { mkdirSync, writeFileSync } from "node:fs";
import { loadHooks, unitsOf } from "#kit/engine/registry.ts";
import { readBytes, readText, statOf } from "#kit/fs/files.ts";
import { awayHandler, pluginHandler } from "#kit/hosts/claude/hook_command.ts";
import { Refusal } from "#kit/util/errors.ts";
import { basename, dirname, join, relative } from "#kit/util/path.ts";
import { PACKAGE, pluginNames, SOURCE_ROOT, sourceFiles } from "../source.ts";
import { cached } from "./cache.ts";
import { compile } from "./compile.ts";
import { type BuiltHook, builtHook, dispatcherText, eventsOf, liveWhenOf } from "./dispatcher.ts";
import { editorSchemas } from "./editor_schemas.ts";
import { assetsIn, unitOf } from "./linking.ts";

/** Contents by relative path. */
export type Tree = Map<string, Buffer>;

export const jsonFile = (value: unknown): Buffer => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

const isCode = (path: string): boolean => /(?<!\.d)\.ts$/.test(path);
const isLibrary = (path: string): boolean => path.startsWith(`${unitOf(path)}/lib/`);

/** esbuild labels a package's code with its path, which must not make two people's installs differ. */
function withoutLocations(text: string): string {
  return text.replace(
    /^(\/\/ | {2}"(?=.*"\())(?:\.\.\/(?:.*node_modules\/)?|node_modules\/.*node_modules\/)/gm,
    "$1node_modules/",
  );
}

/** The text of the file that marks an install as lying in no project. */
export const AWAY = "This install guards other folders than its own.\n";
const GUARDS = {
  name: "guards",
  description: "Refuses commands that lose work, leak secrets or skip checks, and enforces a project's rules.",
};

/** The rig alone, as a plugin: its folder holds a `harness/`, as the user's own does. */
export function addGuardsPlugin(tree: Tree, hooks: BuiltHook[]): void {
  const [folder, own] = [`plugins/${GUARDS.name}`, hooks.filter(({ plugin }) => !plugin)];
  for (const [path, bytes] of [...tree]) {
    if (path.startsWith("harness/") && !path.endsWith("_selftest.js")) tree.set(`${folder}/${path}`, bytes);
  }
  const events = eventsOf(own).map((event) => [event, [{ hooks: [awayHandler(event, true)] }]]);
  const about = { ...GUARDS, version: PACKAGE.version, author: { name: "The Riegel contributors" }, license: "MIT" };
  tree.set(`${folder}/harness/hooks/away`, Buffer.from(AWAY));
  tree.set(`${folder}/hooks/hooks.json`, jsonFile({ hooks: Object.fromEntries(events) }));
  tree.set(`${folder}/.claude-plugin/plugin.json`, jsonFile(about));
}

function marketplace(): unknown {
  const plugins = pluginNames().map((name) => {
    const file = `plugins/${name}/.claude-plugin/plugin.json`;
    const text = readText(join(SOURCE_ROOT, file));
    if (text === undefined) throw new Refusal(`${file} is missing`);
    return { name, source: `./plugins/${name}`, description: JSON.parse(text).description };
  });
  return {
    name: "riegel",
    owner: { name: "The Riegel contributors" },
    metadata: { description: PACKAGE.description },
    plugins: [...plugins, { ...GUARDS, source: `./plugins/${GUARDS.name}` }],
  };
}

interface Compiled {
  built: [string, string][];
  schemas: [string, string][];
  hooks: BuiltHook[];
}

async function compileAll(files: string[]): Promise<Compiled> {
  const loaded = await loadHooks(unitsOf(join(SOURCE_ROOT, "harness")));
  const hookFiles = loaded.map(({ path }) => relative(SOURCE_ROOT, path));
  const hooks = loaded.map((hook, index): BuiltHook => {
    const { name } = hook;
    if (loaded.findIndex((other) => other.name === name) !== index) throw new Refusal(`two hooks are called ${name}`);
    const unit = unitOf(hookFiles[index]);
    return builtHook(hook, unit === "harness" ? undefined : basename(unit));
  });
  const [built, schemas] = await Promise.all([
    compile(
      files.filter((path) => isCode(path) && !isLibrary(path)),
      hookFiles,
      hookFiles.filter((_, index) => !loaded[index].liveWhen),
    ),
    editorSchemas(),
  ]);
  return { built: [...built], schemas, hooks };
}

export async function buildTree(): Promise<{ tree: Tree; hooks: BuiltHook[] }> {
  const files = ["harness", "plugins"].flatMap(sourceFiles);
  const { built, schemas, hooks } = await cached(() => compileAll(files));
  const tree: Tree = new Map(
    files.filter((path) => !isCode(path)).map((path) => [path, readBytes(join(SOURCE_ROOT, path))!]),
  );
  for (const [path, text] of schemas) tree.set(path, Buffer.from(text));
  for (const [path, text] of built) tree.set(path, Buffer.from(withoutLocations(text)));
  for (const [path, text] of built) {
    for (const asset of assetsIn(text)) tree.set(`${unitOf(path)}/lib/packages/${basename(asset)}`, readBytes(asset)!);
  }
  for (const unit of new Set(built.map(([path]) => unitOf(path)))) {
    const plugin = unit === "harness" ? undefined : basename(unit);
    const own = hooks.filter((hook) => hook.plugin === plugin);
    // Whatever "type" a parent folder's package.json has, these files are CommonJS.
    tree.set(`${unit}/package.json`, jsonFile({ private: true, type: "commonjs" }));
    if (own.length) {
      tree.set(`${unit}/hooks/dispatch.js`, Buffer.from(dispatcherText(own, "built", plugin ? "some" : "all")));
    }
    const events = eventsOf(own).map((event) => [event, [{ hooks: [pluginHandler(event, liveWhenOf(own, event))] }]]);
    if (plugin && own.length) tree.set(`${unit}/hooks/hooks.json`, jsonFile({ hooks: Object.fromEntries(events) }));
  }
  tree.set(".claude-plugin/marketplace.json", jsonFile(marketplace()));
  return { tree, hooks };
}

function modeOf(path: string): number {
  return path.endsWith("harness/riegel") || (statOf(join(SOURCE_ROOT, path))?.mode ?? 0) & 0o100 ? 0o755 : 0o644;
}

export function writeTree(folder: string, tree: Tree): void {
  for (const [path, bytes] of tree) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes, { mode: modeOf(path) });
  }
}
