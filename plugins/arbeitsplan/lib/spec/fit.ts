/** Which kinds of phase each pattern fits, and how many agents it starts. */
import type { Phase, Spec } from "./schema.ts";

export const FITS = {
  "best-of-n": ["fanout-redundant", "single-writer"],
  "blind-referee": ["fanout-blind"],
  "escalating-batch": ["fanout-redundant"],
  "per-batch-breaker": ["fanout-redundant", "fanout-blind"],
  "select-then-synthesize": ["single-writer"],
  "self-consistency-vote": ["fanout-blind", "fanout-readonly"],
  tribunal: ["fanout-blind", "fanout-readonly"],
  "map-reduce-disjoint": ["fanout-readonly"],
  "calibrate-then-measure": ["referee-fixture", "fanout-redundant", "script"],
  "ablation-matrix": ["fanout-readonly"],
  "script-step": ["script"],
} satisfies Record<string, Phase["kind"][]>;

export type Pattern = keyof typeof FITS;

export const TRIBUNAL_SEATS = 3;

export const builds = (phase: Phase | undefined): boolean => !!phase && phase.writes !== "none";
export const judges = ({ kind }: Phase): boolean => kind === "fanout-blind";

/** Later candidates start from such a phase's change, which is no solution itself. */
export function isGroundwork({ phases }: Spec, phase: Phase): boolean {
  const at = phases.indexOf(phase);
  const prepares = ({ writes }: Phase): boolean => writes !== "worktree";
  return phase.kind === "referee-fixture" ||
    (phase.writes === "shared" && phases.slice(0, at).every(prepares) && phases.slice(at + 1).some(builds));
}

export const makesCandidates = (spec: Spec, phase: Phase): boolean => builds(phase) && !isGroundwork(spec, phase);

const isMatrix = ({ backend }: Spec, phase: Phase): boolean =>
  backend.kind === "matrix" &&
  (phase.pattern === "ablation-matrix" || (builds(phase) && phase.kind !== "referee-fixture"));

/** Why the phase cannot follow its pattern. It then runs as its kind alone says. */
export function misfitOf(spec: Spec, phase: Phase): string | undefined {
  const { kind, pattern } = phase;
  if (isMatrix(spec, phase)) return;
  if (!Object.hasOwn(FITS, pattern)) return `arbeitsplan has no behaviour for ${pattern}`;
  const kinds: string[] = FITS[pattern as Pattern];
  if (!kinds.includes(kind)) {
    const fitting = Object.entries<string[]>(FITS).filter(([, each]) => each.includes(kind)).map(([name]) => name);
    return `${pattern} does not fit a ${kind} phase, which takes ${fitting.join(" or ")}`;
  }
  const followsCandidates = spec.phases.slice(0, spec.phases.indexOf(phase)).some((each) =>
    makesCandidates(spec, each)
  );
  if ((judges(phase) || pattern === "select-then-synthesize") && !followsCandidates) {
    return `${pattern} needs an earlier phase that makes candidates`;
  }
  if (pattern === "select-then-synthesize" && !builds(phase)) return `${pattern} needs a phase that writes`;
  if (pattern === "ablation-matrix" && !phase.matrix && !phase.angles?.length) {
    return `${pattern} needs a "matrix" file, or angles to compare`;
  }
}

export function patternOf(spec: Spec, phase: Phase): Pattern | undefined {
  if (isMatrix(spec, phase)) return "ablation-matrix";
  return misfitOf(spec, phase) ? undefined : phase.pattern as Pattern;
}

/** The texts in a value that the format leaves free. */
export const textsOf = (value: unknown): string[] => [value].flat(2).filter((each) => typeof each === "string");

/** The sources dealt out, one part for each reader. A list among them stays together. */
export function partsOf({ sources, fanOut = 1 }: Phase): string[][] {
  const all = [sources].flat().map(textsOf).filter(({ length }) => length);
  return all.slice(0, fanOut).map((_, seat) => all.filter((_, at) => at % fanOut === seat).flat());
}

export const rereadCount = ({ reDerive }: Phase, parts: number): number =>
  Math.ceil(parts * (reDerive?.samplePct ?? 0) / 100);

/** The spec with a review of the candidates that come after its last referee, which could otherwise never land. */
export function withLastReview(spec: Spec): Spec {
  const { phases } = spec;
  const [referee, writer] = [phases.findLast(judges), phases.findLast((phase) => makesCandidates(spec, phase))];
  if (!referee || !writer || phases.indexOf(writer) < phases.indexOf(referee) || spec.backend.kind === "matrix") {
    return spec;
  }
  const sharesOut = referee.pattern !== "tribunal" && referee.pattern !== "self-consistency-vote";
  const review: Phase = {
    ...referee,
    // No written id or marker can hold a plus sign.
    id: `${writer.id}+review`,
    marker: `${writer.marker}+reviewed`,
    requires: [writer.marker],
    ...sharesOut && { pattern: "blind-referee", fanOut: Math.min(referee.fanOut ?? 1, writer.fanOut ?? 1) },
    breaker: undefined,
  };
  return { ...spec, phases: phases.toSpliced(phases.indexOf(writer) + 1, 0, review) };
}

export const isAddedReview = ({ id }: Phase): boolean => id.endsWith("+review");

/** How many dispatches a run makes when every step takes place and nothing is tried twice. */
export function fullDispatchesOf(written: Spec): number {
  const spec = withLastReview(written);
  const ofPhase = (phase: Phase): number => {
    const [pattern, fanOut] = [patternOf(spec, phase), phase.fanOut ?? 1];
    if (phase.kind === "script") return 0;
    if (pattern === "tribunal") return TRIBUNAL_SEATS;
    return fanOut + (pattern === "map-reduce-disjoint" ? rereadCount(phase, fanOut) : 0);
  };
  return spec.phases.reduce((sum, phase) => sum + ofPhase(phase), spec.delegates?.length ?? 0);
}
