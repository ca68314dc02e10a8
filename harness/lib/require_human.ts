/** Keeps the human's verbs from agents that reach them through a script, where human_only_guard cannot look. */
import type { Environment } from "#kit/fs/real_path.ts";
import { isOfSession, sessionOf } from "#kit/hosts/hosts.ts";
import { actorOf } from "#kit/project/actor.ts";
import { openCalls } from "#kit/project/open_calls.ts";
import type { Project } from "#kit/project/project.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { Refusal } from "#kit/util/errors.ts";

/** Claude Code gives its shell the session's id, and integrity_guard keeps a record of each call that is running. */
export function requireHuman(project: Project, env: Environment): void {
  const session = sessionOf(env);
  if (!session || !openCalls(project).some((call) => isOfSession(env, call.session) && call.phase === "open")) return;
  const note =
    "this is running inside an agent's session. Only a human may do this: in a terminal, or after ! at the prompt once the agent has stopped.";
  appendTrace(project, { actor: actorOf(project, env), session, event: "gate_block", hook: "human_only_guard", note });
  throw new Refusal(note);
}
