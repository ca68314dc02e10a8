/** The adapter for Copilot CLI, in the dialect that it speaks to events in PascalCase. */
import process from "node:process";
import type { HookSummary, Host } from "../engine/host.ts";
import type { HostRequest } from "../engine/request.ts";
import { peek, statOf } from "../fs/files.ts";
import { readLines } from "../fs/lines.ts";
import { type Environment, homeFolder } from "../fs/real_path.ts";
import { join, resolve } from "../util/path.ts";
import { COPILOT_FILE } from "./claude/hook_command.ts";
import { hostOf, relied, summaryOf } from "./shared/adapter.ts";
import { PATCH_TOOL } from "./shared/patch.ts";
import { usualReply } from "./shared/replies.ts";
import {
  endedWith,
  type Fields,
  mcpName,
  objectIn,
  renamed,
  requestFrom,
  textOf,
  type Tool,
} from "./shared/requests.ts";

const TRANSCRIPT_TAIL_BYTES = 2 ** 18;

const userFolder = (env: Environment): string => resolve(env.COPILOT_HOME || join(homeFolder(env), ".copilot"));

/** A tool's name does not show where its server's ends, as both may have hyphens. */
function serversAt(cwd: string): string[] {
  return [join(userFolder(process.env), "mcp-config.json"), join(cwd, ".mcp.json"), join(cwd, ".github/mcp.json")]
    .flatMap((file) => {
      try {
        return Object.keys(JSON.parse(peek(file) ?? "{}").mcpServers ?? {});
      } catch {
        return [];
      }
    });
}

/** Hooks are told Claude Code's names, and transcripts hold Copilot's own. */
function toolOf(name: string, input: unknown, cwd: string): Tool {
  if (name === PATCH_TOOL || (name === "Edit" && typeof input === "string")) {
    return { patch: Object(input).input ?? input };
  }
  switch (name.toLowerCase()) {
    case "bash":
      return renamed("Bash", input);
    case "powershell":
      return renamed("PowerShell", input);
    case "write":
    case "create":
      return renamed("Write", input, { file_path: "path", content: "file_text" });
    case "edit":
      return renamed("Edit", input, { file_path: "path", old_string: "old_str", new_string: "new_str" });
    case "read":
    case "view":
      return renamed("Read", input, { file_path: "path" });
    case "grep":
    case "rg":
      return renamed("Grep", input);
    case "agent":
    case "task":
      return renamed("Agent", input, { subagent_type: "agent_type" });
    case "skill":
      return renamed("Skill", input);
    default:
      return renamed(
        name.includes("-") ? mcpName(name, "-", serversAt(cwd), name.lastIndexOf("-")) : name,
        typeof input === "string" ? { input } : input,
      );
  }
}

/** A stop does not bring the reply along. */
function lastReplyIn(transcript: string | undefined): string | undefined {
  const size = transcript && statOf(transcript)?.size;
  let last: string | undefined;
  const take = (line: string): unknown => line.startsWith('{"type":"assistant.message"') && (last = line);
  if (size) readLines(transcript, take, Math.max(0, size - TRANSCRIPT_TAIL_BYTES));
  return last && textOf(JSON.parse(last).data?.content);
}

export function copilotRequest(payload: Fields, event = textOf(payload.hook_event_name) ?? "PreToolUse"): HostRequest {
  const { tool_name: name, tool_input: input, agent_id, parent_agent_id, session_id, sessionId } = payload;
  const output = textOf(Object(payload.tool_result).text_result_for_llm) ?? "";
  const status = /exit code (\d+)>\s*$/.exec(output.slice(-100))?.[1];
  const request = requestFrom(payload, {
    // A subagent's own stop is followed by SubagentStop.
    event: event === "Stop" && agent_id ? "SubagentIdle" : event,
    tool: typeof name === "string" ? toolOf(name, input, textOf(payload.cwd) ?? ".") : undefined,
    fields: {
      session_id: parent_agent_id ?? session_id ?? sessionId,
      ...event === "Stop" && { last_assistant_message: lastReplyIn(textOf(payload.transcript_path)) },
    },
    ended: name === "Bash" ? endedWith(status ? Number(status) : undefined) : undefined,
  });
  const paths: unknown[] = request.tool === "Grep" ? [request.input.paths ?? []].flat() : [];
  const searches = paths.map((path) => requestFrom(payload, { event, tool: renamed("Grep", input, {}, { path }) }));
  return paths.length
    ? { ...request, fileAccesses: (place) => searches.flatMap((each) => each.fileAccesses(place)) }
    : request;
}

function inSettings({ disableAllHooks, trustedFolders }: Fields): Partial<HookSummary> {
  const folders: unknown[] = Array.isArray(trustedFolders) ? trustedFolders : [];
  return {
    switches: disableAllHooks ? ["disableAllHooks"] : [],
    hooks: folders.map((folder) => relied("trusted folder's", folder)),
  };
}

export const copilot: Host = hostOf({
  name: "copilot",
  title: "Copilot CLI",
  parse: (payload, event) => copilotRequest(objectIn(payload), event),
  reply: (event, decision) =>
    usualReply(
      event,
      decision,
      (additionalContext) => /ToolUse|SessionStart|UserPrompt/.test(event) ? { additionalContext } : undefined,
    ),
  incidentalInput: ["description", "shellId", "mode", "initial_wait"],
  startFolderVariable: "COPILOT_PROJECT_DIR",
  sessionVariable: "COPILOT_AGENT_SESSION_ID",
  userFolder,
  instructions: ["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"],
  projectFiles: [COPILOT_FILE, ".github/copilot/settings.json", ".github/copilot/settings.local.json"],
  userFiles: ["hooks/riegel.json", "settings.json", "config.json"],
  inText: [/"disableAllHooks"\s*:\s*true/],
  summarize: (text) => summaryOf(text, inSettings),
  starts: { programs: /^copilot$/, variables: /^COPILOT_HOME$/ },
});
