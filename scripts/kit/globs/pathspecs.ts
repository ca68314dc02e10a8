/** Git's pathspecs, for where starting git for each path would be too slow. A test compares the results with git's. */
import { escapeRegExp } from "../util/text.ts";

function patternOf(spec: string): RegExp {
  const [, long = "", short = "", path] = /^(?::\(([^)]*)\)|:([!^/]+):?)?(?:\.\/)*(.*)$/s.exec(spec)!;
  const [any, one] = long.includes("glob") ? ["[^/]*", "[^/]"] : [".*", "."];
  const wild = path.replace(/\*\*\/|\*+|\?|\[[!^]?\]?[^\]]*\]|\\?./gs, (part) => {
    if (part[0] === "*") return part === "**/" ? (one === "." ? ".*/" : "(?:.*/)?") : part === "*" ? any : ".*";
    if (part.length > 2 && part[0] === "[") {
      return part.replace(/^\[!/, "[^").replaceAll("\\", "\\\\").replace(/(?<=^\[\^?)\]/, "\\]");
    }
    return part === "?" ? one : escapeRegExp(part.at(-1)!);
  });
  const plain = path === "." || (path === "" && (long || short))
    ? ".*"
    : path.endsWith("/")
    ? `${escapeRegExp(path)}.*`
    : `${escapeRegExp(path)}(?:/.*)?`;
  try {
    return new RegExp(`^(?:${plain}|${wild})$`, long.includes("icase") ? "si" : "s");
  } catch {
    // A range that runs backwards matches nothing.
    return new RegExp(`^${plain}$`, "s");
  }
}

/** Paths are relative to the project's root. */
export function coverage(specs: string[]): (path: string) => boolean {
  const excludes = (spec: string): boolean => /^:(?:\/?[!^]|\([^)]*exclude)/.test(spec);
  const [taken, left] = [specs.filter((spec) => !excludes(spec)), specs.filter(excludes)].map((some) =>
    some.map(patternOf)
  );
  return (path) => taken.some((pattern) => pattern.test(path)) && !left.some((pattern) => pattern.test(path));
}
