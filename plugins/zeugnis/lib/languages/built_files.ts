/** Tells what a program has written from what a person has. */
import { parse } from "jsonc-parser";
import { basename, dirname, join } from "#kit/util/path.ts";

const BUILT_PATH =
  /(?:^|\/)(?:dist(?:-\w+)?|\.next|\.nuxt|\.output|\.svelte-kit|_site|storybook-static|htmlcov|lcov-report|__generated__|build\/lib)\/|[.-](?:bundle|chunk|umd)\.[cm]?js$|_pb2(?:_grpc)?\.py$/;
const SAYS_GENERATED = /@generated|(?:code|auto-?|automatically )\s*generated\b.*\n?.*do not (?:edit|modify)/i;
const BUNDLER_PRELUDE = /^(?:var __(?:create|defProp|commonJS|esm|webpack_modules__) ?=|\/\*{6}\/ )/m;
const SOURCE_MAP = /^\/\/# sourceMappingURL=\S+\s*$/m;
const MINIFIED_LINE_LENGTH = 2000;

/** A test of paths, which knows where the project's own settings send the compiler's output. */
export function builtPaths(files: string[], read: (file: string) => string | undefined): (file: string) => boolean {
  const outputs = files.filter((file) => /^tsconfig.*\.json$/.test(basename(file))).flatMap((file) => {
    const outDir = parse(read(file) ?? "")?.compilerOptions?.outDir;
    const folder = typeof outDir === "string" ? join(dirname(file), outDir, "/") : "./";
    return folder === "./" || file.startsWith(folder) ? [] : [folder];
  });
  return (file) =>
    BUILT_PATH.test(file) || (/\.(?:[cm]?js|d\.ts)$/.test(file) && outputs.some((folder) => file.startsWith(folder)));
}

export function looksBuilt(file: string, text: string): boolean {
  if (SAYS_GENERATED.test(text.slice(0, 600))) return true;
  if (!/\.[cm]?js$/.test(file)) return false;
  const isMinified = text.length > MINIFIED_LINE_LENGTH &&
    text.split("\n").some((line) => line.length > MINIFIED_LINE_LENGTH && line.split(/;(?=\w)|\)\{/).length > 40);
  return isMinified || BUNDLER_PRELUDE.test(text.slice(0, 2000)) ||
    SOURCE_MAP.test(text.slice(text.trimEnd().lastIndexOf("\n") + 1));
}
