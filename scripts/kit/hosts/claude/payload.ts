/**
 * Checks what Claude Code sends to a hook. Unknown fields and tools pass; a known one of the wrong type does not.
 *
 * ```ts
 * parsePayload('{ "tool_name": "Read", "tool_input": { "file_path": "a" } }', "PreToolUse"); // { tool_name: "Read" }
 * ```
 */
import type { CallKind, Payload } from "../../engine/request.ts";
import { type Schema, validate, z } from "../../formats/schema.ts";
import { messageOf, Refusal } from "../../util/errors.ts";

export { MAX_PAYLOAD_BYTES } from "../../util/stdio.ts";

const text = z.optional(z.string());
const common = z.looseObject({
  hook_event_name: text,
  session_id: text,
  cwd: text,
  tool_name: text,
  tool_input: z.optional(z.looseObject({})),
  tool_use_id: text,
  agent_type: text,
  file_path: text,
  source: text,
});

const path = (): Schema<string> =>
  z.string().check(z.refine((value) => value !== "" && !value.includes("\0"), { error: "is not a path" }));
const replacement = (): Record<string, Schema> => ({
  old_string: text,
  new_string: text,
  replace_all: z.optional(z.boolean()),
});

type Input = Record<string, unknown>;

/** The tools that touch files or run commands. For some, the input decides whether they do. */
const TOOLS: Record<string, [CallKind | ((input: Input) => CallKind), () => Record<string, Schema>]> = {
  Bash: ["shell", () => ({ command: z.string() })],
  PowerShell: ["shell", () => ({ command: z.string() })],
  Monitor: ["shell", () => ({ command: text })],
  Write: ["write", () => ({ file_path: path(), content: text })],
  Edit: ["write", () => ({ file_path: path(), ...replacement() })],
  MultiEdit: ["write", () => ({ file_path: text, edits: z.array(z.object({ file_path: text, ...replacement() })) })],
  NotebookEdit: ["write", () => ({ notebook_path: path(), new_source: text })],
  Read: ["read", () => ({ file_path: path() })],
  Grep: ["read", () => ({ path: text, glob: text, output_mode: text })],
  ExitWorktree: [
    ({ action, discard_changes }) => action === "remove" && discard_changes ? "shell" : "other",
    () => ({}),
  ],
  Artifact: [
    ({ action, out_dir }) => action === "read_asset" && out_dir ? "write" : "read",
    () => ({ file_path: text, file_paths: z.optional(z.array(path())), out_dir: text, asset_id: text }),
  ],
  Projects: ["read", () => ({ local_path: text })],
};

export function kindOf(tool: string, input: Input = {}): CallKind {
  if (!Object.hasOwn(TOOLS, tool)) return tool.startsWith("mcp__") ? "mcp" : "other";
  const [kind] = TOOLS[tool];
  return typeof kind === "string" ? kind : kind(input);
}

export function jsonIn(source: string): unknown {
  if (source.trim() === "") throw new Refusal("it is empty");
  try {
    return JSON.parse(source[0] === "\ufeff" ? source.slice(1) : source);
  } catch {
    // The parser's own message quotes the text, which may hold a secret.
    throw new Refusal("it is not complete JSON");
  }
}

/** `event` is the one that the hook was registered for; it outranks what the payload says. */
export function parsePayload(source: string, event?: string): Payload {
  return checkedPayload(jsonIn(source), event);
}

export function checkedPayload(value: unknown, event?: string): Payload {
  const payload = validate(common, value);
  const { tool_name: tool, tool_input: input } = payload;
  const hook_event_name = event ?? payload.hook_event_name ?? "PreToolUse";
  if (hook_event_name === "PreToolUse" && !tool) throw new Refusal("it has no tool_name");
  try {
    if (tool && Object.hasOwn(TOOLS, tool)) validate(z.object(TOOLS[tool][1]()), input);
  } catch (error) {
    throw new Refusal(`${tool}'s tool_input is wrong: ${messageOf(error)}`);
  }
  return { ...payload, hook_event_name };
}
