/** Measures tests with a real mutation tool, and proves each kill. */
import { availableParallelism } from "node:os";
import { wholeNumber } from "#kit/cli/arguments.ts";
import { command, type Context, runScriptIfMain } from "#kit/cli/command.ts";
import { entriesOf, exists, isFolder } from "#kit/fs/files.ts";
import { isAliveProcess } from "#kit/fs/locks.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { excerpt, printable, shellLine } from "#kit/util/quote.ts";
import { collect } from "../lib/mutation/collect.ts";
import { markerOf, removeCopy } from "../lib/mutation/copies.ts";
import { countsOf, FOLDERS, isAlive, type Kind, KINDS, type Results, type Shard } from "../lib/mutation/formats.ts";
import { readLanes } from "../lib/mutation/lanes.ts";
import { merge } from "../lib/mutation/merge.ts";
import { prepare, prepareRemeasure } from "../lib/mutation/prepare.ts";
import { claimsOf, prove } from "../lib/mutation/prove.ts";
import type { Effort } from "../lib/mutation/recheck.ts";
import { countsLine, rechecksLine, verdictLines, writeReport } from "../lib/mutation/report.ts";
import { runShard } from "../lib/mutation/run_shard.ts";
import {
  checkedName,
  copyPath,
  inParallel,
  isRunning,
  pathIn,
  readPlan,
  readResults,
  readRunRecord,
  recordPath,
  type Run,
  runIds,
  shardsNamed,
} from "../lib/mutation/runs.ts";
import { summarize } from "../lib/mutation/summary.ts";
import { OPTIONS, STEPS } from "../lib/mutation/usage.ts";

const TIME_BOX_SECONDS = 1800;
const MAX_TIME_BOX_SECONDS = 7 * 86_400;
const MAX_COUNT = 256;
const MAX_RECHECKED = 1e6;
const MAX_SHOWN = 10;
const PLANNING = ["changed", "test", "test-command", "stryker-config", "exclude", "shards", "part"];

function effortOf({ value, count }: Context): Effort {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([smh]?)$/i.exec(value("time-box") ?? `${TIME_BOX_SECONDS}`) ?? [];
  const timeBoxSeconds = +amount * ({ m: 60, h: 3600 }[unit?.toLowerCase()] ?? 1);
  if (!(timeBoxSeconds > 0 && timeBoxSeconds <= MAX_TIME_BOX_SECONDS)) {
    throw new UsageError("--time-box takes a time of up to a week, such as 90, 90s, 20m or 2h");
  }
  return {
    timeBoxSeconds,
    workers: count("jobs", MAX_COUNT) ?? availableParallelism(),
    survivors: value("recheck") === "all" ? Infinity : count("recheck", MAX_RECHECKED, 0),
  };
}

const kindOf = ({ flag }: Context): Kind => flag("remeasure") ? "remeasure" : "shard";

function surroundings(context: Context): Omit<Run, "id"> {
  return { root: context.project().root, env: context.env, say: (line) => context.err(`${printable(line)}\n`) };
}

function runOf(context: Context, isNew = false): Run {
  const around = surroundings(context);
  const madeUp = `${new Date().toISOString().replace(/[-:]/g, "").slice(0, 15)}-${
    Math.random().toString(36).slice(2, 6)
  }`;
  const id = context.value("run-id") ?? (isNew ? madeUp : runIds(around.root)[0]);
  if (id === undefined) throw new Refusal("There is no run yet. Start one with run or prepare.");
  return { ...around, id: checkedName("--run-id", id) };
}

/** A path as typed, relative to the project. */
function local({ cwd }: Context, root: string, path: string): string {
  const from = relative(root, realPath(cwd)).startsWith("..") ? root : realPath(cwd);
  const found = [resolve(from, path), realPath(resolve(from, path))].map((each) => relative(root, each))
    .find((each) => !/^\.\.(?:\/|$)/.test(each));
  if (found === undefined) throw new Refusal(`${path} is outside the project ${root}`);
  return found || ".";
}

async function prepared(context: Context, paths: string[]): Promise<{ run: Run; shards: Shard[] }> {
  const { value, values, flag } = context;
  const run = runOf(context, !flag("remeasure"));
  if (flag("remeasure")) {
    if (paths.length || PLANNING.some(flag)) {
      throw new UsageError("--remeasure repeats the run's own plan; pick a shard with --shard");
    }
    return { run, shards: await prepareRemeasure(run, shardsNamed(readPlan(run), values("shard"))) };
  }
  const [part, of, ...rest] = value("part")?.split("/") ?? [];
  if (flag("part") && (!of || rest.length || flag("shards"))) {
    throw new UsageError("--part takes i/n, such as 2/4, in place of --shards");
  }
  const count = wholeNumber(of ? "part" : "shards", of ?? value("shards"), MAX_COUNT) ?? 1;
  const inProject = (path: string): string => local(context, run.root, path);
  const shards = await prepare(run, {
    paths: paths.map(inProject),
    testPaths: values("test").map(inProject),
    exclusions: values("exclude"),
    changed: value("changed"),
    testCommand: value("test-command"),
    strykerConfig: values("stryker-config").map(inProject).at(-1),
    name: flag("shard") ? checkedName("--shard", value("shard")!) : undefined,
    shards: count,
    part: wholeNumber("part", part, count),
  });
  return { run, shards };
}

function showResults({ report }: Context, run: Run, all: Results[]): number {
  const mutants = all.flatMap((results) => results.mutants);
  const alive = mutants.filter(({ status }) => isAlive(status)).sort((a, b) => b.status.localeCompare(a.status));
  const complete = all.every((results) => results.complete);
  const shards = all.map(({ shard: { name }, kind, complete, problems, counts, rechecks }) => (
    {
      name,
      complete,
      problems,
      counts,
      rechecks,
      results: relative(run.root, recordPath(run, `${kind}-${name}.results.json`)),
    }
  ));
  const lines = [
    ...alive.slice(0, MAX_SHOWN).flatMap(({ id, file, line, status, diff }) => [
      `${file}:${line} ${status === "noTests" ? "untested" : "survived"} (${id})`,
      ...["-", "+"].map((sign) =>
        `  ${sign} ${
          excerpt(
            diff.split("\n").filter((text) => text[0] === sign).map((text) => text.slice(1)).join(" ").replace(
              /\s+/g,
              " ",
            ).trim(),
            110,
          )
        }`
      ),
    ]),
    ...alive.length > MAX_SHOWN ? [`… and ${alive.length - MAX_SHOWN} more alive`] : [],
    ...shards.flatMap(({ name, counts, problems, rechecks, results }) => [
      `${name}: ${countsLine(counts)}`,
      ...problems.map((problem) => `  INCOMPLETE: ${problem}`),
      `  ${rechecksLine(rechecks)}`,
      `  ${results}`,
    ]),
    all.length
      ? `Run ${run.id}${all.length > 1 ? `: ${countsLine(countsOf(mutants))}` : ""}. "report" writes it up.`
      : "Nothing to mutate.",
  ];
  report({ runId: run.id, complete, counts: countsOf(mutants), shards }, lines.map(printable));
  return complete ? 0 : 1;
}

type Step = (context: Context, operands: string[]) => Promise<number | void> | number | void;

const steps: Record<string, [options: string[], step: Step]> = {
  run: [[...PLANNING, "shard", "remeasure", "jobs", "time-box", "recheck", "keep-copies"], async (context, paths) => {
    const effort = effortOf(context);
    const { run, shards } = await prepared(context, paths);
    const width = Math.min(effort.workers, shards.length);
    const workers = Math.floor(effort.workers / width);
    const all: Results[] = [];
    await inParallel(shards, width, async (shard) => {
      await runShard(run, copyPath(run, kindOf(context), shard.name), workers, effort.timeBoxSeconds);
      all[shards.indexOf(shard)] = await collect(
        run,
        kindOf(context),
        shard.name,
        { ...effort, workers },
        context.flag("keep-copies"),
      );
    });
    return showResults(context, run, all);
  }],

  prepare: [[...PLANNING, "shard", "remeasure"], async (context, paths) => {
    const { run, shards } = await prepared(context, paths);
    const made = shards.map(({ name, tool, files }) => ({
      name,
      tool,
      files,
      copy: relative(run.root, copyPath(run, kindOf(context), name)),
    }));
    context.report({ runId: run.id, shards: made }, [
      `Run ${run.id}${made.length ? "" : ": nothing to mutate"}`,
      ...made.map(({ name, copy }) => `${name}: ${copy}`),
    ]);
  }],

  "run-shard": [["remeasure", "jobs", "time-box"], async (context, operands) => {
    if (operands.length !== 1) throw new UsageError("run-shard takes one shard's name or copy");
    const { workers, timeBoxSeconds } = effortOf(context);
    const [given] = operands;
    const around = surroundings(context);
    const isName = !given.includes("/") && runIds(around.root).length > 0 &&
      (readPlan(runOf(context)).shards.some(({ name }) => name === given) || !isFolder(resolve(context.cwd, given)));
    const copy = isName
      ? copyPath(runOf(context), kindOf(context), shardsNamed(readPlan(runOf(context)), [given])[0].name)
      : join(around.root, local(context, around.root, given));
    const { runId, name } = markerOf(copy);
    const record = await runShard({ ...around, id: runId }, copy, workers, timeBoxSeconds);
    context.report({ runId, shard: name, ...record }, [
      `${name}: ${record.state} after ${Math.round(record.ms! / 1000)} s. "collect" reads it.`,
    ]);
    return record.state === "finished" ? 0 : 1;
  }],

  collect: [["remeasure", "jobs", "time-box", "recheck", "keep-copies"], async (context, names) => {
    const [effort, run, kind] = [effortOf(context), runOf(context), kindOf(context)];
    const planned = shardsNamed(readPlan(run), names);
    const here = planned.filter(({ name }) => names.length || exists(copyPath(run, kind, name)));
    if (planned.length && !here.length) {
      throw new Refusal(`The run ${run.id} has no copy in ${FOLDERS[kind]}/ to collect.`);
    }
    const all: Results[] = [];
    for (const { name } of here) all.push(await collect(run, kind, name, effort, context.flag("keep-copies")));
    return showResults(context, run, all);
  }],

  prove: [["test", "lane", "jobs", "time-box"], async (context, ids) => {
    const tests = context.values("test");
    if (!ids.length || tests.length !== 1) throw new UsageError("prove takes mutants' ids, and one --test <file>");
    const [effort, run] = [effortOf(context), runOf(context)];
    const claims = claimsOf(run, ids, local(context, run.root, tests[0]));
    const proofs: Awaited<ReturnType<typeof prove>>[] = [];
    await inParallel(claims, effort.workers, async (claim) => {
      proofs[claims.indexOf(claim)] = await prove(run, claim, effort.timeBoxSeconds, context.value("lane"));
    });
    context.report(
      { runId: run.id, proofs },
      proofs.flatMap(({ mutantId, verdict, reason, output }) => [
        `${mutantId}: ${verdict}; ${reason}`,
        ...verdict === "killed" || verdict === "survived" ? [] : output.trim().split("\n").map((line) => `  ${line}`),
      ]).map(printable),
    );
    return proofs.every(({ verdict }) => verdict === "killed") ? 0 : 1;
  }],

  report: [["lanes"], (context, operands) => {
    if (operands.length) throw new UsageError("report takes no operands");
    const run = runOf(context);
    const summary = summarize(run, context.values("lanes").flatMap((file) => readLanes(resolve(context.cwd, file))));
    const files = writeReport(run, summary);
    const { runId, complete, before, after, rejected, unreached, shards, kills, equivalents } = summary;
    context.report(
      {
        runId,
        complete,
        before,
        after,
        shards,
        kills: kills.length,
        equivalents: equivalents.length,
        rejected,
        unreached,
        ...files,
      },
      [
        ...verdictLines(summary),
        ...rejected.map(({ mutantId, claim, reason }) => `Rejected ${claim} ${mutantId}: ${reason}.`),
        files.report,
        ...kills.length
          ? [`For the ledger: ${shellLine(["cycle_engine", "record-pass-result", ".", "--pass-json", files.pass])}`]
          : [],
      ].map(printable),
    );
    return complete && !rejected.length ? 0 : 1;
  }],

  merge: [[], (context, folders) => {
    if (!folders.length) throw new UsageError("merge takes the folders that came from elsewhere");
    const id = context.flag("run-id") ? runOf(context).id : undefined;
    const run = merge(surroundings(context), id, folders.map((folder) => resolve(context.cwd, folder)));
    const { complete, shards } = summarize(run, []);
    context.report({ runId: run.id, complete, shards }, [
      ...shards.map(({ name, problems }) =>
        printable(`${name}: ${problems.length ? `INCOMPLETE, ${problems.join("; ")}` : "complete"}`)
      ),
      `Run ${run.id}. "report" writes it up.`,
    ]);
    return complete ? 0 : 1;
  }],

  clean: [[], (context) => {
    const around = surroundings(context);
    const removed: string[] = [];
    for (const id of context.flag("run-id") ? [runOf(context).id] : runIds(around.root)) {
      const run = { ...around, id };
      const namesIn = (folder: string): string[] => entriesOf(pathIn(run, folder)).map(({ name }) => name);
      const stale = [
        ...namesIn(FOLDERS.proof).filter((name) => !isAliveProcess(Number(name.split(".").at(-1)) || 2 ** 30)).map((
          name,
        ) => copyPath(run, "proof", name)),
        ...KINDS.flatMap((kind) =>
          namesIn(FOLDERS[kind]).filter((name) =>
            !readResults(run, kind, name) && !isRunning(readRunRecord(run, kind, name))
          )
            .flatMap((name) => [copyPath(run, kind, name), recordPath(run, `${kind}-${name}.run.json`)])
        ),
      ].filter(exists);
      stale.forEach(removeCopy);
      removed.push(...stale.map((path) => relative(run.root, path)));
    }
    context.report({ removed }, removed.length ? removed.map((path) => `Removed ${path}`) : ["Nothing was left over."]);
  }],
};

export const script = command({
  summary: "Measures tests with a real mutation tool, and proves each kill.",
  operands: "<step> [operand...]",
  options: OPTIONS,
  details: STEPS,
  run(context) {
    const [name, ...operands] = context.operands;
    if (!Object.hasOwn(steps, name)) throw new UsageError(unknownName("step", name, Object.keys(steps)));
    const [options, step] = steps[name];
    const stray = Object.keys(OPTIONS).map((key) => key.split(" ")[0].slice(2))
      .find((option) => context.flag(option) && ![...options, "run-id", "json", "root"].includes(option));
    if (stray) throw new UsageError(`${name} does not take --${stray}`);
    return step(context, operands);
  },
});

runScriptIfMain(import.meta, script);
