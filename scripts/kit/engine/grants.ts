/**
 * A human's permission for one refused call to run, once.
 *
 * ```ts
 * grant(project, fingerprintOf(call), "user:dev");
 * grantFor(call, fingerprintOf(call))?.run(); // true
 * ```
 */
import { z } from "../formats/schema.ts";
import type { Project } from "../project/project.ts";
import { recordKind, type Retention } from "../project/records.ts";
import { sha256 } from "../util/hash.ts";
import type { Call } from "./call.ts";
import type { Effect } from "./decision.ts";

export const GRANT_MINUTES = 15;
const FINGERPRINT_LENGTH = 32;

const grants = recordKind(
  "grants",
  () => z.object({ v: z.literal(1), id: z.string(), actor: z.string(), expires: z.number() }),
  { days: 1 },
);
const uses = recordKind("grant-uses", () => z.object({ v: z.literal(1), tool_use_id: z.optional(z.string()) }), {
  days: 1,
});

export const GRANT_RECORDS: Retention[] = [grants, uses];

export function fingerprintOf({ tool, cwd, input, host }: Call): string {
  const essential = Object.entries(input).filter(([key]) => !host.incidentalInput.includes(key))
    .sort(([a], [b]) => a < b ? -1 : 1);
  return sha256(JSON.stringify([tool, cwd, essential])).slice(0, FINGERPRINT_LENGTH);
}

export function grant(project: Project, fingerprint: string, actor: string, now = Date.now()): void {
  const id = `${fingerprint}-${now}-${Math.random().toString(36).slice(2, 8)}`;
  grants.replace(project, fingerprint, { v: 1, id, actor, expires: now + GRANT_MINUTES * 60_000 });
}

/** The effect that spends a live grant for this call. The same `tool_use_id` may spend it again at no cost. */
export function grantFor(
  { project, id: tool_use_id }: Call,
  fingerprint: string,
): (Effect & { actor: string }) | undefined {
  const found = grants.read(project, fingerprint);
  if (!found || found.expires < Date.now()) return undefined;
  const isOurs = (): boolean => tool_use_id !== undefined && uses.read(project, found.id)?.tool_use_id === tool_use_id;
  if (uses.read(project, found.id) && !isOurs()) return undefined;
  let spentHere = false;
  return {
    actor: found.actor,
    lost: "the allow_once grant for this call has just been used by another call",
    run: () => (spentHere = uses.create(project, found.id, { v: 1, tool_use_id })) || isOurs(),
    undo: () => spentHere && uses.remove(project, found.id),
  };
}
