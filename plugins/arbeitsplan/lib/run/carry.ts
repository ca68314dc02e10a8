/** Takes the user's uncommitted tests into a run, and lets the landing commit take their place. */
import { statOf } from "#kit/fs/files.ts";
import { covering } from "#kit/globs/scope_patterns.ts";
import { join } from "#kit/util/path.ts";
import { commandsOf, namedPaths } from "../spec/named_files.ts";
import { commitOn, git } from "./git.ts";
import { RUNS } from "./scope.ts";
import type { Run } from "./state.ts";

const TEST_PATH = /(?:^|\/)(?:tests?|specs?|__tests__|e2e)\/|(?:^|[/._-])(?:tests?|spec)[._-][^/]*$|[a-z]Tests?\.\w+$/;
const FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];

const listed = (root: string, ...args: string[]): string[] => git(root, [...args, "-z"]).split("\0").filter(Boolean);

/** The uncommitted files that are to judge the candidates. */
export function testsToCarry({ root, spec }: Run): string[] {
  const changed = (filter: string): string[] =>
    listed(root, "diff", "--name-only", "--relative", "--no-renames", `--diff-filter=${filter}`, "HEAD");
  const named = commandsOf(spec).flatMap((command) => namedPaths(command, root));
  const [inScope, isOwned, isReached] = [spec.writeScope, spec.refereeOwned, named].map((patterns) =>
    covering(patterns)
  );
  const added = [...listed(root, "ls-files", "-o", "--exclude-standard"), ...changed("A")].filter((file) =>
    isOwned(file) || (isReached(file) && TEST_PATH.test(file)) || (named.includes(file) && !inScope(file))
  );
  const edited = changed("M").filter((file) => named.includes(file) && (isOwned(file) || TEST_PATH.test(file)));
  return [...added, ...edited].filter((file) => !file.startsWith(`${RUNS}/`) && statOf(join(root, file))?.isFile())
    .sort();
}

/** The commit with the carried files as they are in the shared tree now. */
export function withCarried(run: Run, commit: string): string {
  const { root, carried = [] } = run;
  const add = ["--literal-pathspecs", "add", "-f", ...FROM_INPUT];
  return carried.length ? commitOn(run, root, commit, (env) => git(root, add, env, carried.join("\0"))) : commit;
}

/** Git overwrites no uncommitted file, even with its own content, unless it is staged. So those are, while `merge` runs. */
export function withCarriedStaged(run: Run, commit: string, merge: () => void): void {
  const { root, prefix, carried = [] } = run;
  const literally = (args: string[], input?: string): string => git(root, ["--literal-pathspecs", ...args], {}, input);
  const same = carried.filter((file) =>
    statOf(join(root, file))?.isFile() &&
    literally(["ls-tree", commit, "--", file]).includes(literally(["hash-object", "--", file]))
  );
  if (!same.length) return merge();
  const before = literally(["ls-files", "-s", "-z", "--full-name", "--", ...same]);
  literally(["add", "-f", ...FROM_INPUT], same.join("\0"));
  try {
    merge();
  } catch (error) {
    const removals = same.map((file) => `0 ${"0".repeat(commit.length)}\t${prefix}${file}\0`).join("");
    literally(["update-index", "-z", "--index-info"], removals + before);
    throw error;
  }
}
