/** Takes in shards that were run elsewhere. */
import { readFileSync } from "node:fs";
import { entriesOf, exists, filesBelow, isFolder, replaceFile, statOf } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import { COPY_MARKER } from "../marked_copy.ts";
import { adapterNamed } from "./adapters.ts";
import { countsOf, FOLDERS, KINDS, type Plan, planSchema, readRecord, type Results, resultsSchema } from "./formats.ts";
import { copyPath, hideFromGit, readPlan, readResults, recordPath, type Run, writeRecord } from "./runs.ts";

const MAX_DEPTH = 6;

function runFoldersIn(folder: string, depth = 0): string[] {
  if (exists(join(folder, "records/plan.json"))) return [folder];
  return entriesOf(folder).filter((entry) =>
    depth < MAX_DEPTH && entry.isDirectory() && !/^(?:\.git|node_modules)$/.test(entry.name)
  )
    .flatMap(({ name }) => runFoldersIn(join(folder, name), depth + 1));
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

function unite(into: Plan, plan: Plan, folder: string): void {
  for (const shard of plan.shards) {
    const known = into.shards.find(({ name, files }) =>
      name === shard.name || files.some((file) => shard.files.includes(file))
    );
    const commit = into.shards[0]?.commit ?? shard.commit;
    if (commit !== shard.commit && !same(known, shard)) {
      throw new Refusal(`${folder} measures the commit ${shard.commit}, not ${commit}`);
    }
    if (known && !same(known, shard)) {
      throw new Refusal(`${folder} plans the shard ${shard.name} otherwise than the rest`);
    }
    if (!known) into.shards.push(shard);
  }
  into.exclusions.push(...plan.exclusions.filter((each) => !into.exclusions.some((known) => same(known, each))));
}

function takeIn(run: Run, folder: string, results: Results): void {
  const { kind, shard, toolVersion, overlay } = results;
  const [from, copy] = [join(folder, FOLDERS[kind], shard.name), copyPath(run, kind, shard.name)];
  const carry = (source: string, target: string): void => {
    if (statOf(source, false)?.isFile()) replaceFile(target, readFileSync(source));
  };
  for (const path of [...shard.files, ...adapterNamed(shard.tool).outputs(shard)]) {
    const files = statOf(join(from, path), false)?.isDirectory()
      ? filesBelow(join(from, path)).map((file) => join(path, file))
      : [path];
    for (const file of files) carry(join(from, file), join(copy, file));
  }
  // Uploads often leave hidden files out, so the marker is made anew.
  replaceFile(
    join(copy, COPY_MARKER),
    JSON.stringify({ version: 1, runId: run.id, kind, name: shard.name, shard, toolVersion, overlay }),
  );
  for (const name of ["run.json", "log"].map((end) => `${kind}-${shard.name}.${end}`)) {
    carry(join(folder, "records", name), recordPath(run, name));
  }
  writeRecord(run, `${kind}-${shard.name}.results.json`, { ...results, runId: run.id, copy: relative(run.root, copy) });
}

/** Nothing is written unless all of it fits. Without an id, the run is named as in the first folder. */
export function merge(around: Omit<Run, "id">, id: string | undefined, given: string[]): Run {
  const folders = given.flatMap((folder) => {
    const found = runFoldersIn(folder);
    if (!found.length) {
      throw new Refusal(`${folder}: ${isFolder(folder) ? "holds no run's records/plan.json" : "no such folder"}`);
    }
    return found.sort();
  });
  const plans = folders.map((folder) => readRecord(planSchema, join(folder, "records/plan.json")));
  const run = { ...around, id: id ?? plans[0].runId };
  const plan: Plan = exists(recordPath(run, "plan.json"))
    ? readPlan(run)
    : { ...plans[0], runId: run.id, shards: [], exclusions: [] };
  const taken = new Map<string, { folder: string; results: Results }>();
  folders.forEach((folder, index) => {
    unite(plan, plans[index], folder);
    for (const { name, commit, files } of plans[index].shards) {
      for (const kind of KINDS) {
        const file = join(folder, "records", `${kind}-${name}.results.json`);
        if (!exists(file)) continue;
        const results = readRecord(resultsSchema, file);
        const { shard, counts, mutants } = results;
        if (
          !same([results.kind, shard.name, shard.commit, shard.files, counts], [
            kind,
            name,
            commit,
            files,
            countsOf(mutants),
          ])
        ) {
          throw new Refusal(`${file} does not agree with its plan or its own mutants`);
        }
        const known = taken.get(`${kind}-${name}`)?.results ?? readResults(run, kind, name);
        if (known && !same(known.mutants, mutants)) {
          throw new Refusal(`${file}: the shard ${name} has other results already`);
        }
        if (!known) taken.set(`${kind}-${name}`, { folder, results });
      }
    }
  });
  hideFromGit(run.root);
  writeRecord(run, "plan.json", plan);
  for (const { folder, results } of taken.values()) takeIn(run, folder, results);
  return run;
}
