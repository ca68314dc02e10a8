/** What a host has asked, in terms that hold for every host. Only a host's adapter makes one. */
import type { Access } from "../shell/model.ts";

/** Every tool that runs a shell is a `shell` call, and every one that writes a file is a `write`. */
export type CallKind = "shell" | "write" | "read" | "mcp" | "other";

export interface ToolAccess extends Access {
  /** The whole file after an edit; undefined when the edit does not apply as given. */
  result?: () => string | undefined;
}

/** Work that is handed to a subagent, a skill or a workflow. */
export interface Dispatch {
  kind: "agent" | "skill" | "workflow";
  /** As it was asked for; it may lack its plugin's prefix. */
  name?: string;
  /** A skill's name with its plugin's prefix, once the host has loaded it. */
  fullName?: string;
  /** What runs when no name is given. */
  defaultName: string;
  /** What is asked of it, without its name and what only changes how it is shown. */
  task: Record<string, unknown>;
}

/** How a tool call went. Before the call, and for other events, every field is empty. */
export interface ToolResult {
  error?: string;
  /** The exit status of a command that failed. */
  exitCode?: number;
  /** The host has not told whether the command succeeded. */
  isUnknown?: boolean;
  interrupted: boolean;
  /** The command goes on in the background, so nothing is known of its end. */
  inBackground: boolean;
  ms?: number;
  /** Whether a written file was there before, and its text then. */
  overwrote: boolean;
  previousText?: string;
}

/** The end of an agent's turn. */
export interface TurnEnd {
  lastMessage?: string;
  /** A hook has kept this turn going once already. */
  wasHeld: boolean;
  /** What goes on in the background: nothing, only commands and the like, or other agents. */
  waitsFor?: "tasks" | "agents";
}

/** What the events around a session tell. Each field is there only for the events that have it. */
export interface EventDetails {
  /** Why a session starts (`startup`, `resume`, `compact`) or ends, why it is compacted, or why a file is loaded. */
  cause?: string;
  /** The settings or instruction file that the event is about, and whose it is. */
  file?: string;
  scope?: string;
  model?: string;
  permissionMode?: string;
  transcript?: string;
  agentTranscript?: string;
  summaryLength?: number;
  /** The HTTP status of the API error that ended a turn. */
  httpStatus?: number;
}

/** What a host sent, with the types of the fields that version 0.1.0 gave it. */
export type Payload =
  & Record<string, unknown>
  & { hook_event_name: string; tool_input?: Record<string, unknown> }
  & { [field in "session_id" | "cwd" | "tool_name" | "tool_use_id" | "agent_type" | "file_path" | "source"]?: string };

export interface HostRequest {
  /** One of Riegel's event names, such as `PreToolUse`, which every adapter maps its host's to. */
  event: string;
  /** The tool's name in Claude Code where that has such a tool, so that settings hold in every host; "" for none. */
  tool: string;
  kind: CallKind;
  cwd?: string;
  id?: string;
  /** Where the host gives calls no id: the same for the events before and after a call, and for a call just like it. */
  likeness?: string;
  session?: string;
  agentId?: string;
  agentType?: string;
  command?: string;
  /** The command's language, if it is not bash or zsh. */
  dialect?: "powershell";
  /** The file or folder that a tool or an event names. */
  path?: string;
  input: Record<string, unknown>;
  dispatch?: Dispatch;
  result: ToolResult;
  turnEnd: TurnEnd;
  details: EventDetails;
  payload: Payload;
  /** What a `read` or `write` call does to files. */
  fileAccesses(resolvePath: (path: string) => string): ToolAccess[];
}
