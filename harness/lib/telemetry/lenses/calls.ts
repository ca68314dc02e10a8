/** The trace has a record for each objection. People count calls, and a denial outranks the rest of its call. */
import type { LoggedEvent } from "./lens.ts";

export type Decision = "blocked" | "asked" | "advised" | "overridden";

const DECISIONS = new Map<string, Decision>([
  ["gate_block", "blocked"],
  ["gate_ask", "asked"],
  ["gate_advisory", "advised"],
  ["gate_override", "overridden"],
]);
/** The records of one call are written in one go, so only those of parallel calls lie between them. */
const MAX_OPEN_CALLS = 500;

/** Undefined for a record that names no call, and so stands alone. */
function callOf({ session, tool_use_id: id, code, target, ts, tool }: LoggedEvent): string | undefined {
  if (id) return `${session} ${id} ${target}`;
  return code || tool ? `${session} ${tool} ${target} ${ts.slice(0, 19)}` : undefined;
}

/** What came of a record's objection. Nobody is asked or advised about a call that is denied. */
export function decisionOf(entry: LoggedEvent, call: LoggedEvent[]): Decision | undefined {
  const own = DECISIONS.get(entry.event);
  const isMoot = (own === "asked" || own === "advised") && call.some(({ event }) => event === "gate_block");
  return isMoot ? undefined : own;
}

/** Gathers the objections by call as they stream past, and hands each call to `see`. `end` hands over the last ones. */
export function byCall(see: (call: LoggedEvent[]) => void): { add(entry: LoggedEvent): void; end(): void } {
  const open = new Map<string, LoggedEvent[]>();
  return {
    add(entry): void {
      if (!DECISIONS.has(entry.event)) return;
      const key = callOf(entry);
      if (key === undefined) return see([entry]);
      if (!open.get(key)?.push(entry)) open.set(key, [entry]);
      if (open.size <= MAX_OPEN_CALLS) return;
      const [[oldest, call]] = open;
      open.delete(oldest);
      see(call);
    },
    end: () => open.forEach((call) => see(call)),
  };
}
