/** The human's way out: lets exactly one refused call through, once. */
import { command, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { PROBE_SESSION } from "#kit/engine/arrivals.ts";
import { CODE_LENGTH } from "#kit/engine/decision.ts";
import { grant, GRANT_MINUTES } from "#kit/engine/grants.ts";
import { actorOf } from "#kit/project/actor.ts";
import { launcherName } from "#kit/project/installs.ts";
import { appendTrace, readTraceFile, traceFiles, type TraceRecord } from "#kit/project/trace.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { printable } from "#kit/util/quote.ts";
import { requireHuman } from "../lib/require_human.ts";

/** A code is looked for in this many of the newest daily trace files. */
const DAYS_SEARCHED = 2;
/** An older denial needs its code. */
const PENDING_MINUTES = 60;
const MAX_LISTED = 10;

const describe = ({ tool, target, cwd }: TraceRecord): string => printable(`${tool} in ${cwd}: ${target}`);

function denialWithCode(records: TraceRecord[], code: string): TraceRecord {
  const refused = records.filter((record) => record.code === code && record.fingerprint);
  if (refused.length === 0) {
    throw new Refusal(`no recent denial has the code ${code}; ${launcherName()} log lists them`);
  }
  if (refused.some(({ fingerprint }) => fingerprint !== refused[0].fingerprint)) {
    throw new Refusal(`two different calls have the code ${code}; neither is allowed`);
  }
  return refused[0];
}

function onlyPendingDenial(records: TraceRecord[]): TraceRecord {
  const since = new Date(Date.now() - PENDING_MINUTES * 60_000).toISOString();
  const pending = new Map<string | undefined, TraceRecord>();
  // The installer's sample calls are denied too, but nobody waits for them.
  for (const record of records.filter(({ ts, code, session }) => code && ts >= since && session !== PROBE_SESSION)) {
    // An agent's attempt at one of the human's verbs, this one say, is not what the human means.
    const isDenial = record.event === "gate_block" && record.fingerprint && record.hook !== "human_only_guard";
    if (isDenial || record.event === "grant_written") pending.delete(record.code);
    if (isDenial) pending.set(record.code, record);
  }
  const all = [...pending.values()].reverse();
  if (all.length === 1) return denialWithCode(records, all[0].code!);
  if (all.length === 0) {
    throw new Refusal(
      `no denial of the last ${PENDING_MINUTES} minutes is pending; give an older one's code, from ${launcherName()} log`,
    );
  }
  const listed = all.slice(0, MAX_LISTED).map((record) => `\n  ${record.code}  ${describe(record)}`);
  throw new UsageError(
    `${all.length} denials are pending, so give the code of one. The newest is first:${listed.join("")}`,
  );
}

export const script = command({
  summary:
    `Lets a denied call through once, within ${GRANT_MINUTES} minutes. The code may be left out when only one denial is pending. For humans only.`,
  operands: "[code]",
  options: ROOT_OPTION,
  run(context): void {
    const given = context.operands[0]?.trim().toLowerCase();
    if (given !== undefined && !new RegExp(`^[0-9a-f]{${CODE_LENGTH}}$`).test(given)) {
      throw new UsageError(`a code is the ${CODE_LENGTH} characters that end a denial`);
    }
    const project = context.project();
    requireHuman(project, context.env);
    const records = traceFiles(project).slice(-DAYS_SEARCHED).flatMap((file) => readTraceFile(file).records);
    const denial = given ? denialWithCode(records, given) : onlyPendingDenial(records);
    const { code, fingerprint, tool, target, cwd } = denial;
    const actor = actorOf(project, context.env);
    appendTrace(project, { actor, event: "grant_written", hook: "allow_once", code, tool, target, cwd });
    grant(project, fingerprint!, actor);
    context.print(`Allowed once, within ${GRANT_MINUTES} minutes. Tell the agent to make the same call again:`);
    context.print(`  ${describe(denial)}`);
  },
});

runScriptIfMain(import.meta, script);
