/** Reads `.claude/takt.local.md`. Whatever is wrong with it is a Refusal that names the line. */
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { parse } from "#kit/formats/jsonc.ts";
import { filled, oneOrMany, type Schema, validate, withKnownSpelling, z } from "#kit/formats/schema.ts";
import { readValidText } from "#kit/fs/files.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { isAbsolute, join, resolve } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";

export const DECLARATION = ".claude/takt.local.md";
/** The format names tools as Claude Code does. */
export const SHELL_TOOL = "Bash";
export const NOTEBOOK_TOOL = "NotebookEdit";
export const WRITE_TOOLS = ["Write", "Edit", "MultiEdit", NOTEBOOK_TOOL];
export const DISPATCHED_BY = { skill: "Skill", agent: "Agent", workflow: "Workflow" };
export const DISPATCH_TOOLS = Object.values(DISPATCHED_BY);
export const KNOWN_TOOLS = [...WRITE_TOOLS, ...DISPATCH_TOOLS, "Task", "Bash", "Monitor", "Read", "Grep", "Glob"];
export const MAX_BYTES = 2 ** 18;

export interface Beat {
  id: string;
  tools: string[];
  paths: string[];
  skills: string[];
  commands: string[];
  freshAgainst: string[];
  require: string;
  requireKind: "any" | "file" | "dir";
  reason: string;
  /** Where `require` is. */
  place: string;
  line(): number;
}

export interface Step {
  marker: string;
  after: string[];
  commands: string[];
  /** With `success` there is no file, and the path is "". */
  evidence: { path: string; kind: "file" | "dir" | "success" };
  /** Where `marker` is. */
  place: string;
  line(): number;
}

export interface Declaration {
  /** The folder that holds `.claude/` and `.takt/`. */
  root: string;
  runId?: string;
  generated: boolean;
  beats: Beat[];
  steps: Step[];
  /** Keys that mean nothing. They do not break a declaration, as people keep notes in them. */
  strays: { line(): number; key: string; known: string[] }[];
}

const names = z.optional(oneOrMany(filled()));
const isRunId = (id: string): boolean => /^[\w.-]{1,64}$/.test(id) && !id.includes("..") && id !== ".";
const TOP = {
  version: z.optional(z.literal(1)),
  runId: z.optional(z.string().check(z.refine(isRunId, { error: "takes 1 to 64 of A-Z a-z 0-9 . _ -, without .." }))),
  arbeitsplan: z.optional(z.unknown()),
  beats: z.array(z.unknown()),
  steps: z.optional(z.array(z.unknown())),
};
const BEAT = {
  id: z.optional(z.string()),
  tools: names,
  paths: names,
  skills: names,
  commands: names,
  freshAgainst: names,
  require: filled(),
  requireKind: z.optional(z.enum(["any", "file", "dir"])),
  reason: z.optional(z.string()),
};
const inProject = (path: string): boolean => !/^\/|^\.?\/*$|(?:^|\/)\.\.(?:\/|$)/.test(path);
const STEP = {
  marker: filled(),
  after: names,
  commands: names,
  evidence: z.strictObject({
    path: z.optional(
      filled().check(z.refine(inProject, { error: "must be a path inside the repository, relative to it" })),
    ),
    kind: z.optional(z.enum(["file", "dir", "success"])),
  }),
};

const list = (value: string | string[] = []): string[] => [value].flat().map((text) => text.trim());

export function markerPlace({ root, runId }: Pick<Declaration, "root" | "runId">, written: string): string {
  const asWritten = !runId || isAbsolute(written) || /^\.(?:takt)?\//.test(written);
  return asWritten ? resolve(root, written) : resolve(root, ".takt", runId, written);
}

export const stepOf = ({ steps }: Declaration, place: string): Step | undefined =>
  steps.find((step) => step.place === place);

function fail(line: number, what: string): never {
  throw new Refusal(`${DECLARATION}: line ${line}: ${printable(excerpt(what, 500))}`);
}

/** The first json block, after as many line ends as precede it, so that its lines count as the file's do. */
function blockOf(text: string): string {
  const lines = text.replace(/^\ufeff/, "").split(/\r\n?|\n/);
  const start = lines.findIndex((line) => /^\s*(?:`{3,}|~{3,})\s*jsonc?\b/i.test(line));
  if (start < 0) fail(1, "there is no fenced ```json block");
  const fence = /(?:(?<!`)`{3,}|(?<!~)~{3,})\s*$/;
  const end = lines.findIndex((line, index) => index > start && fence.test(line));
  if (end < 0) fail(start + 1, "the ```json block is never closed");
  return "\n".repeat(start + 1) + lines.slice(start + 1, end + 1).join("\n").replace(fence, "");
}

function toolsOf(written: string[], onlySkills: boolean): string[] {
  if (written.length === 0) return onlySkills ? DISPATCH_TOOLS : WRITE_TOOLS;
  return written.map((tool) => KNOWN_TOOLS.find((known) => known.toLowerCase() === tool.toLowerCase()) ?? tool)
    .map((tool) => tool === "Task" ? "Agent" : tool);
}

export function parseDeclaration(text: string, root: string): Declaration {
  const block = blockOf(text);
  const lineOf = (...path: (string | number)[]): number => {
    const tree = parseTree(block, [], { allowTrailingComma: true });
    const node = tree && (findNodeAtLocation(tree, path) ?? findNodeAtLocation(tree, path.slice(0, -1)) ?? tree);
    return block.slice(0, node?.offset).split("\n").length;
  };
  const strays: Declaration["strays"] = [];
  const read = <S extends Record<string, Schema>>(shape: S, value: unknown, ...path: (string | number)[]) => {
    if (typeof value !== "object" || !value || Array.isArray(value)) fail(lineOf(...path), "expected an object");
    const known = Object.keys(shape);
    const fields = Object.fromEntries(
      Object.entries(value).filter(([, item]) => item !== null).map(([written, item]) => {
        const key = known.find((name) => name.toLowerCase() === written.trim().toLowerCase());
        const line = (): number => lineOf(...path, written);
        if (!key) strays.push({ line, key: written, known });
        else if (key !== written && key in value) fail(line(), `the key "${key}" appears twice`);
        return [key ?? written, key ? withKnownSpelling(shape[key], item) : item];
      }),
    );
    try {
      return validate(z.object(shape), fields);
    } catch (error) {
      return fail(lineOf(...path, /^\w*/.exec(messageOf(error))![0]), messageOf(error));
    }
  };
  let json: unknown;
  try {
    json = parse(block);
  } catch (error) {
    throw new Refusal(`${DECLARATION}: ${messageOf(error)}`);
  }
  const top = read(TOP, json) as { runId?: string; beats: unknown[]; steps?: unknown[] };
  const scope = { root, runId: top.runId };
  const beats = top.beats.map((value, index): Beat => {
    const earlier = strays.length;
    const beat = read(BEAT, value, "beats", index);
    const [paths, skills, commands] = [list(beat.paths), list(beat.skills), list(beat.commands)];
    const stray = strays[earlier];
    // A misspelt key must not leave a beat that silently gates nothing.
    if (stray && !paths.length && !skills.length && !commands.length) {
      fail(stray.line(), unknownName("key", stray.key, stray.known));
    }
    return {
      id: beat.id || `beat ${index + 1}`,
      tools: toolsOf(list(beat.tools), skills.length > 0 && paths.length === 0),
      paths,
      skills,
      commands,
      freshAgainst: list(beat.freshAgainst),
      require: beat.require.trim(),
      requireKind: beat.requireKind ?? "any",
      reason: beat.reason?.trim() ?? "",
      place: markerPlace(scope, beat.require.trim()),
      line: () => lineOf("beats", index),
    };
  });
  const steps: Step[] = [];
  for (const [index, value] of (top.steps ?? []).entries()) {
    const { marker, after, commands, evidence: { path = "", kind } } = read(STEP, value, "steps", index);
    const step: Step = {
      marker: marker.trim(),
      after: list(after),
      commands: list(commands),
      evidence: {
        path: path && join(path.trim()).replace(/\/$/, ""),
        kind: kind ?? (path.endsWith("/") ? "dir" : "file"),
      },
      place: markerPlace(scope, marker.trim()),
      line: () => lineOf("steps", index),
    };
    if (!step.after.length && !step.commands.length) fail(step.line(), 'a step needs "after" or "commands"');
    if ((kind === "success") === !!path) fail(step.line(), 'evidence takes either a "path" or "kind": "success"');
    if (step.place === resolve(root, step.evidence.path)) fail(step.line(), "a step's marker cannot be its evidence");
    if (steps.some(({ place }) => place === step.place)) {
      fail(step.line(), `two steps produce ${marker}; list the alternatives in one step's "after"`);
    }
    steps.push(step);
  }
  return { ...scope, generated: "arbeitsplan" in (json as object), beats, steps, strays };
}

export function readDeclaration(root: string): Declaration {
  let text: string | undefined;
  try {
    text = readValidText(join(root, DECLARATION), MAX_BYTES);
  } catch (error) {
    throw new Refusal(`${DECLARATION} cannot be read: ${messageOf(error)}`);
  }
  if (text === undefined) throw new Refusal(`${DECLARATION} is missing in ${root}`);
  return parseDeclaration(text, root);
}
