/** Removes Riegel from a project, with all that deleting `harness/` leaves behind. */
import { readlinkSync, rmdirSync, rmSync } from "node:fs";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { rewrite, usersText } from "#kit/formats/json_edit.ts";
import { entriesOf, exists, filesBelow, isFolder, peek, removeFile, statOf } from "#kit/fs/files.ts";
import { withMarkedLines } from "#kit/fs/managed_block.ts";
import { type Environment, findUp, isInside, realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import { allHosts } from "#kit/hosts/hosts.ts";
import { HOST_SETUP, linkFolders, registrationEdits } from "#kit/hosts/setup.ts";
import { dropNotices } from "#kit/hosts/setup/notices.ts";
import { toolIgnores } from "#kit/install/formatter_ignores.ts";
import { isUserFile, readManifest, STAGING } from "#kit/install/manifest.ts";
import { applyHookEdits, type HookEdit, prePushPlan } from "#kit/install/pre_push.ts";
import { driftOf, installedFiles } from "#kit/install/tree_hashes.ts";
import { installs, userFolderOf } from "#kit/project/installs.ts";
import { LAYOUT, layoutAt, STARTER, STATE, USER_FOLDER } from "#kit/project/layout.ts";
import {
  hasOnlySettings,
  isInstalledAt,
  isOurState,
  linkLabel,
  ourEntries,
  type Project,
  projectAt,
  rootsOf,
  stateLinkOf,
} from "#kit/project/project.ts";
import { tendStateLink, withRecordsMoved } from "#kit/project/state_upkeep.ts";
import { copiesFolder } from "#kit/project/undo_copies.ts";
import { cacheFolder } from "#kit/start/code_cache.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { basename, dirname, join, relative, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { requireHuman } from "../lib/require_human.ts";

/** Also true where `harness/` has been deleted and only the registration is left. */
function wasInstalledAt(root: string): boolean {
  const registers = (file: string): boolean =>
    [`$d/${LAYOUT.hooks}/dispatch.`, STARTER].some((sign) => peek(join(root, file))?.includes(sign));
  // In the home folder, these files are the user's own.
  return isInstalledAt(root) || hasOnlySettings(root) ||
    (!exists(join(root, USER_FOLDER)) && allHosts().some(({ offSwitches }) => registers(offSwitches.sharedFile)));
}

/** Removes a folder that is empty, and those above it that this empties. */
function prune(folder: string, root: string): void {
  if (folder === root || statOf(folder, false)?.isDirectory() === false || entriesOf(folder).length > 0) return;
  if (statOf(folder)) rmdirSync(folder);
  prune(dirname(folder), root);
}

/** A team's own guards go with `harness/`, and no installer can bring them back. */
function requireGuardsInGit(root: string): void {
  const sources = filesBelow(layoutAt(root).ownGuards).filter((name) => name.endsWith(".ts"));
  if (sources.length === 0 || !isInstalledAt(root)) return;
  const unsaved = git(root, ["ls-files", "-z", "--others", "--modified", "--", LAYOUT.ownGuards])?.split("\0");
  const lost = sources.map((name) => `${LAYOUT.ownGuards}/${name}`).filter((path) => unsaved?.includes(path) ?? true);
  if (lost.length) throw new Refusal(`git has no copy of your ${lost.join(", ")}; commit or move that first`);
}

/** The user's own settings are in no repository, so those that they have written stay. */
function hasOwnSettings(root: string): boolean {
  try {
    return driftOf(root, readManifest(root).files, installedFiles(root))
      .some(({ path, kind }) => isUserFile(path) && kind !== "missing");
  } catch {
    return exists(layoutAt(root).settings);
  }
}

/** New texts by path; undefined removes the path. */
function removalsFor(
  project: Project,
  keepRecords: boolean,
  env: Environment,
  forUser: boolean,
): Map<string, string | undefined> {
  const { root, repository, state } = project;
  const plan = new Map<string, string | undefined>();
  // With a harness/ of the project's own, the lines that name it are the project's too.
  if (statOf(layoutAt(root).code) && !wasInstalledAt(root)) return plan;
  const links = linkFolders(root, forUser, env)
    .flatMap((folder) =>
      entriesOf(folder).filter((each) => each.isSymbolicLink()).map(({ name }) => join(folder, name))
    )
    .filter((link) =>
      [LAYOUT.plugins, LAYOUT.skills].some((folder) => readlinkSync(link).endsWith(`${folder}/${basename(link)}`))
    );
  const settings = registrationEdits(project, undefined, env, forUser);
  if (!forUser) dropNotices(root, settings);
  if (links.length && !forUser) HOST_SETUP.editAllowRules(root, settings, links.map((link) => basename(link)), []);
  const texts = [
    ...settings,
    ...[...toolIgnores(root, []).edits].map(([name, text]) => [join(root, name), text]),
  ];
  for (const [path, text] of texts) {
    plan.set(path, /^\ufeff?\s*(?:\{\s*\})?\s*$/.test(text) && statOf(path, false)?.isFile() ? undefined : text);
  }
  for (const link of links) plan.set(link, undefined);
  if (forUser && hasOwnSettings(root)) {
    const { code, settings: kept } = layoutAt(root);
    for (const folder of keepRecords ? [code] : [code, root]) {
      const paths = entriesOf(folder).map(({ name }) => join(folder, name));
      for (const path of paths.filter((each) => each !== code && each !== kept)) plan.set(path, undefined);
    }
    return plan;
  }
  if (forUser && !keepRecords && statOf(root)) return plan.set(root, undefined);
  if (isInstalledAt(root) || hasOnlySettings(root)) plan.set(layoutAt(root).code, undefined);
  for (const { name } of entriesOf(root)) if (name.startsWith(STAGING)) plan.set(join(root, name), undefined);
  const cache = cacheFolder(root);
  if (cache && statOf(cache)) plan.set(cache, undefined);
  if (rootsOf(project).some((other) => other !== root && isInstalledAt(other))) return plan;
  const link = repository && stateLinkOf(root, repository);
  if (!keepRecords) {
    const ours = ourEntries(state);
    const whole = isOurState(state) && entriesOf(state).length === ours.length;
    for (const path of whole ? [state] : isOurState(state) ? ours.map((name) => join(state, name)) : []) {
      plan.set(path, undefined);
    }
    if (link && statOf(link, false)?.isSymbolicLink() && realPath(link) === realPath(state)) plan.set(link, undefined);
    if (repository && statOf(copiesFolder(repository))) plan.set(copiesFolder(repository), undefined);
  }
  const local = join(root, HOST_SETUP.localFile);
  if (!repository) return plan;
  const exclude = join(repository.commonDir, "info/exclude");
  let text = usersText(exclude);
  if (!keepRecords) text = withMarkedLines(text, [], linkLabel(root, repository));
  // A local settings file that stays has to stay out of git, too.
  if (repository.top === root && (!statOf(local) || (plan.has(local) && plan.get(local) === undefined))) {
    text = withMarkedLines(text, []);
  }
  if (text !== usersText(exclude)) plan.set(exclude, text);
  return plan;
}

/** The hook in git's own folder serves every work tree, so it stays while another has an install. */
function hookRemovals(project: Project): HookEdit[] {
  const inUse = rootsOf(project).some((other) => other !== project.root && isInstalledAt(other));
  return prePushPlan(project, false).edits.filter(({ path }) =>
    !inUse || !isInside(path, project.repository!.commonDir)
  );
}

export const script = command({
  summary: "Removes Riegel, its registration and its records from a project.",
  operands: "[project]",
  options: {
    "--keep-records": "keep state/, with the trace, and the copies for undo",
    "--user": `remove your own install in ~/${USER_FOLDER}`,
    "--dry-run": "only say what would go",
  },
  run(context): void {
    const [named] = context.operands;
    if (named !== undefined && !isFolder(resolve(context.cwd, named))) throw new Refusal(`${named}: no such folder`);
    const start = realPath(named === undefined ? context.home ?? context.cwd : resolve(context.cwd, named));
    const top = findRepository(start)?.top ?? start;
    const around = (): string => findUp(start, (folder) => folder === top || wasInstalledAt(folder))!;
    const forUser = context.flag("user");
    if (forUser && named !== undefined) throw new UsageError("--user takes no project");
    if (installs.away && installs.away !== installs.user) throw new Refusal("a plugin is removed by its host");
    if (installs.away && !forUser && named === undefined) {
      throw new UsageError("name a project, or give --user to remove your own install");
    }
    const home = realPath(userFolderOf(context.env));
    const found = forUser
      ? { root: home, repository: undefined, state: join(home, STATE) }
      : projectAt(named === undefined ? around() : start);
    const dry = context.flag("dry-run");
    if (!dry) requireHuman(forUser ? context.project() : found, context.env);
    requireGuardsInGit(found.root);
    const project = dry || !wasInstalledAt(found.root) ? found : withRecordsMoved(found);
    for (const name of dry ? [] : tendStateLink(project)) {
      context.print(printable(`keep ${STATE}/${name}: it is not Riegel's`));
    }
    const plan = removalsFor(project, context.flag("keep-records"), context.env, forUser);
    if (forUser && hasOwnSettings(home)) context.print(printable(`keep ${layoutAt(home).settings}: your own settings`));
    const hooks = hookRemovals(project);
    for (const { path, text, from } of hooks) {
      context.print(printable(`${(text ?? from) === undefined ? "remove" : "update"} ${relative(project.root, path)}`));
    }
    if (!dry) applyHookEdits(hooks);
    for (const [path, text] of plan) {
      context.print(
        printable(`${text === undefined ? "remove" : "update"} ${forUser ? path : relative(project.root, path)}`),
      );
      if (dry) continue;
      if (text !== undefined) rewrite(path, text);
      else if (statOf(path, false)?.isDirectory()) rmSync(path, { recursive: true });
      else removeFile(path);
    }
    const emptied = [
      ...linkFolders(project.root, false, context.env),
      ...[...plan.keys()].map((path) => dirname(path)).filter((folder) =>
        /\/\.(?:codex|gemini|cursor|github\/hooks|opencode\/plugins)$/.test(folder)
      ),
      project.state,
      cacheFolder(project.root) ?? project.root,
    ];
    if (!dry && !forUser && plan.size > 0) emptied.forEach((path) => prune(path, project.root));
    context.print(
      plan.size + hooks.length === 0
        ? "Nothing of Riegel is here."
        : dry
        ? "Dry run: nothing was changed."
        : "Riegel is removed.",
    );
  },
});

runScriptIfMain(import.meta, script);
