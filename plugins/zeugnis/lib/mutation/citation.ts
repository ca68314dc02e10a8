/** Checks a finding that cites a mutant. The results file only points the way: the tool's own output is read again. */
import { readBytes } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { mask } from "#kit/util/secrets.ts";
import { type Claim, locationOf } from "../findings/findings.ts";
import { COPY_MARKER, markedCopyOf } from "../marked_copy.ts";
import { OUTPUT } from "../output.ts";
import { adapterNamed } from "./adapters.ts";
import {
  countsOf,
  FOLDERS,
  isAlive,
  markerSchema,
  type Mutant,
  readRecord,
  type Results,
  resultsSchema,
} from "./formats.ts";

interface Derived {
  results: Results;
  copy: string;
  /** As the tool has them. */
  mutants: Map<string, Mutant>;
}

const essence = ({ file, line, edit, diff, status, toolStatus = status }: Mutant): string =>
  JSON.stringify([file, line, edit.start, edit.end, edit.replacement, mask(diff), toolStatus]);

async function derive(root: string, file: string): Promise<Derived> {
  const shown = relative(root, file);
  if (!shown.startsWith(`${OUTPUT}/mutation/`) || realPath(file) !== file) {
    throw new Error(`resultsFile: it is not a file under ${OUTPUT}/mutation/`);
  }
  const results = readRecord(resultsSchema, file);
  const { runId, kind, shard: { name } } = results;
  const run = join(root, OUTPUT, "mutation", runId);
  const copy = join(run, FOLDERS[kind], name);
  if (file !== join(run, "records", `${kind}-${name}.results.json`)) {
    throw new Error(`resultsFile: ${shown} is not where mutation_harden writes these results`);
  }
  if (markedCopyOf(copy) !== copy) throw new Error(`resultsFile: ${relative(root, copy)} is not a marked copy`);
  const { shard } = readRecord(markerSchema, join(copy, COPY_MARKER));
  const reading = await adapterNamed(shard.tool).read(copy, shard);
  if (!reading) throw new Error(`resultsFile: ${relative(root, copy)} holds no output of ${shard.tool}`);
  const mutants = new Map(reading.mutants.map((mutant) => [mutant.id, mutant]));
  const differing = results.mutants.find((each) =>
    !mutants.has(each.id) || essence(each) !== essence(mutants.get(each.id)!)
  );
  if (differing) throw new Error(`resultsFile: it differs from ${shard.tool}'s own output on ${differing.id}`);
  if (!shard.lines && results.mutants.length !== mutants.size) {
    throw new Error(`resultsFile: it has ${results.mutants.length} mutants, and ${shard.tool} made ${mutants.size}`);
  }
  if (Object.entries(countsOf(results.mutants)).some(([key, count]) => results.counts[key] !== count)) {
    throw new Error("resultsFile: its counts are not those of its mutants");
  }
  return { results, copy, mutants };
}

/** Gives a check that returns the claim with the mutant's diff, or throws what is wrong. Each file is read once. */
export function citationCheck(root: string): (claim: Claim) => Promise<Claim> {
  const known = new Map<string, Promise<Derived>>();
  return async (claim) => {
    const { resultsFile, mutantId } = claim;
    if (typeof resultsFile !== "string" || typeof mutantId !== "string") {
      throw new Error('a "real-tool" finding needs resultsFile and mutantId');
    }
    const file = resolve(root, resultsFile);
    if (!known.has(file)) known.set(file, derive(root, file));
    const { results, copy, mutants } = await known.get(file)!;
    const [stored, own] = [results.mutants.find(({ id }) => id === mutantId), mutants.get(mutantId)];
    if (!stored || !own) throw new Error(`mutantId: ${mutantId} is not in these results`);
    const dead = [own, stored].find(({ status }) => !isAlive(status));
    if (dead) throw new Error(`mutantId: ${mutantId} is ${dead.status}, not alive`);
    if (own.suspect) throw new Error(`mutantId: the tool's word on ${mutantId} is in doubt: ${own.suspect}`);
    const place = locationOf(claim.evidence);
    if (place.file !== own.file || place.line !== own.line) {
      throw new Error(`evidence: ${mutantId} is at ${own.file}:${own.line}`);
    }
    const [then, now] = [copy, root].map((folder) => readBytes(join(folder, own.file)));
    if (!then || !now?.equals(then)) throw new Error(`evidence: ${own.file} has changed since it was mutated`);
    return { ...claim, resultsFile: relative(root, file), mutantStatus: stored.status, mutantDiff: mask(own.diff) };
  };
}
