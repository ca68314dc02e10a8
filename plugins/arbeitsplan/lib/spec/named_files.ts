/** The paths that a spec's checks name, as the shell reader sees them. */
import { isKnown, TooComplex } from "#kit/shell/model.ts";
import { readShell } from "#kit/shell/reader/read_shell.ts";
import { relative, resolve } from "#kit/util/path.ts";
import type { Spec } from "./schema.ts";

export const commandsOf = ({ problem }: Spec): string[] => problem.acceptance.flatMap(({ check }) => check ?? []);

/** As test runners take a path: behind `--option=`, before `::case` or `:line`, or as a Python module. */
function readings(word: string): string[] {
  const path = word.replace(/^--?[\w-]+=/, "").replace(/::.*$|(?::\d+)+$/, "");
  const parts = /^\w+(?:\.\w+)*$/.test(path) ? path.split(".") : [];
  return [path, ...parts.map((_, at) => `${parts.slice(0, at + 1).join("/")}.py`)];
}

/** From the project's root. Any word may be a path, so a caller holds them against files that it knows. */
export function namedPaths(command: string, root: string, withModules = true): string[] {
  try {
    const { runs, accesses } = readShell(command, { cwd: root, env: {} });
    const words = runs.flatMap(({ path, args, cwd }) =>
      [path, ...args].flatMap((word) => readings(word).slice(0, withModules ? undefined : 1))
        .filter((word) => word && word[0] !== "-").map((word) => resolve(cwd, word))
    );
    const read = accesses.filter(({ kind }) => kind === "read").map(({ path }) => path);
    const written = accesses.filter(({ kind }) => kind !== "read").map(({ path }) => path);
    return [...new Set([...words, ...read].filter(isKnown).map((path) => relative(root, path)))]
      .filter((path) => path && !/^\.\.(?:\/|$)/.test(path) && !written.includes(resolve(root, path)));
  } catch (error) {
    if (error instanceof TooComplex) return [];
    throw error;
  }
}
