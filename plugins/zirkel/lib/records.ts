/** A run's own records of the checks that it has passed, and which run each session is solving. */
import { mkdirSync } from "node:fs";
import { type Infer, problemsOf, type Schema, z } from "#kit/formats/schema.ts";
import { appendLine, exists, readText, replaceFile } from "#kit/fs/files.ts";
import { dirname, join } from "#kit/util/path.ts";
import { PHASES } from "./bounds.ts";
import type { Folders } from "./check.ts";
import { clarify } from "./planning.ts";
import { FOLDER, ownPath, readState, type State, stateFile } from "./state.ts";

export const SESSIONS = `${FOLDER}/sessions`;

export type Phase = typeof PHASES[number];

export const CHECK_OF: Record<Phase, string> = {
  Clarify: "clarify",
  Explore: "branch-scores",
  Decompose: "decompose",
  Execute: "stage-dispatch",
  Revise: "revise-plan",
};

const passedSchema = z.object({
  v: z.literal(1),
  ts: z.string(),
  check: z.string(),
  /** Tells a second sending of one input from a new one. */
  input: z.string(),
  /** The criteria that a revision must fix, the stages that were dispatched, or an investigation's actions. */
  names: z.array(z.string()),
});

const sessionSchema = z.object({
  v: z.literal(1),
  at: z.number(),
  run: z.optional(z.string()),
  halted: z.optional(z.boolean()),
});

export type Passed = Infer<typeof passedSchema>;
export type Solving = Infer<typeof sessionSchema>;

function parsed<T>(schema: Schema<T>, text: string): T[] {
  try {
    const value = JSON.parse(text);
    return problemsOf(schema, value).length ? [] : [value];
  } catch {
    // A torn line records no check.
    return [];
  }
}

export function append(place: Folders, run: string, name: string, record: object): void {
  const file = ownPath(place, `runs/${run}/${name}`);
  mkdirSync(dirname(file), { recursive: true });
  appendLine(file, JSON.stringify(record));
}

export function passedIn({ root }: Folders, run: string): Passed[] {
  return (readText(join(root, FOLDER, "runs", run, "checks.jsonl")) ?? "").split("\n").flatMap((line) =>
    parsed(passedSchema, line)
  );
}

const sessionFile = (session: string): string => `sessions/${session.replace(/[^\w-]/g, "_")}.json`;

export function solvingIn({ root }: Folders, session: string | undefined): Solving | undefined {
  return session ? parsed(sessionSchema, readText(join(root, FOLDER, sessionFile(session))) ?? "")[0] : undefined;
}

export function noteSolving(place: Folders, session: string, solving: Omit<Solving, "v">): void {
  replaceFile(ownPath(place, sessionFile(session)), JSON.stringify({ v: 1, ...solving }));
}

export interface Progress {
  state?: State;
  /** The phases without a recorded check. Explore is one only when the state says that it ran. */
  unchecked: Phase[];
  /** A blocking uncertainty waits for the user's answer. */
  paused: boolean;
}

export function progressOf(place: Folders, run: string): Progress {
  const file = stateFile(place, run);
  const state = exists(file) ? readState(file, place) : undefined;
  const passed = passedIn(place, run);
  const dispatched = passed.filter(({ check }) => check === CHECK_OF.Execute).flatMap(({ names }) => names);
  const stages = state?.dag?.stages as { id: string }[] | undefined;
  const revision = passed.findLast(({ check }) => check.startsWith("revise-"));
  const { flagged_uncertainties, known_facts } = state?.clarify ?? {};
  // The state's sections have just passed their checks again, by being read.
  const done: Record<Phase, unknown> = {
    Clarify: flagged_uncertainties ?? known_facts,
    Explore: !state?.explore_ran || state.explore?.branches,
    Decompose: stages,
    Execute: stages?.every(({ id }) => dispatched.includes(id)),
    Revise: revision && (revision.check === "revise-report" || revision.names.length === 0),
  };
  const paused = !!done.Clarify && clarify.run({ flagged_uncertainties, known_facts }, place).must_pause;
  return { state, unchecked: PHASES.filter((phase) => !done[phase]), paused };
}
