/** The work trees of a project, and the branch that its work starts from. */
import { isKnown } from "#kit/activity.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import type { Project } from "#kit/project/project.ts";
import { join, relative } from "#kit/util/path.ts";

const USUAL_BRANCHES = ["main", "master", "trunk", "develop"];

export const rootIn = ({ root, repository }: Project, top: string): string =>
  join(top, relative(repository?.top ?? root, root));

/** The top of the project's work tree that holds this path, if one does. */
export function workTreeAround({ repository }: Project, path: string): string | undefined {
  const found = repository && isKnown(path) ? findRepository(path) : undefined;
  const isOurs = found &&
    (found.commonDir === repository!.commonDir || realPath(found.commonDir) === realPath(repository!.commonDir));
  return isOurs ? found.top : undefined;
}

/** The ref of the branch `name`, or of the default branch: a remote's if there is one. A branch is not its `own` base. */
export function baseNamed(top: string, name?: string, own?: string): string | undefined {
  const names = name ? [name] : ["HEAD", ...USUAL_BRANCHES];
  const wanted = [
    ...["upstream", "origin", "*"].flatMap((remote) => names.map((each) => `refs/remotes/${remote}/${each}`)),
    ...names.filter((each) => each !== own).map((each) => `refs/heads/${each}`),
  ];
  const listed = git(top, ["for-each-ref", "--format=%(refname) %(symref)", ...wanted]) ?? "";
  const refs = listed.split("\n").map((line) => line.split(" "));
  const [ref, target] =
    wanted.flatMap((pattern) =>
      refs.filter(([ref]) => ref === pattern || ref.replace(/^(refs\/remotes\/)[^/]+/, "$1*") === pattern)
    )[0] ?? [];
  return target || ref;
}
