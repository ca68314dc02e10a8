/** Reads what Stryker reported. Its JSON report comes only at the very end, so a reporter keeps its events instead. */
import { readFileSync } from "node:fs";
import { findAll, parseJs } from "#kit/formats/js_ast.ts";
import { readText } from "#kit/fs/files.ts";
import { Unreadable } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { basename, join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import type { Mutant, Shard, Status, ToolOutput } from "./adapter.ts";
import { diffOf } from "./edits.ts";

export const EVENTS = "stryker-events.jsonl";

export const REPORTER = `import { appendFileSync } from "node:fs";
import { relative, resolve } from "node:path";
const events = resolve(${JSON.stringify(EVENTS)});
const write = (event) => appendFileSync(events, JSON.stringify(event) + "\\n");
const local = (file) => file && relative(".", file);
const numbers = new Map();
const factory = (options) => ({
  onDryRunCompleted({ result: { tests } }) {
    tests.forEach(({ id }, number) => numbers.set(id, number));
    const listed = tests.map(({ fileName, status }) => ({ file: local(fileName), skipped: status === 2 }));
    write({ version: 1, runner: options.testRunner, tests: listed });
  },
  onMutationTestingPlanReady({ mutantPlans }) {
    write({
      planned: mutantPlans.map(({ mutant: m }) => ({
        id: m.id, file: local(m.fileName), mutatorName: m.mutatorName, replacement: m.replacement, location: m.location,
        static: m.static, coveredBy: m.coveredBy?.map((id) => numbers.get(id)),
      })),
    });
  },
  onMutantTested({ id, status, statusReason, testsCompleted }) {
    write({ id, status, statusReason: statusReason?.slice(0, 2000), testsCompleted });
  },
});
factory.inject = ["options"];
export const strykerPlugins = [{ kind: "Reporter", name: "zeugnis", factory }];
`;

const STATUS_OF: Record<string, Status> = {
  Killed: "killed",
  Survived: "survived",
  NoCoverage: "noTests",
  Timeout: "timeout",
  CompileError: "caughtByTypeCheck",
  RuntimeError: "suspicious",
  Ignored: "skipped",
  Pending: "notChecked",
};

interface Planned {
  id: string;
  file: string;
  mutatorName: string;
  replacement: string;
  /** In a plan, lines and columns count from 0. */
  location: Record<"start" | "end", { line: number; column: number }>;
  static?: boolean;
  coveredBy?: number[];
}

interface Tested {
  id: string;
  status: string;
  statusReason?: string;
  testsCompleted?: number;
}

interface DryRun {
  runner: string;
  tests: { file?: string; skipped: boolean }[];
}

/** A last line without its end was being written when the run was cut off. */
const linesOf = (copy: string): string[] => (readText(join(copy, EVENTS)) ?? "").split("\n").slice(0, -1);

export function progressOf(copy: string): { done: number; total: number } | undefined {
  const lines = linesOf(copy);
  const plan = lines.find((line) => line.startsWith('{"planned"'));
  return plan ? { done: lines.length - 2, total: plan.split('"mutatorName":').length - 1 } : undefined;
}

/** Stryker swaps a node of the tree; the same swap in the text may bind otherwise without parentheses. */
function editOf(
  source: string,
  starts: number[],
  { location, replacement, mutatorName, file }: Planned,
): Mutant["edit"] {
  const [start, end] = [location.start, location.end].map(({ line, column }) => starts[line] + column);
  const [before, after] = [source.slice(0, start).trimEnd().slice(-2), source.slice(end).trimStart().slice(0, 2)];
  const rebinds = mutatorName === "LogicalOperator"
    ? [before, after].some((text) => ["&&", "||", "??"].includes(text))
    : /^[+-]/.test(replacement) && source[start - 1] === replacement[0];
  if (!rebinds) {
    return { start, end, replacement: /[\w$]/.test(source[start - 1] ?? "") ? ` ${replacement}` : replacement };
  }
  // Where the statement before has no semicolon, an opening parenthesis would call it.
  const follows = /[\w$)\]}"'`]$/.test(before) && /\n\s*$/.test(source.slice(Math.max(start - 200, 0), start)) &&
    findAll(parseJs(source, file), (node) => {
        const list = node.type === "SwitchCase" ? node.consequent : (node as { body?: unknown }).body;
        return Array.isArray(list) && list.some((statement) => statement.start === start);
      }).length > 0;
  return { start, end, replacement: `${follows ? ";" : ""}(${replacement})` };
}

function doubtOf(planned: Planned, tested: Tested, { runner, tests }: DryRun, shard: Shard): string | undefined {
  const ran = tested.testsCompleted ?? 0;
  if (tested.status === "Survived" && ran === 0) return "it survived without a test having run";
  if (runner !== "vitest" && runner !== "jest") return undefined;
  if (tested.status === "RuntimeError") return "it failed outside any test";
  if (tested.status !== "Survived") return undefined;
  if (planned.static && shard.tests.length) {
    return "it acts as the module loads, which Stryker misses with chosen tests";
  }
  const due = planned.static ? tests.filter(({ skipped }) => !skipped).length : planned.coveredBy?.length ?? 0;
  return ran < due ? `it survived ${ran} of the ${due} tests that may reach it` : undefined;
}

export function readEvents(copy: string, shard: Shard): ToolOutput | undefined {
  const events = linesOf(copy).map((line, index) => {
    try {
      return JSON.parse(line) ?? {};
    } catch {
      throw new Unreadable(`${join(copy, EVENTS)}:${index + 1}: not JSON`);
    }
  });
  const dryRun: DryRun | undefined = events.find((event) => event.tests);
  const plan: Planned[] | undefined = events.find((event) => event.planned)?.planned;
  if (!dryRun || !plan) return undefined;
  const results = new Map<string, Tested>(events.map((event) => [event.id, event]));
  const reading: ToolOutput = { mutants: [], unmeasured: [] };
  for (const file of shard.files) {
    const own = plan.filter((planned) => planned.file === file);
    if (!own.length) reading.unmeasured.push({ file, reason: "Stryker made no mutants here" });
    const source = readFileSync(join(copy, file), "utf8");
    const starts = [0, ...[...source.matchAll(/\r\n|[\n\r\u2028\u2029]/g)].map((end) => end.index + end[0].length)];
    for (const planned of own) {
      const { mutatorName, location, replacement } = planned;
      const tested = results.get(planned.id) ?? { id: planned.id, status: "Pending" };
      const edit = editOf(source, starts, planned);
      const reaching = planned.static ? dryRun.tests : planned.coveredBy?.map((number) => dryRun.tests[number]) ?? [];
      const files = [...new Set(reaching.map((test) => test?.file))];
      const status = STATUS_OF[tested.status] ?? "suspicious";
      const line = location.start.line + 1;
      const key = JSON.stringify([file, location.start, location.end, mutatorName, replacement]);
      reading.mutants.push({
        id: `${basename(file).replace(/[^\w.]+/g, "_").slice(0, 60)}-${line}-${sha256(key).slice(0, 10)}`,
        file,
        line,
        kind: mutatorName,
        status,
        diff: diffOf(source, edit),
        edit,
        suspect: doubtOf(planned, tested, dryRun, shard),
        coveredBy: files.length && files.every(Boolean) ? (files as string[]).sort() : undefined,
        reason: status === "killed" ? undefined : tested.statusReason && excerpt(tested.statusReason, 300),
      });
    }
  }
  return reading;
}
