/** The patterns whose agents read the project and report. What they find goes into the later phases' prompts. */
import { filled, type Infer, type Schema, z } from "#kit/formats/schema.ts";
import { covering } from "#kit/globs/scope_patterns.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";
import { partsOf, rereadCount } from "../../spec/fit.ts";
import type { Phase } from "../../spec/spec.ts";
import { entries } from "../ledger.ts";
import { answerOf, eachSeat, findingsFor, given, packetSeat, readerSeats, task } from "../seats.ts";
import { Halt, keepFinding, type Run, type Seat } from "../state.ts";
import { type Behaviour, ledgerOf, shortfall, spare } from "./behaviour.ts";
import { tribunalOf } from "./tribunal.ts";

const MAX_TEXT_LENGTH = 1000;
const [ANSWER, REPORT] = ["answer.json", "report.json"];

const answerSchema = z.looseObject({
  answer: z.union([filled(), z.number(), z.boolean()], { error: "expected a short text" }),
  reason: z.optional(z.string()),
});
const reportSchema = z.looseObject({
  findings: z.array(
    z.looseObject({ file: filled(), line: z.optional(z.union([z.number(), z.null()])), text: filled() }),
  ),
});

type Finding = Infer<typeof reportSchema>["findings"][number] & { part: number };

interface Joined {
  findings: Finding[];
  /** What a reader reported from beyond its part. */
  outsidePart: Finding[];
  /** Parts for which there is no report. */
  unread: number[];
  /** For each part that was read twice, the files that only one of the two readers reported. */
  reDerived?: { part: number; missed: string[]; unconfirmed: string[] }[];
}

const kept = (text: string): string => excerpt(mask(text), MAX_TEXT_LENGTH);

/** The seats' answers, and why the others have none. Unless `mayBeNone`, there must be one. */
function answersOf<T>(
  schema: Schema<T>,
  run: Run,
  phase: Phase,
  mayBeNone = false,
): [answers: [Seat, T][], faults: string[]] {
  const faults: string[] = [];
  const answers = run.seats.flatMap((seat): [Seat, T][] => {
    try {
      return [[seat, answerOf(schema, seat)]];
    } catch (error) {
      return faults.push(`${seat.id}: ${messageOf(error)}`), [];
    }
  });
  if (answers.length || mayBeNone) return [answers, faults];
  throw new Refusal(
    `there is no answer yet, so ${phase.id} stays open. If an agent cannot write, save its answer for it.\n  ${
      faults.join("\n  ")
    }`,
  );
}

function applyDeclaredBreaker(phase: Phase, good: number, measured: number, what: string): void {
  const why = phase.breaker && shortfall(phase, good, measured, what);
  if (why) throw new Halt(why);
}

export const plainReading: Behaviour = {
  open: readerSeats,
  close(run, phase, { env }) {
    const started =
      entries(ledgerOf(run), "agents").filter((agent) => agent.phase === phase.id && !agent.overBudget).length;
    if (started === 0 && env.ARBEITSPLAN_DISABLE_GUARD !== "1") {
      throw new Refusal(`the guard saw no agent start in ${phase.id}, so it stays open`);
    }
    return `${started} of ${run.seats.length} agents ran`;
  },
};

const questionOf = (run: Run, phase: Phase): string => phase.question ?? run.spec.problem.statement;
const material = (run: Run, phase: Phase): string[] => [
  `Change nothing: read the project in ${run.root}.`,
  task(run),
  ...given("Sources", phase.sources),
  ...findingsFor(run),
];
const answerLine = (folder: string, answer: string): string =>
  `Write ${join(folder, ANSWER)} as ${JSON.stringify({ answer, reason: "..." })}`;

export const readerVote: Behaviour = {
  open: (run, phase) =>
    eachSeat(phase).map((seat) =>
      packetSeat(run, phase, (folder) => ({
        answerFile: ANSWER,
        lines: [
          `Answer this by yourself: ${questionOf(run, phase)}`,
          ...material(run, phase),
          ...given("Your route to an answer", phase.angles?.[seat]),
          answerLine(folder, "a name, a path, a number, yes or no: as short as can be, since answers are compared"),
        ],
      }))
    ),
  close(run, phase) {
    const [answers, faults] = answersOf(answerSchema, run, phase);
    const keyOf = ([, { answer }]: typeof answers[number]): string =>
      String(answer).toLowerCase().replace(/[`"]|\.\s*$/g, "").replace(/\s+/g, " ").trim();
    const votes = [...new Set(answers.map(keyOf))].map((key) => answers.filter((each) => keyOf(each) === key))
      .map((group) => ({
        answer: kept(String(group[0][1].answer)),
        count: group.length,
        reasons: group.flatMap(([, { reason }]) => reason ? [kept(reason)] : []),
      })).sort((a, b) => b.count - a.count);
    const answer = votes[0].count * 2 > run.seats.length ? votes[0].answer : null;
    keepFinding(run, phase, { question: questionOf(run, phase), answer, split: votes.length > 1, votes });
    applyDeclaredBreaker(phase, votes[0].count, answers.length, "answers agree in");
    const tally = votes.map(({ answer, count }) => `${count} for ${JSON.stringify(excerpt(answer, 80))}`).join(", ");
    return [`${votes.length > 1 ? "split: " : ""}${tally}${answer === null ? ", which is no majority" : ""}`, ...faults]
      .join("; ");
  },
};

export const readerTribunal: Behaviour = tribunalOf({
  claim: questionOf,
  exhibit: (run, phase) => ({ lines: material(run, phase) }),
  ruling: (folder) => ({ answerFile: ANSWER, lines: [answerLine(folder, "yes, no or undecided")] }),
  plain: readerVote,
});

function partSeat(run: Run, phase: Phase, part: number, role?: "reread"): Seat {
  return packetSeat(run, phase, (folder) => ({
    part,
    role,
    answerFile: REPORT,
    lines: [
      `Change nothing: read your part of the project in ${run.root}. Other readers take the rest.`,
      ...given("Your part", partsOf(phase)[part]),
      task(run),
      ...given("Your angle", phase.angles?.[part]),
      ...given("Report", phase.outputs),
      ...given("Each finding's text in this shape", phase.outputSchema),
      ...findingsFor(run),
      `Write ${join(folder, REPORT)} as ${
        JSON.stringify({ findings: [{ file: "path from the project's root", line: 1, text: "..." }] })
      }`,
    ],
  }));
}

/** What each reader reported, inside its part and beyond it. Parts are numbered from 1. */
function sorted(
  run: Run,
  phase: Phase,
  reports: [Seat, Infer<typeof reportSchema>][],
): [inside: Finding[], outside: Finding[]] {
  const parts = partsOf(phase).map((part) => covering(part));
  const all = reports.flatMap(([seat, { findings }]) =>
    findings.map(({ file, line, text }) => ({
      part: seat.part! + 1,
      file: relative(run.root, resolve(run.root, file)),
      line,
      text: kept(text),
    }))
  );
  const isInside = ({ part, file }: Finding): boolean => parts[part - 1]?.(file) ?? true;
  return [all.filter(isInside), all.filter((each) => !isInside(each))];
}

/** The same seed picks the same parts. */
function sample(phase: Phase, parts: number[]): number[] {
  const rank = (part: number): string => sha256(`${phase.reDerive?.seed} ${part}`);
  return parts.toSorted((a, b) => rank(a).localeCompare(rank(b))).slice(0, rereadCount(phase, parts.length)).sort((
    a,
    b,
  ) => a - b);
}

function closeJoin(run: Run, phase: Phase, joined: Joined, more: string[]): string {
  const { findings, outsidePart, unread, reDerived = [] } = joined;
  keepFinding(run, phase, joined);
  const read = (partsOf(phase).length || eachSeat(phase).length) - unread.length;
  const incomplete = reDerived.filter(({ missed }) => missed.length).length;
  // A second reading is the better measure of a report. Without one, a reader can only be held to its part.
  if (reDerived.length) {
    applyDeclaredBreaker(phase, reDerived.length - incomplete, reDerived.length, "reports were complete in");
  } else {applyDeclaredBreaker(
      phase,
      read - new Set(outsidePart.map(({ part }) => part)).size,
      read,
      "readers kept to their part in",
    );}
  return [
    `${findings.length} findings joined from ${read} parts`,
    ...outsidePart.length ? [`${outsidePart.length} from outside a reader's part are set aside`] : [],
    ...unread.length ? [`no report on part ${unread.join(", ")}`] : [],
    ...reDerived.length ? [`a second reading found more in ${incomplete} of ${reDerived.length} parts`] : [],
    ...more,
  ].join("; ");
}

function closeRereading(run: Run, phase: Phase, hurries: boolean): string {
  const first = run.findings![phase.id] as Joined;
  const [reports, faults] = answersOf(reportSchema, run, phase, hurries);
  const [second] = sorted(run, phase, reports);
  const only = (these: Finding[], those: Finding[], part: number): Finding[] =>
    these.filter((each) => each.part === part && !those.some(({ file }) => file === each.file));
  const files = (findings: Finding[]): string[] => [...new Set(findings.map(({ file }) => file))];
  const parts = reports.map(([seat]) => seat.part! + 1);
  const reDerived = parts.map((part) => ({
    part,
    missed: files(only(second, first.findings, part)),
    unconfirmed: files(only(first.findings, second, part)),
  }));
  const findings = [...first.findings, ...parts.flatMap((part) => only(second, first.findings, part))];
  return closeJoin(run, phase, { ...first, findings, reDerived }, faults);
}

export const mapReduce: Behaviour = {
  open: (run, phase) =>
    eachSeat(phase).slice(0, partsOf(phase).length || undefined).map((part) => partSeat(run, phase, part)),
  close(run, phase, { hurries }) {
    if (run.seats[0].role === "reread") return closeRereading(run, phase, hurries);
    const [reports] = answersOf(reportSchema, run, phase);
    const [findings, outsidePart] = sorted(run, phase, reports);
    const read = reports.map(([seat]) => seat.part!);
    const joined = {
      findings,
      outsidePart,
      unread: run.seats.filter(({ part }) => !read.includes(part!)).map(({ part }) => part! + 1),
    };
    const again = sample(phase, read);
    if (!again.length) return closeJoin(run, phase, joined, []);
    if (spare(run) < again.length) {
      return closeJoin(run, phase, joined, ["the budget had no room for a second reading"]);
    }
    keepFinding(run, phase, joined);
    return again.map((part) => partSeat(run, phase, part, "reread"));
  },
};
