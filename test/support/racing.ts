import { spawn } from "node:child_process";
import { once } from "node:events";
import { cleanEnv, registeredLine } from "./projects.ts";

/** Starts one hook process for each payload, then feeds them all at once. Resolves to their exit codes. */
export function sendTogether(root, payloads) {
  const options = { cwd: root, env: cleanEnv({ CLAUDE_PROJECT_DIR: root }), stdio: ["pipe", "ignore", "ignore"] };
  const children = payloads.map(() => spawn("/bin/sh", ["-c", registeredLine(root, "PreToolUse")], options));
  setTimeout(() => {
    children.forEach((child, index) =>
      child.stdin.end(JSON.stringify({ cwd: root, tool_use_id: `race-${index}`, ...payloads[index] }))
    );
  }, 1000);
  return Promise.all(children.map(async (child) => (await once(child, "exit"))[0]));
}
