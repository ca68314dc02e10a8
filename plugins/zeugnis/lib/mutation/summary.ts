/** Weighs the claims of a run against its proofs and its re-measure. */
import { entriesOf, exists } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import {
  countsOf,
  isAlive,
  isCaught,
  type Lanes,
  type Mutant,
  type Proof,
  proofSchema,
  readRecord,
  type Rechecks,
  type Summary,
} from "./formats.ts";
import { isRunning, pathIn, readPlan, readResults, readRunRecord, recordPath, type Run } from "./runs.ts";

type Shown = Pick<Mutant, "id" | "file" | "line" | "kind" | "diff">;
const shown = ({ id, file, line, kind, diff }: Mutant): Shown => ({ id, file, line, kind, diff });

function proofsOf(run: Run): Map<string, Proof> {
  const files = entriesOf(pathIn(run, "records")).map(({ name }) => name).filter((name) =>
    /^proof-.*\.json$/.test(name)
  );
  return new Map(
    files.sort().map((name) => readRecord(proofSchema, recordPath(run, name))).map((proof) => [proof.mutantId, proof]),
  );
}

function objectionToKill(run: Run, proof: Proof | undefined, after: Mutant | undefined): string | undefined {
  if (!proof) return "it has no proof";
  if (proof.verdict !== "killed") return `its proof failed: ${proof.reason}`;
  const holds = proof.runId === run.id && proof.cleanExit === 0 && proof.mutantExit === 1 &&
    proof.originalSourceSha256 !== proof.mutatedSourceSha256 &&
    proof.runs.every(({ mutated, exit }) => exit === Number(mutated));
  if (!holds) return "its proof does not show what its verdict says";
  if (!exists(join(run.root, proof.testFile))) return `its test ${proof.testFile} is gone`;
  if (!after) return "no re-measure covers it";
  return isCaught(after.status) ? undefined : `the re-measure contradicts it: ${after.status}`;
}

export function summarize(run: Run, lanes: Lanes["lanes"]): Summary {
  const plan = readPlan(run);
  const measures = plan.shards.map((shard) => ({
    shard,
    first: readResults(run, "shard", shard.name),
    second: readResults(run, "remeasure", shard.name),
  }));
  const byId = (mutants: Mutant[]): Map<string, Mutant> => new Map(mutants.map((mutant) => [mutant.id, mutant]));
  const before = byId(measures.flatMap(({ first }) => first?.mutants ?? []));
  const remeasured = byId(measures.flatMap(({ second }) => second?.mutants ?? []));
  // Where a re-measure did not get to a mutant, the first word on it stands.
  const after = byId([...before.values()].map((mutant) => {
    const again = remeasured.get(mutant.id);
    return again && again.status !== "notChecked" ? again : mutant;
  }));
  const proofs = proofsOf(run);
  const twice = lanes.find(({ name }, index) => lanes.findIndex((lane) => lane.name === name) !== index);
  if (twice) throw new Refusal(`Two lanes are called ${twice.name}`);
  const unlisted = new Set(
    [...proofs.values()].flatMap(({ lane }) => lane && !lanes.some(({ name }) => name === lane) ? lane : []),
  );
  const allLanes: Lanes["lanes"] = [...lanes, ...[...unlisted].map((name) => ({ name }))];

  const [kills, equivalents, rejected]: [Summary["kills"], Summary["equivalents"], Summary["rejected"]] = [[], [], []];
  const objectionTo = (id: string): string | undefined =>
    !before.has(id)
      ? "the run has no such mutant"
      : isAlive(before.get(id)!.status)
      ? undefined
      : `it was ${before.get(id)!.status} from the start`;
  const claimed = new Map<string, string | undefined>([
    ...[...proofs.values()].filter(({ verdict }) => verdict === "killed").map(({ mutantId, lane }) =>
      [mutantId, lane] as const
    ),
    ...lanes.flatMap(({ name, kills = [] }) => kills.map(({ mutantId }) => [mutantId, name] as const)),
  ]);
  for (const [mutantId, lane] of claimed) {
    const reason = objectionTo(mutantId) ?? objectionToKill(run, proofs.get(mutantId), remeasured.get(mutantId));
    if (reason) rejected.push({ mutantId, claim: "kill", reason, lane });
    else kills.push({ ...shown(before.get(mutantId)!), testFile: proofs.get(mutantId)!.testFile, lane });
  }
  const judged = new Set<string>();
  for (const { name: lane, equivalents: given = [] } of lanes) {
    for (const { mutantId, reason = "" } of given) {
      const objection = objectionTo(mutantId) ??
        (!reason.trim() || /[\r\n]/.test(reason.trim()) ? "it needs a reason of one line" : undefined) ??
        (isCaught(after.get(mutantId)!.status) || proofs.get(mutantId)?.verdict === "killed"
          ? "a test kills it"
          : undefined);
      if (objection) rejected.push({ mutantId, claim: "equivalent", reason: objection, lane });
      else if (!judged.has(mutantId)) {
        judged.add(mutantId);
        equivalents.push({ ...shown(before.get(mutantId)!), reason: reason.trim(), lane });
      }
    }
  }

  const reachOf = ({ name, kills = [], equivalents = [], attempted = [] }: Lanes["lanes"][number]): string[] =>
    [
      ...new Set([
        ...attempted,
        ...[
          ...kills,
          ...equivalents,
          ...[...proofs.values()].filter(({ lane }) => lane === name),
        ].map(({ mutantId }) => mutantId),
      ]),
    ]
      .filter((id) => before.has(id));
  const reached = new Set([...proofs.keys(), ...allLanes.flatMap(reachOf)]);
  const modules = measures.flatMap(({ shard, first }) =>
    shard.files.flatMap((file) => {
      const own = first?.mutants.filter((mutant) => mutant.file === file) ?? [];
      const later = own.map(({ id }) => after.get(id)!);
      const alive = later.filter(({ id, status }) => isAlive(status) && !judged.has(id))
        .map((mutant) => ({ ...shown(mutant), status: mutant.status, reached: reached.has(mutant.id) }));
      return own.length === 0 ? [] : {
        shard: shard.name,
        module: file,
        before: countsOf(own),
        after: countsOf(later),
        unreached: alive.filter(({ reached }) => !reached).length,
        killed: kills.filter((kill) => kill.file === file),
        alive,
        equivalent: equivalents.filter((each) => each.file === file),
      };
    })
  );
  const shards = measures.map(({ shard: { name }, first, second }) => {
    const missing = isRunning(readRunRecord(run, "shard", name)) ? "it is still running" : "its results are missing";
    const isPending = !second && readRunRecord(run, "remeasure", name);
    const problems = [
      ...first?.problems ?? [missing],
      ...(second?.problems ?? (isPending ? ["it has not been collected"] : [])).map((problem) =>
        `re-measure: ${problem}`
      ),
    ];
    return { name, complete: !problems.length && first!.complete, remeasured: second !== undefined, problems };
  });
  const sum = (key: keyof Rechecks & string): number =>
    measures.reduce(
      (total, { first, second }) => total + Number(first?.rechecks[key] ?? 0) + Number(second?.rechecks[key] ?? 0),
      0,
    );
  return {
    schema: "zeugnis/mutation-harden-summary/1",
    runId: run.id,
    tool: [...new Set(plan.shards.map(({ tool }) => tool))].sort().join(", "),
    generatedAt: new Date().toISOString(),
    complete: shards.every(({ complete }) => complete),
    before: countsOf([...before.values()]),
    after: countsOf([...after.values()]),
    shards,
    modules,
    lanes: allLanes.map((each) => ({
      name: each.name,
      budget: each.budget,
      reached: reachOf(each).length,
      kills: kills.filter(({ lane }) => lane === each.name).length,
      equivalents: equivalents.filter(({ lane }) => lane === each.name).length,
    })),
    kills,
    equivalents,
    rejected,
    unreached: modules.reduce((total, { unreached }) => total + unreached, 0),
    rechecks: {
      suspects: sum("suspects"),
      survivors: sum("survivors"),
      kills: sum("kills"),
      overturned: sum("overturned"),
    },
    exclusions: plan.exclusions,
    unmeasured: measures.flatMap(({ first }) => first?.unmeasured ?? []),
  };
}
