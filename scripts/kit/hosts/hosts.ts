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
import { claude } from "./claude/host.ts";

/** The one whose terms a hook or script uses when nothing names another. */
export const DEFAULT_HOST: Host = claude;
export const HOSTS: Host[] = [claude];

/** The session whose agent has started this process, if one has. */
export function sessionOf(env: Environment): string | undefined {
  return HOSTS.map(({ sessionVariable }) => env[sessionVariable]).find(Boolean);
}

/** A made-up tool call at the project's root. */
export function sampleCall(sample: Sample, project: Project, env: Environment): Call {
  return new Call(DEFAULT_HOST, { ...DEFAULT_HOST.request("PreToolUse", sample), cwd: project.root }, env, project);
}
