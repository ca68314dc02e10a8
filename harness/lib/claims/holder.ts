/**
 * Who holds a claim. Claude Code gives a shell its session's id but not the subagent's, which only a hook is told. So
 * claim_guard notes who is about to run `claims` for a task, and the script looks that note up.
 */
import { z } from "#kit/formats/schema.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import type { Effect } from "#kit/hook.ts";
import { ANY_SESSION, sessionOf } from "#kit/hosts/hosts.ts";
import { actorOf } from "#kit/project/actor.ts";
import { openCalls } from "#kit/project/open_calls.ts";
import type { Project } from "#kit/project/project.ts";
import { recordKind, sweep } from "#kit/project/records.ts";
import { sha256 } from "#kit/util/hash.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import type { Claim } from "./ledger.ts";

export type Caller = Pick<Claim, "owner" | "session" | "agent_id">;

/** A call that the user turns down leaves its note behind, so a note keeps other agents waiting only this long. */
const TURN_MS = 20_000;
const NOTE_LIFE_MS = 3_600_000;

const notes = recordKind("claim-callers", () =>
  z.object({
    v: z.literal(1),
    at: z.number(),
    call: z.optional(z.string()),
    agent_id: z.optional(z.string()),
    agent_type: z.optional(z.string()),
  }), { days: NOTE_LIFE_MS / 86_400_000 });

const noteId = (session: string, task: string): string => sha256(`${session}\0${task.toLowerCase()}`).slice(0, 32);

export const ownerOf = (project: Project, env: Environment): string => actorOf(project, env).toLowerCase();

export function noteCaller(
  project: Project,
  session: string,
  task: string,
  caller: { call?: string; agent_id?: string; agent_type?: string },
): Effect {
  const id = noteId(session, task);
  return {
    lost: `Another agent of this session is running claims for ${task} at this moment. Try again in a few seconds`,
    run(): boolean {
      const note = { v: 1 as const, at: Date.now(), ...caller };
      if (notes.create(project, id, note)) return true;
      const other = notes.read(project, id);
      if (other && other.agent_id !== caller.agent_id && note.at - other.at < TURN_MS) return false;
      notes.replace(project, id, note);
      return true;
    },
    undo: () => forgetCaller(project, session, task, caller.call),
  };
}

export function forgetCaller(project: Project, session: string, task: string, call: string | undefined): void {
  if (notes.read(project, noteId(session, task))?.call === call) notes.remove(project, noteId(session, task));
}

/** Who is running the script. Without a note it is the session as a whole, and without a session a person or a job. */
export function scriptCaller(project: Project, env: Environment, task: string): Caller & { actor: string } {
  const told = sessionOf(env);
  // Where the host does not name the session, it is the one whose running call is about this task.
  const asking = (): string | undefined =>
    openCalls(project).find(({ id, session = "" }) => notes.read(project, noteId(session, task))?.call === id)?.session;
  const session = told === ANY_SESSION ? asking() : told;
  const found = session ? notes.read(project, noteId(session, task)) : undefined;
  const note = found && Date.now() - found.at < NOTE_LIFE_MS ? found : undefined;
  const actor = actorOf(project, env, note?.agent_type);
  return { actor, owner: ownerOf(project, env), session, agent_id: note?.agent_id };
}

export function sweepCallers(project: Project): void {
  sweep(project, notes);
}

/** A main agent answers for its subagents' claims, which would otherwise outlive them by hours. */
export function isHolder(claim: Claim, caller: Caller): boolean {
  if (claim.session) {
    return claim.session === caller.session && (!caller.agent_id || caller.agent_id === claim.agent_id);
  }
  // A claim made at a terminal is a session's only when both carry the same HARNESS_AGENT.
  return claim.owner === caller.owner && (!caller.session || claim.owner.includes("/agent:"));
}

/** Subagents work for their main agent, so its reservations are open to them. */
export function mayWrite(claim: Claim, caller: Caller): boolean {
  return isHolder(claim, claim.agent_id ? caller : { ...caller, agent_id: undefined });
}

export function describeHolder({ actor, session, agent_id }: Claim): string {
  const within = session
    ? ` (session ${session.slice(0, 8)}${agent_id ? `, subagent ${agent_id.slice(0, 8)}` : ""})`
    : "";
  return printable(excerpt(actor, 300) + within);
}

/** `until 2026-03-01T12:00:00Z (in 3 h 59 min)` */
export function describeExpiry({ expires_ts }: Claim): string {
  const end = new Date(expires_ts);
  const left = Math.round((end.getTime() - Date.now()) / 1000);
  const minutes = Math.round(Math.abs(left) / 60);
  const span = Math.abs(left) < 60
    ? `${Math.abs(left)} s`
    : `${minutes >= 60 ? `${Math.floor(minutes / 60)} h ` : ""}${minutes % 60} min`;
  return `until ${end.toISOString().replace(/\.\d+Z$/, "Z")} (${left > 0 ? `in ${span}` : `${span} ago`})`;
}
