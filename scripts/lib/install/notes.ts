/** What the user still has to know or do after an install. */
import { peek } from "#kit/fs/files.ts";
import { type Environment, isInside, realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { HOST_SETUP } from "#kit/hosts/setup.ts";
import { prePushPlan } from "#kit/install/pre_push.ts";
import { LAYOUT, settingsPath } from "#kit/project/layout.ts";
import type { Project } from "#kit/project/project.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import { shellLine } from "#kit/util/quote.ts";
import type { Plan } from "./plan.ts";

const isIgnored = (root: string, path: string): boolean => git(root, ["check-ignore", "-q", "--", path]) !== undefined;

function switchWarnings(path: string): string[] {
  try {
    return HOST_SETUP.switchesIn(path).map((key) => `${path} sets ${key}, which switches hooks off.`);
  } catch (error) {
    return [`${path}: ${messageOf(error)}`];
  }
}

export function warningsFor(project: Project, env: Environment): string[] {
  const { root, repository } = project;
  const off = [join(root, HOST_SETUP.sharedFile), join(root, HOST_SETUP.localFile), HOST_SETUP.userFile(env)].flatMap(
    switchWarnings,
  );
  if (!repository) {
    return [
      ...off,
      "This folder is not in a git repository. Only a session started in this very folder is guarded, " +
      `and a change to ${LAYOUT.settings}/ fails verify_install, as it cannot be committed.`,
    ];
  }
  const ignored = [LAYOUT.launcher, HOST_SETUP.sharedFile].filter((path) => isIgnored(root, path));
  return [
    ...off,
    ...prePushPlan(project, true).warnings,
    ...ignored.map((path) => `git ignores ${path}, so other clones and work trees will be unguarded.`),
    ...repository.top === root ? [] : [
      `This is not the top of its repository, ${repository.top}. Only a session started in this very folder is guarded.`,
    ],
  ];
}

/** For an older install, whose receipts git still sees: a line that changes that, from the folder that the user is in. */
export function receiptsLine({ root, repository }: Project, cwd: string): string | undefined {
  const pattern = "plans/*/artifacts/verification.json";
  const policy = peek(join(root, settingsPath("stage-policy.jsonc"))) ?? "";
  if (!repository || /"ignore_receipts"/i.test(policy) || isIgnored(root, pattern.replace("*", "any"))) {
    return undefined;
  }
  const line = `printf '\\n/${pattern}\\n' >> .gitignore && git rm -q --cached --ignore-unmatch '${pattern}'`;
  return realPath(cwd) === root ? line : `(${shellLine(["cd", root])} && ${line})`;
}

/** A line that commits the install and nothing else, from the folder that the user is in. */
export function commitLine(
  { root, repository }: Project,
  { touched, links, old }: Plan,
  cwd: string,
): string | undefined {
  if (!repository) return undefined;
  const paths = touched.filter((path) => path !== join(root, HOST_SETUP.localFile))
    .map((path) => realPath(path, !links.has(path)))
    .filter((path) => isInside(path, repository.top) && !isInside(path, repository.commonDir) && !isIgnored(root, path))
    .map((path) => relative(root, path));
  if (paths.length === 0) return undefined;
  const start = realPath(cwd) === root ? ["git"] : ["git", "-C", root];
  const message = `${old ? "Update" : "Add"} Riegel`;
  return [["add", ...paths], ["commit", "-m", message, ...paths]].map((words) => shellLine([...start, ...words]))
    .join(" && ");
}
