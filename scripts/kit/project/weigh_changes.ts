/**
 * Decides what becomes of changes to guarded files. Nobody can tell who made one while a call was open, so doubt is not
 * resolved by a guess: it holds the change.
 *
 * ```ts
 * weighChanges(project, root, [{ path: join(root, "a.txt"), before: "absent", after: "1a", sort: "other" }], [], []);
 * ```
 */
import { isInside } from "../fs/real_path.ts";
import { type Origin, originsOf } from "../git/change_origin.ts";
import { once } from "../util/lazy.ts";
import { type Change, LOST } from "./file_state.ts";
import { agentKey, EVERYONE, type HeldChange } from "./held_changes.ts";
import { mayHaveChanged, type OpenCall } from "./open_calls.ts";
import type { Project } from "./project.ts";

export interface SortedChange extends Change {
  /** Riegel's code, one of its settings, or any other guarded file. */
  sort: "code" | "setting" | "other";
  /** A record of it is damaged, so it was not accepted and nothing else is known. */
  wasHeld?: boolean;
}

/** `accepted` says when or how it came about. */
export type Weighed = { change: SortedChange } & ({ accepted: string } | { held: HeldChange });

export const BETWEEN_CALLS = "between calls";

const hasNamed = ({ names = [] }: OpenCall, path: string): boolean => names.some((name) => isInside(path, name));

export function weighChanges(
  project: Project,
  root: string,
  changes: SortedChange[],
  calls: OpenCall[],
  standing: HeldChange[],
): Weighed[] {
  const origins = once(() => project.repository ? originsOf(root, changes) : new Map<string, Origin>());
  return changes.map((change): Weighed => {
    const { path, before, after, sort } = change;
    const held = (more: Partial<HeldChange> = {}): Weighed => (
      { change, held: { v: 1, root, path, before, after, ...more } }
    );
    const naming = calls.filter((call) => hasNamed(call, path));
    if (naming.some(({ phase }) => phase === "ended")) return { change, accepted: "by a call that was let through" };
    const earlier = standing.find((each) => each.path === path && each.after === after);
    const suspects = calls.filter((call) => !call.transparent && mayHaveChanged(project, call, path));
    if (!earlier && !change.wasHeld && suspects.length + naming.length === 0) {
      return { change, accepted: BETWEEN_CALLS };
    }
    const origin = after === LOST ? undefined : origins().get(path);
    if (origin === "pull") return { change, accepted: "with a pull" };
    const [only] = earlier ? calls.filter(({ id }) => id === earlier.call) : suspects.length === 1 ? suspects : [];
    // A move to other commits may bring looser settings, and that is the agent's own choice.
    if (sort !== "setting" && (origin === "switch" || only?.only_git)) return { change, accepted: "through git" };
    if (naming.length || origin === "conflict") return held();
    if (sort === "code") return held({ trips: EVERYONE });
    if (origin || only?.only_git) return held();
    if (!only || only.isDamaged || only.phase === "lost") return held({ trips: earlier?.trips });
    return held(only.phase === "open" ? { call: only.id } : { trips: agentKey(only.session, only.agent) });
  });
}
