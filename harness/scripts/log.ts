/** Shows the newest records of the trace. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { readTraceFile, traceFiles, type TraceRecord } from "#kit/project/trace.ts";
import { excerpt, printable } from "#kit/util/quote.ts";

const DEFAULT_LIMIT = 20;
const MAX_SHOWN = 200;
const WORDS = new Map(
  Object.entries({ gate_block: "denied", gate_ask: "asked", gate_advisory: "advised", gate_override: "overridden" }),
);

function linesOf({ ts, event, hook, rule, actor, code, tool, target, note, status }: TraceRecord): string[] {
  const head = [
    ts.slice(0, 19).replace("T", " "),
    WORDS.get(event) ?? event,
    status,
    hook,
    rule,
    actor,
    code && `code ${code}`,
  ]
    .filter(Boolean).join("  ");
  const details = [target && (tool ? `${tool}: ${target}` : target), note].filter((text): text is string => !!text);
  return [head, ...details.map((text) => `    ${excerpt(text, MAX_SHOWN)}`)].map(printable);
}

export const script = command({
  summary: "Shows recent decisions from the trace, oldest first, with times in UTC.",
  options: {
    "--limit <n>": `how many (${DEFAULT_LIMIT})`,
    "--hook <name>": "only this hook's",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  run(context): void {
    const limit = context.count("limit") ?? DEFAULT_LIMIT;
    const hook = context.value("hook");
    let records: TraceRecord[] = [], torn = 0;
    for (const file of traceFiles(context.project()).reverse()) {
      if (records.length >= limit) break;
      const day = readTraceFile(file);
      records = day.records.filter((record) => hook === undefined || record.hook === hook).concat(records).slice(
        -limit,
      );
      torn += day.torn;
    }
    const lines = records.length ? records.flatMap(linesOf) : ["No decisions are recorded."];
    context.report(
      { records, torn },
      torn ? [...lines, `${torn} torn line${torn > 1 ? "s" : ""} could not be read.`] : lines,
    );
  },
});

runScriptIfMain(import.meta, script);
