/** Finds the folder that holds a project's working notes. */
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { exists, isFolder, peek, readText } from "#kit/fs/files.ts";
import { type Environment, homeFolder } from "#kit/fs/real_path.ts";
import { launcherName } from "#kit/project/installs.ts";
import { findProject, foldersAround, projectAt } from "#kit/project/project.ts";
import { isTrusted } from "#kit/project/trust.ts";
import { Refusal } from "#kit/util/errors.ts";
import { childProcess } from "#kit/util/lazy.ts";
import { join, resolve } from "#kit/util/path.ts";

export const PROJECT_FILE = ".claude/spire/project.md";
export const JUSTFILES = ["justfile", "Justfile", ".justfile"];
export const MAX_NOTE_BYTES = 2 ** 20;

const JUST_TIMEOUT_MS = 3000;

export interface Workpad {
  folder: string;
  /** What named it. */
  by: string;
}

/** A work tree keeps its own notes, so the search ends at its top. */
export function rootAround(cwd: string): string {
  const project = projectAt(cwd);
  const top = project.repository?.top ?? cwd;
  const marked = foldersAround(project).find((folder) =>
    [PROJECT_FILE, ".workpad", "docs/workpad"].some((path) => exists(join(folder, path)))
  );
  return marked && (marked + "/").startsWith(`${top}/`) ? marked : top;
}

export const hasRecipe = (root: string): boolean =>
  JUSTFILES.some((name) => peek(join(root, name))?.includes("workpad-folder"));

/** A recipe is the project's code. */
export const mayRunJust = (root: string): boolean => isTrusted(findProject(root));

function askJust(root: string, env: Environment): string | undefined {
  if (!mayRunJust(root)) {
    if (!hasRecipe(root)) return undefined;
    throw new Refusal(
      `a recipe of this project names the workpad. To let it run, the user runs ${launcherName()} trust`,
    );
  }
  const { status, stdout } = childProcess().spawnSync("just", ["workpad-folder"], {
    cwd: root,
    env,
    encoding: "utf8",
    input: "",
    timeout: JUST_TIMEOUT_MS,
  });
  return status === 0 ? stdout.trim().split("\n").at(-1) : undefined;
}

function namedByProject(root: string): string | undefined {
  const { head, body } = splitFrontmatter(readText(join(root, PROJECT_FILE), MAX_NOTE_BYTES) ?? "");
  const line = /^[ \t>*_-]*Workpad[*_]*:[*_]*[ \t]*(\S.*)$/im.exec(body)?.[1];
  return frontmatterValue(head, "workpad") ?? (line && (/^[`"']([^`"']+)/.exec(line)?.[1] ?? line));
}

/** The folder need not exist yet, except for the last choice. */
export function findWorkpad(root: string, env: Environment, usesJust = true): Workpad | undefined {
  const choices: Record<string, () => string | undefined | false> = {
    WORKPAD_FOLDER: () => env.WORKPAD_FOLDER,
    "just workpad-folder": () => usesJust && askJust(root, env),
    [PROJECT_FILE]: () => namedByProject(root),
    "docs/": () => isFolder(join(root, "docs")) && "docs/workpad",
    ".workpad": () => isFolder(join(root, ".workpad")) && ".workpad",
  };
  for (const [by, choice] of Object.entries(choices)) {
    const path = (choice() || "").trim();
    if (path) return { folder: resolve(root, path.replace(/^~(?=\/|$)/, () => homeFolder(env))), by };
  }
}
