/** Shell patterns (`*`, `?`, `[a-z]`), matched against names and expanded against the file system. */
import { entriesOf, isFolder, statOf } from "../fs/files.ts";
import { basename, resolve } from "../util/path.ts";

/** Expansion lists no more folders after this many entries. A pattern without a match stays as it was typed. */
const MAX_ENTRIES_SEEN = 20_000;

const CLASSES: Record<string, string> = {
  alpha: "a-zA-Z",
  digit: "0-9",
  alnum: "a-zA-Z0-9",
  upper: "A-Z",
  lower: "a-z",
  space: "\\s",
};

export function escapePattern(text: string): string {
  return text.replace(/[\\*?[\]]/g, "\\$&");
}

export function hasWildcard(pattern: string): boolean {
  return /[*?]|\[.{1,255}\]/.test(pattern.replace(/\\./gs, ""));
}

type Step = "*" | ((character: string) => boolean);

function bracket(body: string): Step {
  const set = body.replace(/^!/, "^").replace(/\[:(\w+):\]|[[\]]/g, (text, name) => CLASSES[name] ?? `\\${text}`);
  try {
    const test = new RegExp(`[${set}]`);
    return (character) => test.test(character);
  } catch {
    return () => false;
  }
}

/** Compiles a pattern in which `*` also crosses `/`. It never backtracks further than the last `*`, unlike a regex. */
export function matcher(pattern: string, ignoreCase = false): (text: string) => boolean {
  const tokens = (ignoreCase ? pattern.toLowerCase() : pattern)
    .match(/\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]]){0,255}\]|./gs) ?? [];
  const steps = tokens.map((token): Step => {
    if (token === "*") return "*";
    if (token === "?") return () => true;
    return token.length > 2 ? bracket(token.slice(1, -1)) : (character) => character === token.at(-1);
  });
  return (original) => {
    const text = ignoreCase ? original.toLowerCase() : original;
    let step = 0, at = 0, star = -1, resume = 0;
    while (at < text.length) {
      const current = steps[step];
      if (current === "*") [star, resume] = [step++, at];
      else if (current?.(text[at])) [step, at] = [step + 1, at + 1];
      else if (star < 0) return false;
      else [step, at] = [star + 1, ++resume];
    }
    return steps.slice(step).every((rest) => rest === "*");
  };
}

/** The existing paths that a pattern names, as the shell would spell them. `**` descends, as it does in zsh. */
export function expandPattern(
  pattern: string,
  cwd: string,
  withDotFiles: boolean,
  onListed: (entries: number) => void,
): string[] {
  let seen = 0;
  const list = (prefix: string, dots: boolean): ReturnType<typeof entriesOf> => {
    const entries = seen > MAX_ENTRIES_SEEN ? [] : entriesOf(resolve(cwd, prefix));
    seen += entries.length;
    onListed(entries.length);
    return entries.filter(({ name }) => dots || name[0] !== ".");
  };
  const below = (prefix: string): string[] => [
    prefix,
    ...list(prefix, withDotFiles).filter((entry) => entry.isDirectory() && entry.name !== "node_modules")
      .flatMap(({ name }) => below(`${prefix}${name}/`)),
  ];
  let found = [""];
  const segments = pattern.split("/");
  segments.forEach((segment, index) => {
    const slash = index < segments.length - 1 ? "/" : "";
    if (segment === "**" && slash) found = found.flatMap(below);
    else if (!hasWildcard(segment)) found = found.map((prefix) => prefix + segment.replace(/\\(.)/gs, "$1") + slash);
    else {
      const matches = matcher(segment);
      found = found.flatMap((prefix) =>
        list(prefix, withDotFiles || segment[0] === ".").filter(({ name }) => matches(name))
          .map(({ name }) => prefix + name + slash)
      );
    }
  });
  const exists = (path: string): boolean =>
    path.endsWith("/") ? isFolder(resolve(cwd, path)) : statOf(resolve(cwd, path), false) !== undefined;
  return found.filter((path) => path !== "" && exists(path)).sort();
}

/** A test of whether a file's name matches any of the globs; undefined when there are none. */
export function namedBy(globs: string[]): ((relative: string) => boolean) | undefined {
  const tests = globs.map((glob) => matcher(basename(glob)));
  return globs.length ? (relative) => tests.some((matches) => matches(basename(relative))) : undefined;
}
