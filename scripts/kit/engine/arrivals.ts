/**
 * What has to be settled about an event before it is judged: whether another registration has judged it already, and
 * which call it belongs to where the host does not say. It also notes that the host has called.
 *
 * ```ts
 * arrivalOf(project, "{}", "project"); // "first"
 * arrivalOf(project, "{}", "user"); // "judged"
 * ```
 */
import { z } from "../formats/schema.ts";
import type { Project } from "../project/project.ts";
import { recordKind, type Retention } from "../project/records.ts";
import { quickHash } from "../util/hash.ts";
import type { Objection } from "./decision.ts";
import type { HostRequest } from "./request.ts";

/** A host calls all its registrations for one event within this time. */
const SAME_EVENT_MS = 30_000;
const NOTE_EVERY_MS = 60_000;
/** The installer's own calls, which do not show that a host is calling. */
export const PROBE_SESSION = "riegel-install-proof";

const arrivals = recordKind("arrivals", () => z.object({ v: z.literal(1), via: z.string() }), { days: 1, count: 100 });
const callIds = recordKind(
  "call-ids",
  () =>
    z.object({ v: z.literal(1), id: z.string(), told: z.array(z.object({ hook: z.string(), reason: z.string() })) }),
  { days: 1, count: 100 },
);
/** The file's own time says when. */
export const hostCalls = recordKind("hosts", () => z.object({ v: z.literal(1) }), { days: 365 });

export const ARRIVAL_RECORDS: Retention[] = [arrivals, callIds, hostCalls];

/**
 * `judged`: another registration answers this very event. `again`: the same registration has it a second time. `via`
 * names the registration. Where no record can be kept, each is the first, and judges.
 */
export function arrivalOf(project: Project, payload: string, via: string): "first" | "judged" | "again" {
  const id = `${quickHash(payload)}-${payload.length}`;
  try {
    if (arrivals.create(project, id, { v: 1, via })) return "first";
    const first = arrivals.read(project, id)?.via;
    if (Math.abs(Date.now() - arrivals.writtenAt(project, id)) < SAME_EVENT_MS) {
      return first === via ? "again" : "judged";
    }
    arrivals.replace(project, id, { v: 1, via });
  } catch {
    // Twice is better than never.
  }
  return "first";
}

function keptFor(project: Project, likeness: string): ReturnType<typeof callIds.read> {
  try {
    return callIds.read(project, likeness);
  } catch {
    return undefined;
  }
}

/** A call's start gets an id of its own, and its end gets that of the latest start like it. */
export function withId(project: Project, request: HostRequest, payload: string): HostRequest {
  const { likeness, event } = request;
  if (!likeness) return request;
  const earlier = event === "PreToolUse" ? undefined : keptFor(project, likeness)?.id;
  return { ...request, id: earlier ?? `${likeness}-${quickHash(payload)}` };
}

/** Before a call that goes ahead. `told` are the warnings that the host can pass on only at its end. */
export function keepId(project: Project, { likeness, id }: HostRequest, told: Objection[]): void {
  if (likeness) callIds.replace(project, likeness, { v: 1, id: id!, told });
}

/** At a call's end: the warnings that have waited for it. */
export function dropId(project: Project, { likeness }: HostRequest): Objection[] {
  const kept = likeness ? keptFor(project, likeness) : undefined;
  if (kept) callIds.remove(project, likeness!);
  return kept?.told.map((each) => ({ ...each, action: "warn" })) ?? [];
}

export function noteHost(project: Project, name: string): void {
  if (Math.abs(Date.now() - hostCalls.writtenAt(project, name)) > NOTE_EVERY_MS) {
    hostCalls.replace(project, name, { v: 1 });
  }
}
