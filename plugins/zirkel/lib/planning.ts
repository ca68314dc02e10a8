/** The checks on clarifying a task, cutting it into stages, and keeping the phases in order. */
import { filled, listOf, whole, z } from "#kit/formats/schema.ts";
import { FLAG_BELOW, MAX_STAGES, MIN_STAGES, MODES, PHASES, SURE_FROM } from "./bounds.ts";
import { check, demand, demandUnique, quoted } from "./check.ts";

const confidence = whole(0, 100);

export const clarify = check(
  z.looseObject({
    flagged_uncertainties: z.optional(z.array(z.looseObject({
      element: filled(),
      confidence,
      blocking: z.boolean(),
      default_interpretation: z.optional(z.string()),
      other_readings: z.optional(z.array(z.unknown())),
    }))),
    known_facts: z.optional(z.array(z.looseObject({ fact: filled(), confidence }))),
  }),
  ({ flagged_uncertainties: given, known_facts }) => {
    demand(given || known_facts, "flagged_uncertainties", "is missing; give [] when nothing is uncertain");
    const uncertainties = (given ?? []).map((each) => ({
      default_interpretation: null,
      other_readings: [],
      ...each,
      flagged: each.confidence < FLAG_BELOW,
    }));
    const blocking = uncertainties.filter((each) => each.blocking);
    return {
      uncertainties,
      known_facts: (known_facts ?? []).map(({ fact, confidence }) => {
        const marker = confidence < SURE_FROM ? "⚠️" : "";
        return { fact, confidence, marker, rendered: `${fact} ${marker}`.trim() };
      }),
      flagged_count: uncertainties.filter(({ flagged }) => flagged).length,
      blocking_uncertainties: blocking,
      must_pause: blocking.length > 0,
    };
  },
);

const stage = z.looseObject({
  id: filled(),
  name: filled(),
  input_contract: filled(),
  output_contract: filled(),
  dependsOn: z.array(z.string()),
});

export const decompose = check(z.looseObject({ stages: listOf(stage, MIN_STAGES, MAX_STAGES) }), ({ stages }) => {
  const ids = stages.map(({ id }) => id);
  demandUnique(ids, "stages.id");
  stages.forEach(({ id, dependsOn }, index) => {
    const others = ids.filter((other) => other !== id);
    const wrong = dependsOn.filter((other) => !others.includes(other));
    demand(
      !wrong.length,
      `stages.${index}.dependsOn`,
      `${quoted(wrong)} is no other stage; it may name ${quoted(others)}`,
    );
  });
  const waves: string[][] = [];
  for (let waiting = stages; waiting.length;) {
    const ready = waiting.filter(({ dependsOn }) => dependsOn.every((id) => waves.flat().includes(id)));
    const remedy = waves.length
      ? "drop one of those dependencies"
      : "there is no entry point, so give one stage an empty list";
    demand(
      ready.length,
      "stages.dependsOn",
      `${quoted(waiting.map(({ id }) => id))} wait for each other in a cycle; ${remedy}`,
    );
    waves.push(ready.map(({ id }) => id).sort());
    waiting = waiting.filter((each) => !ready.includes(each));
  }
  return { stage_count: stages.length, entry_points: waves[0], waves };
});

export const phaseOrder = check(z.looseObject({ phases_run: z.array(z.enum(PHASES)) }), ({ phases_run }) => {
  const explore_ran = phases_run.includes("Explore");
  const due = PHASES.filter((phase) => explore_ran || phase !== "Explore");
  demand(
    phases_run.join() === due.join(),
    "phases_run",
    `expected ${quoted(due)}, in that order; only "Explore" may be left out`,
  );
  return { explore_ran };
});

export const stageDispatch = check(
  z.looseObject({
    stages: listOf(z.looseObject({ id: filled(), mode: z.enum(MODES), mode_decided_at: z.literal("runtime") }), 1),
  }),
  ({ stages }) => ({ dispatched: stages.map(({ id, mode }) => ({ stage: id, mode })) }),
);

export const stageOutput = check(
  z.looseObject({ stages: listOf(z.looseObject({ id: filled(), output: filled() }), 1) }),
  ({ stages }) => ({ recorded: stages.map(({ id }) => id) }),
);

const SECTIONS = [
  "What was asked",
  "What was assumed",
  "Approaches weighed",
  "What ran",
  "What was produced",
  "What was revised",
  "What was NOT done",
];

export const trace = check(
  z.looseObject({
    explore_ran: z.boolean(),
    dag_stages: z.array(z.string()),
    sections: z.array(
      z.looseObject({ title: z.string(), body: z.optional(z.string()), stage_ids: z.optional(z.array(z.string())) }),
    ),
  }),
  ({ explore_ran, dag_stages, sections }) => {
    const due = SECTIONS.filter((title) => explore_ran || title !== "Approaches weighed");
    demand(
      quoted(sections.map(({ title }) => title)) === quoted(due),
      "sections.title",
      `expected ${quoted(due)}, in that order`,
    );
    const [ran, revised] = [due.indexOf("What ran"), due.indexOf("What was revised")];
    const missing = dag_stages.filter((id) => !sections[ran].stage_ids?.includes(id));
    demand(!missing.length, `sections.${ran}.stage_ids`, `must list every stage; add ${quoted(missing)}`);
    demand(
      sections[revised].body?.trim(),
      `sections.${revised}.body`,
      "must not be empty; if nothing was revised, say so",
    );
    return { section_count: sections.length, explore_ran };
  },
);
