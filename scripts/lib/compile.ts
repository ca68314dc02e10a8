/**
 * Compiles the scripts to CommonJS, one readable file each. What hooks import goes into one shared file, `lib/kit.js`:
 * each further file would cost every tool call time.
 */
import * as esbuild from "esbuild";
import { entriesOf, readText } from "#kit/files.ts";
import { dirname, join, relative, resolve } from "#kit/path.ts";
import { SOURCE_ROOT } from "./source.ts";

/** These must run when the shared file is the one that is damaged, so they carry their own copy. */
const SELF_CONTAINED = /^harness\/scripts\/(?:repair|verify_install|uninstall)\.ts$/;
const DISPATCH = "scripts/kit/dispatch.ts";
const NOTICE = "// Part of Riegel (MIT). The licences of the packages built into it are in lib/NOTICES.txt.";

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

export interface Compiled {
  /** The text of each built file, by its source's path. */
  scripts: Map<string, string>;
  kit: string;
  notices: string;
}

export const unitOf = (path: string): string => /^(?:harness|plugins\/[^/]+)/.exec(path)![0];

function noticesFor(inputs: string[]): string {
  const folders = new Set(
    inputs.flatMap((input) => /^(?:.*node_modules|\.\.)\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []),
  );
  return [...folders].map((path) => resolve(SOURCE_ROOT, path)).map((folder) => {
    const { name, version } = JSON.parse(readText(join(folder, "package.json"))!);
    const licence = entriesOf(folder).find((entry) => /^licen[cs]e/i.test(entry.name));
    if (!licence) throw new Error(`${name} has no licence file to pass on`);
    return `${name} ${version}\n\n${readText(join(folder, licence.name))!.replaceAll("\r\n", "\n").trim()}\n`;
  }).sort().join(`\n${"-".repeat(80)}\n\n`);
}

/** Leaves imports of other scripts, and of shared modules, to be resolved when the file runs. */
function linking(entry: string, entries: string[], shared: Set<string>, used: Set<string>): esbuild.Plugin {
  const from = (path: string): string => relative(dirname(entry), path).replace(/^(?!\.)/, "./");
  return {
    name: "linking",
    setup(build): void {
      build.onResolve({ filter: /^(?:#kit\/|\.).*\.ts$/ }, ({ path, resolveDir, kind }) => {
        if (kind === "entry-point") return;
        const target = path[0] === "#"
          ? path.replace("#kit", "scripts/kit")
          : relative(SOURCE_ROOT, resolve(resolveDir, path));
        if (entries.includes(target)) return { path: from(target).replace(/\.ts$/, ".js"), external: true };
        if (!shared.has(target) || SELF_CONTAINED.test(entry)) return;
        used.add(target);
        return { path: `${from(`${unitOf(entry)}/lib/kit.js`)}#${target}`, external: true };
      });
    },
  };
}

/** Exports each module as a plain object: esbuild's own namespace objects take milliseconds to set up. */
async function kitEntry(modules: string[]): Promise<string> {
  const { metafile } = await esbuild.build({ ...COMMON, entryPoints: modules, format: "esm", packages: "external" });
  const exported = new Map(Object.values(metafile!.outputs).map(({ entryPoint, exports }) => [entryPoint, exports]));
  const objects = modules.map((path, index) =>
    `"${path}": { ${exported.get(path)!.map((name) => `${name}: m${index}.${name}`).join(", ")} }`
  );
  const imports = modules.map((path, index) => `import * as m${index} from "./${path}";`);
  return `${imports.join("\n")}\nKIT_EXPORTS = { ${objects.join(", ")} };`;
}

/** Modules that most calls never need, with the functions that the kit takes from them. They start on first use. */
const ON_DEMAND: Record<string, string[]> = {
  "./zod_schema.ts": ["problemsWith"],
  "picomatch/posix.js": ["default"],
  "shell-quote": ["quote"],
  "node:url": ["fileURLToPath", "pathToFileURL"],
};

/** Importing one of these built-ins costs start-up time for nothing. */
const STAND_INS: Record<string, string> = {
  "node:process": "export default process;",
  "node:buffer": "export const Buffer = globalThis.Buffer;",
  "node:module": "export const createRequire = () => require;",
};

const quickStart: esbuild.Plugin = {
  name: "quick-start",
  setup(build): void {
    build.onResolve({ filter: /./ }, ({ path, namespace, resolveDir }) => {
      // jsonc-parser's formatter builds large tables when it starts, and hooks never format.
      if (path === "./string-intern") return { path: join(resolveDir, `${path}.js`), sideEffects: false };
      const replaced = namespace === "file" && (path in ON_DEMAND || path in STAND_INS);
      return replaced
        ? { path, namespace: "stand-in", pluginData: path[0] === "." ? resolveDir : SOURCE_ROOT }
        : undefined;
    });
    build.onLoad({ filter: /./, namespace: "stand-in" }, ({ path, pluginData }) => ({
      resolveDir: pluginData,
      contents: STAND_INS[path] ??
        ON_DEMAND[path].map((name) =>
          name === "default"
            ? `export default (...args) => require("${path}")(...args);`
            : `export const ${name} = (...args) => require("${path}").${name}(...args);`
        ).join("\n"),
    }));
  },
};

/** Points the kit's imports into the shared file, and exports plainly: esbuild's getters are slow to set up. */
function linked(text: string): string {
  const body = text.replace(/require\("([^"]+\/kit\.js)#([^"]+)"\)/g, 'require("$1")["$2"]');
  const wrapper =
    /^var (\w+_exports) = \{\};\n__export\(\1, \{\n {2}(\w+): \(\) => \2\n\}\);\nmodule\.exports = __toCommonJS\(\1\);\n/m;
  const name = wrapper.exec(body)?.[2];
  if (name !== "hook" || body.includes("__toESM") || body.split("__export(").length > 2) return body;
  return body.replace(wrapper, "").replace(/^var __defProp[^]*?^var __toCommonJS = .*\n/m, "")
    .replace(/^\/\/ Annotate the CommonJS export[^]*/m, "module.exports = { hook };\n");
}

/** `entries` are the scripts, hooks and selftests; `hooks` are those of them that run in the gate path. */
export async function compile(entries: string[], hooks: string[]): Promise<Compiled> {
  const reach = await esbuild.build({ ...COMMON, entryPoints: [DISPATCH, ...hooks] });
  const shared = new Set(
    Object.keys(reach.metafile!.inputs).filter((path) => /^(?:scripts\/kit|harness\/lib)\//.test(path)),
  );
  const inputs = Object.keys(reach.metafile!.inputs);
  const used = new Set([DISPATCH]);
  const scripts = new Map(
    await Promise.all(entries.map(async (entry) => {
      const banner =
        `${NOTICE}\n"use strict";\nconst importMeta = { main: require.main === module, filename: __filename };`;
      const plugins = [linking(entry, entries, shared, used)];
      const { outputFiles, metafile } = await esbuild.build({
        ...COMMON,
        entryPoints: [entry],
        banner: { js: banner },
        plugins,
      });
      inputs.push(...Object.keys(metafile!.inputs));
      return [
        entry,
        linked(outputFiles![0].text),
      ] as const;
    })),
  );
  const kit = await esbuild.build({
    ...COMMON,
    stdin: { contents: await kitEntry([...used].sort()), resolveDir: SOURCE_ROOT },
    banner: { js: `${NOTICE}\n"use strict";` },
    plugins: [quickStart],
    minify: true,
    // A search of the project must not print one line of a quarter megabyte.
    lineLimit: 200,
  });
  return { scripts, kit: kit.outputFiles![0].text, notices: noticesFor(inputs) };
}

/** A built dispatcher: the starter, and its call with these arguments. */
export function compileDispatcher(table: string): string {
  const contents = `import { start } from "./scripts/kit/code_cache.ts";\nstart(__dirname, LOAD, ${table});`;
  const stdin = { contents, resolveDir: SOURCE_ROOT, sourcefile: "the hooks" };
  const { outputFiles } = esbuild.buildSync({ ...COMMON, stdin, define: { LOAD: "require" } });
  // A plugin cannot run in a synchronous build, and these two are globals anyway.
  return outputFiles![0].text.replace('require("node:process")', "process").replace(
    'require("node:buffer")',
    "globalThis",
  );
}
