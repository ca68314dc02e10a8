/** Decides, for each ordering that a plugin or a spec asks for, whether it becomes a takt beat. */
import { peek } from "#kit/fs/files.ts";
import { join } from "#kit/util/path.ts";
import type { Phase, Spec } from "../spec/spec.ts";
import type { Plugin, Product } from "./files.ts";

export interface Beat {
  id: string;
  tools: string[];
  skills: string[];
  require: string;
  requireKind: "file";
  reason: string;
}

/** `consumer` waits for `marker`, which `producer` makes. Both are ids such as `plugin:skill`. */
export type Ordering =
  & { marker: string; producer: string; consumer: string }
  & (
    | { outcome: "beat"; beat: Beat }
    | { outcome: "refused" | "dropped"; why: string }
  );

type Ends = Pick<Ordering, "marker" | "producer" | "consumer">;

export const qualified = (plugin: string, name: string): string => name.includes(":") ? name : `${plugin}:${name}`;

function gate(ends: Ends, id: string, require: string, reason: string): Ordering {
  const beat: Beat = {
    id: `${id}-after-${ends.marker}`,
    tools: ["Skill", "Task", "Agent"],
    skills: [ends.consumer],
    require,
    requireKind: "file",
    reason,
  };
  return { ...ends, outcome: "beat", beat };
}

/** The path that shows the step done, or why there is none. */
export function proofOf({ marker, evidence }: Product, { plugin, folder }: Plugin): { path: string } | { why: string } {
  if (!evidence) return { why: "it declares no evidence" };
  const { kind, path, relativeTo, writtenBy, why } = evidence;
  if (kind === "none") return { why: `it leaves no evidence: "${why}"` };
  // takt reads ./ from the repository's root, whatever the run.
  if (kind === "artifact") {
    return { path: `./${join(relativeTo === "output_dir" ? `analysis/${plugin}` : ".", path!)}` };
  }
  const writer = peek(join(folder, writtenBy!)) ?? peek(join(folder, "../..", writtenBy!));
  if (writer?.includes(marker)) return { path: `.takt/${marker}` };
  return {
    why: `its receipt is said to be written by ${writtenBy}, which ${
      writer === undefined ? "cannot be read" : "never mentions it"
    }`,
  };
}

function ofPlugin({ plugin, requires = [] }: Plugin, plugins: Plugin[]): Ordering[] {
  return requires.map(({ marker, from, before, optional, reason, alreadyEnforcedBy, why }): Ordering => {
    const source = plugins.find((other) => other.plugin.toLowerCase() === from.toLowerCase());
    const product = source?.produces?.find((each) => each.marker === marker);
    const ends = {
      marker,
      producer: product ? qualified(source!.plugin, product.after) : from,
      consumer: qualified(plugin, before),
    };
    const refused = (because: string): Ordering => ({ ...ends, outcome: "refused", why: because });
    if (alreadyEnforcedBy) return refused(`it is already enforced by ${alreadyEnforcedBy}${why ? `: "${why}"` : ""}`);
    if (!source && optional) {
      return { ...ends, outcome: "dropped", why: `it is optional, and ${from} is not installed` };
    }
    if (!source) return refused(`nothing produces it, as ${from} is not installed`);
    if (!product) return refused(`${from} does not produce it`);
    const proof = proofOf(product, source);
    return "why" in proof
      ? refused(proof.why)
      : gate(ends, before.replace(/.*:/, ""), proof.path, reason ?? `Run ${ends.producer} first.`);
  });
}

function ofSpec({ phases, delegates = [] }: Spec, plugins: Plugin[]): Ordering[] {
  const maker = (marker: string): Phase | undefined => phases.find((phase) => phase.marker === marker);
  const endsOf = (marker: string, consumer: string): Ends => ({
    marker,
    producer: `phase ${maker(marker)?.id ?? "?"}`,
    consumer,
  });
  const after = (ends: Ends, id: string): Ordering =>
    gate(ends, id, ends.marker, `The run's ${ends.producer} must be closed first.`);
  const waitsFor = (phase: Phase, marker: string): boolean =>
    phase.requires.some((each) => each === marker || waitsFor(maker(each)!, marker));
  const own = phases.flatMap(({ id, agentType, requires }) =>
    requires.map((marker): Ordering => {
      const ends = endsOf(marker, agentType ?? `phase ${id}`);
      if (!agentType) {
        return { ...ends, outcome: "dropped", why: "it starts no agent, so the run keeps this order itself" };
      }
      const sooner = phases.find((phase) => phase.agentType === agentType && !waitsFor(phase, marker));
      return sooner
        ? {
          ...ends,
          outcome: "dropped",
          why: `phase ${sooner.id} needs that agent sooner, so the run keeps this order itself`,
        }
        : after(ends, id);
    })
  );
  const handed = delegates.flatMap(({ plugin, skill, beat, optional }): Ordering[] => {
    if (!beat) return [];
    const markers = maker(beat) ? [beat] : phases.find(({ id }) => id === beat)?.requires;
    const ends = endsOf(beat, qualified(plugin, skill));
    if (optional && !plugins.some((other) => other.plugin === plugin)) {
      return [{ ...ends, outcome: "dropped", why: `it is optional, and ${plugin} is not installed` }];
    }
    if (!markers) return [{ ...ends, outcome: "refused", why: "no phase of the run has that marker or id" }];
    return markers.map((marker) => after(endsOf(marker, ends.consumer), skill.replace(/.*:/, "")));
  });
  return [...own, ...handed];
}

/** Beats that wait for each other would never open. */
function withoutCycles(orderings: Ordering[]): Ordering[] {
  const beats = orderings.filter(({ outcome }) => outcome === "beat");
  return orderings.map((ordering): Ordering => {
    const { marker, producer, consumer, outcome } = ordering;
    const waiting = new Set([consumer]);
    for (const step of waiting) for (const other of beats) if (other.producer === step) waiting.add(other.consumer);
    return outcome === "beat" && waiting.has(producer)
      ? {
        marker,
        producer,
        consumer,
        outcome: "refused",
        why: `${producer} itself waits for ${consumer}, so neither could ever run`,
      }
      : ordering;
  });
}

export function orderingsOf(plugins: Plugin[], spec?: Spec): Ordering[] {
  const orderings = withoutCycles([
    ...plugins.flatMap((plugin) => ofPlugin(plugin, plugins)),
    ...spec ? ofSpec(spec, plugins) : [],
  ]);
  const seen = new Map<string, number>();
  for (const beat of orderings.flatMap((each) => each.outcome === "beat" ? [each.beat] : [])) {
    const count = (seen.get(beat.id) ?? 0) + 1;
    seen.set(beat.id, count);
    if (count > 1) beat.id += `-${count}`;
  }
  return orderings;
}
