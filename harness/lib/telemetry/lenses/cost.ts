/** Where the tokens went, from Claude Code's own transcripts. */
import { readDocument } from "#kit/formats/json_documents.ts";
import { type Infer, validate, z } from "#kit/formats/schema.ts";
import { isFolder, statOf } from "#kit/fs/files.ts";
import { readLines } from "#kit/fs/lines.ts";
import { sessionsIn, sessionsOf, transcriptFiles } from "#kit/hosts/claude/transcripts.ts";
import { rootsOf } from "#kit/project/project.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { basename, resolve } from "#kit/util/path.ts";
import { plural } from "#kit/util/text.ts";
import type { Lens, LensInput, LensReport, Table } from "./lens.ts";

/** Ours, with the name in a message's `usage` and in the host's `modelUsage`. */
const KINDS = {
  input: ["input_tokens", "inputTokens"],
  output: ["output_tokens", "outputTokens"],
  cache_read: ["cache_read_input_tokens", "cacheReadInputTokens"],
  cache_write: ["cache_creation_input_tokens", "cacheCreationInputTokens"],
};
const NAMES = Object.keys(KINDS) as (keyof typeof KINDS)[];
const GROUPS = ["session", "model", "skill", "subagent"] as const;
const UNLISTED = "(not in a transcript)";

type Counts = Record<keyof typeof KINDS, number>;
type Use = Record<typeof GROUPS[number], string> & { counts: Counts; ts: string };

const price = z.number().check(z.refine((value) => value >= 0, { error: "must not be negative" }));
const pricesSchema = z.strictObject({
  version: z.optional(z.literal(1)),
  currency: z.optional(z.string()),
  per_million: z.record(
    z.string(),
    z.strictObject({ input: price, output: price, cache_read: price, cache_write: price }),
  ),
});

type Prices = Infer<typeof pricesSchema>;

function readPrices(file: string): Prices {
  const value = readDocument(file);
  try {
    return validate(pricesSchema, value);
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}

const countsBy = (count: (name: keyof Counts) => number): Counts =>
  Object.fromEntries(NAMES.map((name) => [name, count(name)])) as Counts;
const sum = (uses: Use[]): Counts => countsBy((name) => uses.reduce((all, { counts }) => all + counts[name], 0));
const totalOf = (counts: Counts): number => NAMES.reduce((all, name) => all + counts[name], 0);

/** `seen` holds the messages of earlier sessions, which a resumed or forked one repeats. */
function usesIn(main: string, seen: Set<string>, gaps: string[]): Use[] {
  const session = basename(main, ".jsonl");
  const messages = new Map<string, Use>();
  let stated: { modelUsage?: Record<string, Record<string, number>> } = {};
  let torn = 0;
  for (const file of transcriptFiles(main)) {
    readLines(file, (line) => {
      try {
        if (!/"usage"|"cost-state"/.test(line)) return;
        const record = JSON.parse(line);
        const { type, message, timestamp, attributionSkill, attributionAgent } = record;
        if (type === "cost-state") stated = record;
        if (type !== "assistant" || message.model === "<synthetic>") return;
        // Each block of a message repeats its usage, and an early block may have only a part of the output.
        const counts = countsBy((name) =>
          Math.max(Number(message.usage[KINDS[name][0]]) || 0, messages.get(message.id)?.counts[name] ?? 0)
        );
        const subagent = file === main ? "(main conversation)" : String(attributionAgent ?? "(unnamed)");
        messages.set(message.id, {
          session,
          model: String(message.model),
          skill: String(attributionSkill ?? "(none)"),
          subagent,
          counts,
          ts: String(timestamp),
        });
      } catch {
        torn++;
      }
    });
  }
  if (torn) gaps.push(`${torn} torn lines in the transcripts of session ${session}`);
  const all = [...messages.values()];
  // Compaction and the host's own requests are in its totals, and in no transcript.
  const rest = Object.entries(stated.modelUsage ?? {}).map(([named, usage]): Use => {
    const model = named.replace(/\[\w+\]$/, "");
    const listed = sum(all.filter((use) => use.model === model));
    const counts = countsBy((name) => Math.max(0, (Number(usage[KINDS[name][1]]) || 0) - listed[name]));
    return { session, model, skill: UNLISTED, subagent: UNLISTED, counts, ts: all.at(-1)?.ts ?? "" };
  });
  return [
    ...[...messages].filter(([id]) => !seen.has(id) && seen.add(id)).map(([, use]) => use),
    ...rest.filter(({ counts }) => totalOf(counts) > 0),
  ];
}

function reportOn(uses: Use[], prices: Prices | undefined, { top }: LensInput, gaps: string[]): LensReport {
  const rateOf = (model: string): Counts | undefined =>
    prices && Object.hasOwn(prices.per_million, model) ? prices.per_million[model] : undefined;
  const unpriced = [...new Set(uses.map(({ model }) => model))].filter((model) => !rateOf(model));
  const figuresOf = (some: Use[]): Counts & { total: number; money?: number | null } => {
    const money = some.reduce(
      (all, { model, counts }) => all + totalOf(countsBy((name) => counts[name] * (rateOf(model)?.[name] ?? NaN))),
      0,
    ) / 1e6;
    return {
      ...sum(some),
      total: totalOf(sum(some)),
      ...prices && { money: Number.isNaN(money) ? null : Number(money.toFixed(6)) },
    };
  };
  const groups = GROUPS.map((group) => {
    const members = new Map<string, Use[]>();
    for (const use of uses) members.get(use[group])?.push(use) ?? members.set(use[group], [use]);
    return [
      group,
      [...members].map(([name, some]) => ({ name, ...figuresOf(some) })).sort((a, b) => b.total - a.total),
    ] as const;
  });
  const totals = figuresOf(uses);
  const tables = groups.map(([group, rows]): Table => ({
    title: `Tokens by ${group}${group === "skill" ? ", while it was active" : ""}`,
    heads: [
      group,
      "total",
      "input",
      "output",
      "cache read",
      "cache write",
      ...prices ? [prices.currency ?? "money"] : [],
    ],
    rows: rows.slice(0, top).map((
      row,
    ) => [
      row.name,
      row.total,
      ...NAMES.map((name) => row[name]),
      ...prices ? [row.money?.toFixed(2) ?? "no price"] : [],
    ]),
    bars: 1,
  }));
  return {
    verdict: uses.length
      ? `${totals.total.toLocaleString("en")} tokens were used in ${
        plural(groups[0][1].length, "session")
      }, subagents included.`
      : "No transcript was found for this period.",
    tone: uses.length ? "good" : "none",
    figures: NAMES.map((name) => [name.replace("_", " "), totals[name]]),
    tiles: uses.length ? undefined : [],
    tables,
    data: {
      totals,
      currency: prices?.currency,
      ...Object.fromEntries(groups.map(([group, rows]) => [`by_${group}`, rows])),
    },
    notMeasured: [
      "what a skill caused: its share is the tokens used while it was active",
      ...!prices
        ? ["money: give your own prices with --prices"]
        : unpriced.length
        ? [`money for ${unpriced.join(", ")}, which --prices does not list`]
        : [],
      ...gaps,
    ],
  };
}

export const cost: Lens = {
  name: "cost",
  open(scope) {
    const [folder, pricesFile] = ["transcripts", "prices"].map((name) => scope.option(name)).map((path) =>
      path && resolve(scope.cwd, path)
    );
    if (folder && !isFolder(folder)) throw new Unreadable(`${folder}: no such folder`);
    const prices = pricesFile ? readPrices(pricesFile) : undefined;
    const recorded = new Set<string>();
    return {
      on: { session_start: ({ transcript }) => void (typeof transcript === "string" && recorded.add(transcript)) },
      report(): LensReport {
        const named = folder
          ? sessionsIn(folder)
          : [...new Set([...recorded, ...sessionsOf(rootsOf(scope.project), scope.env)])];
        const timed = named.map((file) => ({ file, time: statOf(file)?.mtimeMs ?? 0 })).sort((a, b) => a.time - b.time);
        const gone = timed.filter(({ time }) => !time).length;
        const [seen, gaps] = [
          new Set<string>(),
          gone ? [`the tokens of ${gone} sessions whose transcripts are gone`] : [],
        ];
        const uses = timed.filter(({ time }) => time && time >= Date.parse(scope.since)).flatMap(({ file }) =>
          usesIn(file, seen, gaps)
        );
        return reportOn(uses.filter(({ ts }) => ts >= scope.since), prices, scope, gaps);
      },
    };
  },
};
