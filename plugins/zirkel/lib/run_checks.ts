/** The verbs that read and write runs. */
import { randomUUID } from "node:crypto";
import { filled, z } from "#kit/formats/schema.ts";
import { retention, sweep } from "#kit/project/records.ts";
import { UsageError } from "#kit/util/errors.ts";
import { basename, dirname, relative, resolve } from "#kit/util/path.ts";
import { mask } from "#kit/util/secrets.ts";
import { PHASES } from "./bounds.ts";
import { branchScores, overruleSchema } from "./branches.ts";
import { type Check, check, demand, type Folders } from "./check.ts";
import { append, noteSolving, progressOf, solvingIn } from "./records.ts";
import { masked } from "./sections.ts";
import {
  findState,
  FOLDER,
  outputFolder,
  ownPath,
  readState,
  runId,
  stateCheck,
  stateFile,
  statePath,
  writeState,
} from "./state.ts";

const SESSION_RECORDS = retention("sessions", { days: 30 });

export interface Given {
  session?: string;
  run?: string;
  from?: string;
  to?: string;
  outputDir?: string;
}

const task = z.looseObject({ raw_task: filled() });
const nothing = z.looseObject({});

export function runChecks({ session, run, from, to, outputDir }: Given): Record<string, Check<unknown, object>> {
  const shown = (file: string, { cwd }: Folders): string => relative(cwd, file);
  return {
    "state-write": {
      schema: stateCheck.schema,
      run(state, place): object {
        stateCheck.run(state, place);
        demand(to?.endsWith(".json") ?? true, "--to", "expected a name that ends in .json, such as runs/r1/state.json");
        const file = statePath(place, to ?? (run ? `runs/${run}/state.json` : "state.json"), outputDir);
        writeState(file, state, place);
        return { written: shown(file, place) };
      },
    },
    "state-read": check(nothing, (_, place) => {
      if (!from && !run) throw new UsageError("state-read needs --from <file> or --run <id>");
      const state = readState(from ? resolve(place.cwd, from) : stateFile(place, run!), place);
      return { valid: true, phase: state.phase, explore_ran: state.explore_ran, state };
    }),
    "state-find": check(task, ({ raw_task }, place) => {
      const { file, state, skipped } = findState(
        raw_task,
        place,
        outputDir ? [outputFolder(place, outputDir)] : undefined,
      );
      return {
        found: !!file,
        path: file && shown(file, place),
        state,
        skipped: skipped.length ? skipped.map((each) => shown(each, place)) : undefined,
      };
    }),
    "solve-begin": check(nothing, (_, place) => {
      if (!session) throw new UsageError("solve-begin needs --session <id>");
      noteSolving(place, session, { at: Date.now() });
      sweep({ state: resolve(place.root, FOLDER) }, SESSION_RECORDS);
      return { watched: true };
    }),
    "run-start": check(
      z.looseObject({ raw_task: filled(), fresh: z.optional(z.boolean()) }),
      ({ raw_task, fresh }, place) => {
        const file = fresh ? undefined : findState(mask(raw_task), place).file;
        const run_id = file ? basename(dirname(file)) : run ?? randomUUID();
        if (!file) {
          writeState(ownPath(place, `runs/${run_id}/state.json`), {
            run_id,
            raw_task: mask(raw_task),
            phase: PHASES[0],
            explore_ran: false,
          }, place);
        }
        if (session) noteSolving(place, session, { at: solvingIn(place, session)?.at ?? Date.now(), run: run_id });
        return { run_id, resumed: !!file, ...progressOf(place, run_id) };
      },
    ),
    overrule: check(overruleSchema, ({ branch, reason }, place) => {
      if (!run) throw new UsageError("overrule needs --run <id>");
      const file = ownPath(place, ".", relative(place.root, stateFile(place, run)));
      const state = readState(file, place);
      demand(state.explore?.branches, "run", "it has no branches; run branch-scores first");
      const winner = branchScores.run({ branches: state.explore.branches }, place).selected;
      // Choosing the winner takes an earlier overrule back.
      const overrule = branch === winner ? undefined : masked({ branch, reason });
      writeState(file, { ...state, explore: { ...state.explore, overrule } }, place);
      return { selected: branch, winner, overruled: !!overrule, decompose_again: !!state.dag };
    }),
    "run-event": check(
      z.looseObject({
        run_id: runId,
        phase: z.enum(PHASES),
        status: z.enum(["opened", "closed", "halted"]),
        reason: z.optional(filled()),
        detail: z.optional(z.unknown()),
      }),
      ({ run_id, phase, status, reason, detail }, place) => {
        demand(status !== "halted" || reason, "reason", "is missing; a halted phase must say why");
        const ids = {
          trace_id: run_id,
          span_id: randomUUID(),
          parent_span_id: run_id,
          span: `phase ${phase}`,
          node_id: phase,
        };
        const record = masked({ v: 1, ts: new Date().toISOString(), ...ids, status, reason, detail });
        append(place, run_id, "run.jsonl", record);
        const solving = solvingIn(place, session);
        if (solving) noteSolving(place, session!, { ...solving, halted: status === "halted" });
        return {
          recorded: true,
          record,
          next: status === "closed" ? PHASES[PHASES.indexOf(phase) + 1] ?? null : phase,
        };
      },
    ),
  };
}
