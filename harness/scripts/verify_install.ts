/** Proves the tree intact: every file against the manifest, the registration, the settings and the rules' examples. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { hookSettings, type KnownHook } from "#kit/engine/hook_settings.ts";
import { harnessOf, listHooks, loadHooks, unitsOf } from "#kit/engine/registry.ts";
import { filesBelow, isFolder, peek, readText, statOf } from "#kit/fs/files.ts";
import { type Environment, isInside, realPath } from "#kit/fs/real_path.ts";
import { committedFiles, git } from "#kit/git/process.ts";
import { DEFAULT_HOST, hostNamed } from "#kit/hosts/hosts.ts";
import { HOST_SETUP, isUsers, registrationProblems as registeredProblems, switchProblems } from "#kit/hosts/setup.ts";
import { hostsIn, isUserFile, type Manifest, readManifest } from "#kit/install/manifest.ts";
import { prePushPlan } from "#kit/install/pre_push.ts";
import {
  committedManifest,
  type Drift,
  driftOf,
  installedFiles,
  packageDrift,
  SOURCE_MANIFEST,
  SOURCE_PATHS,
  type SourceManifest,
} from "#kit/install/tree_hashes.ts";
import { trustedManifests } from "#kit/install/trusted_manifest.ts";
import { standingChanges } from "#kit/project/held_changes.ts";
import { installs, launcherName } from "#kit/project/installs.ts";
import { LAYOUT, layoutAt } from "#kit/project/layout.ts";
import { hasSettingsAt, isInstalledAt, type Project, projectAt } from "#kit/project/project.ts";
import { readSettingsFile } from "#kit/project/settings.ts";
import { stateOf } from "#kit/project/file_state.ts";
import { dropCache } from "#kit/start/code_cache.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { settingsFiles } from "../lib/catalog/settings_files.ts";
import { problemsOfAll } from "../lib/rules/examples.ts";
import { ruleSettings } from "../lib/rules/rules.ts";
import { checkSeals, type SealCheck } from "../lib/telemetry/seals.ts";

const OK = "verify_install OK: manifest + hook registration consistent";

const describe = ({ kind, path, cause }: Drift): string => `${kind}: ${path}${cause ? ` (${cause})` : ""}`;

/** A check that cannot be made is a problem too. */
function attempt(check: () => string[], subject = ""): string[] {
  try {
    return check();
  } catch (error) {
    return [subject + messageOf(error)];
  }
}

function fileProblems({ root, repository }: Project, manifest: Manifest): string[] {
  const drift = driftOf(root, manifest.files, installedFiles(root));
  const own = drift.filter(({ path }) => isUserFile(path)).map(({ path }) => path);
  const committed = repository && own.length ? committedFiles(root, [...own, LAYOUT.manifest]) : undefined;
  const isCommitted = ({ path, kind }: Drift): boolean => {
    const bytes = committed?.get(path);
    if (kind === "missing") return !bytes && !!committed?.has(LAYOUT.manifest);
    return !!bytes && contentHash(bytes) === stateOf(join(root, path));
  };
  // The user's own settings are in no repository.
  const files = drift.filter((each) => !isCommitted(each) && !(isUsers(manifest) && isUserFile(each.path)))
    .map((each) => describe(each) + (isUserFile(each.path) ? " (commit it, if that is what you meant)" : ""));
  return [...files, ...packageDrift(root, manifest).map(describe)];
}

/** `root` holds the install, and `here` is the project that it is asked about. */
function hostProblems(root: string, here: string, manifest: Manifest | undefined, env: Environment): string[] {
  const others = hostsIn(manifest).filter((name) => name !== DEFAULT_HOST.name);
  const isUser = isUsers(manifest);
  return [
    ...hostsIn(manifest).includes(DEFAULT_HOST.name) ? claudeProblems(here, isUser ? undefined : manifest, env) : [],
    ...manifest ? registeredProblems(root, manifest, env, isUser ? hostsIn(manifest) : others) : [],
    ...others.flatMap((name) => switchProblems(hostNamed(name), here, env)),
  ];
}

function claudeProblems(root: string, manifest: Manifest | undefined, env: Environment): string[] {
  const { sharedFile, localFile, switchesIn, registrationProblems } = HOST_SETUP;
  const user = HOST_SETUP.userFile(env);
  // The host drops a broken file of the user's, and the project's hooks run all the same.
  const loads = attempt(() => (switchesIn(user), [])).length === 0;
  return [sharedFile, localFile, ...loads ? [user] : []].flatMap((name) =>
    attempt(() => {
      const path = resolve(root, name);
      const switches = switchesIn(path).map((key) => `${key} is set, which switches hooks off`);
      const registration = manifest && name === sharedFile ? registrationProblems(path, manifest.registration) : [];
      return [...switches, ...registration].map((problem) => `${name}: ${problem}`);
    }, `${name}: `)
  ).concat(HOST_SETUP.managedProblems(env));
}

/** Only a hook itself knows its rules. It is loaded only from files that have been found intact. */
async function knownHooks(root: string, isIntact: boolean): Promise<KnownHook[]> {
  const units = unitsOf(layoutAt(root).code);
  const tunesRules = /"rules"/i.test(peek(join(layoutAt(root).settings, hookSettings().name)) ?? "");
  return isIntact && tunesRules ? await loadHooks(units) : listHooks(units);
}

async function ruleProblems(project: Project, env: Environment): Promise<string[]> {
  try {
    const problems = await problemsOfAll(readSettingsFile(project.root, ruleSettings).value.rules, project, env);
    return problems.map((problem) => `${LAYOUT.settings}/${ruleSettings.name}: ${problem}`);
  } catch (error) {
    return [messageOf(error)];
  }
}

async function settingsProblems(
  project: Project,
  env: Environment,
  isIntact: boolean,
  codeRoot = project.root,
): Promise<string[]> {
  const { root } = project;
  const files = settingsFiles(await knownHooks(codeRoot, isIntact));
  const names = files.map(({ name }) => name);
  const unread = filesBelow(layoutAt(root).settings).filter((name) =>
    /\.(?:jsonc?|ya?ml)$/i.test(name) && !names.includes(name)
  );
  return [
    ...unread.map((name) => `${LAYOUT.settings}: ${unknownName("settings file", name, names)}`),
    ...files.filter((file) => file !== ruleSettings).flatMap((file) =>
      attempt(() => (readSettingsFile(root, file), []))
    ),
    ...await ruleProblems(project, env),
  ];
}

async function installProblems(project: Project, here: Project, env: Environment): Promise<string[]> {
  let manifest: Manifest | undefined;
  const files = attempt(() => {
    manifest = readManifest(project.root);
    const forged = trustedManifests(project).intact
      ? []
      : [`changed: ${LAYOUT.manifest} (it is neither committed nor the installer's)`];
    return [...forged, ...fileProblems(project, manifest)];
  });
  const isIntact = files.every((problem) => problem.includes(`: ${LAYOUT.settings}/`));
  const owners = here !== project && hasSettingsAt(here.root) ? [project, here] : [project];
  const settings = await Promise.all(owners.map((owner) => settingsProblems(owner, env, isIntact, project.root)));
  const held = standingChanges(here).held.filter(({ root }) => root === here.root).map(({ path }) =>
    relative(here.root, path)
  );
  const isNamed = (path: string): boolean => files.some((problem) => problem.includes(`: ${path}`));
  const holds = held.filter((path) => isUserFile(path) || !isNamed(path))
    .map((path) => `held: ${path} (it loosens nothing until you run ${launcherName()} accept_change)`);
  const unheld = files.filter((problem) => !held.some((path) => problem.includes(`: ${path} (commit it`)));
  return [...unheld, ...holds, ...hostProblems(project.root, here.root, manifest, env), ...settings.flat()];
}

async function sourceProblems(root: string, env: Environment): Promise<string[]> {
  const committed = committedManifest(root);
  // The build's manifest is made the same way. One for an older commit has nothing to say about this one.
  const built = attempt(() => {
    const stored: SourceManifest = JSON.parse(readText(join(root, SOURCE_MANIFEST)) ?? "{}");
    return stored.commit === committed.commit && JSON.stringify(stored) !== JSON.stringify(committed)
      ? [`changed: ${SOURCE_MANIFEST}`]
      : [];
  }, `${SOURCE_MANIFEST}: `);
  const listed = git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...SOURCE_PATHS]);
  if (listed === undefined) throw new Refusal(`git could not list the files of ${root}`);
  return [
    ...built,
    ...driftOf(root, committed.files, listed.split("\0").filter(Boolean)).map(describe),
    ...await settingsProblems(projectAt(root), env, true),
  ];
}

function notesOn({ root, repository }: Project): string[] {
  if (repository?.top !== root || !isInstalledAt(root)) return [];
  const gaps = attempt(() =>
    HOST_SETUP.registrationProblems(join(root, HOST_SETUP.localFile), readManifest(root).registration)
  );
  return gaps.length
    ? [`a session started in a subfolder is not guarded in this clone; ${LAYOUT.launcher} repair sets that up`]
    : [];
}

function prePushNotes(project: Project): string[] {
  const { edits, warnings } = prePushPlan(project, true);
  const lacking = `this clone lacks the stage gate's pre-push hook; ${LAYOUT.launcher} repair adds it`;
  return [...warnings, ...edits.length ? [lacking] : []].map(printable);
}

function sealLine({ sealed_bytes: sealed, unsealed_bytes: open }: SealCheck): string {
  if (!sealed) return `trace NOT checked: ${open ? "it has no seal yet" : "it is empty"}`;
  return `trace OK: ${sealed} sealed bytes are unchanged${
    open ? `; ${open} more have no seal yet, and were not checked` : ""
  }`;
}

const isSource = (root: string): boolean =>
  !isInstalledAt(root) && statOf(join(layoutAt(root).code, "scripts/verify_install.ts")) !== undefined;

export const script = command({
  summary: "Checks every file against the manifest, the hook registration and the settings.",
  options: {
    "--strict": "exit 1 when anything is wrong",
    "--trace": "also check the trace against its seals",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  async run(context): Promise<number> {
    const ownRoot = join(harnessOf(import.meta), "..");
    // Elsewhere the question is about that project, and an OK for the checkout would be a wrong answer.
    const inCheckout = !context.value("root") && isSource(ownRoot) && isInside(realPath(context.cwd), ownRoot);
    if (installs.away && installs.away !== installs.user) {
      throw new Refusal("a plugin has no manifest; its host installs it");
    }
    const here = inCheckout ? projectAt(ownRoot) : context.project();
    const project = installs.away && installs.away !== here.root ? projectAt(installs.away) : here;
    const { root } = project;
    if (!isFolder(layoutAt(root).code)) throw new Refusal(`Riegel is not installed in ${root}`);
    const problems =
      (await (isSource(root) ? sourceProblems(root, context.env) : installProblems(project, here, context.env))).map(
        printable,
      );
    // No manifest can cover compiled code, so what runs next is compiled from the files that were just checked.
    if (!isSource(root)) problems.push(...attempt(() => (dropCache(root), [])));
    let trace: SealCheck | undefined;
    if (context.flag("trace")) {
      problems.push(...attempt(() => (trace = checkSeals(here)).problems, "trace: ").map(printable));
    }
    const notes = problems.length || isSource(root)
      ? []
      : [...notesOn(project), ...attempt(() => prePushNotes(project))];
    const failed = [
      `verify_install FAILED: ${problems.length} problem${problems.length > 1 ? "s" : ""}`,
      ...problems.map((line) => `  ${line}`),
    ];
    context.report(
      { ok: problems.length === 0, problems, notes, trace },
      problems.length ? failed : [OK, ...trace ? [sealLine(trace)] : []],
    );
    if (!context.flag("json")) notes.forEach((note) => context.err(`note: ${note}\n`));
    return problems.length && context.flag("strict") ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
