/** What the checks of JavaScript's and Python's imports share. */
import type { Candidate } from "../audit/audit.ts";

/** Code that is shown or copied, and so runs with its reader's packages, unless it has a manifest of its own. */
const SHOWN =
  /(?:^|\/)[._]*(?:(?:[\w-]+[-_])?(?:examples?|samples?|demos?|templates?|snippets?)|docs?(?:_src)?|cookbooks?|tutorials?|notebooks?|skills|archived?|dist|generated)_*\//i;

export const isShown = (file: string, manifestFolder: string): boolean =>
  SHOWN.test(manifestFolder === "." ? file : file.slice(manifestFolder.length));

export interface Undeclared {
  name: string;
  file: string;
  line: number;
  manifest: string;
  /** Declared for another package of the repository, or installed with something else. */
  worksByLuck: boolean;
  recheck(): boolean | undefined;
}

/** One line in a manifest mends all imports of a package, so they are one finding. */
export function importCandidates(all: Undeclared[]): Candidate[] {
  const groups = new Map<string, Undeclared[]>();
  for (const each of all) {
    const key = `${each.manifest}\0${each.name}`;
    (groups.get(key) ?? groups.set(key, []).get(key)!).push(each);
  }
  return [...groups.values()].map((group) => {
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
      recheck,
      fields: { package: name, manifest },
    };
  });
}
