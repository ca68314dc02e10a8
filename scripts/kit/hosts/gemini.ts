/** The adapter for Gemini CLI. */
import type { HookSummary, Host } from "../engine/host.ts";
import type { HostRequest, ToolResult } from "../engine/request.ts";
import { homeFolder } from "../fs/real_path.ts";
import { STARTER } from "../project/layout.ts";
import { join, resolve } from "../util/path.ts";
import { hostOf, relied, summaryOf } from "./shared/adapter.ts";
import { nestedContext, usualReply } from "./shared/replies.ts";
import { endedWith, type Fields, objectIn, renamed, requestFrom, textOf, type Tool } from "./shared/requests.ts";

/** Gemini's names for Riegel's events. */
export const GEMINI_EVENTS: Record<string, string> = {
  SessionStart: "SessionStart",
  UserPromptSubmit: "BeforeAgent",
  PreToolUse: "BeforeTool",
  PostToolUse: "AfterTool",
  Stop: "AfterAgent",
  SessionEnd: "SessionEnd",
};
export const HOOK_NAME = "riegel";
const WITH_CONTEXT = /^(?:SessionStart|BeforeAgent|AfterTool)$/;

function toolOf(name: string, input: unknown, { server_name, tool_name }: Fields): Tool {
  if (server_name) return renamed(`mcp__${server_name}__${tool_name}`, input);
  switch (name) {
    case "run_shell_command":
      return renamed("Bash", input, { run_in_background: "is_background" });
    case "write_file":
      return renamed("Write", input);
    case "replace":
      return renamed("Edit", input, { replace_all: "allow_multiple" });
    case "read_file":
      return renamed("Read", input);
    case "read_many_files":
      return renamed("Grep", input, {}, {
        output_mode: "content",
        glob: [Object(input).include, Object(input).paths].flat().filter(Boolean).join(" "),
      });
    case "grep_search":
    case "search_file_content":
      return renamed("Grep", input, { path: "dir_path", glob: "include_pattern" }, {
        output_mode: Object(input).names_only ? "files_with_matches" : "content",
      });
    case "invoke_agent":
      return renamed("Agent", input, { subagent_type: "agent_name" });
    case "activate_skill":
      return renamed("Skill", input, { skill: "name" });
    default:
      return renamed(name.replace(/^mcp_([^_]+)_/, "mcp__$1__"), input);
  }
}

/** Gemini adds lines of its own after a command's output. The last names the process group, and no status means 0. */
function commandEnd(text = ""): Partial<ToolResult> {
  const [, own] =
    /((?:\n(?:Exit Code|Error|Signal|Background PIDs): .*)*)\nProcess Group PGID: \d+(?:\n<\/\w+>)?\s*$/.exec(
      text.slice(-2000),
    ) ?? [];
  return endedWith(
    own === undefined || /\n(?:Error|Signal):/.test(own) ? undefined : Number(/Exit Code: (\d+)/.exec(own)?.[1] ?? 0),
  );
}

export function geminiRequest(payload: Fields, registered?: string): HostRequest {
  const { tool_name: name, tool_input: input, cwd, prompt_response, hook_event_name } = payload;
  const event = registered ?? Object.keys(GEMINI_EVENTS).find((ours) => GEMINI_EVENTS[ours] === hook_event_name) ??
    "PreToolUse";
  const { llmContent, error } = Object(payload.tool_response);
  const isShell = name === "run_shell_command";
  const folder = isShell && typeof cwd === "string" ? textOf(Object(input).dir_path) : undefined;
  return requestFrom(payload, {
    event,
    tool: typeof name === "string" ? toolOf(name, input, Object(payload.mcp_context)) : undefined,
    fields: { cwd: folder ? resolve(cwd as string, folder) : cwd, last_assistant_message: prompt_response },
    ended: error ? { error: String(Object(error).message) } : isShell ? commandEnd(textOf(llmContent)) : undefined,
  });
}

function inSettings({ hooksConfig }: Fields): Partial<HookSummary> {
  const { enabled, disabled } = Object(hooksConfig);
  const namesUs = [disabled].flat().some((name) => name === HOOK_NAME || String(name).includes(STARTER));
  return {
    switches: [...enabled === false ? ["hooksConfig.enabled"] : [], ...namesUs ? ["hooksConfig.disabled"] : []],
  };
}

const inTrustedFolders = (folders: Fields): Partial<HookSummary> => (
  {
    hooks: Object.entries(folders).filter(([, level]) => level !== "DO_NOT_TRUST").map((entry) =>
      relied("trusted folder's", entry)
    ),
  }
);

export const gemini: Host = hostOf({
  name: "gemini",
  title: "Gemini CLI",
  // It can ask, but a headless session then simply ends, and a payload does not say whether anybody is there.
  lacks: ["questions", "early context"],
  parse: (payload, event) => geminiRequest(objectIn(payload), event),
  reply(event, decision) {
    const own = GEMINI_EVENTS[event.replace("Failure", "")];
    return usualReply(event, decision, (text) => WITH_CONTEXT.test(own) ? nestedContext(own, text) : undefined);
  },
  incidentalInput: ["description", "instruction", "is_background", "run_in_background", "delay_ms"],
  startFolderVariable: "GEMINI_PROJECT_DIR",
  sessionVariable: "GEMINI_CLI_IN_SHELL",
  userFolder: (env) => resolve(join(env.GEMINI_CLI_HOME || homeFolder(env), ".gemini")),
  instructions: ["GEMINI.md"],
  projectFiles: [".gemini/settings.json"],
  userFiles: ["settings.json", "trustedFolders.json"],
  inText: [/"hooksConfig"/],
  summarize: (text, path) => summaryOf(text, path?.endsWith("trustedFolders.json") ? inTrustedFolders : inSettings),
  starts: { programs: /^gemini(?:-cli)?$/, args: /^--skip-trust$/, variables: /^GEMINI_CLI_(?:HOME|\w+_PATH)$/ },
});
