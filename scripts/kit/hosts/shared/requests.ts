/** Makes a request from another host's payload, once its adapter has said the tool in Claude Code's terms. */
import type { HostRequest, Payload, ToolResult } from "../../engine/request.ts";
import { isObject } from "../../formats/schema.ts";
import { Refusal } from "../../util/errors.ts";
import { quickHash } from "../../util/hash.ts";
import { checkedPayload, jsonIn } from "../claude/payload.ts";
import { requestOf } from "../claude/request.ts";
import { parsePatch, patchAccesses } from "./patch.ts";

export type Fields = Record<string, unknown>;

/** A tool's name in Claude Code with its parameters there, or else a patch or a deletion. */
export type Tool = { tool: string; input: Fields } | { patch: unknown } | { deletes: unknown };

export interface Told {
  event: string;
  tool?: Tool;
  /** The fields of Claude Code's payload that differ from the host's own. */
  fields?: Fields;
  /** How a command has ended. */
  ended?: Partial<ToolResult>;
}

export const textOf = (value: unknown): string | undefined => typeof value === "string" ? value : undefined;

export function objectIn(source: string): Fields {
  const value = jsonIn(source);
  if (!isObject(value)) throw new Refusal("it is not a JSON object");
  return value;
}

/** `names` maps each of Claude Code's parameters to the host's. The host's others stay, for rules on them. */
export function renamed(tool: string, input: unknown, names: Record<string, string> = {}, more: Fields = {}): Tool {
  if (input !== undefined && !isObject(input)) throw new Refusal(`${tool}'s input is not an object`);
  const own = Object.entries(names).filter(([, theirs]) => input?.[theirs] !== undefined && input[theirs] !== null);
  return {
    tool,
    input: { ...input, ...Object.fromEntries(own.map(([ours, theirs]) => [ours, input![theirs]])), ...more },
  };
}

/** `servers` are the names that are known; without one that fits, the name is split at `fallback`. */
export function mcpName(name: string, separator: string, servers: string[], fallback: number): string {
  const server = servers.filter((each) => name.startsWith(each + separator)).sort((a, b) => b.length - a.length)[0];
  const at = server?.length ?? fallback;
  return at > 0 ? `mcp__${name.slice(0, at)}__${name.slice(at + 1)}` : name;
}

/** For a host that tells a command's status in words: undefined is a status that is not known. */
export const endedWith = (status: number | undefined): Partial<ToolResult> =>
  status === undefined ? { isUnknown: true } : { exitCode: status || undefined };

export function requestFrom(original: Fields, { event, tool, fields, ended }: Told): HostRequest {
  const patch = tool && "patch" in tool ? parsePatch(textOf(tool.patch) ?? "") : undefined;
  const deleted = tool && "deletes" in tool ? textOf(tool.deletes) ?? "" : undefined;
  const named = patch
    ? {
      tool_name: patch.every(({ does }) => does === "Add") ? "Write" : "Edit",
      tool_input: { file_path: patch[0].path, patch: Object(tool).patch },
    }
    : deleted !== undefined
    ? { tool_name: "Edit", tool_input: { file_path: deleted } }
    : tool && "tool" in tool
    ? { tool_name: tool.tool, tool_input: tool.input }
    : { tool_name: undefined, tool_input: undefined };
  const hasFailed = event === "PostToolUse" && (ended?.exitCode || ended?.error);
  const merged = Object.fromEntries(
    Object.entries({ ...original, ...named, ...fields }).filter(([, value]) => value !== null),
  );
  const request = requestOf(checkedPayload(merged, hasFailed ? "PostToolUseFailure" : event));
  const likeness = tool && !request.id
    ? quickHash(JSON.stringify([request.session, request.agentId, named]))
    : undefined;
  return {
    ...request,
    likeness,
    result: { ...request.result, ...event.startsWith("Post") && ended },
    payload: { ...original, hook_event_name: request.event } as Payload,
    fileAccesses: (resolvePath) =>
      patch
        ? patchAccesses(patch, resolvePath)
        : deleted
        ? [{ kind: "delete", by: "Delete", path: resolvePath(deleted), tree: true, keepsLink: true }]
        : request.fileAccesses(resolvePath),
  };
}
