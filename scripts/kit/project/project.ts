/**
 * Finds the guarded project and the folder of its records.
 *
 * ```ts
 * const { root, state } = findProject(cwd);
 * ```
 */
import { mkdirSync, symlinkSync } from "node:fs";
import { appendLine, createExclusive, entriesOf, exists, peek, replaceFile, statOf } from "../fs/files.ts";
import { withMarkedLines } from "../fs/managed_block.ts";
import { findUp, realPath } from "../fs/real_path.ts";
import { findRepository, mainCheckout, type Repository, workTrees } from "../git/repository.ts";
import { quickHash } from "../util/hash.ts";
import { dirname, join, relative, resolve } from "../util/path.ts";
import { shellLine } from "../util/quote.ts";
import { codeRootOf, installs, launcherName } from "./installs.ts";
import { layoutAt, SPARE_STATE, STATE } from "./layout.ts";

export interface Project {
  /** The folder that holds `harness/`. */
  root: string;
  repository: Repository | undefined;
  /** Where the records go. It may not exist yet. */
  state: string;
}

export const STATE_IGNORE = "# Riegel's run-time records.\n*\n";

/** The folders of version 0.1.0, which did not list them. */
const RELEASED_FOLDERS = (
  "advice baselines cache calls claim-callers claims displaced grant-uses grants nudges plan-progress pristine " +
  "receipts seals settings telemetry trace transcript-cursors trips work"
).split(" ");

/** Two of three landmarks are enough, so that a damaged install is still found. */
export function isInstalledAt(root: string): boolean {
  const { hooks, launcher, manifest } = layoutAt(root);
  const dispatcher = (): boolean => exists(`${hooks}/dispatch.js`) || exists(`${hooks}/dispatch.ts`);
  return exists(launcher) ? exists(manifest) || dispatcher() : exists(manifest) && dispatcher();
}

/** It has an install, or only the settings for one that lies elsewhere. */
export const hasSettingsAt = (root: string): boolean =>
  isInstalledAt(root) ||
  ["project.jsonc", "rules.jsonc", "harness-hooks.jsonc"].some((name) => exists(`${layoutAt(root).settings}/${name}`));

export const hasOnlySettings = (root: string): boolean =>
  hasSettingsAt(root) &&
  entriesOf(layoutAt(root).code).every(({ name }) =>
    join(layoutAt(root).code, name) === layoutAt(root).settings || name === ".DS_Store"
  );

/** Whether `folder` holds Riegel's records rather than something of the project's own. */
export function isOurState(folder: string): boolean {
  return peek(join(folder, ".gitignore"))?.startsWith("# Riegel") ?? false;
}

/** The folder for a project's records in git's own, where no pull, clean or build context reaches them. */
export function stateInGit(root: string, repository: Repository): string {
  return join(repository.commonDir, "riegel", repository.top === root ? "" : relative(repository.top, root), STATE);
}

/** `state` in the main checkout: a link to the records, unless the project has something of that name. */
export function stateLinkOf(root: string, repository: Repository): string | undefined {
  // An install from elsewhere writes nothing into a work tree.
  const main = installs.away ? undefined : mainCheckout(repository);
  return main && join(main, relative(repository.top, root), STATE);
}

function stateFolder(root: string, repository: Repository | undefined): string {
  if (repository) {
    const inGit = stateInGit(root, repository);
    const plain = exists(inGit) ? undefined : stateLinkOf(root, repository);
    // Version 0.1.0 kept them in the work tree, where they count until they are moved. A pull may have replaced the marker.
    const isOurs = plain && statOf(plain, false)?.isDirectory() &&
      (isOurState(plain) || ["baselines/main.json", "pristine/main"].some((name) => exists(`${plain}/${name}`)));
    return isOurs ? plain : inGit;
  }
  const [plain, spare] = [join(root, STATE), join(root, SPARE_STATE)];
  if (exists(spare)) return spare;
  const found = !isOurState(plain) && statOf(plain, false);
  if (!found) return plain;
  // Another hook may be between making the folder and marking it; so may one that was killed there.
  const unmarked = found.isDirectory() && entriesOf(plain).every(({ name }) => name.startsWith(".riegel-"));
  return unmarked || isOurState(plain) ? plain : spare;
}

export function projectAt(root: string): Project {
  // Any repository can commit that marker, and must not get to supply its own records by it.
  const mayBeInstall = !installs.away || root === installs.away || root === installs.home;
  if (mayBeInstall && exists(layoutAt(root).away)) return { root, repository: undefined, state: join(root, STATE) };
  const repository = findRepository(root);
  // A project's own install may be of any version, and keeps its records to itself.
  const isApart = installs.away && (!repository || isInstalledAt(root));
  return {
    root,
    repository,
    state: isApart ? join(installs.home!, "folders", quickHash(root)) : stateFolder(root, repository),
  };
}

/**
 * `anchor` is where the session was started. It outranks `cwd`, which an agent can move into a folder with other
 * settings. Without an install, the project is the anchor, or else the repository around `cwd`.
 */
export function findProject(cwd: string, anchor?: string): Project {
  const start = anchor ? resolve(anchor) : undefined;
  if (installs.away) {
    const from = start ?? cwd;
    const top = findRepository(from)?.top;
    return projectAt(findUp(from, (folder) => folder === top || hasSettingsAt(folder)) ?? from);
  }
  const installed = (start && findUp(start, isInstalledAt)) || findUp(cwd, isInstalledAt);
  return projectAt(installed ?? start ?? findRepository(cwd)?.top ?? cwd);
}

/** The project's root in every work tree of its repository, its own first. */
export function rootsOf({ root, repository }: Project): string[] {
  if (!repository) return [root];
  const inside = relative(repository.top, root);
  return workTrees(repository).map((top) => join(top, inside));
}

/** Where a plugin's files may lie, nearest first: from each start up to the top of its work tree, then the main checkout. */
export function foldersAround({ root, repository }: Project, ...starts: (string | undefined)[]): string[] {
  const folders = new Set<string>();
  for (const start of [...starts, root]) {
    if (start) {
      findUp(resolve(start), (folder) => folders.has(folder) || (folders.add(folder), exists(`${folder}/.git`)));
    }
  }
  const main = repository && repository.gitDir !== repository.commonDir && mainCheckout(repository);
  return [...main ? folders.add(join(main, relative(repository.top, root))).add(main) : folders];
}

/** Makes `state` lead to the records, if that name is free, and keeps git from showing it. */
export function linkState({ root, repository, state }: Project): void {
  const link = repository && stateLinkOf(root, repository);
  if (!link || link === state || !exists(dirname(link))) return;
  const isTaken = !!statOf(link, false);
  if (isTaken && realPath(link) !== realPath(state)) return;
  const exclude = join(repository.commonDir, "info/exclude");
  const name = `/${relative(mainCheckout(repository)!, link).replace(/[\\*?[\]]/g, "\\$&")}`;
  try {
    const text = peek(exclude) ?? "";
    // The second line keeps a folder of that name in git's sight, should the project gain one.
    const wanted = withMarkedLines(text, [name, `!${name}/`], linkLabel(root, repository));
    if (wanted !== text) replaceFile(exclude, wanted);
    if (!isTaken) symlinkSync(relative(dirname(link), state), link);
  } catch {
    // The link is for people. Another process has just made it, or the main checkout is read-only here.
  }
}

/** Names the link's lines in git's exclude file. */
export function linkLabel(root: string, { top }: Repository): string {
  return `Riegel's records${top === root ? "" : ` of ${relative(top, root)}`}`;
}

/** A folder of records, made on demand. The marker file lists each, so that they can be told from other people's. */
export function openState(project: Project, name: string): string {
  const folder = join(project.state, name);
  if (exists(folder)) return folder;
  const marker = join(project.state, ".gitignore");
  if (!isOurState(project.state) && createExclusive(marker, STATE_IGNORE)) linkState(project);
  const [top] = name.split("/");
  if (!RELEASED_FOLDERS.includes(top) && !foldersListedIn(project.state).includes(top)) appendLine(marker, `# ${top}/`);
  mkdirSync(folder, { recursive: true });
  return folder;
}

function foldersListedIn(state: string): string[] {
  return [...(peek(join(state, ".gitignore")) ?? "").matchAll(/^# (.+)\/$/gm)].map(([, name]) => name);
}

/** The names in a folder of records that Riegel has made. */
export function ourEntries(state: string): string[] {
  const folders = [...RELEASED_FOLDERS, ...foldersListedIn(state)];
  return entriesOf(state).filter((entry) =>
    entry.isDirectory()
      ? folders.includes(entry.name)
      : entry.name.startsWith(".riegel-") || (entry.name === ".gitignore" && isOurState(state))
  ).map(({ name }) => name);
}

/** Tells this work tree's records from those of the others that share the state folder. */
export function treeKey({ root, state }: Pick<Project, "root" | "state">): string {
  if (state === `${root}/${STATE}`) return "main";
  let hash = 0;
  for (const character of relative(state, root)) hash = (Math.imul(hash, 31) + character.codePointAt(0)!) >>> 0;
  const key = hash.toString(36);
  // Beside a state/ of the project's own, version 0.1.0 gave the main checkout a hash too.
  return state === `${root}/.git/riegel/${STATE}` && !exists(`${state}/pristine/${key}`) ? "main" : key;
}

/** A shell line that runs one of Riegel's scripts from the folder `cwd`. */
export function launcherLine(root: string, cwd: string, args: string): string {
  if (codeRootOf(root) !== root) return `${launcherName()} ${args}`;
  const path = relative(cwd, layoutAt(root).launcher);
  return `${shellLine([path.includes("/") ? path : `./${path}`])} ${args}`;
}
