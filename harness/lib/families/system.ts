/** All that system_guard judges by. It is loaded only for a call that may concern it. */
import type { Call, Verdict } from "#kit/hook.ts";
import type { Family } from "../packs/family.ts";
import { judgeRuns } from "../packs/judge.ts";
import type { PlacedRun } from "../packs/runs.ts";
import { DOWNLOADS } from "./downloads.ts";
import { MACHINE } from "./machine.ts";
import { PROCESSES } from "./processes.ts";
import { judgeFiles, MODES } from "./user_files.ts";

export const SYSTEM: Family = [...DOWNLOADS, ...PROCESSES, ...MACHINE, ...MODES];

export const judgeCommands = (due: PlacedRun[], runs: PlacedRun[], call: Call): Verdict[] => [
  ...judgeRuns(SYSTEM, due, runs, call),
  ...judgeFiles(call),
];
