/** The tool calls in each host's transcripts, as hooks would have been asked about them. */
import type { PastCall, TranscriptCalls } from "../../engine/host_setup.ts";
import { entriesOf, filesBelow, peek } from "../../fs/files.ts";
import { readLines } from "../../fs/lines.ts";
import { type Environment, isInside } from "../../fs/real_path.ts";
import { messageOf } from "../../util/errors.ts";
import { fromFileUrl, join, resolve } from "../../util/path.ts";
import { claudeSetup } from "../claude/setup.ts";
import { codex, codexRequest } from "../codex.ts";
import { copilot, copilotRequest } from "../copilot.ts";
import { gemini, geminiRequest } from "../gemini.ts";
import { PATCH_TOOL } from "../shared/patch.ts";
import { type Fields, textOf } from "../shared/requests.ts";

/** What the lines so far have said of the session. */
interface Session {
  id?: string;
  cwd?: string;
  branch?: string;
}

interface Found {
  id: string;
  tool_name: unknown;
  tool_input: unknown;
  cwd?: string;
}

interface Reader {
  host: typeof codex;
  /** Picks the lines that are worth parsing. */
  wanted: RegExp;
  callsIn(line: Fields, session: Session): Found[];
  request: typeof codexRequest;
}

function patchOf(changes: Record<string, Fields>): string {
  const files = Object.entries(changes).map(([path, { type, content, unified_diff, move_path }]) =>
    type === "delete"
      ? `*** Delete File: ${path}`
      : type === "add"
      ? `*** Add File: ${path}\n${String(content).replace(/\n$/, "").replace(/^/gm, "+")}`
      : `*** Update File: ${path}\n${move_path ? `*** Move to: ${move_path}\n` : ""}${
        String(unified_diff).replace(/^@@.*/gm, "@@").replace(/^\\.*\n?/gm, "")
      }`
  );
  return `*** Begin Patch\n${files.join("\n")}\n*** End Patch`;
}

/** In code mode the model's own line is JavaScript, and only the items that it has completed show the calls. */
function inCodex({ type, payload }: Fields, session: Session): Found[] {
  const { id, cwd, git, call_id, name, namespace, input, arguments: text, item, type: kind } = Object(payload);
  if (type === "session_meta") Object.assign(session, { id, cwd, branch: git?.branch });
  if (type === "turn_context") session.cwd = cwd ?? session.cwd;
  if (kind === "custom_tool_call" && name === PATCH_TOOL) {
    return [{ id: call_id, tool_name: name, tool_input: { command: input } }];
  }
  if (kind === "function_call") {
    const args = JSON.parse(text);
    const command = name === "exec_command"
      ? args.cmd
      : /^shell(?:_command)?$/.test(name)
      ? [args.command].flat().at(-1)
      : undefined;
    if (command === undefined) {
      return [{
        id: call_id,
        tool_name: /^mcp__/.test(namespace) ? `${namespace.replace(/_*$/, "__")}${name}` : name,
        tool_input: args,
      }];
    }
    return [{
      id: call_id,
      tool_name: "Bash",
      tool_input: { command },
      cwd: resolve(session.cwd ?? "/", args.workdir ?? "."),
    }];
  }
  switch (kind === "item_completed" && item.type) {
    case "CommandExecution":
      return [{
        id: item.id,
        tool_name: "Bash",
        tool_input: { command: item.command.at(-1) },
        cwd: fromFileUrl(item.cwd),
      }];
    case "FileChange":
      return [{ id: item.id, tool_name: PATCH_TOOL, tool_input: { command: patchOf(item.changes) } }];
    case "McpToolCall":
      return [{ id: item.id, tool_name: `mcp__${item.server}__${item.tool}`, tool_input: item.arguments }];
    default:
      return [];
  }
}

const READERS: Reader[] = [
  {
    host: codex,
    wanted: /"(?:session_meta|turn_context|function_call|custom_tool_call|item_completed)"/,
    callsIn: inCodex,
    request: codexRequest,
  },
  {
    host: gemini,
    wanted: /"(?:toolCalls|projectHash)"/,
    callsIn({ sessionId, toolCalls = [] }, session) {
      session.id ??= textOf(sessionId);
      return (toolCalls as Fields[]).map(({ id, name, args }) => ({
        id: String(id),
        tool_name: name,
        tool_input: args,
      }));
    },
    request: geminiRequest,
  },
  {
    host: copilot,
    wanted: /"(?:session\.start|tool\.execution_start)"/,
    callsIn({ type, data }, session) {
      const { sessionId, context, toolCallId, toolName, arguments: input } = Object(data);
      if (type === "session.start") {
        Object.assign(session, { id: sessionId, cwd: context?.cwd, branch: context?.branch });
      }
      return type === "tool.execution_start" ? [{ id: toolCallId, tool_name: toolName, tool_input: input }] : [];
    },
    request: copilotRequest,
  },
];

function firstLineOf(file: string): string {
  let first = "";
  try {
    readLines(file, (line) => first ||= line, 0, 1);
  } catch {
    // Reading it in earnest will say why not.
  }
  return first;
}

function readerFor(file: string): Reader | undefined {
  const first = firstLineOf(file).slice(0, 400);
  const signs = [
    /"type":\s*"(?:session_meta|response_item|event_msg)"/,
    /"projectHash"|"type":\s*"gemini"/,
    /"type":\s*"(?:session\.start|tool\.execution_start)"/,
  ];
  return READERS[signs.findIndex((sign) => sign.test(first))];
}

const transcriptsBelow = (folder: string): string[] =>
  filesBelow(folder).filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name));
/** Gemini keeps a project's folder beside its chats, and not in them. */
const geminiRoot = (file: string): string | undefined =>
  peek(file.replace(/\/chats\/.*$/, "/.project_root"), 4096)?.trim();

/** The transcripts of every host's sessions in these folders. */
export function sessionsOf(roots: string[], env: Environment): string[] {
  const isOurs = (cwd: string | undefined): boolean => !!cwd && roots.some((root) => isInside(cwd, root));
  const startsHere = (file: string): boolean =>
    isOurs(JSON.parse(/"cwd":\s*("(?:\\.|[^"\\])*")/.exec(firstLineOf(file))?.[1] ?? '""'));
  const foldersIn = (folder: string): string[] => entriesOf(folder).map(({ name }) => join(folder, name));
  return [
    ...claudeSetup.sessionsOf(roots, env),
    ...transcriptsBelow(join(codex.userFolder(env), "sessions")).filter(startsHere),
    ...foldersIn(join(gemini.userFolder(env), "tmp")).filter((folder) => isOurs(geminiRoot(`${folder}/chats/`)))
      .flatMap((folder) => transcriptsBelow(join(folder, "chats"))),
    ...foldersIn(join(copilot.userFolder(env), "session-state")).map((folder) => join(folder, "events.jsonl")).filter(
      startsHere,
    ),
  ];
}

/** Of any host's transcript. `root` stands in where it names no folder. */
export function callsIn(file: string, since: string, reading: TranscriptCalls, root: string): PastCall[] {
  const reader = readerFor(file);
  if (!reader) return claudeSetup.callsIn(file, since, reading);
  const session: Session = { cwd: (reader.host === gemini && file.includes("/chats/") && geminiRoot(file)) || root };
  const calls: PastCall[] = [];
  const take = (line: Fields): void => {
    const ts = textOf(line.timestamp) ?? since;
    for (const { id, cwd = session.cwd, ...tool } of reader.callsIn(line, session)) {
      const key = `${session.id ?? file} ${id}`;
      if (ts < since || reading.seen.has(key)) continue;
      reading.seen.add(key);
      const request = reader.request({ ...tool, cwd, session_id: session.id, tool_use_id: id }, "PreToolUse");
      calls.push({ host: reader.host, request, ts, branch: session.branch });
    }
  };
  try {
    readLines(file, (line) => {
      try {
        if (reader.wanted.test(line) || (line.trim() && !line.trimEnd().endsWith("}"))) {
          take(JSON.parse(line.replace(/^\ufeff/, "")));
        }
      } catch {
        reading.unreadable++;
      }
    });
  } catch (error) {
    reading.problems.push(`${file}: ${messageOf(error)}`);
  }
  return calls;
}
