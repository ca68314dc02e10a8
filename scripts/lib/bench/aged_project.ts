/** Makes up what a year of use leaves behind in a project, for the benchmark. */
import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "#kit/util/path.ts";

const MB = 2 ** 20;
const DAY_MS = 86_400_000;
const DAYS = 365;
const TELEMETRY_FILES = 8;
const RECORDS_IN_A_FOLDER = 1000;

function fill(path: string, record: object, bytes: number): void {
  const line = `${JSON.stringify(record)}\n`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, line.repeat(Math.ceil(bytes / line.length)));
}

/** A trace for each day, 60 MB of telemetry, full folders of small records, and a transcript of 100 MB. */
export function age(root: string, transcript: string): void {
  const common = { v: 1, actor: "user:bench", session: "earlier" };
  for (let day = 0; day < DAYS; day++) {
    const ts = new Date(Date.now() - day * DAY_MS).toISOString();
    const path = join(root, `state/trace/trace-${ts.slice(0, 10).replaceAll("-", "")}.jsonl`);
    fill(path, { ...common, ts, event: "gate_block", hook: "destructive_guard", target: "git clean -fd" }, 20_000);
  }
  for (let number = 1; number <= TELEMETRY_FILES; number++) {
    const record = { ...common, ts: new Date().toISOString(), event: "test_run", runner: "vitest", outcome: "passed" };
    fill(join(root, `state/telemetry/usage-00000${number}.jsonl`), record, (number < TELEMETRY_FILES ? 8 : 4) * MB);
  }
  for (const folder of ["calls", "advice", "nudges", "work", "transcript-cursors"]) {
    for (let index = 0; index < RECORDS_IN_A_FOLDER; index++) {
      const path = join(root, `state/${folder}/earlier-${index}.json`);
      fill(path, common, 1);
      // A call's record stays behind when its session is killed, here about three times a day.
      const written = new Date(Date.now() - (folder === "calls" ? index / RECORDS_IN_A_FOLDER * DAYS * DAY_MS : 0));
      utimesSync(path, written, written);
    }
  }
  fill(transcript, { type: "user", message: { role: "user", content: "x".repeat(2000) } }, 100 * MB);
}
