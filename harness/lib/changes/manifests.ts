/** The dependencies that a package's manifest declares. */
import { parse as parseToml } from "smol-toml";
import { basename } from "#kit/util/path.ts";

export type Entries = [name: string, version: string][];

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
  [
    /^composer\.json$/,
    (text) => ["require", "require-dev"].flatMap((key) => below(JSON.parse(text)[key], "dependencies")),
  ],
  [/\.[cf]sproj$/, matches(/<PackageReference\s+Include="([^"]+)"([^>]*)/g)],
  [/^Gemfile$/, matches(/^[ \t]*gem[ (]+["']([^"']+)["']([^#\n]*)/gm)],
];

export const isManifest = (path: string): boolean => READERS.some(([pattern]) => pattern.test(basename(path)));

/** Undefined for another kind of file, and for a manifest that cannot be read. */
export function declaredIn(path: string, text: string): Entries | undefined {
  const read = READERS.find(([pattern]) => pattern.test(basename(path)))?.[1];
  try {
    return read && (text ? read(text) : []);
  } catch {
    return undefined;
  }
}
