/** What the checks of JavaScript's and Python's imports share. */
import { plural } from "#kit/util/text.ts";
import type { Candidate } from "../audit/candidates.ts";
import { isTestCode, SHOWN } from "../languages/language.ts";
import type { Repo } from "../languages/repo.ts";

export const isShown = (file: string, manifestFolder: string): boolean =>
  SHOWN.test(manifestFolder === "." ? file : file.slice(manifestFolder.length));

const TOOLING = /^(?:scripts|tools|eval\w*|bench\w*)\//;
/** Whoever runs a test has these. */
const RUNNER = /^(?:vitest|mocha|@jest\/globals|pytest)$/;

export interface Undeclared {
  name: string;
  file: string;
  line: number;
  manifest: string;
  /** Declared for another package of the repository, or installed with something else. */
  worksByLuck: boolean;
  recheck(): boolean | undefined;
}

export type Stray = Pick<Undeclared, "name" | "file">;

/** Files that import packages where no manifest can be asked are one entry, at the first that matters. */
export function listWithoutManifest(repo: Repo, imports: Stray[], manifest: string): void {
  const open = imports.filter(({ name, file }) => !RUNNER.test(name) && (repo.changed?.has(file) ?? true));
  const files = [...new Set(open.map(({ file }) => file))];
  if (!files.length) return;
  repo.unchecked(files[0], `imports of packages are not checked without ${manifest} (${plural(files.length, "file")})`);
}

/** One line in a manifest mends all imports of a package, so they are one finding. */
export function importCandidates(all: Undeclared[]): Candidate[] {
  const groups = new Map<string, Undeclared[]>();
  for (const each of all) {
    const key = `${each.manifest}\0${each.name}`;
    (groups.get(key) ?? groups.set(key, []).get(key)!).push(each);
  }
  // A maintainer's tool or a test that runs where it is needed breaks no user's install.
  const matters = ({ file, worksByLuck }: Undeclared): boolean =>
    !/^docs?\/.*\.py$/.test(file) && (!worksByLuck || !(TOOLING.test(file) || isTestCode(file)));
  return [...groups.values()].filter((group) => group.some(matters)).map((group) => {
    const [{ name, file, line, manifest, worksByLuck, recheck }] = group;
    const files = new Set(group.map((each) => each.file)).size;
    return {
      file,
      line,
      category: "undeclared-import",
      severity: worksByLuck ? "Low" : "Medium",
      title: `${name} is imported${files > 1 ? ` in ${files} files` : ""}, but ${manifest} does not declare it` +
        (worksByLuck ? "; it works only where another package brings it along" : ""),
      anchor: name,
      method: "a second reading of the manifests",
      recheck,
      fields: {
        package: name,
        manifest,
        ...group.length > 1 && { alsoAt: group.slice(1).map((each) => `${each.file}:${each.line}`) },
      },
    };
  });
}
