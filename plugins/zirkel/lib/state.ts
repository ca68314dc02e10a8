/** `.zirkel/` and a run's `state.json`: checked on every read and write, and never repaired. */
import { readDocument } from "#kit/formats/json_documents.ts";
import { filled, type Infer, isObject, z } from "#kit/formats/schema.ts";
import { createExclusive, entriesOf, exists, replaceFile, statOf } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { foldersAround, projectAt } from "#kit/project/project.ts";
import { Unreadable } from "#kit/util/errors.ts";
import { isAbsolute, join, relative } from "#kit/util/path.ts";
import { PHASES } from "./bounds.ts";
import { branchScores, overruled } from "./branches.ts";
import { type Check, check, demand, type Folders, Violation } from "./check.ts";
import { clarify, decompose } from "./planning.ts";

export const FOLDER = ".zirkel";
/** The original's earlier name for it. */
const FOLDERS = [FOLDER, ".compass"];

export const runId = z.string().check(
  z.refine((text) => /^\w[\w.-]{0,127}$/.test(text), {
    error: "expected letters, digits, dots, dashes or underscores",
  }),
);

export function placeAround(cwd: string): Folders {
  const project = projectAt(cwd);
  const holds = (folder: string): boolean =>
    [...FOLDERS, ".claude/zirkel.local.md"].some((name) => exists(join(folder, name)));
  return { cwd, root: (project.repository ? foldersAround(project).find(holds) : cwd) ?? project.repository!.top };
}

function inside(path: string, field: string): string {
  const normal = join(path.replaceAll("\\", "/"));
  demand(
    path.trim() && !/^[/\\]|^[A-Za-z]:|\0/.test(path) && !/^\.\.(?:\/|$)/.test(normal),
    field,
    "expected a relative path that stays inside its folder, such as runs/r1/state.json",
  );
  return normal;
}

/** From the project's root, which an absolute folder must lie in. */
export function outputFolder({ root }: Folders, folder: string): string {
  if (!isAbsolute(folder) || folder.includes("\0")) return inside(folder, "output_dir");
  const [real, top] = [realPath(folder), realPath(root)];
  demand(isInside(real, top), "output_dir", `expected a folder inside the project, such as ${join(root, FOLDER)}`);
  return relative(top, real) || ".";
}

export const writeScope = check(
  z.looseObject({ target: z.string(), output_dir: z.optional(z.string()) }),
  ({ target, output_dir = FOLDER }, place) => ({
    safe_path: join(outputFolder(place, output_dir), inside(target, "target")),
  }),
);

/** Where a file of zirkel's goes. Its folder ignores itself, and nothing is written outside that folder. */
export function ownPath(place: Folders, target: string, output_dir = FOLDER): string {
  const path = writeScope.run({ target, output_dir }, place).safe_path;
  const [top] = path.split("/");
  const [file, folder] = [path, top].map((each) => join(realPath(place.root), each));
  demand(FOLDERS.includes(top) && file !== folder, "--output-dir", `expected ${FOLDER}, or a folder inside it`);
  demand(isInside(realPath(file), folder), path, "a link leads out of its folder; remove the link");
  if (!exists(join(folder, ".gitignore"))) createExclusive(join(folder, ".gitignore"), "*\n");
  return file;
}

const part = z.optional(z.looseObject({}));
const stateSchema = z.looseObject({
  version: z.optional(z.literal(1)),
  run_id: filled(),
  raw_task: filled(),
  phase: z.enum([...PHASES, "Done"]),
  explore_ran: z.boolean(),
  clarify: part,
  explore: part,
  dag: part,
});

export type State = Infer<typeof stateSchema>;

export const stateCheck = check(stateSchema, (state, place): void => {
  const recheck = (name: string, guard: Check<unknown, unknown>, ...keys: string[]): void => {
    const section = state[name];
    if (!isObject(section) || !keys.some((key) => key in section)) return;
    try {
      guard.run(Object.fromEntries(keys.map((key) => [key, section[key] ?? null])), place);
    } catch (error) {
      throw error instanceof Violation ? new Violation(error.problems.map((problem) => `${name}.${problem}`)) : error;
    }
  };
  recheck("clarify", clarify, "flagged_uncertainties", "known_facts");
  recheck("explore", branchScores, "branches");
  if (state.explore?.overrule) recheck("explore", overruled, "branches", "overrule");
  recheck("dag", decompose, "stages");
}, true);

export function readState(file: string, place: Folders): State {
  if (!exists(file)) throw new Unreadable(`${file}: no such file`);
  try {
    const stored = readDocument(file);
    stateCheck.run(stored, place);
    const { version: _, ...state } = stored as State;
    return state as State;
  } catch (error) {
    if (!(error instanceof Violation || error instanceof Unreadable)) throw error;
    throw new Violation(
      error instanceof Violation ? error.problems.map((problem) => `${file}: ${problem}`) : [error.message],
    );
  }
}

/** Outside zirkel's own folder, a state takes no name that a program reads, and the place of no other file. */
export function statePath(place: Folders, target: string, output_dir = FOLDER): string {
  const path = writeScope.run({ target, output_dir }, place).safe_path;
  if (FOLDERS.includes(path.split("/")[0])) return ownPath(place, target, output_dir);
  const file = realPath(join(place.root, path));
  const parts = relative(realPath(place.root), file).split("/");
  demand(
    parts[0] !== LAYOUT.code && !parts.some((part) => part[0] === "."),
    "--output-dir",
    `expected ${FOLDER}, or a folder of the project that is neither hidden nor Riegel's`,
  );
  demand(parts.at(-1) === "state.json", "--to", `outside ${FOLDER}, the file must be called state.json`);
  if (exists(file)) readState(file, place);
  return file;
}

export function writeState(file: string, state: unknown, place: Folders): void {
  stateCheck.run(state, place);
  replaceFile(file, `${JSON.stringify({ version: 1, ...state as State }, null, 2)}\n`);
}

/** The file that holds a run's state, or would. */
export function stateFile({ root }: Folders, id: string): string {
  const files = FOLDERS.map((folder) => join(root, folder, "runs", id, "state.json"));
  return files.find(exists) ?? files[0];
}

/** Every run's state file, newest first. */
export function stateFiles({ root }: Folders, folders = FOLDERS): string[] {
  return folders.flatMap((folder) =>
    entriesOf(join(root, folder, "runs")).map(({ name }) => join(root, folder, "runs", name, "state.json"))
  )
    .filter(exists).map((file) => ({ file, time: statOf(file)!.mtimeMs })).sort((a, b) => b.time - a.time).map((
      { file },
    ) => file);
}

/** The newest run with exactly this task text. Invalid files are passed over, and listed. */
export function findState(
  task: string,
  place: Folders,
  folders?: string[],
): { file?: string; state?: State; skipped: string[] } {
  const skipped: string[] = [];
  for (const file of stateFiles(place, folders)) {
    try {
      const state = readState(file, place);
      if (state.raw_task === task) return { file, state, skipped };
    } catch (error) {
      if (!(error instanceof Violation)) throw error;
      skipped.push(file);
    }
  }
  return { skipped };
}
