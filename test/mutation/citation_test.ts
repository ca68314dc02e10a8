import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { handIn, standingClaims } from "../../plugins/zeugnis/lib/audit/agent_findings.ts";
import { Repo } from "../../plugins/zeugnis/lib/languages/repo.ts";
import { countsOf } from "../../plugins/zeugnis/lib/mutation/formats.ts";
import { mutmut } from "../../plugins/zeugnis/lib/mutation/mutmut.ts";
import { readSettings } from "../../plugins/zeugnis/lib/settings.ts";
import { PRICES, recordedOutput, SAMPLE } from "../support/mutmut.ts";
import { newRepository, write } from "../support/projects.ts";

const COPY = "analysis/zeugnis/mutation/r/shards/a";
const RESULTS = "analysis/zeugnis/mutation/r/records/shard-a.results.json";
const [ALIVE, DEAD] = [1, 2].map((number) => `shop.prices.x_shipping__mutmut_${number}`);
const shard = { name: "a", tool: "mutmut", commit: "0".repeat(40), files: [PRICES], testPaths: [], tests: [] };

/** Hands in one finding on the recorded run. `edit` changes the results' mutants, and `tamper` the project. */
async function cite({ claim = {}, edit = () => {}, tamper = () => {} }) {
  const root = newRepository(undefined, SAMPLE);
  const mark = { runId: "r", kind: "shard", name: "a", shard, toolVersion: "3.6.0", overlay: {} };
  write(join(root, COPY), { ...SAMPLE, ...recordedOutput(), ".zeugnis-mutation-copy.json": JSON.stringify(mark) });
  const { mutants } = await mutmut.read(join(root, COPY), shard);
  edit(mutants);
  const results = JSON.stringify({
    ...mark,
    schema: "zeugnis/mutation-results/1",
    tool: "mutmut",
    copy: COPY,
    complete: true,
    problems: [],
    counts: countsOf(mutants),
    rechecks: { suspects: 0, survivors: 0, kills: 0, overturned: 0 },
    toolMs: 1,
    unmeasured: [],
    mutants,
  });
  write(root, { [RESULTS]: results, [`${RESULTS}.copy`]: results });
  tamper(root);
  const finding = {
    severity: "Medium",
    title: "The bound is untested",
    evidence: `${PRICES}:8`,
    category: "uncaught-boundary",
    fixability: "advisory",
    toolSource: "real-tool",
    resultsFile: RESULTS,
    mutantId: ALIVE,
    ...claim,
  };
  const [repo, warnings] = [new Repo(root, readSettings(root)), []];
  await handIn("assertion_audit", repo, [finding], "given", (text) => warnings.push(text));
  return [standingClaims("assertion_audit", repo).map(({ claim }) => claim.mutantDiff), warnings];
}

test("a true citation stands, with the tool's own diff", async () => {
  expect(await cite({ claim: { mutantDiff: "mine" } })).toEqual([[expect.stringContaining("total > FREE")], []]);
});

const dead = { mutantId: DEAD, evidence: `${PRICES}:9` };
const removing = (path) => (root) => rmSync(join(root, COPY, path), { recursive: true });

test.each([
  ["needs resultsFile and mutantId", { claim: { mutantId: undefined } }],
  ["is not in these results", { claim: { mutantId: "other" } }],
  ["is killed, not alive", { claim: dead }],
  [`is at ${PRICES}:8`, { claim: { evidence: `${PRICES}:9` } }],
  ["is not a file under", { claim: { resultsFile: "README.md" } }],
  ["is not where", { claim: { resultsFile: `${RESULTS}.copy` } }],
  ["differs from mutmut's own", { claim: dead, edit: (all) => all[1].status = "survived" }],
  ["differs from mutmut's own", { edit: (all) => all[0].diff = "-a\n+b" }],
  ["mutmut made 9", { edit: (all) => all.pop() }],
  ["is killed", { claim: dead, edit: (all) => Object.assign(all[1], { status: "survived", toolStatus: "killed" }) }],
  ["is killed", { edit: (all) => Object.assign(all[0], { status: "killed", toolStatus: "survived" }) }],
  ["holds no output", { tamper: removing("mutants") }],
  ["is in doubt", { tamper: removing("mutants/mutmut-stats.json") }],
  ["not a marked copy", { tamper: removing(".zeugnis-mutation-copy.json") }],
  ["has changed since", { tamper: (root) => write(root, { [PRICES]: SAMPLE[PRICES].replace(">=", "==") }) }],
])("dropped: %s", async (words, change) => {
  expect(await cite(change)).toEqual([[], [expect.stringContaining(words)]]);
});
