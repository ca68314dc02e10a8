/** Whether a call is one that a beat gates, or one that starts a step. */
import { isKnown, type Run } from "#kit/activity.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { fnmatch, matchesPath } from "#kit/globs/fnmatch.ts";
import type { Call } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { isCommand } from "#kit/shell/command_lines.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { type Change, changesIn } from "./changes.ts";
import {
  type Beat,
  DECLARATION,
  type Declaration,
  DISPATCHED_BY,
  NOTEBOOK_TOOL,
  SHELL_TOOL,
  stepOf,
  WRITE_TOOLS,
} from "./declaration.ts";
import { isEvidence } from "./evidence.ts";
import { type FoundDeclaration, treeOf } from "./find_declarations.ts";

const tailOf = (name: string): string => name.slice(name.lastIndexOf(":") + 1);
const isText = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

/** `asTyped`: the host has not yet put a plugin's name before it, so `review` may be `design:review`. */
export function matchesName(patterns: string[], written: string, asTyped = false): boolean {
  const name = written.trim().replace(/^\//, "");
  return patterns.map((pattern) => pattern.replace(/^\//, "")).some((pattern) =>
    fnmatch(pattern, name) || fnmatch(pattern, tailOf(name)) ||
    (asTyped && !name.includes(":") && /[^*?]/.test(tailOf(pattern)) && fnmatch(tailOf(pattern), name))
  );
}

/** A beat never gates what opens it, or takt's own files, which marker_guard judges. */
export function gatesPath(declaration: Declaration, beat: Beat, path: string, foldsCase = false): boolean {
  const { root } = declaration;
  const step = stepOf(declaration, beat.place);
  return (matchesPath(beat.paths, path, foldsCase) ||
    matchesPath(beat.paths.filter((pattern) => pattern[0] === "/"), resolve(root, path), foldsCase)) &&
    path !== DECLARATION && !isInside(path, ".takt") && !isInside(resolve(root, path), beat.place) &&
    !(step && isEvidence(step, path));
}

function shellTarget(
  change: Change,
  declared: FoundDeclaration,
  gates: (path: string) => boolean,
  call: Call,
): string | undefined {
  if (change.metadata && change.by !== "touch") return undefined;
  if (!isKnown(change.path[0])) return gates(change.path) ? change.path : undefined;
  for (const base of declared.trees) {
    const matches = (path: string): boolean => treeOf(declared, join(base, path)) === base && gates(path);
    const hit = touchedPath(change, { base, matches }, call);
    // Clearing out node_modules/ or a build folder is no work on the files in it.
    const clears = hit && change.kind === "delete" && git(base, ["check-ignore", "-q", "--", hit]) !== undefined;
    if (hit && !clears) return hit;
  }
}

function toolTargets(call: Call): string[] {
  const { file_path, file_paths, path } = call.input;
  const named = call.kind === "write" ? call.changes.map((change) => change.path) : [file_path, path];
  return [...named, file_paths].flat().filter(isText).map((each) => resolve(call.cwd, each));
}

export interface Gated {
  /** In words. */
  what: string;
  /** In a shell call, the run that does it. */
  at?: Run;
}

function gatedInShell(call: Call, declared: FoundDeclaration, declaration: Declaration, beat: Beat): Gated[] {
  const { runs } = call.shell;
  const commands = runs.flatMap((at) =>
    beat.commands.filter((each) => isCommand(each, at)).map((each) => ({ what: `\`${each}\``, at }))
  );
  const gatesWrites = beat.paths.length > 0 &&
    beat.tools.some((each) => WRITE_TOOLS.includes(each) || each === SHELL_TOOL);
  const gates = (path: string): boolean => gatesPath(declaration, beat, path, call.foldsCase());
  const writes = (gatesWrites ? changesIn(call, declared.trees) : []).flatMap((change): Gated[] => {
    const hit = shellTarget(change, declared, gates, call);
    return hit ? [{ what: `${change.by} on ${call.show(hit)}`, at: runs[(change.step ?? 0) - 1] }] : [];
  });
  return [...commands, ...writes];
}

/** All that the beat gates in this call. */
export function gatedIn(call: Call, declared: FoundDeclaration, declaration: Declaration, beat: Beat): Gated[] {
  if (call.kind === "shell") return gatedInShell(call, declared, declaration, beat);
  const what = gatedByTool(call, declared, declaration, beat);
  return what ? [{ what }] : [];
}

function gatedByTool(call: Call, declared: FoundDeclaration, declaration: Declaration, beat: Beat): string | undefined {
  const { dispatch } = call;
  const tool = dispatch ? DISPATCHED_BY[dispatch.kind] : call.tool;
  if (dispatch) {
    if (!beat.tools.includes(tool) || beat.skills.length === 0) return undefined;
    const name = dispatch.fullName ?? dispatch.name;
    if (name === undefined) return `${tool} without a name, which may be a gated one,`;
    return matchesName(beat.skills, name, dispatch.kind === "skill" && !dispatch.fullName) ? name : undefined;
  }
  if (beat.paths.length === 0) return undefined;
  const gates = (path: string): boolean => gatesPath(declaration, beat, path, call.foldsCase());
  const writes = beat.tools.some((each) => WRITE_TOOLS.includes(each));
  if (!beat.tools.includes(tool) && !(writes && tool === NOTEBOOK_TOOL)) return undefined;
  const targets = toolTargets(call);
  if (targets.length === 0) return `${tool} without a path, which may be a gated one,`;
  const real = { root: realPath(declared.root), trees: declared.trees.map((tree) => realPath(tree)) };
  const hit = targets.find((path) =>
    gates(relative(treeOf(declared, path), path)) || gates(relative(treeOf(real, realPath(path)), realPath(path)))
  );
  return hit && `${tool} on ${call.show(hit)}`;
}
