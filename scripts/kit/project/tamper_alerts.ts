/**
 * A trip records that a command which could not be read has changed guarded files. It stays open for each file until
 * that file changes again, which while it is open only a human or `repair` can bring about.
 *
 * ```ts
 * openTrips(project).flatMap((trip) => trip.paths);
 * ```
 */
import { z } from "../formats/schema.ts";
import { readBytes, statOf } from "../fs/files.ts";
import { contentHash } from "../util/hash.ts";
import type { Project } from "./project.ts";
import { recordKind } from "./records.ts";

export const ABSENT = "absent";
/** The state of something that no edit can put right, such as a cut trace. */
export const LOST = "lost";
const MAX_HASHED_BYTES = 2 ** 26;

export interface Change {
  path: string;
  before: string;
  after: string;
}

export const trips = recordKind("trips", () =>
  z.object({
    v: z.literal(1),
    root: z.string(),
    changes: z.array(z.object({ path: z.string(), before: z.string(), after: z.string() })),
  }), { days: 365 });

export interface OpenTrip {
  id: string;
  root: string;
  /** The changes that still stand; none when the trip is over. */
  changes: Change[];
  paths: string[];
}

/** A file's content hash, or a word for why it has none. */
export function stateOf(path: string): string {
  try {
    const bytes = readBytes(path, MAX_HASHED_BYTES);
    return bytes ? contentHash(bytes) : statOf(path, false) ? "dangling link" : ABSENT;
  } catch {
    return `unreadable, ${statOf(path)?.size} bytes`;
  }
}

export function openTrips(project: Project): OpenTrip[] {
  return trips.ids(project).flatMap((id) => {
    const trip = trips.read(project, id);
    const changes = trip?.changes.filter(({ path, after }) => after === LOST || stateOf(path) === after) ?? [];
    return trip ? [{ id, root: trip.root, changes, paths: changes.map(({ path }) => path) }] : [];
  });
}
