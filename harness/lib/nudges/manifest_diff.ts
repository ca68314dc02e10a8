/** Which dependencies a change to a manifest adds, drops or alters. */
import { declaredIn, type Entries } from "../changes/manifests.ts";
import type { FileDiff } from "./edit_diff.ts";

export interface DependencyChange {
  /** Only those that come from outside the project. */
  added: string[];
  dropped: string[];
  differs: boolean;
}

/** Undefined for another kind of file, and for a manifest that cannot be read. */
export function dependenciesOf(change: FileDiff): DependencyChange | undefined {
  if (change.after === undefined) return undefined;
  const [before, after] = [declaredIn(change.name, change.before ?? ""), declaredIn(change.name, change.after)];
  if (!before || !after) return undefined;
  const names = (entries: Entries, others: Entries, lines: string[]): string[] => {
    // The lines leave out what was there, uncommitted, before the session.
    const text = lines.join("\n").toLowerCase().replace(/[_.]/g, "-");
    return [...new Set(entries.map(([name]) => name))].filter((name) =>
      !others.some(([other]) => other === name) && text.includes(name.toLowerCase().replace(/[_.]/g, "-"))
    );
  };
  const unlike = (some: Entries, others: Entries): Entries =>
    some.filter((entry) => !others.some((other) => other.join() === entry.join()));
  const outside = after.filter(([name, spec]) =>
    name !== "python" && !/^"(?:workspace|file|link):|"(?:path|workspace)":/.test(spec)
  );
  return {
    added: names(outside, before, change.added),
    dropped: names(before, after, change.removed),
    differs:
      names(unlike(after, before), [], change.added).length + names(unlike(before, after), [], change.removed).length >
        0,
  };
}
