/**
 * arbeitsplan's `writeScope` and `refereeOwned`. As in fnmatch, `*` crosses `/`. A folder stands for all in it.
 *
 * ```ts
 * covering(["src/*.ts", "docs"])("docs/a/b.md"); // true
 * ```
 */
import { matcherOf } from "./path_patterns.ts";

export function covering(patterns: string | string[] = [], foldsCase = false): (relative: string) => boolean {
  const fold = (text: string): string => foldsCase ? text.toLowerCase() : text;
  const tests = [patterns].flat().filter((written) => written.trim()).map((written) => {
    const pattern = fold(written.trim().replaceAll("\\", "/").replace(/^\.?\/+|\/+$/g, "").replace(/^\.?$/, "**"));
    // Round brackets are folder names in some frameworks, and never groups here.
    const glob = pattern.replace(/[()]/g, "\\$&");
    const wild = [false, true].map((bash) => matcherOf([glob, `${glob}/**`], { dot: true, bash, nonegate: true }));
    return (path: string): boolean => `${path}/`.startsWith(`${pattern}/`) || wild.some((test) => test(path));
  });
  return (relative) => relative !== "" && tests.some((test) => test(fold(relative)));
}
