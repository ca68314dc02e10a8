/** Writes markers, and says whether a beat's marker counts. */
import { HOW_TO_RUN, lineFor } from "#kit/evidence/ask_runs.ts";
import { type Infer, type Schema, validate, z } from "#kit/formats/schema.ts";
import { createExclusive, exists, isFolder, peek, removeFile, replaceFile, statOf } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import { type Beat, type Declaration, type Step, stepOf } from "./declaration.ts";
import { evidenceOf, failureFolders, failureSince, isFilled, timeOf, walk } from "./evidence.ts";
import { Inputs, newest } from "./freshness.ts";

const markerSchema = z.object({
  version: z.literal(1),
  /** Its own path from the root, so that a copy of another marker does not count. */
  marker: z.string(),
  at: z.string(),
  /** For a step's marker: what ended, and the work tree with its evidence. */
  step: z.optional(z.object({ by: z.string(), tree: z.string() })),
});

export function readRecord<T>(path: string, schema: Schema<T>): T | undefined {
  try {
    return validate(schema, JSON.parse(peek(path, 2 ** 24) ?? ""));
  } catch {
    return undefined;
  }
}

export const inTakt = ({ root }: Declaration, place: string): boolean => isInside(place, join(root, ".takt"));

export function ignoreTakt(root: string): void {
  const file = join(root, ".takt/.gitignore");
  if (!exists(file)) createExclusive(file, "# takt's markers speak of this checkout alone.\n*\n");
}

/** `tree` is the work tree whose inputs it speaks of, and `unseen` the paths that changed behind the step's back. */
export function writeMarker(
  declaration: Declaration,
  place: string,
  step?: Infer<typeof markerSchema>["step"],
  { tree = step?.tree ?? declaration.root, unseen = [] }: { tree?: string; unseen?: string[] } = {},
): void {
  const marker = relative(declaration.root, place);
  if (isFolder(place) || (!inTakt(declaration, place) && isFilled(place) && !readRecord(place, markerSchema))) {
    throw new Refusal(`${marker} is there already and is not takt's, so it is left as it is`);
  }
  if (inTakt(declaration, place)) ignoreTakt(declaration.root);
  replaceFile(place, `${JSON.stringify({ version: 1, marker, at: new Date().toISOString(), step })}\n`);
  try {
    for (const beat of declaration.beats) if (beat.place === place) new Inputs(declaration, beat, tree).pin(unseen);
  } catch (error) {
    // Without its pin, the marker would be judged by times.
    removeFile(place);
    throw error;
  }
}

/** Takes back a marker whose command has since failed. */
export function removeMarker(place: string): void {
  if (readRecord(place, markerSchema)) removeFile(place);
}

function isTracked(root: string, place: string): boolean {
  const top = findRepository(realPath(root))?.top;
  if (!top) return false;
  const forms = [join(realPath(root), relative(root, place)), realPath(place)].filter((path) => isInside(path, top));
  if (forms.length === 0) return false;
  const listed = git(top, ["--literal-pathspecs", "ls-files", "-z", "--", ...forms.map((each) => relative(top, each))]);
  if (listed === undefined) throw new Refusal(`git cannot say whether it tracks ${relative(root, place)}`);
  return listed !== "";
}

function obstacleOf(declaration: Declaration, beat: Beat, here: string): string | undefined {
  const { root } = declaration;
  const { place, requireKind } = beat;
  const show = (path: string): string => isInside(path, root) ? relative(root, path) : path;
  const name = show(place);
  const step = stepOf(declaration, place);
  const stat = statOf(place);
  if (!stat) return `${name} does not exist`;
  if (requireKind === "file" && !stat.isFile()) return `${name} is not a file`;
  if (requireKind === "dir" && !stat.isDirectory()) return `${name} is not a folder`;
  const record = stat.isFile() && stat.size < 8192 ? readRecord(place, markerSchema) : undefined;
  const isMarker = step || record || inTakt(declaration, place);
  if (!isMarker && requireKind === "file" && !isFilled(place)) return `${name} is empty`;
  // A document may well be committed. A marker that is would open its gate in every clone.
  if ((isMarker || (stat.isFile() && stat.size === 0)) && isTracked(root, place)) {
    return `${name} is tracked by git, so it says nothing of this checkout (git rm it)`;
  }
  if (record && record.marker !== relative(root, place)) return `${name} is a copy from another run or marker`;
  let time = stat.isDirectory() ? newest(walk(place).map((file) => timeOf(join(place, file)))) : 0;
  time ||= stat.mtimeMs;
  let tree = here;
  if (step) {
    if (!record?.step) return `${name} was not written at the end of its step`;
    if (isFolder(record.step.tree)) tree = record.step.tree;
    const written = step.evidence.kind === "success" ? time : newest(Object.values(evidenceOf(step, tree)));
    if (!written) return `the evidence ${step.evidence.path} is gone or empty`;
    time = Math.min(time, written);
  }
  const failure = failureSince(declaration, place, failureFolders(place, step, tree), time);
  if (failure) return `${show(failure)} is newer than ${name}`;
  const changed = new Inputs(declaration, beat, here).changed();
  return changed && `${changed} has changed since ${step?.evidence.path || name} was made`;
}

/** Why the beat is closed; undefined when it is open. `here` is the work tree that asks. */
export function obstacle(declaration: Declaration, beat: Beat, here: string): string | undefined {
  try {
    return obstacleOf(declaration, beat, here);
  } catch (error) {
    if (error instanceof Refusal) return `it could not be checked, as ${error.message}`;
    throw error;
  }
}

export const producersOf = ({ after, commands }: Step): string =>
  [...after, ...commands.map((command) => `\`${command}\``)].join(" or ");

export function howToEarn(step: Step, call?: Call): string {
  const { after, commands, evidence: { path } } = step;
  const end = path ? ` and have it write ${path}` : after.length ? " until it has ended with an answer" : "";
  const lines = commands.map((command) => call ? lineFor(call, command) : command);
  return `Run ${producersOf({ ...step, commands: lines })}${end}.${
    commands.length ? ` Run the command ${HOW_TO_RUN}.` : ""
  }`;
}

/** `markLine` is the command that writes a plain marker. */
export function remedy(declaration: Declaration, beat: Beat, markLine: string, call?: Call): string {
  const step = stepOf(declaration, beat.place);
  if (step) return `${howToEarn(step, call)} The marker follows by itself.`;
  if (inTakt(declaration, beat.place) && beat.requireKind !== "dir") {
    return `Do that work first, and then run: ${markLine}`;
  }
  return `Do the work that produces ${beat.require} first.`;
}
