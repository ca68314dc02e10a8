/** An agent may restore only what it could write, so each file is put to the guards as a write by that agent. */
import { Call } from "#kit/engine/call.ts";
import { judge } from "#kit/engine/judge.ts";
import { loadHooks, unitsOf } from "#kit/engine/registry.ts";
import { isOfSession } from "#kit/hosts/hosts.ts";
import { openCalls } from "#kit/project/open_calls.ts";
import type { LossRecord, LostFile } from "./records.ts";
import { originalsOf } from "./restore.ts";

/** These ask before a file is replaced for good, and `undo` keeps what it replaces. */
const ABOUT_LOSSES = ["destructive_guard", "system_guard"];

/** Why each refused file is refused. For a human, none is. */
export async function refusals(
  record: LossRecord,
  files: LostFile[],
  harness: string,
  call: Call,
): Promise<Map<string, string>> {
  const { project, env, host } = call;
  const refused = new Map<string, string>();
  const open = openCalls(project).filter(({ phase }) => phase === "open");
  const declared = open.filter(({ undoes }) => undoes);
  // Through a script, any of the session's running calls may be the one.
  const agents = declared.length ? declared : open.filter(({ session }) => isOfSession(env, session));
  if (agents.length === 0) return refused;
  const guards = (await loadHooks(unitsOf(harness))).filter(({ tier, name }) =>
    tier === "compliance" && !ABOUT_LOSSES.includes(name)
  );
  const originalOf = originalsOf(record, files, project.repository!);
  for (const file of files) {
    const content = originalOf(file)?.content.toString() ?? "";
    const request = host.request("PreToolUse", { write: `${record.top}/${file.path}`, content });
    for (const { session, agent, agent_type } of agents) {
      const write = new Call(
        host,
        { ...request, cwd: call.cwd, session, agentId: agent, agentType: agent_type },
        env,
        project,
      );
      const objection = (await judge(write, guards, "some")).objections.find(({ action }) => action !== "warn");
      if (objection) {
        refused.set(file.path, `${objection.hook} does not let an agent write it; the user can restore it`);
      }
    }
  }
  return refused;
}
