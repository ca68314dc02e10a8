/** Registers an install with its hosts, and checks that. The user's own install goes into the user's files. */
import type { Host } from "../engine/host.ts";
import type { HostSetup } from "../engine/host_setup.ts";
import { usersText } from "../formats/json_edit.ts";
import { exists, peek } from "../fs/files.ts";
import { type Environment, homeFolder } from "../fs/real_path.ts";
import { hostsIn, type Manifest } from "../install/manifest.ts";
import { LAYOUT, STARTER } from "../project/layout.ts";
import type { Project } from "../project/project.ts";
import { messageOf, Refusal } from "../util/errors.ts";
import { basename, dirname, join, relative } from "../util/path.ts";
import { withRegistration } from "./claude/register.ts";
import { claudeSetup } from "./claude/setup.ts";
import { allHosts, DEFAULT_HOST, hostNamed } from "./hosts.ts";
import { identityOf } from "./shared/adapter.ts";
import { withoutTerminals } from "./setup/codex_config.ts";
import { entriesFor, failureText, FORMATS } from "./setup/entries.ts";
import { withEntries } from "./setup/hook_files.ts";
import { opencodeModule } from "./setup/opencode_module.ts";

/** Claude Code, whose registration the manifest holds, and which alone has plugins and allow rules. */
export const HOST_SETUP: HostSetup = claudeSetup;

/** Where the other hosts find skills, from a project's root or the user's home. */
const SHARED_SKILLS = ".agents/skills";

export const isUsers = (manifest: Manifest | undefined): boolean => !!manifest?.files[LAYOUT.away];

/** The file that registers Riegel with a host. */
export function registrationFile(
  { offSwitches, userFolder }: Host,
  root: string,
  forUser: boolean,
  env: Environment,
): string {
  // Asked for another root, so that a project in the user's home cannot be taken for the user's folder.
  return forUser
    ? offSwitches.files("/nowhere", env).find((path) => path.startsWith(`${userFolder(env)}/`))!
    : join(root, offSwitches.sharedFile);
}

/** The folders in which links make the hosts load plugins and skills. */
export function linkFolders(root: string, forUser: boolean, env: Environment): [plugins: string, skills: string] {
  return forUser
    ? [join(DEFAULT_HOST.userFolder(env), basename(HOST_SETUP.skillsFolder)), join(homeFolder(env), SHARED_SKILLS)]
    : [join(root, HOST_SETUP.skillsFolder), join(root, SHARED_SKILLS)];
}

/** Each link of an install, with the folder that it leads to. */
export function linksOf(root: string, manifest: Manifest, env: Environment): Map<string, string> {
  const [plugins, skills] = linkFolders(root, isUsers(manifest), env);
  const shared = Object.keys(manifest.files).filter((path) => path.startsWith(`${LAYOUT.skills}/`)).map((path) =>
    dirname(path)
  );
  const linked = hostsIn(manifest).includes(DEFAULT_HOST.name) ? manifest.plugins : [];
  return new Map([
    ...linked.map((name) => [join(plugins, name), join(root, LAYOUT.plugins, name)] as const),
    ...shared.map((folder) => [join(skills, basename(folder)), join(root, folder)] as const),
  ]);
}

/**
 * New texts by absolute path, after which exactly the manifest's hosts have Riegel; without a manifest, none has.
 * Throws, naming a file that does not parse.
 */
export function registrationEdits(
  project: Project,
  manifest: Manifest | undefined,
  env: Environment,
  forUser = isUsers(manifest),
): Map<string, string> {
  const edits = forUser
    ? new Map<string, string>()
    : HOST_SETUP.registrationEdits(project, manifest?.registration ?? {});
  const plan = (path: string, isWanted: boolean, change: (text: string) => string): void => {
    try {
      // The files of a host that never had Riegel are not ours to read.
      if (!isWanted && !/riegel/i.test(peek(path) ?? "")) return;
      const before = usersText(path);
      if (change(before) !== before) edits.set(path, change(before));
    } catch (error) {
      throw new Refusal(`${path}: ${messageOf(error)}`);
    }
  };
  for (const host of allHosts().filter((each) => forUser || each !== DEFAULT_HOST)) {
    const isWanted = !!manifest && hostsIn(manifest).includes(host.name);
    const file = registrationFile(host, project.root, forUser, env);
    plan(file, isWanted, (text) => {
      if (host === DEFAULT_HOST) return withRegistration(text, manifest?.registration ?? {});
      if (FORMATS[host.name]) {
        return withEntries(text, isWanted ? entriesFor(host, forUser) : [], FORMATS[host.name].isGrouped);
      }
      if (text && !text.includes("Riegel") && !text.includes(STARTER) && !exists(join(project.root, LAYOUT.hosts))) {
        throw new Refusal("it is there already, and is not Riegel's");
      }
      const wanted = isWanted ? opencodeModule(forUser, failureText(forUser)) : "";
      return text.replaceAll("\r\n", "\n") === wanted ? text : wanted;
    });
    if (host.name === "codex") {
      plan(join(dirname(file), "config.toml"), isWanted, (text) => withoutTerminals(text, isWanted));
    }
  }
  return edits;
}

function problemsIn(host: Host, file: string, manifest: Manifest): string[] {
  if (host === DEFAULT_HOST) return HOST_SETUP.registrationProblems(file, manifest.registration);
  const { broken, hooks } = host.offSwitches.summarize(peek(file) ?? "", file);
  if (broken) return [`${host.title} cannot load it: ${broken}`];
  const wanted = FORMATS[host.name]
    ? entriesFor(host, isUsers(manifest)).map((entry) => ({ event: entry.event, identity: identityOf(entry) }))
    : host.offSwitches.summarize(opencodeModule(isUsers(manifest), failureText(isUsers(manifest)))).hooks;
  return wanted.filter(({ identity }) => !hooks.some((hook) => hook.identity === identity)).map(({ event }) =>
    `the ${event} registration is ${hooks.some((hook) => hook.ours && hook.event === event) ? "altered" : "missing"}`
  );
}

const shownFrom = (root: string, path: string): string => path.startsWith(`${root}/`) ? relative(root, path) : path;

/** How the hosts' files depart from what the install at `root` has registered. */
export function registrationProblems(
  root: string,
  manifest: Manifest,
  env: Environment,
  names = hostsIn(manifest),
): string[] {
  return names.map(hostNamed).flatMap((host) => {
    const file = registrationFile(host, root, isUsers(manifest), env);
    try {
      return problemsIn(host, file, manifest).map((problem) => `${shownFrom(root, file)}: ${problem}`);
    } catch (error) {
      return [`${shownFrom(root, file)}: ${messageOf(error)}`];
    }
  });
}

/** The switches that turn a host's hooks off in the project at `root`. Copilot obeys Claude Code's too. */
export function switchProblems(host: Host, root: string, env: Environment): string[] {
  const ofClaude = host.name === "copilot"
    ? [HOST_SETUP.sharedFile, HOST_SETUP.localFile].map((name) => join(root, name))
    : [];
  return [...host.offSwitches.files(root, env), ...ofClaude].flatMap((file) =>
    host.offSwitches.summarize(peek(file) ?? "", file).switches
      // Codex keeps the state of every project's hooks in one file.
      .filter((key) =>
        !key.startsWith("hooks.state.") || [root, host.userFolder(env)].some((folder) => key.includes(`"${folder}/`))
      )
      .map((key) => `${shownFrom(root, file)}: ${key} is set, which switches hooks off`)
  );
}
