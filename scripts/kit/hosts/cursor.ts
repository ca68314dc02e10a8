/** The adapter for Cursor. It follows Cursor's documentation, and has not been run in it. */
import type { Host } from "../engine/host.ts";
import type { HostRequest } from "../engine/request.ts";
import { homeFolder } from "../fs/real_path.ts";
import { join, resolve } from "../util/path.ts";
import { hostOf, summaryOf } from "./shared/adapter.ts";
import { replyWith, textsOf } from "./shared/replies.ts";
import { endedWith, type Fields, objectIn, renamed, requestFrom, textOf, type Tool } from "./shared/requests.ts";

/** Cursor's names for Riegel's events. */
export const CURSOR_EVENTS: Record<string, string> = {
  SessionStart: "sessionStart",
  PreToolUse: "preToolUse",
  PostToolUse: "postToolUse",
  PostToolUseFailure: "postToolUseFailure",
  Stop: "stop",
  SessionEnd: "sessionEnd",
};

function toolOf(name: string, input: unknown): Tool {
  const { file_path, path } = Object(input);
  if (name === "Delete") return { deletes: file_path ?? path };
  if (name === "Write" || name === "Read") {
    return renamed(name, input, { content: "contents" }, { file_path: file_path ?? path });
  }
  if (name === "Grep") {
    return renamed(name, input, { path: "file_path" }, { output_mode: Object(input).output_mode ?? "content" });
  }
  // It does not name an MCP tool's server.
  return renamed(name === "Shell" ? "Bash" : name.replace(/^MCP:/, "mcp__unknown__"), input);
}

function requestOf(payload: Fields, registered?: string): HostRequest {
  const { tool_name: name, tool_input: input, cwd, workspace_roots, hook_event_name } = payload;
  const event = registered ?? Object.keys(CURSOR_EVENTS).find((ours) => CURSOR_EVENTS[ours] === hook_event_name) ??
    "PreToolUse";
  const folder = name === "Shell" ? textOf(Object(input).working_directory ?? Object(input).cwd) : undefined;
  return requestFrom(payload, {
    event,
    tool: typeof name === "string" ? toolOf(name, input) : undefined,
    fields: {
      cwd: resolve(textOf(cwd) || textOf(Object(workspace_roots)[0]) || ".", folder ?? "."),
      session_id: payload.conversation_id ?? payload.session_id,
      stop_hook_active: !!payload.loop_count,
    },
    ended: name === "Shell" ? endedWith(undefined) : undefined,
  });
}

export const cursor: Host = hostOf({
  name: "cursor",
  title: "Cursor",
  lacks: ["questions", "exit status"],
  parse: (payload, event) => requestOf(objectIn(payload), event),
  reply(event, decision) {
    const { reason } = textsOf(decision);
    const denies = decision.outcome === "deny";
    // A hook that fails closed must always answer, and `allow` is Cursor's only word for no objection.
    if (event === "PreToolUse") {
      return replyWith(
        denies ? { permission: "deny", user_message: reason, agent_message: reason } : { permission: "allow" },
      );
    }
    return replyWith(
      event === "Stop"
        ? { followup_message: denies ? reason : undefined }
        : { additional_context: reason || undefined },
    );
  },
  incidentalInput: ["description", "timeout"],
  startFolderVariable: "CURSOR_PROJECT_DIR",
  sessionVariable: "CURSOR_AGENT",
  userFolder: (env) => join(homeFolder(env), ".cursor"),
  instructions: ["AGENTS.md", ".cursorrules"],
  projectFiles: [".cursor/hooks.json"],
  userFiles: ["hooks.json"],
  inText: [],
  summarize: (text) => summaryOf(text, undefined, JSON.parse),
  starts: { programs: /^cursor-agent$/, variables: /^CURSOR_CONFIG_DIR$/ },
});
