/** Which dependencies a change to a manifest adds, drops or alters. */
import { parse as parseToml } from "smol-toml";
import { basename } from "#kit/util/path.ts";
import type { FileDiff } from "./edit_diff.ts";

type Entries = [name: string, version: string][];

const isTable = (value: unknown): value is Record<string, unknown> => !!value && typeof value === "object";

function requirement(line: unknown): Entries {
  const [, name, rest] = /^\s*([a-z\d][\w.-]*)\s*([[<>=!~;@][^#]*)?(?:#.*)?$/i.exec(String(line).trim()) ?? [];
  return name ? [[name.toLowerCase().replace(/[_.]/g, "-"), rest?.replace(/\s/g, "") ?? ""]] : [];
}

/** package.json, Cargo.toml and pyproject.toml all keep them under keys that end in "dependencies". */
function below(value: unknown, key = ""): Entries {
  if (!isTable(value) || /^(?:dynamic|hatch|scripts)$/.test(key)) return [];
  if (!/dependencies$|^dependency-groups$/i.test(key)) return Object.entries(value).flatMap(([k, v]) => below(v, k));
  if (Array.isArray(value)) return value.flatMap(requirement);
  return Object.entries(value).flatMap(([name, spec]): Entries => {
    if (Array.isArray(spec) && typeof spec[0] !== "object") return spec.flatMap(requirement);
    return [[name, JSON.stringify(spec)]];
  });
}

const matches = (pattern: RegExp) => (text: string): Entries =>
  [...text.matchAll(pattern)].map(([, name, version]) => [name, version.trim()]);

const READERS: [RegExp, (text: string) => Entries][] = [
  [/^package\.json$/, (text) => below(JSON.parse(text))],
  [/^(?:Cargo|pyproject)\.toml$/, (text) => below(parseToml(text))],
  [/^requirements.*\.txt$/, (text) => text.split("\n").flatMap(requirement)],
  [/^go\.mod$/, matches(/^(?:require)?[ \t]+(\S+\.\S+) (v\S+)[ \t\r]*$/gm)],
  [/^Gemfile$/, matches(/^[ \t]*gem[ (]+["']([^"']+)["']([^#\n]*)/gm)],
];

export interface DependencyChange {
  /** Only those that come from outside the project. */
  added: string[];
  dropped: string[];
  differs: boolean;
}

/** Undefined for another kind of file, and for a manifest that cannot be read. */
export function dependenciesOf(change: FileDiff): DependencyChange | undefined {
  const read = READERS.find(([pattern]) => pattern.test(basename(change.name)))?.[1];
  if (!read || change.after === undefined) return undefined;
  let before: Entries, after: Entries;
  try {
    [before, after] = [change.before ? read(change.before) : [], read(change.after)];
  } catch {
    return undefined;
  }
  const names = (entries: Entries, others: Entries, lines: string[]): string[] => {
    // The lines leave out what was there, uncommitted, before the session.
    const text = lines.join("\n").toLowerCase().replace(/[_.]/g, "-");
    return [...new Set(entries.map(([name]) => name))].filter((name) =>
      !others.some(([other]) => other === name) && text.includes(name.toLowerCase().replace(/[_.]/g, "-"))
    );
  };
  const unlike = (some: Entries, others: Entries): Entries =>
    some.filter((entry) => !others.some((other) => other.join() === entry.join()));
  const outside = after.filter(([name, spec]) =>
    name !== "python" && !/^"(?:workspace|file|link):|"(?:path|workspace)":/.test(spec)
  );
  return {
    added: names(outside, before, change.added),
    dropped: names(before, after, change.removed),
    differs:
      names(unlike(after, before), [], change.added).length + names(unlike(before, after), [], change.removed).length >
        0,
  };
}
