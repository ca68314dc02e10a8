/** A run's progress, in `state.json`. Only the script writes it, under a lock. */
import { peek, readText, removeFile, replaceFile } from "#kit/fs/files.ts";
import { takeLock } from "#kit/fs/locks.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import type { Phase, Spec } from "../spec/spec.ts";
import { RUNS } from "./scope.ts";

export const VERDICTS = ["accepted", "accepted_different_approach", "rejected", "cannot_judge"] as const;

export interface CheckResult {
  id: string;
  command: string;
  result: "passed" | "failed" | "unmeasured";
  detail?: string;
}

export interface Candidate {
  id: string;
  phase: string;
  /** The snapshot that is checked, refereed and landed. */
  commit: string;
  patchBytes: number;
  status: CheckResult["result"];
  why?: string;
  checks: CheckResult[];
  verdict?: typeof VERDICTS[number];
  reasons?: string[];
  /** How many referees gave each verdict, where they disagreed. */
  split?: Record<string, number>;
  /** Which start of a building phase made it. */
  round?: number;
  /** For a synthesis: the candidate that it started from, and the criteria on which it must be better. */
  mustBeat?: { candidate: string; on: string[] };
}

/** One agent's place in the open phase. */
export interface Seat {
  id: string;
  prompt: string;
  /** Its worktree or packet. */
  folder?: string;
  /** For a referee: the candidate behind each label. */
  labels?: Record<string, string>;
  /** The file in its packet that it answers in, unless that is a referee's `verdict.json`. */
  answerFile?: string;
  /** Its part in a pattern that has several. */
  role?: "for" | "against" | "judge" | "reread";
  /** For a reader: the index of its part of the sources. */
  part?: number;
  /** Where that is not the phase's. */
  agentType?: string;
}

export interface Run {
  /** In a run of version 1, a phase goes by its kind alone and no delegate is awaited. */
  version: 1 | 2;
  /** As it was when the run last opened. */
  spec: Spec;
  root: string;
  /** The way from the repository's top to `root`. */
  prefix: string;
  workFolder: string;
  openedAt: string;
  /** HEAD when the run opened. */
  start: string;
  /** `start` with the fixtures and groundwork so far. */
  base: string;
  /** The index of the open phase; past the end when all are closed. */
  at: number;
  /** What the open phase's worktrees started from. */
  from: string;
  seats: Seat[];
  candidates: Candidate[];
  closed: { phase: string; note: string }[];
  /** Why no further batch may be built. */
  tripped?: string;
  /** Counts the saved steps, so that a scope which lags behind shows. */
  step?: number;
  /** How many seats each phase has had. No name is given twice, as the guard binds a folder to its first agent. */
  seated?: Record<string, number>;
  round?: number;
  /** What stopped each of the last rounds of the run that this one supersedes. */
  earlierRounds?: string[];
  /** Uncommitted tests that are part of `base`, from `root`. */
  carried?: string[];
  /** What each read-only, calibrating or matrix phase has found. */
  findings?: Record<string, unknown>;
  /** Delegates that the run goes on without. */
  waived?: string[];
  /** Why it halted, each time that it was then reopened. */
  halts?: string[];
  /** Set before the branch moves, so that an interrupted landing can be finished. */
  landing?: { candidate: string; commit: string };
}

/** The run cannot go on, and is to be ended. */
export class Halt extends Error {}

export const phaseOf = (run: Run): Phase | undefined => run.spec.phases[run.at];
export const passed = (run: Run): Candidate[] => run.candidates.filter(({ status }) => status === "passed");
export const isUnjudged = ({ verdict }: Candidate): boolean => !verdict || verdict === "cannot_judge";
/** It has passed the checks, and no referee has turned it down. */
export const isAlive = (candidate: Candidate): boolean =>
  candidate.status === "passed" && (isUnjudged(candidate) || candidate.verdict === "accepted");

export const folderOf = ({ root, spec }: Pick<Run, "root" | "spec">): string => join(root, RUNS, spec.runId);
export const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
export const saveRun = (run: Run): void => replaceFile(join(folderOf(run), "state.json"), asJson(run));

/** The files that the agents of a phase must leave alone. A fixture writes those of the spec itself. */
export const ownedIn = (
  { spec, carried = [] }: Run,
  phase: Phase | undefined,
): string[] => [...spec.refereeOwned ?? [], ...phase?.kind === "referee-fixture" ? [] : carried];

export function keepFinding(run: Run, phase: Phase, finding: object): void {
  run.findings = { ...run.findings, [phase.id]: finding };
}

export function loadRun(root: string, runId: string): Run | undefined {
  const file = join(root, RUNS, runId, "state.json");
  try {
    const run: Run | null = JSON.parse(readText(file) ?? "null");
    if (run && (![1, 2].includes(run.version) || run.spec.runId !== runId)) {
      throw new Error("it is not version 1 or 2 of this run");
    }
    return run ? { ...run, root } : undefined;
  } catch (error) {
    throw new Refusal(`${file}: ${messageOf(error)}`);
  }
}

/** Those that may land, the best first: a later phase's before an earlier one's, then the smaller change. */
export function landable({ spec, candidates }: Run): Candidate[] {
  const needsVerdict = spec.phases.some(({ kind }) => kind === "fanout-blind");
  const order = ({ phase }: Candidate): number => spec.phases.findIndex(({ id }) => id === phase);
  return candidates.filter(({ status, verdict }) => status === "passed" && (!needsVerdict || verdict === "accepted"))
    .sort((a, b) => order(b) - order(a) || a.patchBytes - b.patchBytes);
}

/** One step at a time. The lock of a process that has died is taken over. */
export async function locked<T>(root: string, work: () => T | Promise<T>): Promise<T> {
  const file = join(root, RUNS, "run.lock");
  if (!takeLock(file)) {
    throw new Refusal(`process ${peek(file)} is working on this run. Wait for it, or delete ${file} if it is not.`);
  }
  try {
    return await work();
  } finally {
    removeFile(file);
  }
}
