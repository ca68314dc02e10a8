/** Plans a run's shards, and makes their copies. */
import { setTimeout as sleep } from "node:timers/promises";
import { createExclusive, exists, removeFile, statOf } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { Refusal } from "#kit/util/errors.ts";
import { adapterNamed, ADAPTERS } from "./adapters.ts";
import { hashesOf, makeCopy, removeCopy, saveSources } from "./copies.ts";
import type { Exclusion, Kind, Plan, Shard } from "./formats.ts";
import { copyPath, hideFromGit, readPlan, readResults, recordPath, type Run, writeRecord } from "./runs.ts";
import {
  changedLines,
  differing,
  matcher,
  newTests,
  servesTests,
  testsAmong,
  type Tracked,
  trackedFiles,
} from "./sources.ts";

const LOCK_STALE_MS = 5000;
/** Not the project's own logic. A path that is named is taken all the same. */
const ASIDE =
  /(?:^|\/)(?:\.[^/]+|node_modules|vendor)(?:\/|$)|^(?:dist|build|coverage|docs|examples|analysis)\/|\.(?:config|setup|min)\.[cm]?[jt]s$|(?:^|\/)(?:setup|conftest|noxfile)\.py$/;

export interface Request {
  paths: string[];
  testPaths: string[];
  exclusions: string[];
  changed?: string;
  testCommand?: string;
  strykerConfig?: string;
  name?: string;
  shards: number;
  /** Which of the shards to make, counting from 1. */
  part?: number;
}

function exclusionOf(root: string, written: string, files: string[]): Exclusion {
  const [, glob = written, reason = ""] = /^([^=]*)=([^]*)$/.exec(written) ?? [];
  if (!glob.trim() || !reason.trim()) {
    throw new Refusal(`--exclude ${written} needs a reason: --exclude '<glob>=<reason>'`);
  }
  return { glob: glob.trim(), reason: reason.trim(), files: files.filter(matcher(root, glob)) };
}

/** Tells which files `paths` ask for. */
function wantedBy(root: string, paths: string[]): (file: string) => boolean {
  const installed = isInstalledAt(root);
  const isAside = (file: string): boolean =>
    ASIDE.test(file) || servesTests(file) || installed && file.startsWith(`${LAYOUT.code}/`);
  const tests = (paths.length ? paths : ["."]).map((path) => {
    const matches = matcher(root, path);
    const below = (file: string): string =>
      file.startsWith(`${path}/`) && isAside(`${path}/`) ? file.slice(path.length + 1) : file;
    return (file: string): boolean => file === path || matches(file) && !isAside(below(file));
  });
  return (file) => ADAPTERS.some((adapter) => adapter.mutates(file)) && tests.some((test) => test(file));
}

/** The largest first, each into the lightest bin: the same on every machine. */
function binsOf(files: Tracked[], count: number): string[][] {
  const bins = Array.from({ length: count }, () => ({ size: 0, files: [] as string[] }));
  for (const { file, size } of [...files].sort((a, b) => b.size - a.size || (a.file < b.file ? -1 : 1))) {
    const lightest = bins.reduce((best, bin) => bin.size < best.size ? bin : best);
    lightest.size += size + 1;
    lightest.files.push(file);
  }
  return bins.map((bin) => bin.files.sort());
}

function refuseUncommitted(files: string[], advice: string): void {
  if (!files.length) return;
  const more = files.length > 5 ? ` and ${files.length - 5} more` : "";
  throw new Refusal(`There are uncommitted changes in ${files.slice(0, 5).join(", ")}${more}. ${advice}`);
}

function planOf(run: Run, request: Request): { plan: Plan; own: Shard[] } {
  const { root } = run;
  const { paths, testPaths, testCommand, strykerConfig, changed } = request;
  const commit = git(root, ["rev-parse", "--verify", "-q", "HEAD^{commit}"])?.trim();
  if (!commit) throw new Refusal(`${root} has no commit. Mutants are made in copies of one.`);
  const tracked = trackedFiles(root, commit).filter(({ mode }) => mode.startsWith("100"));
  const all = tracked.map(({ file }) => file);
  const isWanted = wantedBy(root, paths);
  const dirty = differing(root, commit);
  const tests = testsAmong(root, all, testPaths);
  const candidates = all.filter((file) => isWanted(file) && !tests.includes(file));
  const exclusions = request.exclusions.map((written) => exclusionOf(root, written, candidates));
  const excluding = exclusions.map(({ glob }) => matcher(root, glob));
  const isTaken = (file: string): boolean => !excluding.some((test) => test(file));
  refuseUncommitted(
    dirty.filter((file) => isWanted(file) && isTaken(file) || file === strykerConfig),
    "A copy holds only what is committed, so commit or stash them.",
  );
  if (strykerConfig && !all.includes(strykerConfig)) throw new Refusal(`${strykerConfig} is not a committed file`);
  const barren = (paths.length ? paths : ["."]).find((path) => !candidates.some(wantedBy(root, [path])));
  if (barren !== undefined) throw new Refusal(`${barren} holds no committed JavaScript, TypeScript or Python source`);
  for (const { glob, files } of exclusions) if (!files.length) run.say(`--exclude ${glob} matches none of the sources`);
  if (dirty.some(servesTests)) run.say("Uncommitted changes to tests are left out of this first measure.");
  const taken = new Set(candidates.filter(isTaken));
  if (!taken.size) throw new Refusal("Every source is excluded.");
  const lines = changed === undefined ? undefined : changedLines(root, changed, [...taken]);
  const bins = binsOf(tracked.filter(({ file }) => taken.has(file) && (!lines || lines[file])), request.shards);
  const tools = ADAPTERS.filter((adapter) => bins.flat().some((file) => adapter.mutates(file)));
  const made = bins.map((bin, index) =>
    tools.map((adapter): Shard => {
      const files = bin.filter((file) => adapter.mutates(file));
      return {
        name: [request.name, (!request.name || tools.length > 1) && adapter.name, bins.length > 1 && index + 1].filter(
          Boolean,
        ).join("-"),
        tool: adapter.name,
        commit,
        files,
        lines: lines && Object.fromEntries(files.map((file) => [file, lines[file]])),
        testPaths,
        tests: tools.length > 1 ? tests.filter((file) => adapter.mutates(file)) : tests,
        testCommand,
        toolConfig: adapter.name === "stryker" ? strykerConfig : undefined,
      };
    }).filter(({ files }) => files.length)
  );
  const plan: Plan = { schema: "zeugnis/mutation-plan/1", runId: run.id, shards: made.flat(), exclusions };
  return { plan, own: request.part ? made[request.part - 1] : made.flat() };
}

/** `plan` added to what the run has already. The parts of one plan may be made one after another. */
function joined(run: Run, plan: Plan, own: Shard[]): Plan {
  if (!exists(recordPath(run, "plan.json"))) return plan;
  const known = readPlan(run);
  const isSame = JSON.stringify(known.shards) === JSON.stringify(plan.shards);
  if (isSame && !own.some(({ name }) => exists(copyPath(run, "shard", name)))) return known;
  for (const { name, files } of plan.shards) {
    if (known.shards.some((shard) => shard.name.toLowerCase() === name.toLowerCase())) {
      throw new Refusal(
        `The shard ${name} exists in the run ${run.id}, and a copy is never used twice. Start another run.`,
      );
    }
    const holder = known.shards.find((shard) => files.some((file) => shard.files.includes(file)));
    if (holder) throw new Refusal(`The shard ${holder.name} has some of these files already; they would count twice.`);
  }
  return { ...known, shards: [...known.shards, ...plan.shards], exclusions: [...known.exclusions, ...plan.exclusions] };
}

async function makeMeasuring(run: Run, kind: Kind, shard: Shard, files: string[]): Promise<void> {
  const adapter = adapterNamed(shard.tool);
  const toolVersion = adapter.locate({ ...run, shard });
  const workspace = await makeCopy(run, { kind, name: shard.name, shard, toolVersion }, { from: run.root, files });
  try {
    saveSources(workspace);
    adapter.configure(workspace);
  } catch (error) {
    removeCopy(workspace.copy);
    throw error;
  }
}

/** Returns the shards whose copies were made. */
export async function prepare(run: Run, request: Request): Promise<Shard[]> {
  const { plan, own } = planOf(run, request);
  for (const shard of own) adapterNamed(shard.tool).locate({ ...run, shard });
  hideFromGit(run.root);
  const lock = recordPath(run, "plan.lock");
  while (!createExclusive(lock, "")) {
    if (Math.abs(Date.now() - (statOf(lock)?.mtimeMs ?? Date.now())) > LOCK_STALE_MS) removeFile(lock);
    await sleep(20);
  }
  try {
    writeRecord(run, "plan.json", joined(run, plan, own));
  } finally {
    removeFile(lock);
  }
  for (const shard of own) await makeMeasuring(run, "shard", shard, []);
  return own;
}

/** The same source, with the working tree's tests. An earlier re-measure gives way only when those have changed. */
export async function prepareRemeasure(run: Run, shards: Shard[]): Promise<Shard[]> {
  const made: Shard[] = [];
  for (const shard of shards) {
    const { name, commit, files, testPaths } = shard;
    if (!readResults(run, "shard", name)) throw new Refusal(`The shard ${name} has no first measure yet.`);
    refuseUncommitted(
      differing(run.root, commit).filter((file) => files.includes(file)),
      `That is against ${commit.slice(0, 12)}, whose mutants this run measures. Undo them, or start another run.`,
    );
    const overlay = newTests(run.root, shard);
    const earlier = readResults(run, "remeasure", name);
    if (earlier?.complete && JSON.stringify(earlier.overlay) === JSON.stringify(hashesOf(run.root, overlay))) {
      run.say(`${name}: measured with these very tests already`);
      continue;
    }
    if (earlier) {
      removeCopy(copyPath(run, "remeasure", name));
      for (const end of ["run.json", "log", "results.json"]) removeFile(recordPath(run, `remeasure-${name}.${end}`));
    }
    const present = [...new Set([...shard.tests, ...overlay])].filter((file) => exists(`${run.root}/${file}`));
    const tests = testsAmong(run.root, present, testPaths.filter((path) => present.some(matcher(run.root, path))));
    await makeMeasuring(run, "remeasure", { ...shard, tests }, overlay);
    made.push(shard);
  }
  if (shards.length && !made.length) throw new Refusal("A re-measure exists, and no test has changed since.");
  return made;
}
