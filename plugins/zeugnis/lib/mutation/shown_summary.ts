/**
 * A hardening summary as the page needs it. Summaries of the same schema name exist with fewer fields, and with their
 * mutants listed only at the top, so little is required here.
 */
import { type Infer, isObject, whole, z } from "#kit/formats/schema.ts";
import { exists } from "#kit/fs/files.ts";
import { outputPath } from "../output.ts";
import { isCaught, readRecord, type Status, STATUSES, SUMMARY_FILE } from "./formats.ts";

export interface Tally {
  caught: number;
  survived: number;
  untested: number;
  /** Not checked, skipped, crashed and the like. */
  undecided: number;
  score: number | null;
}

export interface Shown {
  id: string;
  line?: number;
  kind: string;
  diff?: string;
  note: string;
}

export interface Module {
  name: string;
  shard: string;
  before: Tally;
  after: Tally;
  unreached: number;
  killed: Shown[];
  alive: Shown[];
  equivalent: Shown[];
}

export interface ShownSummary {
  runId: string;
  tool: string;
  complete: boolean;
  before: Tally;
  after: Tally;
  unreached: number;
  modules: Module[];
  /** Rows of tables. */
  incomplete: string[][];
  rejected: string[][];
  lanes: string[][];
  leftOut: string[][];
}

type StoredMutant = Record<string, unknown>;

const counts = z.looseObject(Object.fromEntries(STATUSES.map((status) => [status, z.optional(whole(0))])));
const schema = z.looseObject({
  schema: z.optional(z.literal("zeugnis/mutation-harden-summary/1")),
  complete: z.boolean(),
  modules: z.array(
    z.looseObject({ module: z.string(), before: counts, after: z.optional(z.union([counts, z.null()])) }),
  ),
});

const text = (value: unknown): string => typeof value === "string" || typeof value === "number" ? String(value) : "";
const size = (value: unknown): number => Array.isArray(value) ? value.length : typeof value === "number" ? value : 0;
const idOf = (entry: StoredMutant): string => text(entry.id ?? entry.mutantId);
const entries = (value: unknown): StoredMutant[] =>
  Array.isArray(value) ? value.map((each) => isObject(each) ? each : { id: each }) : [];

function tallyOf(all: Infer<typeof counts>[]): Tally {
  const sum = (statuses: readonly Status[]): number =>
    all.reduce((total, each) => statuses.reduce((more, status) => more + size(each[status]), total), 0);
  const [caught, survived, untested] = [sum(STATUSES.filter(isCaught)), sum(["survived"]), sum(["noTests"])];
  const score = caught + survived ? caught / (caught + survived) : null;
  return { caught, survived, untested, undecided: sum(STATUSES) - caught - survived - untested, score };
}

function shown(entry: StoredMutant): Shown {
  const notes = [
    entry.testFile && `Killed by ${text(entry.testFile)}.`,
    entry.status === "noTests" && "No test reaches it.",
    entry.reached === false && "No lane reached it.",
    text(entry.reason),
  ];
  const line = typeof entry.line === "number" ? entry.line : undefined;
  return {
    id: idOf(entry),
    line,
    kind: text(entry.kind),
    diff: text(entry.diff),
    note: notes.filter(Boolean).join(" "),
  };
}

/** Undefined when there is none. Throws Unreadable. */
export function readShownSummary(root: string): ShownSummary | undefined {
  const file = outputPath(root, SUMMARY_FILE);
  if (!exists(file)) return undefined;
  const given = readRecord(schema, file);
  const modules = given.modules.map((each): Module => {
    const dotted = each.module.replace(/^src\/|(?:\/__init__)?\.py$/g, "").replaceAll("/", ".");
    const isOwn = (entry: StoredMutant): boolean =>
      entry.module ?? entry.file
        ? [entry.module, entry.file].includes(each.module)
        : idOf(entry).slice(0, idOf(entry).lastIndexOf(".")) === dotted;
    const list = (own: unknown, all: unknown): Shown[] =>
      (Array.isArray(own) ? entries(own) : entries(all).filter(isOwn)).map(shown);
    return {
      name: each.module,
      shard: text(each.shard),
      before: tallyOf([each.before]),
      after: tallyOf([each.after ?? each.before]),
      unreached: size(each.unreached),
      killed: list(each.killed, given.kills),
      alive: list(each.alive, given.unreached),
      equivalent: list(each.equivalent, given.equivalents),
    };
  });
  const tool = isObject(given.tool) ? `${text(given.tool.name)} ${text(given.tool.version)}` : text(given.tool);
  return {
    runId: text(given.runId),
    tool,
    complete: given.complete,
    before: tallyOf(given.modules.map(({ before }) => before)),
    after: tallyOf(given.modules.map(({ before, after }) => after ?? before)),
    unreached: size(given.unreached),
    modules,
    incomplete: entries(given.shards).filter(({ complete }) => complete === false).map((shard) => [
      text(shard.name ?? shard.shard),
      entries(shard.problems).map(idOf).join("; ") || "It did not finish.",
    ]),
    rejected: entries(given.rejected).map((each) => [idOf(each), text(each.claim ?? "kill"), text(each.reason)]),
    lanes: entries(given.lanes).map((lane) => [
      text(lane.name ?? lane.lane ?? lane.id),
      ...[lane.budget, lane.reached, lane.kills].map((value) => value === undefined ? "" : String(size(value))),
    ]),
    leftOut: [
      ...entries(given.exclusions).map(({ glob, reason }) => [text(glob), `Excluded: ${text(reason)}`]),
      ...entries(given.unmeasured).map(({ file, line, reason }) => [
        [file, line].map(text).filter(Boolean).join(":"),
        text(reason),
      ]),
    ],
  };
}
