/** Finds the file behind a JavaScript specifier: in the project, in an installed package, or in Node. */
import { createRequire, isBuiltin } from "node:module";
import { isObject } from "#kit/formats/schema.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { basename, dirname, join } from "#kit/util/path.ts";
import type { Repo } from "../languages/repo.ts";
import { aliasesOf } from "./js_aliases.ts";
import { GLOBALS } from "./outline.ts";
import { foldersAround, type Resolution, UNKNOWN } from "./resolution.ts";

const ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts"];
/** Loading these prints a warning, or they differ much between versions of Node. */
const UNSTABLE_BUILT_IN =
  /^(?:node:)?(?:_|(?:punycode|sys|wasi|domain|constants|repl|trace_events|inspector|test|sqlite|sea|quic|ffi|vfs)\b)/;

/** The module that a path names, by the rules of TypeScript and the bundlers. */
export function fileAt(repo: Repo, path: string, endings = ENDINGS): string | undefined {
  const compiled = /\.([cm]?)jsx?$/.exec(path);
  const stem = path.slice(0, compiled?.index);
  const sources = compiled ? [`.${compiled[1]}ts`, ".tsx", ".jsx", `.d.${compiled[1]}ts`].map((end) => stem + end) : [];
  const written = endings === ENDINGS ? [path, ...sources] : [...sources.toReversed(), path];
  return [...written, ...endings.map((end) => path + end)].find((file) => repo.has(file)) ??
    endings.map((end) => join(path, `index${end}`)).find((file) => repo.has(file));
}

function inProject(repo: Repo, written: string, from: string): Resolution {
  const path = written.replace(/\/$/, "");
  if (path.startsWith("..")) return UNKNOWN;
  const isInstalled = from.includes("node_modules/");
  const file = written.endsWith("/")
    ? fileAt(repo, join(path, "index"))
    : fileAt(repo, path, /\.d\.[cm]?ts$/.test(from) ? [".d.ts", ...ENDINGS] : ENDINGS);
  const types = file?.replace(/\.([cm]?)js$/, ".d.$1ts");
  if (file) return { kind: "files", files: types !== file && repo.has(types!) ? [types!, file] : [file], isInstalled };
  // A bundler may add any ending, such as .vue or .ios.js, and a folder may have a package.json.
  const isOther = [...repo.entries(dirname(path))].some((name) => name.startsWith(`${basename(path)}.`)) ||
    [...repo.entries(path)].some((name) => /^(?:index\.|package\.json)/.test(name));
  return isOther || isInstalled ? UNKNOWN : { kind: "missing", path, isInstalled };
}

const targetsIn = (value: unknown): string[] =>
  typeof value === "string"
    ? [value]
    : typeof value === "object" && value
    ? Object.values(value).flatMap(targetsIn)
    : [];

/** What `exports` gives for a subpath, under any condition. */
function exported(exports: unknown, subpath: string): string[] {
  const map = isObject(exports) && Object.keys(exports)[0]?.[0] === "." ? exports : { ".": exports };
  return Object.entries(map).flatMap(([key, value]) => {
    const [head, tail] = key.replace(/\/$/, "/*").split("*");
    if (tail === undefined) return key === subpath ? targetsIn(value) : [];
    const fits = subpath.startsWith(head) && subpath.endsWith(tail);
    const middle = subpath.slice(head.length, subpath.length - tail.length);
    return fits && !(subpath in map)
      ? targetsIn(value).map((each) => each.replace(/\/$/, "/*").replaceAll("*", middle))
      : [];
  });
}

function inPackage(repo: Repo, folder: string, subpath: string): Resolution {
  // A link to a member of the workspace leads to a build that may be stale.
  if (!realPath(join(repo.root, folder)).includes("/node_modules/")) return UNKNOWN;
  let manifest: Record<string, unknown>;
  try {
    manifest = JSON.parse(repo.text(join(folder, "package.json")) ?? "") ?? {};
  } catch {
    return UNKNOWN;
  }
  const { exports, types, typings, module, main = "index", browser, typesVersions } = manifest;
  const targets = exports
    ? exported(exports, subpath)
    : subpath === "."
    ? [types, typings, module, main, browser].filter((each) => typeof each === "string")
    : [subpath];
  const found = targets.flatMap((target) => {
    const file = fileAt(repo, join(folder, target).replace(/\/$/, ""));
    const declarations = file?.replace(/\.([cm]?)js$/, ".d.$1ts");
    return file ? [...repo.has(declarations!) ? [declarations!] : [], file] : [];
  });
  // Declarations come first, as they are the quickest to read.
  const files = [...new Set(found)].sort((a, b) => +!/\.d\.[cm]?ts$/.test(a) - +!/\.d\.[cm]?ts$/.test(b));
  if (files.length) return { kind: "files", files, isInstalled: true };
  const path = join(folder, subpath);
  const isAbsent = subpath !== "." && !typesVersions && inProject(repo, path, "").kind === "missing";
  return isAbsent && (!exports || !targets.length) ? { kind: "missing", path, isInstalled: true } : UNKNOWN;
}

export function jsResolver(repo: Repo): (from: string, specifier: string) => Resolution {
  const aliased = aliasesOf(repo);
  const installed = repo.memo((key) => inPackage(repo, ...key.split("\0") as [string, string]));
  return (from, written) => {
    if (written === GLOBALS) return { kind: "native", value: globalThis };
    if (/^\.\.?(?:\/|$)/.test(written)) {
      const path = join(dirname(from), written.replace(/[?#].*/, "").replace(/(?:^|\/)\.\.?$/, "$&/"));
      return /[?!{<*]/.test(written) ? UNKNOWN : inProject(repo, path, from);
    }
    if (/[?!]/.test(written)) return UNKNOWN;
    const paths = from.includes("node_modules/") ? [] : aliased(from, written);
    const tries = paths.map((path) => inProject(repo, path, from));
    const found = tries.find(({ kind }) => kind !== "missing");
    if (found || (tries.length && /^[@~#$]\//.test(written))) return found ?? tries[0];
    if (UNSTABLE_BUILT_IN.test(written)) return UNKNOWN;
    if (isBuiltin(written)) return { kind: "native", value: createRequire(join(repo.root, "index.js"))(written) };
    if (written.startsWith("node:")) return { kind: "missing", path: written, isInstalled: true };
    const [, name, rest] = /^((?:@[\w.-]+\/)?\w[\w.-]*)(\/.*|)$/.exec(written) ?? [];
    if (!name) return UNKNOWN;
    const folder = foldersAround(from).map((each) => join(each, "node_modules", name))
      .find((each) => repo.has(join(each, "package.json")));
    return folder ? installed(`${folder}\0.${rest}`) : { kind: "not installed" };
  };
}
