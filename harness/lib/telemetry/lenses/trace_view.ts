/** The page's list of trace records. */
import { badge, markup, type Part, table, type Tone } from "#kit/report/page.ts";
import { byCall, type Decision, decisionOf } from "./calls.ts";
import { shown } from "./counting.ts";
import type { LoggedEvent } from "./lens.ts";

/** As long as the trace keeps a field. */
const MAX_FIELD_LENGTH = 1500;
const WORDS: Record<Decision, [Tone, string]> = {
  blocked: ["bad", "denied"],
  asked: ["warn", "asked"],
  advised: ["none", "advised"],
  overridden: ["warn", "overridden"],
};

export const TRACE_STYLE = `
[aria-label=Trace] table { table-layout: fixed; overflow-wrap: anywhere; }
[aria-label=Trace] th:not(:last-child) { width: 23%; }
[aria-label=Trace] small { display: block; color: var(--soft); }
@media (max-width: 48rem) {
  [aria-label=Trace] thead { display: none; }
  [aria-label=Trace] :is(table, tbody, tr, td) { display: block; border: 0; padding: 0; }
  [aria-label=Trace] tr { border-top: 1px solid var(--line); padding: .5rem 0; }
}`;

export function traceTable(records: LoggedEvent[]): Part {
  const outcomes = new Map<LoggedEvent, [Tone, string]>();
  const calls = byCall((call) => {
    for (const entry of call) {
      const decision = decisionOf(entry, call);
      outcomes.set(entry, decision ? WORDS[decision] : ["bad", "denied by another"]);
    }
  });
  records.forEach(calls.add);
  calls.end();
  const rows = records.map((entry) => {
    const field = (name: string): string => typeof entry[name] === "string" ? shown(entry[name], MAX_FIELD_LENGTH) : "";
    const small = (name: string, label = ""): Part => field(name) && markup` <small>${label}${field(name)}</small>`;
    const outcome = outcomes.get(entry);
    // Version 0.1.0 said this of its advice, even when another guard denied the call.
    const note = field("note").replace("Advice only; the call goes ahead.", "Advice only.");
    return [
      [entry.ts.slice(0, 19).replace("T", " "), small("actor"), small("session", "session "), " "],
      [
        outcome && badge(...outcome),
        " ",
        field("hook") || field("status"),
        small("event"),
        small("rule", "rule "),
        small("code", "code "),
        " ",
      ],
      [field("target") && markup`<div><code>${field("target")}</code> </div>`, note],
    ];
  });
  return table("Trace", ["when (UTC) and who", "what", "the call and the reason"], rows);
}
