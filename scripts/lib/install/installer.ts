/** Carries an install out, and tells the user what it does. */
import { mkdirSync, symlinkSync } from "node:fs";
import type { Context } from "#kit/cli/command.ts";
import { rewrite } from "#kit/formats/json_edit.ts";
import { exists, isFolder, peek, removeFile } from "#kit/fs/files.ts";
import { type Environment, realPath } from "#kit/fs/real_path.ts";
import { allHosts, HOST_NAMES } from "#kit/hosts/hosts.ts";
import { isUserFile } from "#kit/install/manifest.ts";
import { applyHookEdits } from "#kit/install/pre_push.ts";
import { keepDisplaced, keepRestoreCopy } from "#kit/install/restore_copy.ts";
import { acceptFile, storeAccepted } from "#kit/project/accepted_files.ts";
import { stateOf } from "#kit/project/file_state.ts";
import { userFolderOf } from "#kit/project/installs.ts";
import { LAYOUT, layoutAt, STATE, USER_FOLDER } from "#kit/project/layout.ts";
import { linkState, type Project, projectAt } from "#kit/project/project.ts";
import { type Profile, PROFILES } from "#kit/project/project_settings.ts";
import { withRecordsMoved } from "#kit/project/state_upkeep.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { dirname, join, relative, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { importLines } from "../import/plan.ts";
import { commitLine, folded, hostNotes, isIgnored, receiptsLine, sharedPaths, warningsFor } from "./notes.ts";
import { type Choices, type Plan, planInstall } from "./plan.ts";
import { prove } from "./proof.ts";
import { installSettings } from "./settings_only.ts";
import { recover, swapIn } from "./swap.ts";

export const INSTALL_OPTIONS = {
  "--profile <name>": "solo or team; a new install is solo, an upgrade keeps its profile",
  "--hosts <a,b>": `any of ${HOST_NAMES.join(", ")}; a new install is for claude, an upgrade keeps its own`,
  "--user": `install into ~/${USER_FOLDER}, to guard every folder and write nothing into a project`,
  "--settings-only": "write only the settings, for a team whose members have installed with --user",
  "--plugins <a,b>": "the plugins to install; a new install gets all, an upgrade keeps its own",
  "--source": "install the TypeScript files and run them under tsx; give it again to upgrade in that form",
  "--import-from <folder>": "carry over the YAML settings of an older harness",
  "--allow-scripts":
    "in this clone, let agents call the plugins' scripts that run none of your commands without a prompt",
  "--no-allow-scripts": "take those allow rules out again",
  "--dry-run": "only say what would change",
};

type Say = (...lines: string[]) => void;

function choicesOf({ value, flag, cwd, operands }: Context): Choices {
  const profile = value("profile") as Profile | undefined;
  if (profile !== undefined && !PROFILES.includes(profile)) {
    throw new UsageError(unknownName("profile", profile, PROFILES));
  }
  const from = value("import-from");
  const importFrom = from === undefined ? undefined : resolve(cwd, from);
  const allowsScripts = flag("no-allow-scripts") ? false : flag("allow-scripts") || undefined;
  const clash = flag("user")
    ? ["settings-only", "source", "allow-scripts"]
    : flag("settings-only")
    ? ["source", "plugins", "import-from", "allow-scripts"]
    : [];
  const wrong = clash.find((name) => flag(name));
  if (wrong) throw new UsageError(`--${wrong} does not go with --${flag("user") ? "user" : "settings-only"}`);
  if (flag("user") && operands.length) throw new UsageError("--user takes no project");
  return {
    hosts: value("hosts"),
    forUser: flag("user"),
    allowsScripts,
    form: flag("source") ? "source" : "built",
    profile,
    plugins: value("plugins"),
    importFrom,
  };
}

function headline({ manifest, old, touched }: Plan, root: string, dry: boolean): string {
  if (touched.length === 0) return `Riegel ${manifest.riegel} is up to date in ${root}`;
  const form = old && old.form !== manifest.form
    ? ` (${manifest.form}, in place of ${old.form})`
    : manifest.form === "source"
    ? " (source)"
    : "";
  return `${dry ? "Would install" : "Installing"} Riegel ${manifest.riegel}${form} in ${root}`;
}

async function carryOut(project: Project, plan: Plan, say: Say, env: Environment): Promise<void> {
  const { root } = project;
  const forgetPrevious = keepRestoreCopy(project, [...plan.tree.values()], plan.tree.get(LAYOUT.manifest)!);
  const batch = new Date().toISOString().replaceAll(":", "-");
  for (const path of plan.foreign) {
    say(`  ${path} was not as installed; a copy is in ${relative(root, keepDisplaced(project, path, batch))}`);
  }
  for (const path of plan.unhooked) {
    say(`  ${path} loses the old harness's hooks; a copy is in ${relative(root, keepDisplaced(project, path, batch))}`);
  }
  const written = [...plan.tree].filter(([path, bytes]) =>
    isUserFile(path) && stateOf(join(root, path)) !== contentHash(bytes)
  )
    .map(([path]) => join(root, path));
  if (plan.replaces) await swapIn(root, plan);
  else plan.edits.forEach((text, path) => rewrite(path, text));
  for (const [link, target] of plan.links) {
    mkdirSync(dirname(link), { recursive: true });
    if (target === undefined) removeFile(link);
    else symlinkSync(target, link);
  }
  applyHookEdits(plan.prePush);
  // An agent's call may be open, and what a human's installer writes is not in doubt.
  for (const path of [...written, ...plan.prePush.map(({ path }) => path)]) acceptFile(project, path);
  for (const path of plan.edits.keys()) {
    if (!allHosts().some(({ offSwitches }) => offSwitches.files(root, env).includes(path))) continue;
    // A host that is no longer wanted leaves no empty file behind.
    if (/^\s*(?:\{\s*\})?\s*$/.test(peek(path) ?? "x")) removeFile(path);
    storeAccepted(project, path, { state: stateOf(path) });
  }
  forgetPrevious();
  linkState(project);
}

/** Returns the exit code. With `alwaysProve`, an install that is up to date is proved live all the same. */
export async function install(
  folder: string,
  context: Context,
  alwaysProve: boolean,
  fixed: Partial<Choices> = {},
): Promise<number> {
  const say: Say = (...lines) => lines.forEach((line) => context.print(printable(line)));
  const choices = { ...choicesOf(context), ...fixed };
  if (!isFolder(folder)) throw new Refusal(`${folder}: no such folder`);
  const root = realPath(choices.forUser ? userFolderOf(context.env) : folder);
  const dry = context.flag("dry-run");
  const warn = (warning: string): void => context.err(`\nWarning: ${printable(warning)}\n`);
  if (context.flag("settings-only")) {
    const { lines, warnings } = installSettings(root, choices, dry, context.cwd);
    say(...lines);
    warnings.forEach(warn);
    return 0;
  }
  if (!choices.forUser && exists(layoutAt(root).away)) {
    throw new Refusal(`${root} holds your own install; upgrade it with --user`);
  }
  if (!dry) recover(root);
  const project = choices.forUser
    ? { root, repository: undefined, state: join(root, STATE) }
    : dry
    ? projectAt(root)
    : withRecordsMoved(projectAt(root));
  const plan = await planInstall(project, choices, context.env).catch((error) => {
    throw error instanceof Refusal ? new Refusal(`${error.message}. Nothing was changed.`) : error;
  });
  say(
    headline(plan, root, dry),
    ...folded(plan.touched).map((path) => `  ${choices.forUser ? path : relative(root, path)}`),
  );
  if (!dry) await carryOut(project, plan, say, context.env);
  else say(...plan.unhooked.map((path) => `  ${path} would lose the old harness's hooks`));
  if (plan.imported) say(...importLines(plan.imported, dry));

  const proof = !dry && (plan.touched.length > 0 || alwaysProve)
    ? prove(project, plan.manifest, context.env)
    : undefined;
  if (proof) say("", "Sent to the registered hook (none of it is run):", ...proof.lines);
  if (plan.advice.length) {
    say("", `Keep ${LAYOUT.code}/ away from these tools, or they will change or report it:`);
    say(...plan.advice.map((line) => `  ${line}`));
  }
  const notes = hostNotes(root, plan.manifest, context.env);
  if (notes.length) say("", ...notes);
  if (choices.forUser) {
    say(
      "",
      `Every folder is guarded now. The scripts are at ${layoutAt(root).launcher}, and deleting ${root} uninstalls.`,
    );
  } else if (!plan.old && plan.manifest.plugins.length && choices.allowsScripts === undefined) {
    say("", "To spare the plugins' own scripts a permission prompt, install again with --allow-scripts.");
  }
  [...warningsFor(project, plan.manifest, context.env), ...plan.notAllowed].forEach(warn);
  if (proof?.live === false) throw new Refusal("the registered hook did not answer as it must; see above");
  const receipts = plan.old && plan.replaces ? receiptsLine(project, context.cwd) : undefined;
  if (receipts) {
    say("", "Receipts need no longer be committed. To have git ignore them, run this and commit:", `  ${receipts}`);
  }
  const commit = dry ? undefined : commitLine(project, plan, context.cwd);
  const reachesClones = !!commit && !sharedPaths(plan.manifest).some((path) => isIgnored(root, path));
  if (commit) {
    say("", reachesClones ? "Commit it, so that every clone and work tree is guarded:" : "Commit it:", `  ${commit}`);
  }
  return 0;
}
