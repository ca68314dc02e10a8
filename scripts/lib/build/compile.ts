/**
 * Compiles the scripts to CommonJS, one file each. What hooks import goes into one file, `lib/kit.js`: each
 * further file would cost every tool call time. What only scripts import, or hooks with `await import()`, goes into
 * the unit's `lib/shared.js`, and each package into `lib/packages/`.
 */
import { isBuiltin } from "node:module";
import * as esbuild from "esbuild";
import { SOURCE_ROOT } from "../source.ts";
import { assetsIn, type Holds, linked, linking, type Links, packageFile } from "./linking.ts";
import { noticesFor } from "./notices.ts";
import { ON_DEMAND, quickStart } from "./quick_start.ts";

/** These must run when a shared file is the one that is damaged, so they carry their own copy. */
const SELF_CONTAINED = /^harness\/scripts\/(?:repair|verify_install|uninstall)\.ts$/;
const DISPATCH = "scripts/kit/start/run_hooks.ts";
const NOTICE =
  '// Part of Riegel (MIT). The licences of the packages built into it are in lib/NOTICES.txt.\n"use strict";';
const WITH_META = { js: `${NOTICE}\nconst importMeta = { main: require.main === module, filename: __filename };` };
/** A search of the project must not print one line of a quarter megabyte. */
const MINIFIED = { minify: true, lineLimit: 200 };
/** Packages whose other exports are large and unused. */
const ONLY_EXPORT: Record<string, string> = { "npm-high-impact": "npmHighImpact" };

const COMMON: esbuild.BuildOptions = {
  absWorkingDir: SOURCE_ROOT,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  mainFields: ["module", "main"],
  tsconfigRaw: {},
  write: false,
  metafile: true,
  outdir: "out",
  outbase: ".",
  logLevel: "silent",
  legalComments: "none",
  define: { "import.meta": "importMeta", KIT_EXPORTS: "module.exports" },
};

/** Exports each module as a bare table: esbuild's own namespace objects take milliseconds to set up, and V8's classes one. */
async function kitEntry(modules: string[]): Promise<string> {
  const { metafile } = await esbuild.build({ ...COMMON, entryPoints: modules, format: "esm", packages: "external" });
  const exported = new Map(Object.values(metafile!.outputs).map(({ entryPoint, exports }) => [entryPoint, exports]));
  const objects = modules.map((path, index) =>
    `"${path}": { __proto__: null, ${exported.get(path)!.map((name) => `${name}: m${index}.${name}`).join(", ")} }`
  );
  const imports = modules.map((path, index) => `import * as m${index} from "./${path}";`);
  return `${imports.join("\n")}\nKIT_EXPORTS = { __proto__: null, ${objects.join(", ")} };`;
}

const staticOnly: esbuild.Plugin = {
  name: "static-only",
  setup: (build) =>
    build.onResolve({ filter: /./ }, ({ kind }) => kind === "dynamic-import" ? { external: true } : undefined),
};

const source = (contents: string): esbuild.BuildOptions => ({ stdin: { contents, resolveDir: SOURCE_ROOT } });

/** The text of each built file, by its path. `entries` are the scripts, hooks and selftests; `hooks` run in the gate path. */
export async function compile(entries: string[], hooks: string[], alwaysLive: string[]): Promise<Map<string, string>> {
  const inputs: string[] = [];
  const build = async (options: esbuild.BuildOptions): Promise<string> => {
    const { outputFiles, metafile } = await esbuild.build({ ...COMMON, banner: WITH_META, ...options });
    inputs.push(...Object.keys(metafile!.inputs), ...assetsIn(outputFiles![0].text));
    return linked(outputFiles![0].text);
  };
  const reach = (await esbuild.build({ ...COMMON, entryPoints: [DISPATCH, ...alwaysLive], plugins: [staticOnly] }))
    .metafile!;
  const inKit = new Set(Object.keys(reach.inputs).filter((path) => /^(?:scripts\/kit|harness\/lib)\//.test(path)));
  const links: Links = { entries, inKit, fromKit: new Set([DISPATCH]), units: new Map() };
  const linker = (file: string, holds: Holds): esbuild.Plugin => linking(file, holds, links);
  const files = new Map<string, string>();
  await Promise.all(entries.map(async (entry) => {
    const form = SELF_CONTAINED.test(entry)
      ? MINIFIED
      : { plugins: [linker(entry, hooks.includes(entry) ? "static" : "itself")] };
    files.set(entry.replace(/\.ts$/, ".js"), await build({ entryPoints: [entry], ...form }));
  }));
  // The kit and the shared files import from each other, so the kit's late imports are found before either is built.
  const kitLinker = linker("harness/lib/kit.js", "static");
  await esbuild.build({ ...COMMON, entryPoints: [...inKit], packages: "external", plugins: [kitLinker] });
  for (const [unit, { modules, packages }] of links.units) {
    const file = `${unit}/lib/shared.js`;
    const table = [...modules].sort().map((path) => `"${path}": () => require("./${path}")`);
    const plugins = [linker(file, "modules")];
    files.set(file, await build({ ...source(`KIT_EXPORTS = { ${table.join(", ")} };`), ...MINIFIED, plugins }));
    for (const name of new Set([...packages, ...Object.keys(ON_DEMAND).filter((name) => !isBuiltin(name))])) {
      const entry = name in ONLY_EXPORT
        ? `import { ${ONLY_EXPORT[name]} } from "${name}"; KIT_EXPORTS = { ${ONLY_EXPORT[name]} };`
        : `KIT_EXPORTS = require("${name}");`;
      files.set(packageFile(unit, name), await build({ ...source(entry), ...MINIFIED }));
    }
  }
  const kit = await build({
    ...source(await kitEntry([...links.fromKit].sort())),
    ...MINIFIED,
    banner: { js: NOTICE },
    plugins: [quickStart, kitLinker],
  });
  const zod = await build({ entryPoints: ["scripts/kit/formats/zod_schema.ts"], ...MINIFIED });
  const notices = noticesFor(inputs);
  for (const unit of links.units.keys()) {
    files.set(`${unit}/lib/kit.js`, kit).set(`${unit}/lib/zod.js`, zod).set(`${unit}/lib/NOTICES.txt`, notices);
  }
  return files;
}

/** One of a team's own hooks, linked against the built kit where that has what it imports. */
export async function compileLocal(folder: string, entry: string, target: string, kit: string): Promise<string> {
  const inKit = new Set(kit.replaceAll("\\\n", "").match(/(?<=")scripts\/kit\/[\w/]+\.ts(?=":)/g));
  const links: Links = { entries: [], inKit, fromKit: new Set(), units: new Map() };
  const fromKitOnly: esbuild.Plugin = {
    name: "from-kit-only",
    setup: (build) =>
      build.onResolve({ filter: /./ }, ({ path, importer, kind }) => {
        const isAllowed = kind === "entry-point" || !importer.endsWith(entry) ||
          (kind === "import-statement" && /^(?:#kit\/|node:)/.test(path));
        return isAllowed ? undefined : { errors: [{ text: "a guard imports only #kit/* and node:*, and at its top" }] };
      }),
  };
  const plugins = [fromKitOnly, linking(target, "static", links)];
  const { outputFiles } = await esbuild.build({
    ...COMMON,
    absWorkingDir: folder,
    entryPoints: [entry],
    banner: WITH_META,
    plugins,
  });
  return linked(outputFiles![0].text).replace(/^\/\/ .*\/(scripts\/kit\/|node_modules\/)/gm, "// $1");
}

/** A built dispatcher: the starter, and its call with these arguments. */
export function compileDispatcher(table: string): string {
  const contents = `import { start } from "./scripts/kit/start/code_cache.ts";\nstart(__dirname, LOAD, ${table});`;
  const stdin = { contents, resolveDir: SOURCE_ROOT, sourcefile: "the hooks" };
  const { outputFiles } = esbuild.buildSync({ ...COMMON, stdin, define: { LOAD: "require" } });
  return outputFiles![0].text;
}
