// An agent in a scratch repository, with some hooks in this process. What they let through is really done.
import { join } from "node:path";
import { answer } from "#kit/engine/dispatch.ts";
import { entryOf } from "#kit/engine/verdict.ts";
import { claude } from "#kit/hosts/claude/host.ts";
import { expect } from "vitest";
import { cleanEnv, read, run, write } from "./projects.ts";

let calls = 0;

/** Each action resolves to the reason of a denial, "ask: " or "warn: " and the reason, or "" if nothing objects. */
export function agentIn(root, hooks, fields = {}, env = {}) {
  const entries = Object.entries(hooks).map(([name, hook]) => entryOf(name, hook));
  const agent = {
    /** What the user was told at the latest event. */
    notice: "",
    /** What the user answers to a question. */
    agrees: true,
    async send(event, more = {}) {
      const payload = JSON.stringify({ session_id: "s", cwd: root, hook_event_name: event, ...fields, ...more });
      const { stdout } = await answer(claude, payload, entries, "some", cleanEnv(env));
      expect(stdout).not.toMatch(/This guard failed|_guard failed|could not be written/);
      const { hookSpecificOutput: own = {}, reason, systemMessage = "" } = JSON.parse(stdout || "{}");
      agent.notice = systemMessage;
      if (own.additionalContext) return `warn: ${own.additionalContext}`;
      return (own.permissionDecision === "ask" ? "ask: " : "") + (own.permissionDecisionReason ?? reason ?? "");
    },
    /** `work` does the call, and returns its exit status. */
    async call(tool_name, tool_input, work = () => 0) {
      const call = { tool_name, tool_input, tool_use_id: `call-${++calls}` };
      const said = await agent.send("PreToolUse", call);
      if (said && !said.startsWith("warn: ") && !(said.startsWith("ask: ") && agent.agrees)) return said;
      const status = await work();
      await (status
        ? agent.send("PostToolUseFailure", { ...call, error: `Exit code ${status}` })
        : agent.send("PostToolUse", call));
      return said;
    },
    /** `meanwhile` happens after the command has run, and before its end is reported. */
    shell: (command, meanwhile = () => {}) =>
      agent.call("Bash", { command }, async () => {
        const { status } = run("bash", ["-c", command], { cwd: root });
        await meanwhile();
        return status;
      }),
    /** Only judged, never run. */
    tries: (command) =>
      agent.send("PreToolUse", { tool_name: "Bash", tool_input: { command }, tool_use_id: `call-${++calls}` }),
    write: (path, content) =>
      agent.call("Write", { file_path: join(root, path), content }, () => write(root, { [path]: content })),
    edit: (path, old_string, new_string) =>
      agent.call(
        "Edit",
        { file_path: join(root, path), old_string, new_string },
        () => write(root, { [path]: read(root, path).replace(old_string, new_string) }),
      ),
    read: (path) => agent.call("Read", { file_path: join(root, path) }),
    stop: (last_assistant_message = "Done.", more = {}) => agent.send("Stop", { last_assistant_message, ...more }),
  };
  return agent;
}
