/** Runs lenses over the records in one pass. One that fails is named, and the others go on. */
import { hookSettings } from "#kit/engine/hook_settings.ts";
import { readSettings } from "#kit/project/settings.ts";
import { messageOf } from "#kit/util/errors.ts";
import { plural } from "#kit/util/text.ts";
import { MAX_KEYS, shown } from "./counting.ts";
import type { Lens, LensInput, LensReport, LoggedEvent, Reader } from "./lens.ts";
import { readRecords } from "./sources.ts";

const TRACE_ROWS = 1000;
const ALWAYS = [
  "semantic correctness or quality of any run (only that it ran, and how it ended)",
  "depth of human review, or the quality of an approval",
  "user outcome: whether the product helps anyone",
];

export interface Outcome {
  title: string;
  report?: LensReport;
  error?: string;
}

export interface Analysis {
  days: number;
  records: number;
  outcomes: Outcome[];
  /** The trace's newest records, newest first, and how many the period has. */
  trace: { newest: LoggedEvent[]; total: number };
  /** What holds for every lens. */
  gaps: string[];
}

export function hooksOff({ project }: LensInput): string[] {
  const { hooks = {} } = readSettings(project.root, hookSettings()).value;
  return Object.keys(hooks).filter((name) => hooks[name].enabled === false);
}

function switches(scope: LensInput): string[] {
  const silenced = scope.env.HARNESS_TELEMETRY_DISABLED === "1"
    ? ["new sessions: HARNESS_TELEMETRY_DISABLED=1 switches every telemetry hook off"]
    : [];
  try {
    const off = hooksOff(scope);
    return [...silenced, ...off.length ? [`hooks switched off: ${shown(off.join(", "))}`] : []];
  } catch (error) {
    return [...silenced, `which hooks are switched off: ${messageOf(error)}`];
  }
}

export async function analyse(lenses: Lens[], scope: LensInput): Promise<Analysis> {
  const outcomes: Outcome[] = lenses.map(({ name, title }) => ({ title: title ?? name }));
  const fail = (index: number, error: unknown): undefined => void (outcomes[index].error ??= shown(messageOf(error)));
  const readers = lenses.map((lens, index): Reader | undefined => {
    try {
      return lens.open(scope);
    } catch (error) {
      return fail(index, error);
    }
  });
  type Listener = [index: number, see: (entry: LoggedEvent) => void];
  const byEvent = new Map<string, Listener[]>();
  const ofTrace: Listener[] = [];
  readers.forEach((reader, index) => {
    if (reader?.trace) ofTrace.push([index, reader.trace]);
    for (const [event, see] of Object.entries(reader?.on ?? {})) {
      byEvent.set(event, [...byEvent.get(event) ?? [], [index, see]]);
    }
  });
  const tell = (listeners: Listener[] | undefined, entry: LoggedEvent): void =>
    listeners?.forEach(([index, see]) => {
      try {
        if (outcomes[index].error === undefined) see(entry);
      } catch (error) {
        fail(index, error);
      }
    });

  const newest: LoggedEvent[] = [];
  const [traced, observed] = [new Set<string>(), new Set<string>()];
  let total = 0;
  const { records, gaps } = readRecords(scope, (entry, isTrace) => {
    tell(byEvent.get(entry.event), entry);
    const sessions = isTrace ? traced : observed;
    if (entry.session && sessions.size < MAX_KEYS) sessions.add(entry.session);
    if (!isTrace) return;
    tell(ofTrace, entry);
    newest[total++ % TRACE_ROWS] = entry;
  });
  const unobserved = [...traced].filter((session) => !observed.has(session)).length;
  if (observed.size >= MAX_KEYS) gaps.push(`single sessions after the first ${MAX_KEYS}: the rest count as one`);
  else if (unobserved) gaps.push(`${plural(unobserved, "session")} that the trace knows left no telemetry`);

  for (const [index, reader] of readers.entries()) {
    try {
      if (outcomes[index].error === undefined) outcomes[index].report = await reader!.report();
    } catch (error) {
      fail(index, error);
    }
  }
  newest.sort((a, b) => a.ts < b.ts ? 1 : -1);
  return {
    days: scope.days,
    records,
    outcomes,
    trace: { newest, total },
    gaps: [...ALWAYS, ...switches(scope), ...gaps],
  };
}

export function notMeasured({ gaps }: Analysis, outcomes: Outcome[]): string[] {
  return [
    ...gaps,
    ...outcomes.flatMap(({ title, report, error }) =>
      report
        ? report.notMeasured.map((line) => outcomes.length > 1 ? `${title}: ${line}` : line)
        : `the lens ${title} failed: ${error}`
    ),
  ];
}
