import { type Detailed, guardSelftest } from "#kit/guard_cases.ts";
import { hook } from "./solve_guard.ts";

const STOP = { hook_event_name: "Stop", last_assistant_message: "Done." };
const stage = (id: string): object => ({ id, name: id, input_contract: "x", output_contract: "y", dependsOn: [] });
const passed = (check: string, ...names: string[]): string =>
  `${JSON.stringify({ v: 1, ts: "", check, input: "", names })}\n`;

function run(blocking: boolean, checks: string): Record<string, string> {
  const clarify = { flagged_uncertainties: [{ element: "x", confidence: 95, blocking }] };
  return {
    ".zirkel/sessions/s.json": '{ "v": 1, "at": 1, "run": "r" }',
    ".zirkel/runs/r/state.json": JSON.stringify({
      run_id: "r",
      raw_task: "t",
      phase: "Done",
      explore_ran: false,
      clarify,
      dag: { stages: [stage("a"), stage("b")] },
    }),
    ".zirkel/runs/r/checks.jsonl": checks,
  };
}

const stop = (name: string, more: object): Detailed => ({ name, call: { ...STOP, ...more } });

guardSelftest(import.meta, hook, {
  files: { ".zirkel/sessions/s.json": '{ "v": 1, "at": 1 }' },
  deny: [
    { name: "the guard never called", call: STOP, says: "run-start" },
    {
      name: "a stage never dispatched",
      call: STOP,
      files: run(false, passed("stage-dispatch", "a") + passed("revise-plan")),
      says: "for Execute (stage-dispatch).",
    },
    {
      name: "a due fix never reported",
      call: STOP,
      files: run(false, passed("stage-dispatch", "a", "b") + passed("revise-plan", "tone")),
      says: "Revise",
    },
    stop("a question that was answered further up", {
      last_assistant_message: "Which one? The first.\n\nIt is built.",
    }),
  ],
  pass: [
    { name: "a whole run", call: STOP, files: run(false, passed("stage-dispatch", "a", "b") + passed("revise-plan")) },
    { name: "a pause", call: STOP, files: run(true, "") },
    { name: "a later turn", call: STOP, before: (_, send) => send({ ...STOP, stop_hook_active: true }) },
    stop("a question to the user", { last_assistant_message: "Which store?\n\n1. Redis\n2. Files\n" }),
    stop("agents at work", { background_tasks: [{ id: "1" }] }),
    stop("another session", { session_id: "other" }),
  ],
  sabotages: [
    { edit: ["paused || ", ""], breaks: ["a pause"] },
    { edit: ["effects: [markHeld]", "effects: []"], breaks: ["a later turn"] },
    { edit: [" || waitsFor", ""], breaks: ["agents at work"] },
    { edit: ["ASKS.test(", "/^$/.test("], breaks: ["a question to the user"] },
  ],
});
