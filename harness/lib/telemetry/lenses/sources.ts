/** Streams the records of telemetry and the trace, an older harness's included, and says what it could not read. */
import { readdirSync } from "node:fs";
import { statOf } from "#kit/fs/files.ts";
import { readLines } from "#kit/fs/lines.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { errorCode, messageOf } from "#kit/util/errors.ts";
import { join, resolve } from "#kit/util/path.ts";
import { plural } from "#kit/util/text.ts";
import { serialOf } from "../usage_log.ts";
import { shown } from "./counting.ts";
import type { LensInput, LoggedEvent } from "./lens.ts";

const OLD_FOLDERS = ["state", "harness/state", ".harness/state", "harness-old/state"];
const PROOF_SESSION = "riegel-install-proof";

/** For each of the older harness's files, what its records lack of today's. */
const OLD_FILES = new Map<string, (entry: LoggedEvent) => Partial<LoggedEvent>>([
  [
    "invocations",
    ({ via }) => ({ event: "skill_invocation", via: /prompt|typed|slash/i.test(`${via}`) ? "typed" : "called" }),
  ],
  ["hook-telemetry", ({ script, exit }) => ({
    event: "script_run",
    script: `${script ?? "unknown"}`.replace(/^.*\//, ""),
    outcome: typeof exit !== "number" ? "unknown" : exit ? "failed" : "passed",
  })],
  ["sessions", () => ({ event: "session_summary" })],
  ["subagent-outcomes", () => ({ event: "subagent_outcome" })],
]);

function parsed(line: string): LoggedEvent | undefined {
  try {
    const entry = JSON.parse(line[0] === "\ufeff" ? line.slice(1) : line);
    // Times in this one form compare as text. Any other is converted, or throws.
    if (entry.ts.length !== 24 || entry.ts[23] !== "Z") entry.ts = new Date(entry.ts).toISOString();
    if (typeof entry.session !== "string") entry.session = "";
    if (typeof entry.actor !== "string") entry.actor = "unknown";
    return entry;
  } catch {
    return undefined;
  }
}

/** Oldest first: a `.bak` precedes its file. */
function filesIn(folder: string, gaps: string[]): string[] {
  try {
    return readdirSync(folder).filter((name) => /\.(?:jsonl|bak)$/.test(name)).sort((a, b) =>
      +b.endsWith(".bak") - +a.endsWith(".bak") || (a < b ? -1 : 1)
    );
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "")) {
      gaps.push(`${shown(folder)}: could not be read (${errorCode(error)})`);
    }
    return [];
  }
}

export function readRecords(
  scope: LensInput,
  onEntry: (entry: LoggedEvent, isTrace: boolean) => void,
): { records: number; gaps: string[] } {
  const { project, env, since, cwd } = scope;
  const named = [scope.option("state") && resolve(cwd, scope.option("state")!), env.HARNESS_STATE_DIR];
  const others = [...named, ...OLD_FOLDERS].flatMap((folder) => folder ? realPath(resolve(project.root, folder)) : []);
  const own = realPath(project.state);
  const gaps: string[] = [];
  let [records, torn, newer] = [0, 0, 0];

  /** Returns the time of the first record. */
  const read = (
    file: string,
    isTrace: boolean,
    translate?: (entry: LoggedEvent) => Partial<LoggedEvent>,
  ): string | undefined => {
    let first: string | undefined;
    try {
      const stat = statOf(file);
      if (!stat?.isFile()) throw new Error("it is not a file");
      if (stat.mtimeMs < Date.parse(since)) return stat.mtime.toISOString();
      const end = readLines(file, (line) => {
        const entry = parsed(line);
        if (entry && translate) Object.assign(entry, translate(entry));
        if (typeof entry?.event !== "string") return void (line.trim() && torn++);
        first ??= entry.ts;
        if (entry.ts < since || entry.session === PROOF_SESSION) return;
        if (typeof entry.v === "number" && entry.v > 1) return void newer++;
        records++;
        onEntry(entry, isTrace);
      });
      if (end < stat.size) torn++;
    } catch (error) {
      gaps.push(`${shown(file)}: could not be read (${shown(messageOf(error))})`);
    }
    return first;
  };

  for (const state of new Set([...others.filter((folder) => folder !== own), own])) {
    const [usage, trace] = [join(state, "telemetry"), join(state, "trace")];
    let previous = 0;
    for (const name of filesIn(usage, gaps)) {
      const [serial, translate] = [serialOf(name), OLD_FILES.get(name.split(".")[0])];
      if (!serial && !translate) {
        gaps.push(`telemetry/${shown(name)}: no lens reads this kind of record`);
        continue;
      }
      const first = read(join(usage, name), false, translate);
      if ((serial ? serial > previous + 1 : name.endsWith(".bak")) && first && first > since) {
        gaps.push(
          `days rotated away: records before ${first.slice(0, 10)} ${serial ? "are" : "may be"} gone (${name})`,
        );
      }
      previous = serial || previous;
    }
    for (const name of filesIn(trace, gaps)) read(join(trace, name), true);
  }
  if (torn) gaps.push(`${plural(torn, "torn or malformed line")}, skipped`);
  if (newer) gaps.push(`${plural(newer, "record")} in a newer format, skipped`);
  if (!records) gaps.push(`anything: there are no records from the last ${plural(scope.days, "day")}`);
  return { records, gaps };
}
