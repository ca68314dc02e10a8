/**
 * Git's settings as git itself works them out: the system's, the user's, the repository's, and all that they include.
 *
 * ```ts
 * gitSettings(findRepository(cwd), env, "core.bare"); // ["false"]
 * ```
 */
import { type Environment, homeFolder } from "../fs/real_path.ts";
import { errorCode } from "../util/errors.ts";
import { dirname, resolve } from "../util/path.ts";
import { mask } from "../util/secrets.ts";
import { remembered } from "./answers.ts";
import { runGit } from "./process.ts";

type GitFolders = { gitDir: string; commonDir: string };
type Entry = { file: string | undefined; key: string; value: string };

/** Only these are cached, as others hold passwords and tokens. Git is asked anew for any other key. */
const CACHED =
  /^(?:alias\..+|user\.email|core\.hookspath|clean\.requireforce|push\.default|remote\.pushdefault|remote\..+\.(?:push|mirror)|branch\.autosetupmerge|branch\..+\.(?:merge|remote|pushremote))$/;
const INCLUDE = /^include(?:if\..+)?\.path$/;

/** As git spells a key: only the part between the first and the last dot keeps its case. */
export function canonicalKey(key: string): string {
  return key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());
}

/** The settings that variables give, in git's order. */
export function settingsInVariables(env: Environment): [key: string, value: string][] {
  const pairs: [string, string][] = [];
  for (const name of Object.keys(env)) {
    if (name.startsWith("GIT_CONFIG_KEY_")) pairs.push([env[name] ?? "", env[name.replace("KEY", "VALUE")] ?? "true"]);
  }
  for (const [, key, value] of env.GIT_CONFIG_PARAMETERS?.matchAll(/'([^'=]+)'?='?([^']*)/g) ?? []) {
    pairs.push([key, value]);
  }
  return pairs;
}

/** The variables that say where git's files are. */
function placesIn(env: Environment): Environment {
  const { XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM } = env;
  return { HOME: homeFolder(env), XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM };
}

function usualFiles(folders: GitFolders | undefined, places: Environment): string[] {
  const { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM } = places;
  return [
    GIT_CONFIG_SYSTEM || "/etc/gitconfig",
    ...GIT_CONFIG_GLOBAL
      ? [GIT_CONFIG_GLOBAL]
      : [`${XDG_CONFIG_HOME || `${HOME}/.config`}/git/config`, `${HOME}/.gitconfig`],
    ...folders ? [`${folders.commonDir}/config`, `${folders.gitDir}/config.worktree`] : [],
  ];
}

/** Undefined where git is missing or refuses its settings, as it then runs no other command either. */
function listed(folders: GitFolders | undefined, places: Environment, includes: string[]): Entry[] | undefined {
  const unset = { GIT_CONFIG: undefined, GIT_CONFIG_COUNT: undefined, GIT_CONFIG_PARAMETERS: undefined };
  const args = [...includes.flatMap((pair) => ["-c", pair]), "config", "--list", "--show-origin", "-z"];
  const { error, signal, status, stdout } = runGit("/", args, {
    env: { ...places, ...unset, GIT_DIR: folders?.gitDir },
  });
  if (errorCode(error) === "ENOENT") return undefined;
  if (error || signal) throw new Error(`git config gave no answer (${error?.message ?? signal})`);
  if (status !== 0) return undefined;
  return [...stdout.toString().matchAll(/(?:file:([^\0]*)|[^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)]
    .map(([, file, key, value = "true"]) => ({ file: file && resolve("/", file), key, value }));
}

/** Every file that was read, or that would be if it existed or if its condition held. */
function filesBehind(entries: Entry[], folders: GitFolders | undefined, home: string): string[] {
  return entries.flatMap(({ file, key, value }) => [
    ...file ? [file] : [],
    ...INCLUDE.test(key) ? [resolve(dirname(file ?? "/"), value.replace(/^~(?=\/)/, () => home))] : [],
    ...folders && key.startsWith("includeif.onbranch:")
      ? [`${folders.gitDir}/HEAD`, `${folders.gitDir}/reftable/tables.list`]
      : [],
  ]);
}

/** Every value of a key. For a key that takes one value, the last counts. Outside a repository, pass undefined. */
export function gitSettings(folders: GitFolders | undefined, env: Environment, key: string): string[] {
  const wanted = canonicalKey(key);
  const places = placesIn(env);
  const given = settingsInVariables(env).map(([key, value]) => ({ key: canonicalKey(key), value }));
  const includes = given.filter(({ key }) => INCLUDE.test(key)).map(({ key, value }) => `${key}=${value}`);
  const cached = !CACHED.test(wanted) ? undefined : remembered({
    name: JSON.stringify(["config", folders?.gitDir, places, includes]),
    files: usualFiles(folders, places),
    ask() {
      const entries = listed(folders, places, includes);
      // An alias or a remote's address may hold a secret too. Then only the key is kept.
      const value = entries?.filter(({ key }) => CACHED.test(key))
        .map(({ key, value }) => ({ key, value: mask(value) === value ? value : null }));
      return value && { value, files: filesBehind(entries!, folders, places.HOME!) };
    },
  }) ?? [];
  const isWhole = cached?.every(({ key, value }) => key !== wanted || value !== null);
  return [...(isWhole ? cached : listed(folders, places, includes)) ?? [], ...given]
    .filter(({ key }) => key === wanted).map(({ value }) => value!);
}

/** Git's spellings of a boolean. */
export function isTrue(value: string | undefined): boolean {
  return /^(?:true|yes|on|[1-9]\d*)$/i.test(value ?? "");
}
