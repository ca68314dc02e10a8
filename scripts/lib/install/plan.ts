/** Works out all that an install would change. It only reads, so a refusal touches nothing. */
import { Buffer } from "node:buffer";
import { accessSync, constants, readlinkSync } from "node:fs";
import { entriesOf, isFolder, peek, statOf } from "#kit/fs/files.ts";
import { type Environment, findUp, realPath } from "#kit/fs/real_path.ts";
import { DEFAULT_HOST, HOST_NAMES, hostNamed } from "#kit/hosts/hosts.ts";
import { HOST_SETUP, linksOf, registrationEdits } from "#kit/hosts/setup.ts";
import { dropNotices } from "#kit/hosts/setup/notices.ts";
import { toolIgnores } from "#kit/install/formatter_ignores.ts";
import {
  hostsIn,
  type InstallForm,
  isUserFile,
  type Manifest,
  manifestText,
  parseManifest,
  readManifest,
} from "#kit/install/manifest.ts";
import { type HookEdit, prePushPlan } from "#kit/install/pre_push.ts";
import { driftOf, installedFiles, packageDrift } from "#kit/install/tree_hashes.ts";
import { trustedManifests } from "#kit/install/trusted_manifest.ts";
import { LAYOUT, layoutAt, SPARE_STATE, STATE } from "#kit/project/layout.ts";
import { hasOnlySettings, isInstalledAt, type Project } from "#kit/project/project.ts";
import type { Profile } from "#kit/project/project_settings.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { dirname, join, relative } from "#kit/util/path.ts";
import { dropOldHooks, oldPrePush } from "../import/leftovers.ts";
import { importInto, type ImportReport, refuseOldHarness } from "../import/plan.ts";
import { pluginNames } from "../source.ts";
import { allowancesFor } from "./allowances.ts";
import { keepSettings } from "./kept_settings.ts";
import { LOCAL, localGuards } from "./local_guards.ts";
import { type InstallTree, installTree } from "./tree.ts";

export interface Choices {
  form: InstallForm;
  profile?: Profile;
  /** As typed: names with commas between them. */
  plugins?: string;
  hosts?: string;
  /** It goes into the user's home, and guards every folder. */
  forUser?: boolean;
  /** An older harness whose settings are to come along. */
  importFrom?: string;
  /** Take new and changed guards in `harness/local/` in. */
  acceptsLocal?: boolean;
  /** Add the allow rules, or take them out. By default they stay as they are. */
  allowsScripts?: boolean;
}

export interface Plan extends InstallTree {
  old: Manifest | undefined;
  /** Whether `harness/` has to be replaced. */
  replaces: boolean;
  /** Files there that are not as they were installed, and would be lost. */
  foreign: string[];
  /** New texts of the project's own files, by absolute path. */
  edits: Map<string, string>;
  /** For each link that must change, its new target; undefined removes it. */
  links: Map<string, string | undefined>;
  /** What puts the stage gate into git's pre-push hook. */
  prePush: HookEdit[];
  /** Every absolute path that changes. */
  touched: string[];
  /** Lines that the user has to add by hand. */
  advice: string[];
  imported: ImportReport | undefined;
  /** Settings files that lose an older harness's hooks. */
  unhooked: string[];
  /** Why a plugin gets no allow rules. */
  notAllowed: string[];
}

/** The manifest of the install that is there, if one can be read and believed. */
function existingInstall(project: Project): Manifest | undefined {
  const { root } = project;
  const harness = layoutAt(root).code;
  const found = statOf(harness, false);
  if (!found || (found.isDirectory() && entriesOf(harness).length === 0)) return undefined;
  if (found.isDirectory() && hasOnlySettings(root)) return undefined;
  if (!found.isDirectory() || !isInstalledAt(root)) throw new Refusal(`${harness} exists and is not Riegel's`);
  if (/^\s*"version": *(?!1\b)\d/m.test(peek(layoutAt(root).manifest) ?? "")) {
    throw new Refusal(`${harness} was installed by a newer Riegel`);
  }
  try {
    const { trusted, intact } = trustedManifests(project);
    return intact ? readManifest(root) : parseManifest(trusted[0].toString());
  } catch {
    return undefined;
  }
}

function chosenPlugins(given: string | undefined, old: Manifest | undefined): string[] {
  const known = pluginNames();
  if (given === undefined) return known.filter((name) => old?.plugins.includes(name) ?? true);
  const names = given.split(",").map((name) => name.trim()).filter((name) => name !== "" && name !== "none");
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UsageError(unknownName("plugin", unknown, known));
  return known.filter((name) => names.includes(name));
}

export function chosenHosts(given: string | undefined, old?: Manifest): string[] {
  const names = given?.split(",").map((name) => name.trim().toLowerCase()).filter(Boolean) ?? hostsIn(old);
  const unknown = names.length ? names.find((name) => !HOST_NAMES.includes(name)) : "";
  if (unknown !== undefined) throw new UsageError(unknownName("host", unknown, HOST_NAMES));
  return HOST_NAMES.filter((name) => names.includes(name));
}

function isInPlace(root: string, { tree, manifest }: InstallTree): boolean {
  const hashes = Object.fromEntries([...tree].map(([path, bytes]) => [path, contentHash(bytes)]));
  const runnable = ((statOf(layoutAt(root).launcher)?.mode ?? 0) & constants.S_IXUSR) !== 0;
  return runnable && driftOf(root, hashes, installedFiles(root)).length === 0 &&
    packageDrift(root, manifest).length === 0;
}

function linkChanges(
  root: string,
  manifest: Manifest,
  old: Manifest | undefined,
  env: Environment,
): Map<string, string | undefined> {
  const changes = new Map<string, string | undefined>();
  const wanted = linksOf(root, manifest, env);
  for (const [link, folder] of new Map([...old ? linksOf(root, old, env) : [], ...wanted])) {
    const target = relative(realPath(dirname(link)), folder);
    const found = statOf(link, false);
    const ours = found?.isSymbolicLink() && readlinkSync(link) === target;
    if (wanted.has(link) && found && !ours) {
      throw new Refusal(`${link} exists and is not Riegel's; leave that plugin out with --plugins`);
    }
    if (wanted.has(link) !== !!ours) changes.set(link, ours ? undefined : target);
  }
  return changes;
}

/** What the project's tools would change or report. Records inside git's own folder are out of their sight. */
function ignoredPaths({ root, state }: Project, manifest: Manifest, env: Environment): string[] {
  const records = [STATE, SPARE_STATE].filter((path) => join(root, path) === state);
  const registrations = hostsIn(manifest).map(hostNamed)
    .flatMap((host) => [host.offSwitches.sharedFile, ...host === DEFAULT_HOST ? [HOST_SETUP.localFile] : []]);
  return [
    LAYOUT.code,
    ...records,
    ...registrations,
    ...[...linksOf(root, manifest, env).keys()].map((link) => relative(root, link)),
  ];
}

function requireWritable(path: string): void {
  const holder = findUp(dirname(path), (folder) => statOf(folder, false) !== undefined)!;
  if (!isFolder(holder)) throw new Refusal(`${holder} is not a folder`);
  try {
    accessSync(holder, constants.W_OK);
  } catch {
    throw new Refusal(`${holder} is not writable`);
  }
}

export async function planInstall(project: Project, choices: Choices, env: Environment): Promise<Plan> {
  const { form, profile, plugins, importFrom, acceptsLocal = false, allowsScripts, forUser = false } = choices;
  const { root } = project;
  refuseOldHarness(root);
  const old = existingInstall(project);
  const next = await installTree(
    form,
    chosenPlugins(plugins, old),
    localGuards(root, old, acceptsLocal),
    chosenHosts(choices.hosts, old),
    forUser,
  );
  const { tree, manifest } = next;
  const defaults = new Map(tree);
  keepSettings(root, next, old, profile);
  const imported = importFrom === undefined ? undefined : importInto(next, defaults, importFrom, !profile && !old);
  imported?.skipped.push(...oldPrePush(project));
  tree.set(LAYOUT.manifest, Buffer.from(manifestText(manifest)));
  const { edits: ignores, advice } = toolIgnores(
    root,
    forUser ? [] : ignoredPaths(project, manifest, env),
    form === "built",
  );
  const edits = registrationEdits(project, manifest, env);
  if (!forUser) dropNotices(root, edits);
  const unhooked = imported ? dropOldHooks(project, edits) : [];
  const { allowances, notes: notAllowed } = allowancesFor(root, allowsScripts ? manifest.plugins : []);
  if (allowsScripts !== undefined) HOST_SETUP.editAllowRules(root, edits, pluginNames(), allowances);
  for (const [name, text] of ignores) edits.set(join(root, name), text);
  const links = linkChanges(root, manifest, old, env);
  const replaces = !isInPlace(root, next);
  const foreign = (replaces ? driftOf(root, old?.files ?? manifest.files, installedFiles(root)) : [])
    .filter(({ path, kind }) => kind !== "missing" && !isUserFile(path) && !path.startsWith(`${LOCAL}/`)).map((
      { path },
    ) => path);
  const touched = [...replaces ? [layoutAt(root).code] : [], ...edits.keys(), ...links.keys()];
  const prePush = prePushPlan(project, true).edits;
  touched.push(...prePush.map(({ path }) => path));
  for (const path of touched) requireWritable(realPath(path, !links.has(path)));
  return { ...next, old, replaces, foreign, edits, links, prePush, touched, advice, imported, unhooked, notAllowed };
}
