/** Whether a registry has a version that a manifest asks for. */
import semver from "semver";
import { jsonOf, listOf, stringOf, tableOf, type Versions } from "./ecosystem.ts";

const LOOSE = { loose: true, includePrerelease: true };

const lowest = (range: string): string => /\d[\w.+!-]*/.exec(range)?.[0] ?? "";
const inRange = (versions: string[], range: string): boolean | undefined =>
  semver.validRange(range, LOOSE) === null
    ? undefined
    : versions.some((version) => semver.satisfies(version, range, LOOSE));

export const npmVersions: Versions = {
  listed(body) {
    const { versions, version } = jsonOf(body);
    return typeof version === "string" ? [version] : Object.keys(tableOf(versions));
  },
  satisfies: inRange,
  address: (base, name, range) => `${base}/${name.replace("/", "%2f")}/${semver.minVersion(range, LOOSE)}`,
};

/** In Cargo a bare version is a caret range, and commas join conditions. */
export const crateVersions: Versions = {
  listed: (body) =>
    body.split("\n").map(jsonOf).flatMap(({ vers, version }) => stringOf(vers ?? tableOf(version).num) ?? []),
  satisfies: (versions, range) =>
    inRange(versions, range.split(",").map((each) => each.trim().replace(/^(?=\d[^*]*$)/, "^")).join(" ")),
  address: (base, name, range) =>
    `${base.replace("//index.crates.io", "//crates.io")}/api/v1/crates/${name}/${semver.coerce(range)}`,
};

export const goPath = (name: string): string => name.replace(/[A-Z]/g, (capital) => `!${capital.toLowerCase()}`);

/** A proxy lists no pseudo-version, and need not list every tag that it can fetch. */
export const goVersions: Versions = {
  listed: (body) => [stringOf(jsonOf(body).Version) ?? body.match(/^v\S+/gm) ?? []].flat(),
  satisfies: (versions, range) => /\d{14}-[\da-f]{12}/.test(range) ? undefined : versions.includes(range),
  address: (base, name, range) => `${base}/${goPath(name)}/@v/${encodeURIComponent(goPath(range))}.info`,
};

const releaseOf = (version: string): number[] => /^v?([\d.]*)/.exec(version)![1].split(".").filter(Boolean).map(Number);

function compared(a: number[], b: number[]): number {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, at) => (a[at] ?? 0) - (b[at] ?? 0)).find(Boolean) ??
    0;
}

/** Release numbers alone are compared, so a pre-release or a local build of a version counts as that version. */
function meets(version: number[], clause: string): boolean {
  const [, operator = "==", rest] = /^\s*(===?|~=|>=?|\^|~)?\s*(.*)/.exec(clause)!;
  const wanted = releaseOf(rest);
  if (!wanted.length) return true;
  const shares = (length: number): boolean => compared(version.slice(0, length), wanted.slice(0, length)) === 0;
  if (operator[0] === "=") return rest.includes("*") ? shares(wanted.length) : compared(version, wanted) === 0;
  return compared(version, wanted) >= 0 && shares(operator === "~=" ? wanted.length - 1 : operator[0] === ">" ? 0 : 1);
}

export const pypiVersions: Versions = {
  listed(body) {
    const { versions, releases, info } = jsonOf(body);
    const inFiles = [...body.matchAll(/-(\d[\w.!+]*?)(?:\.tar\.gz|\.zip|-[\w.-]+\.(?:whl|egg))\b/g)].map((
      [, version],
    ) => version);
    return [
      ...new Set([
        ...listOf(versions).map(String),
        ...Object.keys(tableOf(releases)),
        ...[stringOf(tableOf(info).version) ?? []].flat(),
        ...inFiles,
      ]),
    ];
  },
  satisfies: (versions, range) =>
    /\d!|\|/.test(range + versions.join())
      ? undefined
      : versions.some((version) => range.split(",").every((clause) => meets(releaseOf(version), clause))),
  address: (base, name, range) =>
    `${base.replace(/\/simple$/, "")}/pypi/${name}/${lowest(range).replace(/\.$/, "")}/json`,
};
