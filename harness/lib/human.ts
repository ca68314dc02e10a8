/** Keeps the human's verbs from agents that reach them through a script, where human_only_guard cannot look. */
import { actorOf } from "#kit/actor.ts";
import { Refusal } from "#kit/errors.ts";
import type { Environment } from "#kit/places.ts";
import type { Project } from "#kit/project.ts";
import { appendTrace } from "#kit/trace.ts";
import { runningCalls } from "./snapshots.ts";

/** Claude Code gives its shell the session's id, and integrity_guard keeps a record of each call that is running. */
export function requireHuman(project: Project, env: Environment): void {
  const session = env.CLAUDE_CODE_SESSION_ID;
  if (!session || !runningCalls.ids(project).some((id) => runningCalls.read(project, id)?.session === session)) return;
  const note = "this is running inside an agent's session. Only a human may do this, in a terminal of their own.";
  appendTrace(project, { actor: actorOf(project, env), session, event: "gate_block", hook: "human_only_guard", note });
  throw new Refusal(note);
}
