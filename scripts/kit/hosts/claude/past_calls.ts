/** The tool calls in Claude Code's transcripts, as hooks would have been asked about them. */
import type { PastCall, TranscriptCalls } from "../../engine/host_setup.ts";
import { peek } from "../../fs/files.ts";
import { readLines } from "../../fs/lines.ts";
import { messageOf } from "../../util/errors.ts";
import { parsePayload } from "./payload.ts";
import { requestOf } from "./request.ts";

/** One file at a time, so that a long history is never held whole. */
export function callsIn(file: string, since: string, reading: TranscriptCalls): PastCall[] {
  const agent = /"agentType":\s*"([^"]+)"/.exec(peek(file.replace(/\.jsonl$/, ".meta.json")) ?? "")?.[1];
  const calls: PastCall[] = [];
  const take = (line: string): void => {
    const { type, message, cwd, sessionId, agentId, attributionAgent, timestamp = since, gitBranch } = JSON.parse(line);
    for (const { id, name, input, type: kind } of type === "assistant" && timestamp >= since ? message.content : []) {
      if (kind !== "tool_use" || reading.seen.has(id)) continue;
      reading.seen.add(id);
      const fields = {
        session_id: sessionId,
        cwd,
        tool_use_id: id,
        tool_name: name,
        tool_input: input,
        agent_id: agentId,
        agent_type: agent ?? attributionAgent,
      };
      calls.push({
        request: requestOf(parsePayload(JSON.stringify(fields), "PreToolUse")),
        ts: String(timestamp),
        branch: typeof gitBranch === "string" ? gitBranch : undefined,
      });
    }
  };
  try {
    readLines(file, (line) => {
      try {
        if (line.includes('"tool_use"') || (line.trim() && !line.trimEnd().endsWith("}"))) {
          take(line.replace(/^\ufeff/, ""));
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
