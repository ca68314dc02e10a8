/**
 * Puts the install back as the manifest says. An agent may run it: it writes only bytes whose hash the manifest holds,
 * or for a held file its last accepted content, and keeps what it takes away under `state/displaced/`.
 * It also puts the stage gate into git's pre-push hook, which a clone does not bring along.
 */
import type { Buffer } from "node:buffer";
import { chmodSync, constants, rmSync } from "node:fs";
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { rewrite, setJson, usersText } from "#kit/formats/json_edit.ts";
import { readBytes, replaceFile, statOf } from "#kit/fs/files.ts";
import { type Environment, isInside } from "#kit/fs/real_path.ts";
import { committedBytes, committedFiles } from "#kit/git/process.ts";
import { HOST_SETUP, registrationEdits } from "#kit/hosts/setup.ts";
import { isUserFile, type Manifest, readManifest } from "#kit/install/manifest.ts";
import { applyHookEdits, prePushPlan } from "#kit/install/pre_push.ts";
import { keepDisplaced, restoreCopyBytes } from "#kit/install/restore_copy.ts";
import { driftOf, installedFiles, packageDrift } from "#kit/install/tree_hashes.ts";
import { trustedManifests } from "#kit/install/trusted_manifest.ts";
import { acceptedOf, acceptFile } from "#kit/project/accepted_files.ts";
import { actorOf } from "#kit/project/actor.ts";
import { ABSENT, LOST, stateOf } from "#kit/project/file_state.ts";
import type { HeldChange } from "#kit/project/held_changes.ts";
import { codeRootOf, installs, launcherName } from "#kit/project/installs.ts";
import { LAYOUT, layoutAt } from "#kit/project/layout.ts";
import { isInstalledAt, type Project, projectAt, rootsOf } from "#kit/project/project.ts";
import { lastValidPath } from "#kit/project/settings.ts";
import { tendStateLink, withRecordsMoved } from "#kit/project/state_upkeep.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { dropCache } from "#kit/start/code_cache.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { basename, join, relative } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { lookNow } from "../lib/integrity/review.ts";

interface Outcome {
  restored: string[];
  removed: string[];
  /** The user's own changes to settings, which are not damage. */
  kept: string[];
  unresolved: string[];
  displaced?: string;
}

const EXECUTABLE = 0o755;

/** Those of this work tree, and those that all work trees share. */
function ownChanges(project: Project, held: HeldChange[]): HeldChange[] {
  const others = rootsOf(project).filter((root) => root !== project.root);
  const common = project.repository?.commonDir;
  return held.filter(({ root, path }) =>
    !others.includes(root) || !isInside(path, root) || (!!common && isInside(path, common))
  );
}

function put(project: Project, path: string, bytes: Buffer | undefined, outcome: Outcome, batch: string): void {
  const isProgram = path === LAYOUT.launcher ||
    (!path.startsWith(`${LAYOUT.code}/`) && bytes?.toString("latin1", 0, 2) === "#!");
  if (statOf(join(project.root, path), false)) outcome.displaced = keepDisplaced(project, path, batch);
  if (!bytes || statOf(join(project.root, path), false)?.isDirectory()) {
    rmSync(join(project.root, path), { recursive: true, force: true });
  }
  if (bytes) replaceFile(join(project.root, path), bytes, isProgram ? EXECUTABLE : undefined);
  (bytes ? outcome.restored : outcome.removed).push(path);
}

/** Settings and the source of a team's own guards are people's work, which the manifest has no say in. */
const isPeoples = (path: string): boolean => isUserFile(path) || path.startsWith(`${LAYOUT.ownGuards}/`);

function restoreFiles(project: Project, manifest: Manifest, outcome: Outcome, batch: string): void {
  const { root, repository } = project;
  // Additions go first: one may be a link that stands in for a folder, and hides that the folder's files are gone.
  for (const path of installedFiles(root).filter((each) => !isPeoples(each) && !manifest.files[each])) {
    put(project, path, undefined, outcome, batch);
  }
  const paths = driftOf(root, manifest.files, installedFiles(root)).map(({ path }) => path);
  const committed = repository ? committedFiles(root, paths) : new Map<string, Buffer>();
  for (const path of paths) {
    const state = stateOf(join(root, path));
    if (isUserFile(path) || (isPeoples(path) && state !== ABSENT)) {
      const isCommitted = committed.has(path) && contentHash(committed.get(path)!) === state;
      if (!isCommitted && !outcome.restored.includes(path) && !outcome.kept.includes(path)) outcome.kept.push(path);
      continue;
    }
    const wanted = manifest.files[path];
    const bytes = [restoreCopyBytes(project, wanted), committed.get(path)]
      .find((source) => source && contentHash(source) === wanted);
    if (bytes) put(project, path, bytes, outcome, batch);
    else outcome.unresolved.push(`${path}: no copy matches the manifest; the user can install Riegel again`);
  }
}

/** Puts back the last accepted content of each held file, unless the new content is committed. */
function restoreHeld(project: Project, held: HeldChange[], outcome: Outcome, batch: string): void {
  const { root, repository } = project;
  const names = held.map(({ path }) => relative(root, path));
  const committed = repository ? committedFiles(root, names) : new Map<string, Buffer>();
  for (const [index, { path, before, after }] of held.entries()) {
    const name = names[index];
    const isCode = name.startsWith(`${LAYOUT.code}/`) && !isPeoples(name);
    if (isCode || after === LOST || HOST_SETUP.host.offSwitches.isProjectFile(path)) continue;
    if (committed.has(name) && contentHash(committed.get(name)!) === after) {
      outcome.kept.push(name);
      continue;
    }
    const bytes = [
      acceptedOf(project, path)?.content,
      committed.get(name),
      readBytes(lastValidPath(project, basename(path))),
      /^\w+$/.test(before) ? restoreCopyBytes(project, before) : undefined,
    ].find((source) => source && contentHash(source) === before);
    if (bytes || before === ABSENT) put(project, name, bytes, outcome, batch);
  }
}

/** The manifest's registration holds only while nothing switches it off. A switch that a human set trips nothing, and stays. */
function removeSwitches(project: Project, name: string, outcome: Outcome, batch: string): boolean {
  const path = join(project.root, name);
  const switches = HOST_SETUP.switchesIn(path);
  if (switches.length === 0) return false;
  outcome.displaced = keepDisplaced(project, name, batch);
  rewrite(path, switches.reduce((text, key) => setJson(text, key.split("."), undefined), usersText(path)));
  return true;
}

function repair(project: Project, env: Environment): Outcome {
  const { root } = project;
  const outcome: Outcome = { restored: [], removed: [], kept: [], unresolved: [] };
  const batch = new Date().toISOString().replaceAll(":", "-");
  const held = ownChanges(project, lookNow(project, env));
  const before = new Map(held.map((change) => [relative(root, change.path), change.before]));
  const { trusted, intact } = trustedManifests(project);
  if (!intact || before.has(LAYOUT.manifest)) {
    const parent = project.repository && before.has(LAYOUT.manifest)
      ? committedBytes(root, LAYOUT.manifest, "HEAD^")
      : undefined;
    const bytes = [...trusted, parent].find((each) => each && contentHash(each) === before.get(LAYOUT.manifest)) ??
      trusted[0];
    if (bytes) put(project, LAYOUT.manifest, bytes, outcome, batch);
  }
  const manifest = readManifest(root);
  restoreHeld(project, held, outcome, batch);
  restoreFiles(project, manifest, outcome, batch);
  tendStateLink(project);
  dropCache(root);
  outcome.unresolved.push(...packageDrift(root, manifest).map(({ path, cause }) => `${path}: the user can ${cause}`));
  if (((statOf(layoutAt(root).launcher)?.mode ?? EXECUTABLE) & constants.S_IXUSR) === 0) {
    chmodSync(layoutAt(root).launcher, EXECUTABLE);
    outcome.restored.push(LAYOUT.launcher);
  }
  try {
    for (const name of [HOST_SETUP.sharedFile, HOST_SETUP.localFile].filter((each) => before.has(each))) {
      if (removeSwitches(project, name, outcome, batch)) outcome.restored.push(name);
    }
    for (const [path, text] of registrationEdits(project, manifest, env)) {
      rewrite(path, text);
      if (!outcome.restored.includes(relative(root, path))) outcome.restored.push(relative(root, path));
    }
    const { edits } = prePushPlan(project, true);
    applyHookEdits(edits);
    for (const { path } of edits) acceptFile(project, path);
    outcome.restored.push(...edits.map(({ path }) => relative(root, path)));
  } catch (error) {
    outcome.unresolved.push(messageOf(error));
  }
  const said = (path: string): boolean =>
    outcome.kept.includes(path) || outcome.unresolved.some((line) => line.startsWith(path));
  for (const path of new Set(ownChanges(project, lookNow(project, env)).map((change) => relative(root, change.path)))) {
    if (!said(path)) {
      outcome.unresolved.push(
        `${path}: there is no copy to put back; the user can put it right, or run ${launcherName()} accept_change`,
      );
    }
  }
  return outcome;
}

/** Under an install from elsewhere: that install, and then what is held in this project. */
function repairAway(project: Project, env: Environment): Outcome {
  const { away, user } = installs;
  const outcome: Outcome = away === user
    ? repair(projectAt(user!), env)
    : { restored: [], removed: [], kept: [], unresolved: [] };
  restoreHeld(
    project,
    ownChanges(project, lookNow(project, env)),
    outcome,
    new Date().toISOString().replaceAll(":", "-"),
  );
  for (const { path } of ownChanges(project, lookNow(project, env))) {
    outcome.unresolved.push(`${path}: the user can put it right, or run ${launcherName()} accept_change`);
  }
  return outcome;
}

export const script = command({
  summary: "Restores the install's files and registration to what the manifest says.",
  options: { ...JSON_OPTION, ...ROOT_OPTION },
  run(context): number {
    const found = context.project();
    const codeRoot = codeRootOf(found.root);
    if (!isInstalledAt(codeRoot)) throw new Refusal(`Riegel is not installed in ${found.root}`);
    const project = withRecordsMoved(found);
    const outcome = codeRoot === found.root ? repair(project, context.env) : repairAway(project, context.env);
    const { restored, removed, kept, unresolved, displaced } = outcome;
    const lines = [
      ...restored.map((path) => `restored ${path}`),
      ...removed.map((path) => `removed ${path}`),
      ...kept.map((path) =>
        `left ${path} alone: it is the user's own or committed (git restore undoes an edit, and git revert a commit)`
      ),
      ...unresolved.map((line) => `NOT repaired: ${line}`),
      ...displaced ? [`What was there before is in ${relative(context.cwd, displaced)}`] : [],
    ];
    if (restored.length + removed.length > 0) {
      appendTrace(project, {
        actor: actorOf(project, context.env),
        event: "repair",
        note: [...restored, ...removed].join(", "),
      });
    }
    context.report(outcome, lines.length ? lines.map(printable) : ["Nothing to repair."]);
    return unresolved.length ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
