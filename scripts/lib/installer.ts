/** Installs Riegel into a project. Everything is worked out first, so that a refusal touches nothing. */
import { Buffer } from "node:buffer";
import { mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { messageOf, Refusal, UsageError } from "#kit/errors.ts";
import { entriesOf, isFolder, peek, readBytes, removeFile, statOf } from "#kit/files.ts";
import { git } from "#kit/git_process.ts";
import { contentHash } from "#kit/hash.ts";
import { hookSettings } from "#kit/hook_settings.ts";
import { LOCAL_SETTINGS, readHostSettings, SHARED_SETTINGS, switchesIn, userSettingsPath } from "#kit/host_settings.ts";
import { rewrite, setJson } from "#kit/json_edit.ts";
import { registrationEdits } from "#kit/local_registration.ts";
import { isUserFile, type Manifest, manifestText, readManifest } from "#kit/manifest.ts";
import { unknownName } from "#kit/nearest.ts";
import { dirname, join, relative } from "#kit/path.ts";
import { physical } from "#kit/places.ts";
import { keepDisplaced, keepPristine } from "#kit/pristine.ts";
import { isInstalledAt, MANIFEST, type Project, projectAt } from "#kit/project.ts";
import { type Profile, PROFILES, projectSettings } from "#kit/project_settings.ts";
import { printable, shellLine } from "#kit/quote.ts";
import type { Context } from "#kit/script.ts";
import { loadSettings, readSettings } from "#kit/settings.ts";
import { toolIgnores } from "#kit/tool_ignores.ts";
import { driftOf, installedFiles, packageHash } from "#kit/tree_hashes.ts";
import { type InstallTree, installTree } from "./install_tree.ts";
import { prove } from "./proof.ts";
import { pluginNames } from "./source.ts";
import { recover, swapIn } from "./swap.ts";

export const INSTALL_OPTIONS = {
  "--profile <name>": "solo or team; a new install is solo, an upgrade keeps its profile",
  "--plugins <a,b>": "the plugins to install; a new install gets all, an upgrade keeps its own",
  "--source": "install the TypeScript files and run them under tsx",
  "--dry-run": "only say what would change",
};

const PROFILE_FILE = `harness/data/${projectSettings.name}`;

/** The manifest of the install that is there, if it can be read. */
function existingInstall(root: string): Manifest | undefined {
  const harness = join(root, "harness");
  const found = statOf(harness, false);
  if (!found || (found.isDirectory() && entriesOf(harness).length === 0)) return undefined;
  if (!found.isDirectory() || !isInstalledAt(root)) {
    throw new Refusal(`${harness} exists and is not Riegel's. Nothing was changed.`);
  }
  if (/^\s*"version": *(?!1\b)\d/m.test(peek(join(root, MANIFEST)) ?? "")) {
    throw new Refusal(`${harness} was installed by a newer Riegel. Nothing was changed.`);
  }
  try {
    return readManifest(root);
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

/** The user's settings come along as they are, and keep their old hashes: an upgrade must not bless an edit. */
function carrySettings(
  root: string,
  { tree, manifest }: InstallTree,
  old: Manifest | undefined,
  profile: Profile | undefined,
): void {
  for (const path of installedFiles(root).filter(isUserFile)) {
    tree.set(path, readBytes(join(root, path)) ?? Buffer.alloc(0));
    if (old?.files[path]) manifest.files[path] = old.files[path];
  }
  if (profile === undefined) return;
  const before = tree.get(PROFILE_FILE)!;
  const current = statOf(join(root, PROFILE_FILE))
    ? readSettings(root, projectSettings).value.profile ?? "solo"
    : "solo";
  if (current === profile) return;
  tree.set(PROFILE_FILE, Buffer.from(setJson(before.toString(), ["profile"], profile)));
  if (manifest.files[PROFILE_FILE] === contentHash(before)) {
    manifest.files[PROFILE_FILE] = contentHash(tree.get(PROFILE_FILE)!);
  }
}

function isInPlace(root: string, { tree, manifest }: InstallTree): boolean {
  const hashes = Object.fromEntries([...tree].map(([path, bytes]) => [path, contentHash(bytes)]));
  const packages = Object.entries(manifest.packages ?? {});
  return driftOf(root, hashes, installedFiles(root)).length === 0 &&
    packages.every(([name, hash]) => packageHash(join(root, "harness/node_modules", name)) === hash);
}

/** For each link that must change, its new target; undefined removes it. */
function linkChanges(root: string, plugins: string[], old: Manifest | undefined): Map<string, string | undefined> {
  const changes = new Map<string, string | undefined>();
  for (const name of new Set([...plugins, ...old?.plugins ?? []])) {
    const link = join(root, ".claude/skills", name);
    const target = relative(physical(dirname(link)), join(root, "harness/plugins", name));
    const found = statOf(link, false);
    const ours = found?.isSymbolicLink() && readlinkSync(link) === target;
    if (plugins.includes(name) && found && !ours) {
      throw new Refusal(
        `${link} exists and is not Riegel's; leave that plugin out with --plugins. Nothing was changed.`,
      );
    }
    if (plugins.includes(name) !== !!ours) changes.set(link, ours ? undefined : target);
  }
  return changes;
}

function warningsFor({ root, repository }: Project, context: Context): string[] {
  const off = [join(root, SHARED_SETTINGS), join(root, LOCAL_SETTINGS), userSettingsPath(context.env)].flatMap(
    (path) => {
      try {
        return switchesIn(readHostSettings(path)).map((key) =>
          `${path} sets ${key}: the guards stay off until you remove it.`
        );
      } catch (error) {
        return [`${path}: ${messageOf(error)}`];
      }
    },
  );
  if (!repository) {
    return [
      ...off,
      "This folder is not a git repository, so changes to harness/data/ cannot be committed and will fail verify_install.",
    ];
  }
  const ignored = git(root, ["check-ignore", "--", "harness/riegel", SHARED_SETTINGS])?.trim().split("\n") ?? [];
  return [...off, ...ignored.map((path) => `git ignores ${path}, so other clones and work trees will be unguarded.`)];
}

function showProof(project: Project, context: Context): boolean {
  const settings = loadSettings(project, hookSettings()).value.hooks ?? {};
  const { live, lines } = prove(
    project.root,
    context.env,
    Object.keys(settings).filter((name) => settings[name].enabled === false),
  );
  ["", "Sent to the registered hook (none of it is run):", ...lines].forEach((line) => context.print(line));
  return live;
}

/** Returns the exit code. With `alwaysProve`, an install that is up to date is proved live all the same. */
export async function install(folder: string, context: Context, alwaysProve: boolean): Promise<number> {
  const say = (line = ""): void => context.print(printable(line));
  const profile = context.value("profile") as Profile | undefined;
  if (profile !== undefined && !PROFILES.includes(profile)) {
    throw new UsageError(unknownName("profile", profile, PROFILES));
  }
  if (!isFolder(folder)) throw new Refusal(`${folder}: no such folder`);
  const root = physical(folder);
  const dry = context.flag("dry-run");
  if (!dry) recover(root);
  const old = existingInstall(root);
  const project = projectAt(root);
  const form = context.flag("source") ? "source" : "built";
  const planned = await installTree(form, chosenPlugins(context.value("plugins"), old));
  const { tree, manifest } = planned;
  carrySettings(root, planned, old, profile);
  tree.set(MANIFEST, Buffer.from(manifestText(manifest)));
  const ignored = [
    "harness",
    ...project.state === join(root, "state") ? ["state"] : [],
    SHARED_SETTINGS,
    LOCAL_SETTINGS,
  ];
  const { edits: ignores, advice } = toolIgnores(root, ignored, form === "built");
  const edits = new Map([
    ...registrationEdits(project, manifest.registration),
    ...[...ignores].map(([name, text]) => [join(root, name), text] as const),
  ]);
  const links = linkChanges(root, manifest.plugins, old);
  const replaces = !isInPlace(root, planned);
  const foreign = replaces && old
    ? driftOf(root, old.files, installedFiles(root)).filter(({ path, kind }) => kind !== "missing" && !isUserFile(path))
    : [];
  const touched = [...replaces ? [join(root, "harness")] : [], ...edits.keys(), ...links.keys()].map((path) =>
    relative(root, path)
  );

  if (touched.length === 0) say(`Riegel ${manifest.riegel} is up to date in ${root}`);
  else {say(
      `${dry ? "Would install" : "Installing"} Riegel ${manifest.riegel}${
        form === "source" ? " (source)" : ""
      } in ${root}`,
    );}
  touched.forEach((path) => say(`  ${path}`));
  if (dry) return 0;

  keepPristine(project, [...tree.values()], tree.get(MANIFEST)!);
  const batch = new Date().toISOString().replaceAll(":", "-");
  for (const { path } of foreign) {
    say(`  ${path} was not as installed; a copy is in ${relative(root, keepDisplaced(project, path, batch))}`);
  }
  if (replaces) await swapIn(root, tree, planned.packages);
  for (const [path, text] of edits) rewrite(path, text);
  for (const [link, target] of links) {
    mkdirSync(dirname(link), { recursive: true });
    if (target === undefined) removeFile(link);
    else symlinkSync(target, link);
  }

  const live = touched.length > 0 || alwaysProve ? showProof(project, context) : true;
  const warnings = warningsFor(project, context);
  if (advice.length) {
    [
      "",
      "Keep harness/ away from these tools, or they will change or report it:",
      ...advice.map((line) => `  ${line}`),
    ].forEach((line) => say(line));
  }
  for (const warning of warnings) context.err(`\nWarning: ${printable(warning)}\n`);
  if (!live) throw new Refusal("the registered hook did not answer as it must; see above");
  const shared = touched.filter((path) => path !== LOCAL_SETTINGS && !/(?:^|\/)info\/exclude$/.test(path));
  if (shared.length && project.repository) {
    [
      "",
      "Commit it, so that every clone and work tree is guarded:",
      `  ${shellLine(["git", "add", ...shared])} && git commit -m "${old ? "Update" : "Add"} Riegel"`,
    ].forEach((line) => say(line));
  }
  return 0;
}
