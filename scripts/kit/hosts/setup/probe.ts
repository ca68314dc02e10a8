/** Sends a command to what is registered with a host other than Claude Code, as that host would. It is not run. */
import { spawnSync } from "node:child_process";
import { PROBE_SESSION } from "../../engine/arrivals.ts";
import type { Host } from "../../engine/host.ts";
import type { Environment } from "../../fs/real_path.ts";
import { STARTER } from "../../project/layout.ts";
import { entriesFor, FORMATS } from "./entries.ts";

const TIMEOUT_MS = 60_000;
const SHELL_TOOLS: Record<string, string> = { gemini: "run_shell_command", cursor: "Shell" };

/** All that the line prints. */
export function probe(host: Host, root: string, command: string, forUser: boolean, env: Environment): string {
  const format = FORMATS[host.name];
  const line = format
    ? String(entriesFor(host, forUser).find(({ event }) => event === format.events.PreToolUse)!.handler.command)
    : `/bin/sh ${STARTER} ${host.name} PreToolUse`;
  const call = format
    ? { cwd: root, tool_name: SHELL_TOOLS[host.name] ?? "Bash", tool_input: { command } }
    : { directory: root, tool: "bash", args: { command } };
  const input = JSON.stringify({ session_id: PROBE_SESSION, timestamp: new Date().toISOString(), ...call });
  const variables = { ...env, [host.startFolderVariable]: root, RIEGEL_DISABLE: "" };
  const { stdout, stderr, error } = spawnSync("sh", ["-c", line], {
    cwd: root,
    env: variables,
    input,
    encoding: "utf8",
    timeout: TIMEOUT_MS,
  });
  return error?.message ?? stdout + stderr;
}
