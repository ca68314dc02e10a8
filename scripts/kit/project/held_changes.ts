/**
 * Changes to guarded files that are not accepted. A held change loosens nothing. A trip also leaves an agent, or all
 * agents in a work tree, only reading and `repair`. Either stands until the file changes again or is accepted.
 *
 * ```ts
 * standingChanges(project).held.map(({ path }) => path); // []
 * ```
 */
import { type Infer, z } from "../formats/schema.ts";
import { acceptedOf } from "./accepted_files.ts";
import { type Change, fileKey, LOST, stateOf } from "./file_state.ts";
import type { Project } from "./project.ts";
import { type RecordKind, recordKind } from "./records.ts";

const changeShape = () => ({ path: z.string(), before: z.string(), after: z.string() });

function heldSchema() {
  return z.object({
    v: z.literal(1),
    root: z.string(),
    ...changeShape(),
    /** Whom it trips: `all`, or what `agentKey` gives. */
    trips: z.optional(z.string()),
    /** The one call that can have made it, while that is still open. */
    call: z.optional(z.string()),
  });
}

export type HeldChange = Infer<ReturnType<typeof heldSchema>>;

export const heldChanges: RecordKind<HeldChange> = recordKind("held", heldSchema, { days: 365, count: 5000 });

/** The trips of version 0.1.0, each of which binds all agents in its work tree. */
export const earlierTrips: RecordKind<{ v: 1; root: string; changes: Change[] }> = recordKind(
  "trips",
  () => z.object({ v: z.literal(1), root: z.string(), changes: z.array(z.object(changeShape())) }),
  { days: 365 },
);

export const EVERYONE = "all";

export const agentKey = (session = "", agent = ""): string => `${session}/${agent}`;

export interface Standing {
  held: HeldChange[];
  /** Records that say nothing any more, and those that cannot be read, each with the way to remove it. */
  over: (() => void)[];
  damaged: { id: string; remove(): void }[];
}

function stands(project: Project, { path, after }: Change): boolean {
  return after === LOST || (stateOf(path) === after && acceptedOf(project, path)?.state !== after);
}

export function standingChanges(project: Project): Standing {
  const standing: Standing = { held: [], over: [], damaged: [] };
  const collect = <T>(kind: RecordKind<T>, changesIn: (record: T) => HeldChange[]): void => {
    for (const id of kind.ids(project)) {
      const remove = (): void => kind.remove(project, id);
      try {
        const record = kind.read(project, id);
        const held = record ? changesIn(record).filter((change) => stands(project, change)) : [];
        standing.held.push(...held);
        // Another process may have put a newer change in its place meanwhile.
        const isSame = (): boolean => JSON.stringify(kind.read(project, id)) === JSON.stringify(record);
        if (held.length === 0) standing.over.push(() => void (isSame() && remove()));
      } catch {
        standing.damaged.push({ id, remove });
      }
    }
  };
  collect(heldChanges, (record) => [record]);
  collect(earlierTrips, ({ root, changes }) => changes.map((change) => ({ v: 1, root, ...change, trips: EVERYONE })));
  return standing;
}

export interface OpenTrip {
  id: string;
  root: string;
  changes: Change[];
  paths: string[];
}

/** The trips among the standing changes, in the form that version 0.1.0 gave to a team's own guards. */
export function openTrips(project: Project): OpenTrip[] {
  return standingChanges(project).held.filter(({ trips }) => trips).map((change) => (
    { id: fileKey(project.state, change.path), root: change.root, changes: [change], paths: [change.path] }
  ));
}
