/**
 * Finds changes that a call made to Riegel's own code. The manifest says what it should be, and a file's change time,
 * which cannot be set back, says when it was touched. So nothing need be looked at before the call.
 */
import { type Stamp, stampOf } from "#kit/fs/file_stamp.ts";
import { entriesOf, filesBelow, statOf } from "#kit/fs/files.ts";
import { isUnlisted, readManifest } from "#kit/install/manifest.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { ABSENT, type Change, stateOf } from "#kit/project/tamper_alerts.ts";
import { dirname } from "#kit/util/path.ts";

/** Each watched file costs every call a stat, so those that no verdict depends on are left to verify_install. */
const NO_VERDICT = new RegExp(
  String
    .raw`_selftest\.[jt]s$|/NOTICES\.txt$|^${LAYOUT.code}/templates|^${LAYOUT.plugins}/[^/]+/(?!(?:hooks|lib|scripts)(?:/|$)|package\.json$)`,
);

const CODE_FOLDERS = ["hooks", "kit", "lib", "plugins", "scripts", "templates"].map((name) => `${LAYOUT.code}/${name}`);

/** For a path from the project's root. */
export function isCode(path: string): boolean {
  return CODE_FOLDERS.includes(path);
}

/** The files and folders to watch, a line each: one text is far quicker to store and check than a list. */
export function codeList(root: string): string {
  const tops = entriesOf(`${root}/${LAYOUT.code}`).map(({ name }) => `${LAYOUT.code}/${name}`).filter(isCode);
  const files = tops.flatMap((top) =>
    filesBelow(`${root}/${top}`, (path) => NO_VERDICT.test(`${top}/${path}`)).map((path) => `${top}/${path}`)
  );
  const paths = new Set(files);
  for (const path of paths) if (!isCode(path)) paths.add(dirname(path));
  return [...paths].join("\n");
}

/** Deno gives the change time in whole seconds. Within one, the other time decides, unless it has been set back. */
function changedSince({ ctimeMs, mtimeMs }: Stamp, since: number): boolean {
  return ctimeMs >= since ||
    (ctimeMs % 1000 === 0 && ctimeMs + 1000 > since && (mtimeMs >= since || mtimeMs < ctimeMs));
}

/** What differs from the manifest and has been touched at or after `since`. */
export function codeChanges(root: string, list: string, since: number): Change[] {
  // What is gone went when the nearest folder above it last changed.
  const isTouched = (path: string): boolean => {
    const stat = stampOf(`${root}/${path}`, false);
    return stat ? changedSince(stat, since) : path !== "." && isTouched(dirname(path));
  };
  const earlier = list.split("\n").filter(Boolean);
  if (!earlier.some(isTouched)) return [];
  let expected: Record<string, string>;
  try {
    expected = readManifest(root).files;
  } catch {
    // The manifest is watched too, so its damage is reported in its own name.
    return [];
  }
  const known = new Set(earlier);
  return [...new Set([...earlier, ...codeList(root).split("\n")])]
    .filter((path) => path && !isUnlisted(path) && (isTouched(path) || (!known.has(path) && isTouched(dirname(path)))))
    .filter((path) => path in expected || !statOf(`${root}/${path}`, false)?.isDirectory())
    .map((path) => ({ path: `${root}/${path}`, before: expected[path] ?? ABSENT, after: stateOf(`${root}/${path}`) }))
    .filter(({ before, after }) => before !== after);
}
