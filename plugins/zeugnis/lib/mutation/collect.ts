/** Turns a copy's output into results. */
import { peek } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { relative } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import { adapterNamed } from "./adapters.ts";
import { markerOf, restoreSources, strip } from "./copies.ts";
import { countsOf, type Kind, type Results, type RunRecord } from "./formats.ts";
import { maskCode } from "../languages/mask_code.ts";
import { type Effort, recheck } from "./recheck.ts";
import { copyPath, isRunning, readResults, readRunRecord, recordPath, type Run, writeRecord } from "./runs.ts";

const MAX_LOG_BYTES = 2 ** 25;

function problemOf(run: Run, { state, exit, timeBoxSeconds }: RunRecord, log: string): string | undefined {
  if (state === "finished") return undefined;
  if (state === "timedOut") return `the time box of ${timeBoxSeconds} s ended it`;
  if (state === "running") return "its process was killed";
  return `the tool failed (${exit === undefined ? "killed" : `exit ${exit}`}): ${lastWords(run, log)}`;
}

/** What the tool's log says went wrong, and where to read more. */
function lastWords(run: Run, log: string): string {
  const lines = (peek(log, MAX_LOG_BYTES) ?? "").trim().split(/[\r\n]+/);
  const at = lines.findIndex((line) => /\berror\b|^FAILED |^Stopping early/i.test(line));
  const said = (at < 0 ? lines.slice(-3) : lines.slice(at, at + 3)).join(" ").replace(/([=_!])\1{3,}/g, "").replace(
    /\s+/g,
    " ",
  );
  return `${excerpt(said.trim(), 400)}; see ${relative(run.root, log)}`;
}

export async function collect(
  run: Run,
  kind: Kind,
  name: string,
  effort: Effort,
  keepsCopy: boolean,
): Promise<Results> {
  const record = readRunRecord(run, kind, name);
  if (isRunning(record)) {
    throw new Refusal(`The shard ${name} is still running, as process ${record!.pid}. Wait for it.`);
  }
  const earlier = readResults(run, kind, name);
  // Asking for more re-checks is the one reason to collect again.
  if (earlier && effort.survivors === undefined) return earlier;
  if (!record) throw new Refusal(`The shard ${name} has not been run. Use run-shard first.`);
  const copy = copyPath(run, kind, name);
  const marker = markerOf(copy);
  const { shard } = marker;
  const adapter = adapterNamed(shard.tool);
  if (earlier && kind === "remeasure") throw new Refusal(`The re-measure of ${name} has been collected already.`);
  restoreSources({ root: run.root, copy, shard, env: run.env });
  const reading = await adapter.read(copy, shard);
  const mutants = (reading?.mutants ?? [])
    .filter(({ file, line }) => shard.lines?.[file]?.some(([first, last]) => line >= first && line <= last) ?? true)
    .sort((a, b) =>
      a.file === b.file ? a.edit.start - b.edit.start || (a.id < b.id ? -1 : 1) : a.file < b.file ? -1 : 1
    );
  const first = kind === "remeasure" ? readResults(run, "shard", name)?.mutants ?? [] : [];
  const misjudged = new Map(first.map(({ id, toolStatus }) => [id, toolStatus]));
  for (const mutant of mutants) {
    mutant.diff = maskCode(mutant.diff);
    if (misjudged.get(mutant.id) === mutant.status) {
      mutant.suspect ??= "the tool was wrong about it in the first measure";
    }
  }
  const toolMs = record.ms ?? 0;
  const checked = await recheck(run, { marker, from: copy, toolMs }, mutants, effort);
  const counts = countsOf(mutants);
  const open = counts.notChecked + counts.interrupted;
  const log = recordPath(run, `${kind}-${name}.log`);
  const failure = problemOf(run, record, log);
  const why = open < counts.total || record.state === "timedOut"
    ? ""
    : `. The tool stopped before its first mutant${
      failure ? "" : `: ${lastWords(run, log)}`
    }. Name the tests to run with --test <path>`;
  const problems = [
    failure ?? (reading ? "" : "the tool left no output"),
    open ? `${open} of ${counts.total} mutants were not checked${why}` : "",
    ...checked.problems,
  ].filter(Boolean);
  const results: Results = {
    schema: "zeugnis/mutation-results/1",
    runId: run.id,
    kind,
    shard,
    tool: shard.tool,
    toolVersion: marker.toolVersion,
    copy: relative(run.root, copy),
    overlay: marker.overlay,
    complete: problems.length === 0,
    problems,
    counts,
    rechecks: checked.rechecks,
    toolMs,
    unmeasured: reading?.unmeasured ?? [],
    mutants,
  };
  writeRecord(run, `${kind}-${name}.results.json`, results);
  if (!keepsCopy) strip(copy, [...shard.files, ...adapter.outputs(shard)]);
  return results;
}
