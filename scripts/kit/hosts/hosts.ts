/**
 * The hosts that Riegel knows.
 *
 * ```ts
 * sessionOf({}); // undefined
 * ```
 */
import { Call } from "../engine/call.ts";
import type { Host, Sample } from "../engine/host.ts";
import type { Environment } from "../fs/real_path.ts";
import type { Project } from "../project/project.ts";
import { peek } from "../fs/files.ts";
import { installRoots } from "../project/installs.ts";
import { layoutAt } from "../project/layout.ts";
import { claude } from "./claude/host.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

/** The one whose terms a hook or script uses when nothing names another. */
export const DEFAULT_HOST: Host = claude;

const ADAPTERS: Record<string, () => Host> = {
  claude: () => claude,
  codex: () => codex,
  gemini: () => gemini,
  copilot: () => copilot,
  opencode: () => opencode,
  cursor: () => cursor,
};

export const HOST_NAMES: string[] = Object.keys(ADAPTERS);
/** An adapter is loaded only when it is asked for. */
export const hostNamed = (name: string): Host => ADAPTERS[name]();
export const allHosts = (): Host[] => HOST_NAMES.map(hostNamed);

/** The hosts that Riegel is installed for here, and the one that asks. Claude Code's files switch off Copilot's hooks too. */
export function hostsOf({ project, host }: Pick<Call, "project" | "host">): Host[] {
  const names = installRoots(project.root).flatMap((root) => peek(layoutAt(root).hosts)?.split(/\s+/) ?? []);
  return HOST_NAMES.filter((name) => name === claude.name || name === host.name || names.includes(name)).map(hostNamed);
}

/** Codex, Copilot and Cursor also run what is registered with Claude Code, so there the payload tells who is asking. */
export function senderOf(payload: string): Host {
  if (!/"(?:turn_id|timestamp|cursor_version)"\s*:/.test(payload)) return claude;
  try {
    const { turn_id, timestamp, cursor_version, prompt_id, hook_event_name } = JSON.parse(payload);
    if (cursor_version) return cursor;
    return prompt_id
      ? claude
      : turn_id
      ? codex
      : !timestamp
      ? claude
      : /^(?:Before|After)/.test(hook_event_name)
      ? gemini
      : copilot;
  } catch {
    return claude;
  }
}

/** Some hosts tell a command only that an agent has started it. */
export const ANY_SESSION = "1";

/** The session whose agent has started this process, if one has. */
export function sessionOf(env: Environment): string | undefined {
  return allHosts().map(({ sessionVariable }) => env[sessionVariable]).find(Boolean);
}

/** Whether the agent that has started this process may be that of `session`. */
export function isOfSession(env: Environment, session: string | undefined): boolean {
  return !!session && [session, ANY_SESSION].includes(sessionOf(env) ?? "");
}

/** A made-up tool call at the project's root. */
export function sampleCall(sample: Sample, project: Project, env: Environment): Call {
  return new Call(DEFAULT_HOST, { ...DEFAULT_HOST.request("PreToolUse", sample), cwd: project.root }, env, project);
}
