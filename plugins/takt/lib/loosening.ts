/** How a new declaration would ask less than the old one. */
import type { Beat, Declaration, Step } from "./declaration.ts";
import { inTakt } from "./markers.ts";

const LISTS = ["tools", "paths", "skills", "commands", "freshAgainst"] as const;

function covers(next: Beat, old: Beat): boolean {
  return next.place === old.place && (old.requireKind === "any" || next.requireKind === old.requireKind) &&
    LISTS.every((key) => old[key].every((item) => next[key].includes(item)));
}

function keeps(next: Step, old: Step): boolean {
  return next.place === old.place && next.evidence.path === old.evidence.path &&
    next.evidence.kind === old.evidence.kind && next.after.every((name) => old.after.includes(name)) &&
    next.commands.every((command) => old.commands.includes(command));
}

export function loosening(old: Declaration, next: Declaration): string | undefined {
  if (old.runId !== next.runId && old.beats.length) return "change the runId, and with it which markers count";
  if (next.generated && !old.generated) return "mark it as generated, so that it could be overwritten";
  const beat = old.beats.find((each) => !next.beats.some((other) => covers(other, each)));
  if (beat) return `remove or loosen the beat "${beat.id}"`;
  const isRequired = ({ place }: Step): boolean => old.beats.some((each) => each.place === place);
  const step = old.steps.filter(isRequired).find((each) => !next.steps.some((other) => keeps(other, each)));
  if (step) return `remove or loosen the step that produces ${step.marker}`;
  // A beat does not gate its own step's evidence, and a step would put a marker in the place of a document.
  const added = next.steps.filter(isRequired).find((each) =>
    !old.steps.some(({ place }) => place === each.place) &&
    (!inTakt(old, each.place) || each.evidence.kind === "dir" || /[*?[]/.test(each.evidence.path))
  );
  return added && `give an existing beat another way to open, by the step for ${added.marker}`;
}
