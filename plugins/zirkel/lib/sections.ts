/** What a passed check leaves in its run's state. */
import { isObject } from "#kit/formats/schema.ts";
import { mask } from "#kit/util/secrets.ts";
import { demand, quoted } from "./check.ts";
import type { State } from "./state.ts";

export type Fields = Record<string, unknown>;

export const masked = <T>(value: T): T =>
  JSON.parse(JSON.stringify(value), (_, each) => typeof each === "string" ? mask(each) : each);

const listIn = (section: unknown, key: string): Fields[] =>
  isObject(section) && Array.isArray(section[key]) ? section[key].filter(isObject) : [];

const withList = (section: unknown, key: string, list: Fields[]): Fields => ({
  ...isObject(section) && section,
  [key]: list,
});

export const stagesOf = ({ execute }: State): Fields[] => listIn(execute, "stages");

function withStages(state: State, changes: Fields[]): Fields {
  const stages = new Map(stagesOf(state).map((stage) => [stage.id, stage]));
  for (const change of changes) stages.set(change.id, { revisions: [], ...stages.get(change.id), ...change });
  return { execute: withList(state.execute, "stages", [...stages.values()]) };
}

function demandStages(state: State, ids: unknown[], field: string): void {
  const known = [...stagesOf(state), ...listIn(state.dag, "stages")].map(({ id }) => id);
  const unknown = ids.filter((id) => !known.includes(id));
  demand(
    !unknown.length,
    field,
    `${quoted(unknown)} is no stage of this run; it has ${quoted([...new Set(known)]) || "none yet"}`,
  );
}

/** A plan opens a cycle, and its report completes it. A second plan or report for one cycle replaces the first. */
function withCycle(state: State, fields: Fields): Fields {
  const cycles = listIn(state.revise, "cycles");
  const last = cycles.at(-1);
  const continues = last && (!last.changes || JSON.stringify(last.changes) === JSON.stringify(fields.changes));
  const all = continues ? [...cycles.slice(0, -1), { ...last, ...fields }] : [...cycles, fields];
  const changes = all.flatMap((cycle) => listIn(cycle, "changes"));
  const revised = [...new Set(changes.map(({ stage }) => stage))].filter((id) =>
    stagesOf(state).some((each) => each.id === id)
  )
    .map((id) => ({
      id,
      revisions: changes.filter(({ stage }) => stage === id).map(({ stage: _, ...change }) => change),
    }));
  return { revise: withList(state.revise, "cycles", all), ...revised.length && withStages(state, revised) };
}

/** For each check, the sections that it replaces. */
export const SECTIONS: Record<string, (state: State, input: Fields) => Fields> = {
  clarify: (_, clarify) => ({ clarify }),
  "branch-scores"(state, explore) {
    const overrule = state.explore?.overrule;
    const stands = isObject(overrule) && listIn(explore, "branches").some(({ name }) => name === overrule.branch);
    return { explore: { ...explore, ...stands && { overrule } }, explore_ran: true };
  },
  decompose(state, dag) {
    const kept = stagesOf(state).filter(({ id }) => listIn(dag, "stages").some((stage) => stage.id === id));
    return { dag, ...stagesOf(state).length && { execute: withList(state.execute, "stages", kept) } };
  },
  "stage-dispatch": (state, input) =>
    withStages(state, listIn(input, "stages").map(({ id, mode, output }) => ({ id, mode, ...!!output && { output } }))),
  "stage-output"(state, input) {
    const stages = listIn(input, "stages").map(({ id, output }) => ({ id, output }));
    demandStages(state, stages.map(({ id }) => id), "stages.id");
    return withStages(state, stages);
  },
  "revise-plan": (state, { criteria }) => withCycle(state, { criteria }),
  "revise-report": (state, { changes }) => withCycle(state, { changes }),
};
