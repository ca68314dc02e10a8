/** Decides which built file each import is taken from, and points the built text there. */
import { createRequire, isBuiltin } from "node:module";
import type * as esbuild from "esbuild";
import { dirname, relative, resolve } from "#kit/util/path.ts";
import { SOURCE_ROOT } from "../source.ts";

const resolveHere = createRequire(import.meta.url).resolve;

export const unitOf = (path: string): string => /^(?:harness|plugins\/[^/]+)/.exec(path)![0];

export const packageFile = (unit: string, name: string): string =>
  `${unit}/lib/packages/${name.replace(/^@|\.js$/g, "").replaceAll("/", "-")}.js`;

/** The files of packages that a built text asks `packageAsset` for. Minified, it has lost that name and wraps its strings. */
export const assetsIn = (text: string): string[] =>
  [...text.replaceAll("\\\n", "").matchAll(/\(\s*importMeta,\s*"([^"]+\.wasm)"\s*\)/g)].map(([, id]) =>
    resolveHere(id)
  );

/** What one build knows, and what it has been asked for so far. */
export interface Links {
  /** The scripts, hooks and selftests. */
  entries: string[];
  /** The modules that `lib/kit.js` holds. */
  inKit: Set<string>;
  fromKit: Set<string>;
  /** For each unit, what its `lib/shared.js` must offer, and the packages that it needs. */
  units: Map<string, { modules: Set<string>; packages: Set<string> }>;
}

/** What a built file holds itself: what it imports from the start (`static`), every module, or only its own source. */
export type Holds = "static" | "modules" | "itself";

export function linking(file: string, holds: Holds, links: Links): esbuild.Plugin {
  const unit = unitOf(file);
  if (!links.units.has(unit)) links.units.set(unit, { modules: new Set(), packages: new Set() });
  const { modules, packages } = links.units.get(unit)!;
  const external = (path: string, module = ""): esbuild.OnResolveResult => ({
    path: relative(dirname(file), path).replace(/^(?!\.)/, "./") + (module && `#${module}`),
    external: true,
  });
  return {
    name: "linking",
    setup(build): void {
      build.onResolve({ filter: /./ }, ({ path, resolveDir, kind }) => {
        if (kind === "entry-point" || isBuiltin(path)) return;
        const isHeld = holds === "static" && kind !== "dynamic-import";
        if (isHeld && file.endsWith("/lib/kit.js")) return;
        if (!/^[#.]/.test(path)) return isHeld ? undefined : (packages.add(path), external(packageFile(unit, path)));
        const target = relative(SOURCE_ROOT, path[0] === "#" ? resolveHere(path) : resolve(resolveDir, path));
        if (links.entries.includes(target)) return external(target.replace(/\.ts$/, ".js"));
        if (links.inKit.has(target)) return links.fromKit.add(target), external(`${unit}/lib/kit.js`, target);
        if (isHeld || holds === "modules") return;
        modules.add(target);
        return external(`${unit}/lib/shared.js`, target);
      });
    },
  };
}

/** Takes each module out of the file that holds it. The dispatcher's loader knows no folders, so a late import is absolute. */
export function linked(text: string): string {
  return text
    .replace(
      /\b(require|import)\(\s*"(\.[^"#]+\.js)(?:#([^"]+))?"\s*\)/g,
      (_, how: string, file: string, module?: string) => {
        const holder = how === "import" ? `require(\`\${__filename}/../${file}\`)` : `require("${file}")`;
        const value = holder + (module ? `["${module}"]${file.endsWith("/shared.js") ? "()" : ""}` : "");
        return how === "import" ? `Promise.resolve(${value})` : value;
      },
    );
}
