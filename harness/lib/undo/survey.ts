/** Lists a work tree's uncommitted files, and decides of which a copy is made. It only reads. */
import type { Buffer } from "node:buffer";
import { entriesOf, exists, isFolder, statOf } from "#kit/fs/files.ts";
import { homeFolder, isInside, realPath } from "#kit/fs/real_path.ts";
import { runGit } from "#kit/git/process.ts";
import { workTrees } from "#kit/git/repository.ts";
import { includesPath, pathSetOf } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { layoutAt, STATE } from "#kit/project/layout.ts";
import { sha256 } from "#kit/util/hash.ts";
import { relative, resolve } from "#kit/util/path.ts";
import { BUILD_FOLDER, isMadeByTools, isThrowaway } from "../losses/changes.ts";
import { isLiveEnvFile } from "../secrets/env_files.ts";
import { secretAt } from "../secrets/secret_files.ts";
import { contentAt } from "./blobs.ts";
import type { Inventory, KeptFile } from "./inventory.ts";
import { limitsOf, MB } from "./settings.ts";

const MAX_FILES = 20_000;
const MAX_IGNORED_BYTES = MB;
const MAX_IN_IGNORED_FOLDER = 200;
const MAX_NESTED_REPOSITORIES = 20;
const MAX_PATHSPECS = 200;
/** A file that changed this close to a look may have changed again without its stamp showing it. */
const CLOCK_TICK_MS = 20;
const ORDER = ["changed", "untracked", "ignored"];

type Listed = Pick<KeptFile, "path" | "state" | "unkept">;

export interface Survey {
  files: KeptFile[];
  /** Tracked files that are gone, with the object and the mode that the index has for each. */
  deleted: { path: string; object: string; mode: number }[];
}

export interface Scope {
  top: string;
  /** Only at and below these, from the top. Without them, everywhere. */
  paths?: string[];
  /** When to stop reading files, by `Date.now()`. */
  deadline: number;
}

export const isInScope = (path: string, { paths }: Scope): boolean =>
  paths?.some((each) => isInside(path, each)) ?? true;

function statusIn(folder: string, paths: string[], deadline: number): string[] {
  const pathspecs = paths.length > MAX_PATHSPECS ? [] : paths.map((path) => `:(literal)${path}`);
  const args = ["status", "--porcelain=v2", "-z", "--no-renames", "-uall", "--ignored=matching", "--", ...pathspecs];
  // Without optional locks, git leaves its index as it is.
  const { status, stdout, stderr, error } = runGit(folder, args, {
    env: { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1" },
    timeoutMs: Math.max(1000, deadline - Date.now()),
  });
  if (status !== 0) throw new Error(`git status failed in ${folder} (${error?.message ?? stderr.toString().trim()})`);
  return stdout.toString().split("\0").filter(Boolean);
}

/** The files in an ignored folder; undefined where they are too many to be somebody's notes or settings. */
function filesInIgnored(top: string, folder: string): string[] | undefined {
  const [folders, files]: [string[], string[]] = [[folder], []];
  for (const each of folders) {
    for (const entry of entriesOf(`${top}/${each}`)) {
      const path = `${each}/${entry.name}`;
      if (entry.name === ".git" || isThrowaway(path)) continue;
      (entry.isDirectory() && !exists(`${top}/${path}/.git`) ? folders : files).push(path);
    }
    if (files.length + folders.length > MAX_IN_IGNORED_FOLDER) return undefined;
  }
  return files;
}

function list(scope: Scope, call: Call): { listed: Listed[]; deleted: Survey["deleted"] } {
  const { top, deadline } = scope;
  const [listed, deleted]: [Listed[], Survey["deleted"]] = [[], []];
  const others = workTrees(call.project.repository!).map((each) => realPath(each));
  const repositories = [""];
  const add = (path: string, state: KeptFile["state"]): void => {
    if (state === "ignored" ? isThrowaway(path) : state === "untracked" && isMadeByTools(path)) return;
    if (!statOf(`${top}/${path}`, false)?.isDirectory()) listed.push({ path, state });
    else if (exists(`${top}/${path}/.git`)) {
      if (others.includes(`${top}/${path}`)) return;
      if (repositories.length <= MAX_NESTED_REPOSITORIES) repositories.push(`${path}/`);
      else listed.push({ path, state, unkept: `the work tree holds over ${MAX_NESTED_REPOSITORIES} repositories` });
    } else if (state === "ignored" && !BUILD_FOLDER.test(path)) {
      const files = filesInIgnored(top, path);
      if (!files) listed.push({ path, state, unkept: `an ignored folder of over ${MAX_IN_IGNORED_FOLDER} entries` });
      for (const file of files ?? []) add(file, state);
    }
  };
  for (const prefix of repositories) {
    let lines: string[];
    try {
      // Git takes no path inside another repository, so such a one stands for that repository.
      const own = scope.paths?.map((path) =>
        path.split("/").reduce((at, name) => exists(`${top}/${at}/.git`) ? at : `${at}/${name}`)
      );
      lines = statusIn(`${top}/${prefix}`, prefix ? [] : own ?? [], deadline);
    } catch (error) {
      if (!prefix) throw error;
      listed.push({ path: prefix.slice(0, -1), state: "untracked", unkept: "a repository that git cannot read" });
      continue;
    }
    for (const line of lines) {
      const fields = line.split(" ");
      const path = prefix + fields.slice({ 1: 8, u: 10 }[line[0]] ?? 1).join(" ").replace(/\/$/, "");
      if (line[0] !== "1" || !line.slice(2, 4).includes("D")) {
        add(path, line[0] === "?" ? "untracked" : line[0] === "!" ? "ignored" : "changed");
      } else if (line[3] === "D" && !prefix && fields[2][0] === "N") {
        deleted.push({ path, object: fields[7], mode: parseInt(fields[4], 8) });
      }
    }
  }
  return { listed: listed.filter(({ path }) => isInScope(path, scope)), deleted };
}

/** The project's root in that work tree. */
const rootIn = (top: string, { project }: Call): string =>
  resolve(top, relative(project.repository!.top, project.root));

/** Why the settings leave a file out, if they do. */
export function exclusionOf(top: string, call: Call): (path: string) => string | undefined {
  const { keepsSecrets, exclude } = limitsOf(call);
  const root = rootIn(top, call);
  const sets = exclude.map((pattern) => pathSetOf(pattern, root, homeFolder(call.env), call.foldsCase()));
  return (path) =>
    sets.some((set) => includesPath(set, `${top}/${path}`))
      ? "left out by the settings"
      : !keepsSecrets && secretAt(`${top}/${path}`, false, call).length
      ? "a secret file, left out by the settings"
      : undefined;
}

/** Riegel's own code comes back with `repair`. */
/** Plugins remove these on purpose. One that came back would open a gate, or a run that has ended. */
const PLUGIN_STATE =
  /(?:^|\/)(?:\.takt\/|analysis\/(?:arbeitsplan|zeugnis)\/(?:.*\/)?(?:run\.lock|\w*scope\w*\.json|state\.json)$)/;

function oursIn(top: string, call: Call): (path: string) => boolean {
  const root = rootIn(top, call);
  const { code, settings, ownGuards } = layoutAt(root);
  return (path) => {
    const file = `${top}/${path}`;
    return PLUGIN_STATE.test(path) || (file === `${root}/${STATE}` && isFolder(file)) ||
      isInside(file, call.project.state) ||
      (isInside(file, code) && !isInside(file, settings) && !isInside(file, ownGuards));
  };
}

/** `room` is how many bytes the files may have together. `hashOf` may store the content that it is given. */
export function survey(
  scope: Scope,
  before: Inventory | undefined,
  room: number,
  call: Call,
  hashOf: (content: Buffer) => string = sha256,
): Survey {
  const { top, deadline } = scope;
  const { listed, deleted } = exists(`${top}/.git`) ? list(scope, call) : { listed: [], deleted: [] };
  const earlier = new Map(before?.files.map((file) => [file.path, file]));
  const [excluded, { fileBytes }] = [exclusionOf(top, call), limitsOf(call)];
  const rank = ({ path, state }: Listed): number => isLiveEnvFile(path) ? -1 : ORDER.indexOf(state);
  const isOurs = oursIn(top, call);
  const wanted = listed.filter(({ path }) => !isOurs(path))
    .sort((a, b) => rank(a) - rank(b) || +earlier.has(b.path) - +earlier.has(a.path));
  const files = wanted.slice(0, MAX_FILES).flatMap((entry): KeptFile[] => {
    const { path, state } = entry;
    const stat = statOf(`${top}/${path}`, false);
    if (!stat) {
      return path.includes("\ufffd")
        ? [{ ...entry, mode: 0, size: 0, stamp: "", unkept: "its name is not UTF-8" }]
        : [];
    }
    if (!entry.unkept && !stat.isFile() && !stat.isSymbolicLink()) return [];
    const { mode, size, ino, mtimeMs, ctimeMs } = stat;
    const stamp = Date.now() - ctimeMs < (ctimeMs % 1000 ? 0 : 1000) + CLOCK_TICK_MS
      ? ""
      : [ino, size, mtimeMs, ctimeMs].join();
    const file = { path, state, mode, size, stamp };
    const limit = state === "ignored" ? Math.min(MAX_IGNORED_BYTES, fileBytes) : fileBytes;
    const { hash, stamp: last } = earlier.get(path) ?? {};
    const isSame = hash && stamp && stamp === last;
    const unkept = entry.unkept ?? excluded(path) ?? (size > limit ? `over ${limit / MB} MB` : undefined) ??
      (size > room ? "the copies have reached their size" : undefined) ??
      (!isSame && Date.now() > deadline ? "there was no time for it" : undefined);
    if (unkept) return [{ ...file, unkept }];
    room -= size;
    try {
      return [{ ...file, hash: isSame ? hash : hashOf(contentAt(`${top}/${path}`, mode)) }];
    } catch (error) {
      return [{ ...file, unkept: `it could not be copied (${(error as { code?: string }).code ?? "unreadable"})` }];
    }
  });
  const tops = new Map(wanted.slice(MAX_FILES).map(({ path, state }) => [path.split("/", 2).join("/"), state]));
  const rest = [...tops].slice(0, MAX_PATHSPECS).map(([path, state]) => ({
    path,
    state,
    mode: 0,
    size: 0,
    stamp: "",
    unkept: `past the first ${MAX_FILES} files`,
  }));
  return { files: [...files, ...rest], deleted };
}
