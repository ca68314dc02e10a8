/** What holds for a check that is part of a run: the order of phases, the pause, and the caps on revisions and investigations. */
import { sha256 } from "#kit/util/hash.ts";
import { relative } from "#kit/util/path.ts";
import { MAX_CYCLES, PHASES } from "./bounds.ts";
import { demand, type Folders, quoted } from "./check.ts";
import { append, CHECK_OF, type Passed, passedIn, progressOf } from "./records.ts";
import { actionKey, demandNewSteps } from "./reasoning.ts";
import { type Fields, masked, SECTIONS, stagesOf } from "./sections.ts";
import { ownPath, stateFile, writeState } from "./state.ts";

const digest = (text: unknown): string => sha256(actionKey(String(text))).slice(0, 16);

function namesOf(check: string, input: Fields, result: Fields): string[] {
  if (check === "investigate") {
    return (input.steps as Fields[]).map(({ action }) => `${digest(input.question)} ${digest(action)}`);
  }
  const list = check === "revise-plan"
    ? result.revise
    : check === "revise-report"
    ? (input.plan as Fields).revise
    : result.dispatched;
  return ((list ?? []) as Fields[]).map(({ criterion, stage }) => String(criterion ?? stage));
}

function demandCycleLeft(record: Passed, earlier: Passed[]): void {
  const revisions = earlier.filter(({ check }) => check.startsWith("revise-"));
  const last = revisions.at(-1);
  // Sending the last report again is no new cycle.
  const isRepeat = ({ input }: Passed, before: Passed | undefined): boolean => before?.input === input;
  if (record.check === "revise-report" && isRepeat(record, last)) return;
  const cycles =
    revisions.filter((each, index) =>
      each.check === "revise-report" && each.names.length && !isRepeat(each, revisions[index - 1])
    ).length;
  const field = record.check === "revise-plan" ? "criteria" : "changes";
  demand(
    cycles < MAX_CYCLES || !record.names.length,
    field,
    `this run has used its ${MAX_CYCLES} revision cycles; stop, and tell the user that ${
      quoted(record.names)
    } is still weak`,
  );
  if (record.check !== "revise-report" || last?.check !== "revise-plan") return;
  demand(
    last.names.every((name) => record.names.includes(name)),
    "plan.revise",
    `the run's recorded plan has ${quoted(last.names)}; report on that plan`,
  );
}

/** Records a check that has passed by itself, or throws the Violation that the run's records show. */
export function recordInRun(place: Folders, run: string, check: string, input: Fields, result: Fields): Fields {
  const { state, unchecked, paused } = progressOf(place, run);
  const phase = check === "revise-report" ? "Revise" : PHASES.find((each) => CHECK_OF[each] === check);
  const record: Passed = {
    v: 1,
    ts: new Date().toISOString(),
    check,
    input: sha256(JSON.stringify(input)).slice(0, 16),
    names: namesOf(check, input, result),
  };
  if (state && phase && phase !== "Clarify") {
    demand(
      !paused,
      "run",
      "it is paused on a blocking uncertainty; ask the user, then run clarify again with their answer",
    );
    const skipped = unchecked.filter((each) => PHASES.indexOf(each) < PHASES.indexOf(phase));
    demand(
      !skipped.length,
      "run",
      `${skipped.join(", ")} has no recorded check; run ${CHECK_OF[skipped[0]]} first${
        skipped[0] === "Execute" ? ", for every stage" : ""
      }`,
    );
  }
  if (phase === "Revise") demandCycleLeft(record, passedIn(place, run));
  if (check === "investigate") {
    const earlier = passedIn(place, run).flatMap((each) => each.check === check ? each.names : []);
    const steps_left = demandNewSteps(earlier.filter((name) => name.startsWith(digest(input.question))), record.names);
    append(place, run, "checks.jsonl", record);
    return { run_id: run, steps_left };
  }
  demand(state || check !== "stage-output", "run", `${run} has no state to keep an output in; use run-start first`);
  const { run_id: _, ...given } = input;
  const sections = state && Object.hasOwn(SECTIONS, check) && SECTIONS[check](state, masked(given));
  append(place, run, "checks.jsonl", record);
  if (!sections) return { run_id: run };
  const file = ownPath(place, ".", relative(place.root, stateFile(place, run)));
  const kept = { ...state, ...sections, phase: phase ?? state.phase };
  writeState(file, kept, place);
  const after = progressOf(place, run);
  if (!after.unchecked.length) writeState(file, { ...kept, phase: "Done" }, place);
  const without_output = stagesOf(kept).filter(({ output }) => !output).map(({ id }) => id);
  return {
    run_id: run,
    paused: after.paused,
    unchecked: after.unchecked,
    ...without_output.length && { without_output },
  };
}
