/** A summary in words, and the files of the last step. */
import { mdTable, mdText } from "#kit/report/markdown.ts";
import { relative } from "#kit/util/path.ts";
import { readLedger } from "../cycle/ledger.ts";
import { HARDEN } from "../cycle/passes.ts";
import { writeOutput } from "../output.ts";
import {
  type Counts,
  isAlive,
  isCaught,
  percent,
  type Rechecks,
  REPORT_FILE,
  STATUSES,
  type Summary,
  SUMMARY_FILE,
} from "./formats.ts";
import { recordPath, type Run, writeRecord } from "./runs.ts";

const MAX_LISTED = 200;

const caught = (counts: Counts): number => STATUSES.filter(isCaught).reduce((sum, status) => sum + counts[status], 0);
const OTHERS = STATUSES.filter((status) => !isCaught(status) && !isAlive(status));

export function countsLine(counts: Counts): string {
  const beside = [
    `${counts.noTests} untested`,
    ...OTHERS.filter((status) => counts[status]).map((status) => `${counts[status]} ${status}`),
  ];
  const hung = counts.timeout ? `, ${counts.timeout} of them by timeout` : "";
  return `score ${percent(counts)} (${caught(counts)} caught${hung}; ${counts.survived} survived); beside it: ${
    beside.join(", ")
  }`;
}

export const rechecksLine = ({ suspects, survivors, kills, overturned }: Rechecks): string =>
  `Re-checked without the tool: ${suspects} doubtful, ${survivors} other surviving and ${kills} caught mutants; it was wrong about ${overturned}.`;

export function verdictLines(summary: Summary): string[] {
  const isRemeasured = summary.shards.some(({ remeasured }) => remeasured);
  return [
    ...summary.shards.flatMap(({ name, problems }) => problems.map((problem) => `INCOMPLETE, ${name}: ${problem}.`)),
    `${isRemeasured ? "Before" : "Measured"}: ${countsLine(summary.before)}.`,
    ...isRemeasured ? [`After: ${countsLine(summary.after)}.`] : [],
    `Proven kills: ${summary.kills.length}. Judged equivalent: ${summary.equivalents.length}. ` +
    `Rejected claims: ${summary.rejected.length}. Alive and reached by no lane: ${summary.unreached}.`,
    rechecksLine(summary.rechecks),
    ...summary.modules.filter(({ after }) => after.score === 1 && after.noTests)
      .map(({ module, after }) => `${module} scores 100%, but no test reaches ${after.noTests} of its mutants.`),
  ];
}

function section(title: string, heads: string[], rows: (string | number)[][]): string[] {
  return rows.length ? [`## ${title}`, mdTable(heads, rows)] : [];
}

function fenced(diff: string): string {
  const fence = "`".repeat(Math.max(2, ...[...diff.matchAll(/`+/g)].map(([ticks]) => ticks.length)) + 1);
  return `${fence}diff\n${diff}\n${fence}`;
}

function markdownOf(summary: Summary): string {
  const alive = summary.modules.flatMap((module) => module.alive);
  const at = ({ file, line }: { file: string; line?: number }): string => line ? `${file}:${line}` : file;
  return [
    "# Mutation hardening",
    `Run ${mdText(summary.runId)}${
      summary.tool && `, with ${mdText(summary.tool)}`
    }. The score is caught / (caught + survived); equivalents stay in it.`,
    verdictLines(summary).map((line) => `- ${mdText(line)}`).join("\n"),
    ...section(
      "Modules",
      ["module", "before", "after", "caught", "survived", "untested", "other", "proven kills", "unreached"],
      summary.modules.map(({ module, before, after, killed, unreached }) => [
        module,
        percent(before),
        percent(after),
        caught(after),
        after.survived,
        after.noTests,
        OTHERS.reduce((sum, status) => sum + after[status], 0),
        killed.length,
        unreached,
      ]),
    ),
    ...section(
      "Rejected claims",
      ["mutant", "claim", "why"],
      summary.rejected.map((each) => [each.mutantId, each.claim, each.reason]),
    ),
    ...section(
      "Proven kills",
      ["mutant", "at", "kind", "test"],
      summary.kills.map((each) => [each.id, at(each), each.kind, each.testFile]),
    ),
    ...section(
      "Judged equivalent",
      ["mutant", "at", "reason"],
      summary.equivalents.map((each) => [each.id, at(each), each.reason]),
    ),
    ...section(
      "Lanes",
      ["lane", "budget", "reached", "kills", "equivalents"],
      summary.lanes.map(({ name, budget, reached, kills, equivalents }) => [
        name,
        budget === undefined ? "none" : `${budget}${reached > budget ? " (exceeded)" : ""}`,
        reached,
        kills,
        equivalents,
      ]),
    ),
    ...section(
      "Excluded",
      ["pattern", "files", "reason"],
      summary.exclusions.map((each) => [each.glob, each.files.length, each.reason]),
    ),
    ...section("Not measured", ["at", "why"], summary.unmeasured.map((each) => [at(each), each.reason])),
    ...alive.length ? ["## Still alive"] : [],
    ...alive.slice(0, MAX_LISTED).flatMap((each) => [
      mdText(`${at(each)}, ${each.kind}, ${each.status === "noTests" ? "untested" : "survived"} (${each.id})`).replace(
        /^/,
        "At ",
      ),
      fenced(each.diff),
    ]),
    ...alive.length > MAX_LISTED ? [`${alive.length - MAX_LISTED} more are in ${mdText(SUMMARY_FILE)}.`] : [],
  ].join("\n\n") + "\n";
}

/** Returns the paths. The pass leaves out kills that the ledger has closed, as naming one again would reopen it. */
export function writeReport(run: Run, summary: Summary): Record<"summary" | "report" | "pass", string> {
  const { findings } = readLedger(run.root);
  const outcomes = summary.kills.map(({ id, file, line }) => ({
    findingId: `${HARDEN}:${id}`,
    category: "surviving-mutant",
    evidence: `${file}:${line}`,
    severity: "Medium",
    outcome: "fixed",
  })).filter(({ findingId }) => findings[findingId]?.status !== "closed");
  writeRecord(run, "pass.json", { version: 1, domain: HARDEN, mode: "fix", outcomes });
  return {
    summary: relative(run.root, writeOutput(run.root, SUMMARY_FILE, `${JSON.stringify(summary, null, 2)}\n`)),
    report: relative(run.root, writeOutput(run.root, REPORT_FILE, markdownOf(summary))),
    pass: relative(run.root, recordPath(run, "pass.json")),
  };
}
