/** Says a payload of Claude Code's in the engine's terms. */
import type { Sample } from "../../engine/host.ts";
import type { Dispatch, EventDetails, HostRequest, Payload, ToolResult, TurnEnd } from "../../engine/request.ts";
import { currentBranch, findRepository } from "../../git/repository.ts";
import { shellLine } from "../../util/quote.ts";
import { toolAccesses } from "./file_tools.ts";
import { kindOf } from "./payload.ts";

const DISPATCHED = new Map<string, Dispatch["kind"]>([
  ["Agent", "agent"],
  ["Task", "agent"],
  ["Skill", "skill"],
  ["Workflow", "workflow"],
]);
/** The parameters of a dispatch that do not change what is asked for. */
const NOT_THE_TASK = ["description", "run_in_background", "name", "subagent_type", "skill"];

const text = (value: unknown): string | undefined => typeof value === "string" ? value : undefined;
const filled = (value: unknown): string | undefined => text(value)?.trim() ? value as string : undefined;
const numberIn = (value: unknown, pattern: RegExp): number | undefined =>
  typeof value === "string" ? Number(pattern.exec(value)?.[1]) || undefined : undefined;

function dispatchOf(payload: Payload): Dispatch | undefined {
  // A skill that the user types is no tool call.
  const kind = payload.hook_event_name === "UserPromptExpansion" ? "skill" : DISPATCHED.get(payload.tool_name ?? "");
  if (!kind) return undefined;
  const input = payload.tool_input ?? {};
  return {
    kind,
    name: [input.skill, input.subagent_type, input.name, input.agent, input.command].map(filled).find(Boolean),
    fullName: filled(payload.command_name) ?? filled(Object(payload.tool_response).commandName),
    defaultName: kind === "workflow" ? "workflow" : "general-purpose",
    task: Object.fromEntries(Object.entries(input).filter(([key]) => !NOT_THE_TASK.includes(key))),
  };
}

function resultOf({ tool_name, tool_input, tool_response, error, is_interrupt, duration_ms }: Payload): ToolResult {
  const response = Object(tool_response);
  return {
    error: text(error),
    // Claude Code reports status 1 of grep, diff and the like as a success, with a note on what it means.
    exitCode: response.returnCodeInterpretation ? 1 : numberIn(error, /^Exit code (\d{1,3})\b/),
    interrupted: !!(is_interrupt || response.interrupted),
    inBackground: tool_name === "Monitor" || !!(tool_input?.run_in_background || response.backgroundTaskId),
    ms: typeof duration_ms === "number" ? duration_ms : undefined,
    overwrote: response.type === "update",
    previousText: text(response.originalFile),
  };
}

function turnEndOf({ last_assistant_message, stop_hook_active, background_tasks: tasks }: Payload): TurnEnd {
  const waits = Array.isArray(tasks) && tasks.length > 0;
  const forAgents = waits && tasks.some((task) => task?.status === "running" && /agent|workflow/.test(task.type));
  return {
    lastMessage: text(last_assistant_message),
    wasHeld: !!stop_hook_active,
    waitsFor: forAgents ? "agents" : waits ? "tasks" : undefined,
  };
}

function detailsOf(payload: Payload): EventDetails {
  const isConfig = payload.hook_event_name === "ConfigChange";
  return {
    cause: isConfig ? undefined : text(payload.source ?? payload.reason ?? payload.trigger ?? payload.load_reason),
    file: payload.file_path,
    scope: text(isConfig ? payload.source : payload.memory_type),
    model: text(payload.model),
    permissionMode: text(payload.permission_mode),
    transcript: text(payload.transcript_path),
    agentTranscript: text(payload.agent_transcript_path),
    summaryLength: text(payload.compact_summary)?.length,
    httpStatus: numberIn(payload.last_assistant_message, /^API Error: (\d{3})\b/),
  };
}

/** What ExitWorktree does when it may discard changes. Afterwards `cwd` is another tree, and says nothing of it. */
function removalOf({ hook_event_name, cwd }: Payload): string | undefined {
  const tree = hook_event_name === "PreToolUse" && cwd ? findRepository(cwd) : undefined;
  if (!tree || tree.gitDir === tree.commonDir) return undefined;
  const branch = currentBranch(tree);
  return [["worktree", "remove", "--force", tree.top], ...branch ? [["branch", "-D", branch]] : []]
    .map((args) => shellLine(["git", ...args])).join(" && ");
}

export function requestOf(payload: Payload): HostRequest {
  const tool = payload.tool_name ?? "";
  const input = payload.tool_input ?? {};
  const kind = kindOf(tool, input);
  const { file_path, notebook_path, path } = payload.tool_input ?? payload;
  return {
    event: payload.hook_event_name,
    tool,
    kind,
    cwd: payload.cwd,
    id: payload.tool_use_id,
    session: payload.session_id,
    agentId: text(payload.agent_id),
    agentType: payload.agent_type,
    command: kind !== "shell" ? undefined : tool === "ExitWorktree" ? removalOf(payload) : text(input.command),
    dialect: tool === "PowerShell" ? "powershell" : undefined,
    path: text(file_path) ?? text(notebook_path) ?? text(path),
    input,
    dispatch: dispatchOf(payload),
    result: resultOf(payload),
    turnEnd: turnEndOf(payload),
    details: detailsOf(payload),
    payload,
    fileAccesses: (resolvePath) => toolAccesses(tool, input, resolvePath),
  };
}

/** The fields of a payload that would make this call. */
export function toolFieldsOf(sample: Sample): { tool_name: string; tool_input: Record<string, unknown> } {
  if ("command" in sample) return { tool_name: "Bash", tool_input: { command: sample.command } };
  if ("write" in sample) {
    return { tool_name: "Write", tool_input: { file_path: sample.write, content: sample.content } };
  }
  if ("skill" in sample) return { tool_name: "Skill", tool_input: { skill: sample.skill } };
  if ("tool" in sample) return { tool_name: sample.tool, tool_input: sample.input ?? {} };
  if ("read" in sample) return { tool_name: "Read", tool_input: { file_path: sample.read } };
  return { tool_name: "Edit", tool_input: { file_path: sample.edit, old_string: sample.from, new_string: sample.to } };
}
