import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { namesFile, overlap } from "#kit/globs/claim_patterns.ts";
import { projectAt } from "#kit/project/project.ts";
import { readTraceFile, traceFiles } from "#kit/project/trace.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { noteCaller } from "../lib/claims/holder.ts";
import { liveClaims } from "../lib/claims/known.ts";
import { EMPTY_LEDGER, ledgerFolder, namesIn, readLedger } from "../lib/claims/ledger.ts";
import { script } from "./claims.ts";

const HUMAN = "";

/** Runs the words as a session, or at a terminal. `says` is the state or the reason. */
async function ask(scratch: Scratch, session: string, words: string) {
  scratch.env.CLAUDE_CODE_SESSION_ID = session;
  const { code, out, err } = await scratch.run(script, ...words.split(" "), "--json");
  assert.ok(out, err);
  const answer = JSON.parse(out);
  assert.equal(code, answer.ok ? 0 : 1);
  return { ...answer, says: answer.state ?? answer.reason };
}

async function expectAll(scratch: Scratch, steps: [session: string, words: string, says: string][]): Promise<void> {
  for (const [session, words, says] of steps) {
    assert.equal((await ask(scratch, session, words)).says, says, `${session}: ${words}`);
  }
}

function expireAll({ root }: Scratch): void {
  const { ledger, swap } = readLedger(ledgerFolder(projectAt(root)));
  const expires_ts = new Date(Date.now() - 1000).toISOString();
  assert.ok(swap({ ...ledger, claims: ledger.claims.map((claim) => ({ ...claim, expires_ts })) }));
}

const FILED = { task_id: "T", actor: "user:tester", claim_id: "old", expires_ts: "2999-01-01T00:00:00.123456+00:00" };

selftest(import.meta, {
  async "a claim's life, traced"() {
    const scratch = scratchProject();
    await expectAll(scratch, [["a", "status T", "UNCLAIMED"], ["a", "release T", "unclaimed"], [
      "a",
      "reclaim T",
      "unclaimed",
    ]]);
    const { claim } = await ask(scratch, "a", "acquire T");
    assert.equal(Math.round((Date.parse(claim.expires_ts) - Date.parse(claim.ts)) / 1000), 14_400);
    await expectAll(scratch, [["b", "acquire t", "exists"], ["a", "acquire T", "exists"], [
      "b",
      "reclaim T",
      "not_stale",
    ]]);
    const renewed = (await ask(scratch, "a", "renew T --lease-s 90000")).claim;
    assert.ok(renewed.claim_id === claim.claim_id && Date.parse(renewed.expires_ts) > Date.now() + 89e6);
    await expectAll(scratch, [["a", "release T", "UNCLAIMED"], ["b", "status T", "UNCLAIMED"]]);
    const { records } = readTraceFile(traceFiles(projectAt(scratch.root))[0]);
    assert.deepEqual(records.map(({ event }) => event), ["claim_acquired", "claim_renewed", "claim_released"]);
  },
  async "the team's lease is the default"() {
    const scratch = scratchProject({ "harness/data/team.jsonc": '{ "claims": { "lease_s": 60 } }' });
    assert.equal((await ask(scratch, "a", "acquire T")).claim.lease_s, 60);
  },
  async "a holder who lost the lease cannot touch its successor's claim"() {
    for (const [first, second] of [["a", "b"], [HUMAN, HUMAN]]) {
      const scratch = scratchProject();
      const { claim_id } = (await ask(scratch, first, "acquire T")).claim;
      expireAll(scratch);
      await expectAll(scratch, [[second, "status T", "STALE"], [second, "acquire T", "CLAIMED"]]);
      for (const verb of ["release", "renew"]) {
        await expectAll(scratch, [
          [first, `${verb} T --claim-id ${claim_id}`, "claim_id_mismatch"],
          [first, `${verb} T`, first === HUMAN ? "claim_id_required" : "not_holder"],
        ]);
      }
    }
  },
  async "reclaim takes over, or only clears"() {
    const scratch = scratchProject();
    await expectAll(scratch, [["a", "acquire T", "CLAIMED"], ["a", "acquire U", "CLAIMED"]]);
    expireAll(scratch);
    await expectAll(scratch, [["b", "reclaim T", "CLAIMED"], ["b", "reclaim U --no-reacquire", "UNCLAIMED"]]);
    assert.deepEqual((await ask(scratch, "b", "list")).claims.map(({ session }: { session: string }) => session), [
      "b",
    ]);
  },
  async "another agent's id is neither shown nor of use, but a human may use it"() {
    const scratch = scratchProject();
    const { claim_id } = (await ask(scratch, "a", "acquire T")).claim;
    assert.ok(!JSON.stringify(await ask(scratch, "b", "list")).includes(claim_id));
    await expectAll(scratch, [
      ["b", `release T --claim-id ${claim_id}`, "not_holder"],
      [HUMAN, "release T", "not_holder"],
      [HUMAN, `release T --claim-id ${claim_id}`, "UNCLAIMED"],
    ]);
  },
  async "a subagent's claim is closed to its siblings and open to its main agent"() {
    const scratch = scratchProject();
    const as = async (agent_id: string | undefined, words: string): Promise<string> => {
      const note = noteCaller(projectAt(scratch.root), "s", "T", { call: "c", agent_id });
      note.run();
      const { says } = await ask(scratch, "s", words);
      note.undo!();
      return says;
    };
    const answers = [await as("x", "acquire T"), await as("y", "release T"), await as(undefined, "release T")];
    assert.deepEqual(answers, ["CLAIMED", "not_holder", "UNCLAIMED"]);
  },
  async "overlapping reservations are refused, on renewal too"() {
    const scratch = scratchProject();
    await expectAll(scratch, [
      ["a", "acquire T --paths ./src/{a,b}/,docs --paths *.sql x.txt", "CLAIMED"],
      ["b", "acquire U --paths src/b/c.ts", "paths_overlap"],
      ["b", "acquire U --paths src/c.ts", "CLAIMED"],
      ["b", "renew U --paths src", "paths_overlap"],
    ]);
    assert.deepEqual(liveClaims(projectAt(scratch.root))[0].paths.sort(), [
      "**/*.sql",
      "docs",
      "src/a",
      "src/b",
      "x.txt",
    ]);
    expireAll(scratch);
    await expectAll(scratch, [["c", "acquire V --paths docs/a.md", "CLAIMED"], ["a", "renew T", "paths_overlap"]]);
  },
  "which patterns overlap"() {
    const { root } = scratchProject({ "Makefile": "", "conf.d/a": "" });
    const meeting =
      ". a|src src/a.ts|src/** src|src/*.ts src/a*|**/*.md docs|**/*.md conf.d|a/**/z.ts a/b/*/z.ts|[a-c].ts [c-e].ts|v1.* v1.2/a.ts|app/[id].tsx app/[id].tsx";
    const apart =
      "src src2|**/*.md **/*.ts|**/*.md src/app.ts|**/*.md Makefile|src/*.ts src/a/b.ts|a* b*|[a-c].ts [!a-d].ts|app/[id] app/[uid]|?.ts ab.ts";
    for (const [pairs, expected] of [[meeting, true], [apart, false]] as const) {
      for (const [a, b] of pairs.split("|").map((pair) => pair.split(" "))) {
        const isFile = (pattern: string): boolean => namesFile(pattern, root);
        assert.deepEqual([overlap(a, b, isFile), overlap(b, a, isFile)], [expected, expected], `${a} ${b}`);
      }
    }
  },
  async "bad usage changes nothing"() {
    const scratch = scratchProject();
    const bad =
      "acquire|grab T|acquire ../x|acquire T x|acquire T --lease-s 0|acquire T --lease-s 1h|acquire T --paths ../x|" +
      `acquire T --paths ,|acquire T --paths !a|release T --paths a|acquire T --paths ${"{a,b}".repeat(40)}`;
    for (const words of bad.split("|")) assert.equal((await scratch.run(script, ...words.split(" "))).code, 2, words);
    assert.match((await scratch.run(script, "acquire", "T", "--remote", "nowhere")).err, /unknown remote "nowhere"/);
    assert.deepEqual(liveClaims(projectAt(scratch.root)), []);
  },
  async "claim files count, in JSON or YAML, until they are released"() {
    const yaml = `\ufeff# held\r\n${Object.entries(FILED).map((entry) => `${entry.join(": ")}\r\n`).join("")}`;
    for (
      const [folder, text] of [["state", JSON.stringify(FILED)], ["harness/state", yaml], [".harness/state", yaml]]
    ) {
      const scratch = scratchProject({ [`${folder}/claims/T.claim`]: text });
      assert.equal((await ask(scratch, "a", "status T")).claim.expires_ts, "2999-01-01T00:00:00.123Z");
      await expectAll(scratch, [
        ["a", "acquire T", "exists"],
        ["a", "release T", "not_holder"],
        ["a", "renew T --claim-id old", "CLAIMED"],
        ["a", "release T", "UNCLAIMED"],
        ["b", "acquire T", "CLAIMED"],
      ]);
    }
  },
  async "a claim file that cannot be read holds for a day"() {
    const scratch = scratchProject({ "harness/state/claims/T.claim": '{"task_id": "T' });
    await expectAll(scratch, [["a", "acquire T", "exists"]]);
    const yesterday = new Date(Date.now() - 25 * 3_600_000);
    utimesSync(join(scratch.root, "harness/state/claims/T.claim"), yesterday, yesterday);
    await expectAll(scratch, [["a", "reclaim T", "CLAIMED"], ["a", "release T", "UNCLAIMED"], [
      "a",
      "status T",
      "UNCLAIMED",
    ]]);
  },
  async "a damaged ledger is named, and is not taken for an empty one"() {
    const scratch = scratchProject();
    await ask(scratch, "a", "acquire T");
    scratch.write({ "state/claims/ledger/1.json": "{" });
    assert.match((await scratch.run(script, "acquire", "T")).err, /ledger\/1\.json is damaged/);
  },
  "a slow writer cannot win a number that has been swept"() {
    const folder = ledgerFolder(projectAt(scratchProject().root));
    const slow = readLedger(folder);
    for (let round = 0; round < 20; round++) assert.ok(readLedger(folder).swap(EMPTY_LEDGER));
    assert.ok(!namesIn(folder).includes("1.json"));
    assert.equal(slow.swap(EMPTY_LEDGER), false);
  },
});
