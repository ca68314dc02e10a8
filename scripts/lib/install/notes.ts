/** What the user still has to know or do after an install. */
import { exists, peek } from "#kit/fs/files.ts";
import { type Environment, isInside, realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { DEFAULT_HOST, hostNamed } from "#kit/hosts/hosts.ts";
import { HOST_SETUP, isUsers, registrationFile, switchProblems } from "#kit/hosts/setup.ts";
import { doubtsAbout } from "#kit/hosts/setup/skipping.ts";
import { hostsIn, type Manifest } from "#kit/install/manifest.ts";
import { prePushPlan } from "#kit/install/pre_push.ts";
import { LAYOUT, settingsPath } from "#kit/project/layout.ts";
import type { Project } from "#kit/project/project.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import { shellLine } from "#kit/util/quote.ts";
import type { Plan } from "./plan.ts";

export const isIgnored = (root: string, path: string): boolean =>
  git(root, ["check-ignore", "-q", "--", path]) !== undefined;

function switchWarnings(path: string): string[] {
  try {
    return HOST_SETUP.switchesIn(path).map((key) => `${path} sets ${key}, which switches hooks off.`);
  } catch (error) {
    return [`${path}: ${messageOf(error)}`];
  }
}

/** For each of these paths that git ignores: what that means, and the remedy. */
export function ignoredWarnings(root: string, paths: string[]): string[] {
  return paths.filter((path) => isIgnored(root, path)).map((path) =>
    `git ignores ${path}, so other clones and work trees will be unguarded. To have git track it all the same, run: ${
      shellLine(["git", "add", "-f", path])
    }`
  );
}

export const sharedPaths = (
  manifest: Manifest,
): string[] => [LAYOUT.launcher, ...hostsIn(manifest).map((name) => hostNamed(name).offSwitches.sharedFile)];

/** What shows that a project, or the user, works with a host. */
const SIGNS: Record<string, string[]> = {
  codex: [".codex", "AGENTS.md"],
  gemini: [".gemini", "GEMINI.md"],
  copilot: [".github/copilot-instructions.md", ".github/copilot", ".github/hooks", ".github/instructions"],
  opencode: [".opencode", "opencode.json", "opencode.jsonc"],
  cursor: [".cursor", ".cursorrules"],
};

/** What each host still asks of the user, and the hosts that Riegel is not installed for although they are in use. */
export function hostNotes(root: string, manifest: Manifest, env: Environment): string[] {
  const [chosen, forUser] = [hostsIn(manifest), isUsers(manifest)];
  const isInUse = (name: string): boolean =>
    forUser ? exists(hostNamed(name).userFolder(env)) : SIGNS[name].some((sign) => exists(join(root, sign)));
  const others = Object.keys(SIGNS).filter((name) => !chosen.includes(name) && isInUse(name));
  const doubts = chosen.map(hostNamed).flatMap((host) =>
    doubtsAbout(host, root, registrationFile(host, root, forUser, env), forUser, { ...env, RIEGEL_DISABLE: "" })
  );
  const titles = others.map((name) => hostNamed(name).title).join(", ");
  return [
    ...doubts,
    ...others.length
      ? [`There are signs of ${titles} here. To guard that too, install with --hosts ${[...chosen, ...others]}`]
      : [],
  ];
}

export function warningsFor(project: Project, manifest: Manifest, env: Environment): string[] {
  const { root, repository } = project;
  const files = [join(root, HOST_SETUP.sharedFile), join(root, HOST_SETUP.localFile), HOST_SETUP.userFile(env)];
  const off = hostsIn(manifest).map(hostNamed).flatMap((host) =>
    host === DEFAULT_HOST ? files.flatMap(switchWarnings) : switchProblems(host, root, env)
  );
  if (isUsers(manifest)) return off;
  if (!repository) {
    return [
      ...off,
      "This folder is not in a git repository. Only a session started in this very folder is guarded, " +
      `and a change to ${LAYOUT.settings}/ fails verify_install, as it cannot be committed.`,
    ];
  }
  return [
    ...off,
    ...prePushPlan(project, true).warnings,
    ...ignoredWarnings(root, sharedPaths(manifest)),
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

/** One pattern stands for a plugin's links among the skills of other hosts. */
export const folded = (paths: string[]): string[] => [
  ...new Set(paths.map((path) => path.replace(/(\.agents\/skills\/\w+-)[\w-]+$/, "$1*"))),
];

/** A line that commits the install and nothing else, from the folder that the user is in. */
export function commitLine(
  { root, repository }: Project,
  { touched, links, old }: Pick<Plan, "touched" | "links"> & Partial<Plan>,
  cwd: string,
): string | undefined {
  if (!repository) return undefined;
  const paths = touched.filter((path) => path !== join(root, HOST_SETUP.localFile))
    .map((path) => realPath(path, !links.has(path)))
    .filter((path) => isInside(path, repository.top) && !isInside(path, repository.commonDir) && !isIgnored(root, path))
    .map((path) => relative(root, path));
  if (paths.length === 0) return undefined;
  const start = realPath(cwd) === root ? ["git"] : ["git", "-C", root];
  // commitlint's usual rules accept this.
  const message = `chore: ${old ? "update" : "add"} Riegel`;
  return [["add"], ["commit", "-m", message]].map((words) => shellLine([...start, ...words, ...folded(paths)]))
    .join(" && ");
}
