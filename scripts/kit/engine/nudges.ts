/**
 * How a nudge speaks: once a session for one cause, and within one budget for all nudges.
 *
 * ```ts
 * return nudgeOnce(call, "stub src/a.ts", "src/a.ts has a stub. Finish it, or tell the user.");
 * ```
 */
import { entriesOf, exists } from "../fs/files.ts";
import { type Retention, retention } from "../project/records.ts";
import { quickHash } from "../util/hash.ts";
import { join } from "../util/path.ts";
import { excerpt, printable } from "../util/quote.ts";
import type { Call } from "./call.ts";
import { sayOnce } from "./say_once.ts";
import type { Verdict } from "./verdict.ts";

export const NUDGES_A_SESSION = 12;
export const NUDGE_MARKERS: Retention = retention("nudges", { days: 30 });
const MAX_LENGTH = 400;

/** Markers are written after all hooks have judged, so those of one event are counted here. */
const unwritten = new WeakMap<Call, Set<string>>();

/** The session's id, fit for a file name. */
export const sessionKey = ({ session }: Call): string => (session ?? "unnamed").replace(/[^\w-]/g, "_").slice(0, 100);

const folderOf = (call: Call): string => `${NUDGE_MARKERS.folder}/${sessionKey(call)}`;

/** The cause may hold a path or a command, and only its hash is kept. */
export const markerOf: (cause: string) => string = quickHash;

/** Ask this first where finding out costs anything. A nudge with many causes leaves `reserve` of the budget to others. */
export function mayNudge(call: Call, cause: string, reserve = 0): boolean {
  const folder = join(call.project.state, folderOf(call));
  const spent = [...exists(folder) ? entriesOf(folder).map(({ name }) => name) : [], ...unwritten.get(call) ?? []];
  return spent.length < NUDGES_A_SESSION - reserve && (spent.length === 0 || !spent.includes(markerOf(cause)));
}

export function nudgeOnce(call: Call, cause: string, text: string, reserve = 0): Verdict | undefined {
  const effect = mayNudge(call, cause, reserve) && sayOnce(call.project, folderOf(call), markerOf(cause));
  if (!effect) return undefined;
  unwritten.set(call, (unwritten.get(call) ?? new Set<string>()).add(markerOf(cause)));
  return { action: "warn", reason: printable(excerpt(text, MAX_LENGTH)), effects: [effect] };
}
