/** The module that OpenCode loads. It imports no package and does its work in handlers, where a failure blocks the call. */
import { ANSWERED } from "../../engine/exit_status.ts";
import { LAYOUT, STARTER, USER_FOLDER } from "../../project/layout.ts";

export function opencodeModule(forUser: boolean, failure: string): string {
  const root = forUser
    ? `join(process.env.HOME, "${USER_FOLDER}")`
    : `fileURLToPath(new URL("../..", import.meta.url))`;
  return `// Written by Riegel's installer. It does nothing once ${
    forUser ? `~/${USER_FOLDER}` : LAYOUT.code
  }/ is deleted.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
${forUser ? "" : 'import { fileURLToPath } from "node:url";\n'}
export const Riegel${forUser ? "ForUser" : ""} = async ({ directory, client }) => {
  const root = ${root};
  const [subagents, warnings, briefs, servers] = [new Map(), new Map(), new Map(), []];
  const tell = (message) => message && client?.tui?.showToast?.({ body: { message, variant: "warning" } })?.catch?.(() => {});
  const sessionOf = (id) => subagents.has(id) ? sessionOf(subagents.get(id).parentID) : id;

  async function ask(event, id, fields) {
    if (!existsSync(join(root, "${LAYOUT.hooks}")) || process.env.RIEGEL_DISABLE === "1") return {};
    const agent = subagents.has(id) ? { agent_id: id, agent_type: subagents.get(id).agent } : {};
    const env = { ...process.env, PWD: directory, RIEGEL_HOST_PID: String(process.pid) };
    const args = [join(root, "${STARTER}"), "opencode", event];
    const child = spawn("/bin/sh", args, { cwd: directory, env, stdio: ["pipe", "pipe", "ignore"] });
    const chunks = [];
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {}).end(JSON.stringify({ session_id: sessionOf(id), directory, ...agent, ...fields }));
    const status = await new Promise((resolve) => child.on("close", resolve).on("error", resolve));
    const failure = ${JSON.stringify(failure)};
    const answer = status === ${ANSWERED} ? JSON.parse(Buffer.concat(chunks).toString() || "{}") : { reason: failure, notice: failure };
    tell(answer.notice);
    return answer;
  }

  return {
    config: async ({ mcp }) => void servers.push(...Object.keys(mcp ?? {}).map((name) => name.replace(/[^\\w-]/g, "_"))),
    "chat.message": async ({ sessionID }, { message }) => {
      const starts = !briefs.has(sessionID) && (subagents.has(sessionID) ? "SubagentStart" : "SessionStart");
      if (starts) briefs.set(sessionID, (await ask(starts, sessionID, { source: "startup" })).context);
      await ask("UserPromptSubmit", sessionID, { message: message?.id });
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (briefs.get(sessionID)) system.push(briefs.get(sessionID));
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const { reason, context } = await ask("PreToolUse", sessionID, { tool, args, servers, tool_use_id: callID });
      if (reason) throw new Error(reason);
      if (context) warnings.set(callID, context);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, output) => {
      const subagent = tool === "task" && output?.metadata?.sessionId;
      if (subagent) await ask("SubagentStop", subagent, { last_assistant_message: output.output, call: callID });
      const fields = { tool, args, servers, tool_use_id: callID, exit: output?.metadata?.exit };
      const text = [warnings.get(callID), (await ask("PostToolUse", sessionID, fields)).context].filter(Boolean).join("\\n");
      warnings.delete(callID);
      if (text && Array.isArray(output?.content)) output.content.push({ type: "text", text });
      else if (text && output) output.output = (output.output ?? "") + "\\n\\n" + text;
    },
    event: async ({ event: { id, type, properties } }) => {
      if (type === "session.created" && properties.info?.parentID) subagents.set(properties.info.id, properties.info);
      if (type === "session.idle" && !subagents.has(properties.sessionID)) await ask("Stop", properties.sessionID, { id });
    },
  };
};
`;
}
