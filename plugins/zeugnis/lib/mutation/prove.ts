/** Shows that a test kills a mutant, without the tool. */
import process from "node:process";
import { statOf } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import { mask } from "#kit/util/secrets.ts";
import type { Workspace } from "./adapter.ts";
import { hashesOf, makeCopy, removeCopy } from "./copies.ts";
import { isAlive, type Mutant, type Proof, type Results } from "./formats.ts";
import { readPlan, readResults, type Run, slugOf, writeRecord } from "./runs.ts";
import { isInTestPaths, newTests } from "./sources.ts";
import { flawOf, patience, sourcesOf, trial } from "./trial.ts";

/** Whether each run has the mutant. The order is uneven, so that a test which passes every other time shows itself. */
const ROUNDS = [false, true, true, false, false, true];
const KEPT_OUTPUT = 2000;

export interface Claim {
  mutant: Mutant;
  results: Results;
  testFile: string;
}

/** Checks every claim before any is tried. */
export function claimsOf(run: Run, ids: string[], testFile: string): Claim[] {
  const measured = readPlan(run).shards.flatMap(({ name }) => readResults(run, "shard", name) ?? []);
  return [...new Set(ids)].map((id) => {
    const results = measured.find(({ mutants }) => mutants.some((mutant) => mutant.id === id));
    if (!results) throw new Refusal(`No collected shard of the run ${run.id} has a mutant ${id}`);
    const { shard } = results;
    const mutant = results.mutants.find((each) => each.id === id)!;
    if (!isAlive(mutant.status)) {
      throw new Refusal(`${id} is ${mutant.status}. Only a surviving or untested mutant can be proven killed.`);
    }
    if (!isInTestPaths(run.root, shard, testFile)) {
      const paths = shard.testPaths.join(", ") || "files that are named or placed as tests";
      throw new Refusal(`${testFile} is outside the test paths of the shard ${shard.name}: ${paths}`);
    }
    if (!statOf(join(run.root, testFile), false)?.isFile()) throw new Refusal(`${testFile} is not a plain file`);
    return { mutant, results, testFile };
  });
}

type Outcome = Pick<Proof, "verdict" | "reason" | "runs" | "output">;

async function outcomeOf(workspace: Workspace, { mutant, testFile }: Claim, deadline: number): Promise<Outcome> {
  const runs: Proof["runs"] = [];
  let output = "", slowest = 0;
  const end = (verdict: Proof["verdict"], reason: string): Outcome => ({ verdict, reason, runs, output });
  const flaw = flawOf(workspace, mutant);
  if (flaw) return end("inconclusive", flaw);
  for (const mutated of ROUNDS) {
    const limit = Math.max(Math.min(deadline - Date.now(), mutated ? patience(slowest) : Infinity), 1);
    const { exit = null, stdout, stderr, ms } = await trial(workspace, [testFile], mutated ? mutant : undefined, limit);
    const isRepeat = runs.some((each) => each.mutated === mutated);
    const how = mutated ? "with the mutant" : "unmutated";
    runs.push({ mutated, exit });
    output = mask((stdout + stderr).slice(-4 * KEPT_OUTPUT)).slice(-KEPT_OUTPUT);
    slowest = Math.max(slowest, ms);
    if (exit === Number(mutated)) continue;
    if (exit === null) return end("inconclusive", `the test did not end by itself ${how}`);
    if (isRepeat) return end("flaky", `the test exits now ${Number(mutated)}, now ${exit} ${how}`);
    if (!mutated) return end("failsUnmutated", `the test exits ${exit} unmutated`);
    if (exit === 0) return end("survived", "the test passes with the mutant");
    return end("inconclusive", `the test exits ${exit} with the mutant, which is not a test's failure`);
  }
  return end("killed", "the test passes unmutated and fails with the mutant, three times each");
}

export async function prove(run: Run, claim: Claim, timeBoxSeconds: number, lane?: string): Promise<Proof> {
  const { mutant, testFile, results: { shard, toolVersion } } = claim;
  const slug = slugOf(mutant.id);
  const files = [...new Set([...newTests(run.root, shard), testFile])];
  const mark = { kind: "proof" as const, name: `${slug}.${process.pid}`, shard, toolVersion };
  const workspace = await makeCopy(run, mark, { from: run.root, files });
  try {
    const { original, mutated } = sourcesOf(workspace, mutant);
    const testSha256 = hashesOf(workspace.copy, [testFile])[testFile];
    const outcome = await outcomeOf(workspace, claim, Date.now() + timeBoxSeconds * 1000);
    const lastExit = (mutated: boolean): number | null =>
      outcome.runs.findLast((each) => each.mutated === mutated)?.exit ?? null;
    const proof: Proof = {
      schema: "zeugnis/mutation-proof/1",
      runId: run.id,
      shard: shard.name,
      mutantId: mutant.id,
      testFile,
      testSha256,
      lane,
      cleanExit: lastExit(false),
      mutantExit: lastExit(true),
      originalSourceSha256: sha256(original),
      mutatedSourceSha256: sha256(mutated),
      at: new Date().toISOString(),
      ...outcome,
    };
    writeRecord(run, `proof-${slug}.json`, proof);
    return proof;
  } finally {
    removeCopy(workspace.copy);
  }
}
