/**
 * Puts the install back as the manifest says. An agent may run it: it writes only bytes whose hash the manifest holds,
 * or for a settings file the hash from before a trip, and keeps what it takes away under `state/displaced/`.
 * It also puts the stage gate into git's pre-push hook, which a clone does not bring along.
 */
import type { Buffer } from "node:buffer";
import { chmodSync, constants, rmSync } from "node:fs";
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { rewrite, setJson, usersText } from "#kit/formats/json_edit.ts";
import { readBytes, replaceFile, statOf } from "#kit/fs/files.ts";
import { committedBytes, committedFiles } from "#kit/git/process.ts";
import { HOST_SETUP } from "#kit/hosts/setup.ts";
import { isUserFile, type Manifest, readManifest } from "#kit/install/manifest.ts";
import { applyHookEdits, prePushPlan } from "#kit/install/pre_push.ts";
import { keepDisplaced, restoreCopyBytes } from "#kit/install/restore_copy.ts";
import { driftOf, installedFiles, packageDrift } from "#kit/install/tree_hashes.ts";
import { trustedManifests } from "#kit/install/trusted_manifest.ts";
import { actorOf } from "#kit/project/actor.ts";
import { LAYOUT, layoutAt } from "#kit/project/layout.ts";
import { isInstalledAt, type Project } from "#kit/project/project.ts";
import { lastValidPath } from "#kit/project/settings.ts";
import { ABSENT, type Change, openTrips, stateOf } from "#kit/project/tamper_alerts.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { dropCache } from "#kit/start/code_cache.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { basename, join, relative } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";

interface Outcome {
  restored: string[];
  removed: string[];
  /** The user's own changes to settings, which are not damage. */
  kept: string[];
  unresolved: string[];
  displaced?: string;
}

const EXECUTABLE = 0o755;

function standing(project: Project): Change[] {
  return openTrips(project).filter(({ root }) => root === project.root).flatMap(({ changes }) => changes);
}

function put(project: Project, path: string, bytes: Buffer | undefined, outcome: Outcome, batch: string): void {
  if (statOf(join(project.root, path), false)) outcome.displaced = keepDisplaced(project, path, batch);
  if (!bytes || statOf(join(project.root, path), false)?.isDirectory()) {
    rmSync(join(project.root, path), { recursive: true, force: true });
  }
  if (bytes) replaceFile(join(project.root, path), bytes, path === LAYOUT.launcher ? EXECUTABLE : undefined);
  (bytes ? outcome.restored : outcome.removed).push(path);
}

function restoreFiles(
  project: Project,
  manifest: Manifest,
  before: Map<string, string>,
  outcome: Outcome,
  batch: string,
): void {
  const { root, repository } = project;
  // Additions go first: one may be a link that stands in for a folder, and hides that the folder's files are gone.
  for (const path of installedFiles(root).filter((each) => !isUserFile(each) && !manifest.files[each])) {
    put(project, path, undefined, outcome, batch);
  }
  const drifted = driftOf(root, manifest.files, installedFiles(root));
  const paths = new Set([...drifted.map(({ path }) => path), ...[...before.keys()].filter(isUserFile)]);
  const committed = repository ? committedFiles(root, [...paths]) : new Map<string, Buffer>();
  for (const path of paths) {
    const own = isUserFile(path);
    // Going back to the defaults would drop the team's rules, so settings go back only to what they were before a trip.
    if (own && !before.has(path)) {
      if (!committed.has(path) || contentHash(committed.get(path)!) !== stateOf(join(root, path))) {
        outcome.kept.push(path);
      }
      continue;
    }
    const wanted = own ? before.get(path)! : manifest.files[path];
    const sources = [
      restoreCopyBytes(project, wanted),
      committed.get(path),
      own ? readBytes(lastValidPath(project, basename(path))) : undefined,
    ];
    const bytes = sources.find((source) => source && contentHash(source) === wanted);
    if (bytes || wanted === ABSENT) put(project, path, bytes, outcome, batch);
    else outcome.unresolved.push(`${path}: no copy matches the manifest; the user can install Riegel again`);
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

function repair(project: Project): Outcome {
  const { root } = project;
  const outcome: Outcome = { restored: [], removed: [], kept: [], unresolved: [] };
  const batch = new Date().toISOString().replaceAll(":", "-");
  const before = new Map(standing(project).reverse().map((change) => [relative(root, change.path), change.before]));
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
  restoreFiles(project, manifest, before, outcome, batch);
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
    for (const [path, text] of HOST_SETUP.registrationEdits(project, manifest.registration)) {
      rewrite(path, text);
      if (!outcome.restored.includes(relative(root, path))) outcome.restored.push(relative(root, path));
    }
    const { edits } = prePushPlan(project, true);
    applyHookEdits(edits);
    outcome.restored.push(...edits.map(({ path }) => relative(root, path)));
  } catch (error) {
    outcome.unresolved.push(messageOf(error));
  }
  const said = (path: string): boolean => outcome.unresolved.some((line) => line.startsWith(path));
  for (const path of new Set(standing(project).map((change) => relative(root, change.path)))) {
    if (!said(path)) {
      outcome.unresolved.push(
        `${path}: not in the manifest; the user can put it right, or run ${LAYOUT.launcher} accept_change`,
      );
    }
  }
  return outcome;
}

export const script = command({
  summary: "Restores the install's files and registration to what the manifest says.",
  options: { ...JSON_OPTION, ...ROOT_OPTION },
  run(context): number {
    const project = context.project();
    if (!isInstalledAt(project.root)) throw new Refusal(`Riegel is not installed in ${project.root}`);
    const outcome = repair(project);
    const { restored, removed, kept, unresolved, displaced } = outcome;
    const lines = [
      ...restored.map((path) => `restored ${path}`),
      ...removed.map((path) => `removed ${path}`),
      ...kept.map((path) => `left ${path} alone: it is the user's own setting (git restore undoes an edit)`),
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
