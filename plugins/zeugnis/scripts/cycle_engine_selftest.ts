import assert from "node:assert/strict";
import { symlinkSync, utimesSync } from "node:fs";
import { readText } from "#kit/fs/files.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { readLedger } from "../lib/cycle/ledger.ts";
import { DOMAINS } from "../lib/findings/findings.ts";
import { CLEAN, OLD_LEDGER, sampleFinding, summaryOf } from "../lib/testing/cycle_cases.ts";
import { script } from "./cycle_engine.ts";

type Fields = Record<string, unknown>;

async function ask(project: Scratch, ...args: string[]): Promise<Fields> {
  const { code, out, err } = await project.run(script, ...args);
  return { code, err, ...JSON.parse(out || "{}") };
}

function record(project: Scratch, domain: string, outcomes: Fields[] = [], mode = "fix"): Promise<Fields> {
  project.write({ "pass.json": JSON.stringify({ domain, mode, outcomes }) });
  return ask(project, "record-pass-result", ".", "--pass-json", "pass.json");
}

const did = (outcome: string, more: Fields = {}): Fields[] => [
  { findingId: "a", category: "docstring-drift", evidence: "a.py:1", severity: "Medium", outcome, ...more },
];

async function round(project: Scratch, outcomes: Fields[] = []): Promise<Fields> {
  let last: Fields = {};
  for (const domain of DOMAINS) last = await record(project, domain, domain === "contract_drift" ? outcomes : []);
  return last;
}

function reaudit(project: Scratch, findings: Fields[], more: Fields = {}): void {
  project.write(summaryOf("contract_drift", findings, more));
  const later = new Date(Date.now() + 5000);
  utimesSync(`${project.root}/analysis/zeugnis/contract_drift_summary.json`, later, later);
}

const statusOf = ({ root }: Scratch, id = "a"): string => readLedger(root).findings[id].status;

selftest(import.meta, {
  async "a clean project converges after each audit's pass, with a line for each"() {
    const project = scratchProject(CLEAN);
    for (const domain of DOMAINS) {
      assert.equal((await ask(project, "plan-next-pass", ".")).domain, domain);
      const { converged, shouldContinue } = await record(project, domain, [], "propose");
      assert.deepEqual([converged, shouldContinue], [domain === DOMAINS[3], domain !== DOMAINS[3]]);
    }
    assert.equal(
      readText(`${project.root}/analysis/zeugnis/reports/ZEUGNIS_CYCLE.md`)!.match(/^- Pass \d/gm)!.length,
      4,
    );
  },
  async "the cap holds for one invocation, cannot be widened, and an old ledger gets a new one"() {
    const project = scratchProject(OLD_LEDGER);
    const { passNumber, domain } = await ask(project, "plan-next-pass", ".", "--max-passes", "1");
    assert.deepEqual([passNumber, domain], [6, "contract_drift"]);
    assert.equal((await record(project, "contract_drift", [], "propose")).state, "pass cap reached");
    assert.equal((await ask(project, "plan-next-pass", ".", "--max-passes", "9")).code, 2);
    assert.equal((await record(project, "contract_drift", [], "propose")).code, 2);
    assert.equal((await ask(project, "start", ".")).passNumber, 7);
    assert.equal(statusOf(project, "old-2"), "open");
  },
  async "ceilings are hard"() {
    const project = scratchProject();
    for (const args of [["--max-passes", "999"], ["--max-passes", "0"], ["--max-reopens", "11"], ["--mode", "fxi"]]) {
      assert.equal((await ask(project, "plan-next-pass", ".", ...args)).code, 2);
    }
    project.write({ ".claude/zeugnis.jsonc": '{"maxPasses": 21}' });
    assert.match(`${(await ask(project, "start", ".")).err}`, /zeugnis.jsonc: maxPasses/);
  },
  async "a result that breaks a rule is refused whole"() {
    const project = scratchProject(summaryOf("dependency_audit", [sampleFinding("a", { verification: "unverified" })]));
    for (
      const [domain, outcomes, mode, says] of [
        ["contract_drift", did("fixde"), "fix", /outcome/],
        ["contract_drift", did("blocked"), "fix", /blockReason/],
        ["contract_drift", did("fixed"), "propose", /propose mode/],
        ["assertion_audit", did("fixed"), "fix", /only be drafted/],
        ["agentic_reliability", did("fixed", { category: "unbounded-retry" }), "fix", /only be drafted/],
        ["dependency_audit", did("fixed"), "fix", /unverified/],
      ] as const
    ) {
      const { code, err } = await record(project, domain, outcomes, mode);
      assert.deepEqual([code, says.test(`${err}`), readLedger(project.root).totalPasses], [2, true, 0], `${err}`);
    }
  },
  async "an escalation never clears itself"() {
    const project = scratchProject();
    await ask(project, "start", ".", "--mode", "fix", "--max-passes", "9", "--max-reopens", "1");
    const seen = [];
    for (const outcome of ["fixed", "reopened", "fixed", "fixed", "drafted", "fixed"]) {
      await record(project, "contract_drift", did(outcome));
      seen.push(statusOf(project));
    }
    assert.deepEqual(seen, ["closed", "open", "closed", "escalated", "escalated", "escalated"]);
    await ask(project, "resolve", ".", "--finding-id", "a", "--reason", "Rewritten.");
    assert.equal(statusOf(project), "closed");
  },
  async "a blocked High finding is not convergence, even when the pass calls it Low"() {
    const blocked = did("blocked", { blockReason: "Needs a decision.", severity: "Low" });
    const high = { ...CLEAN, ...summaryOf("contract_drift", [sampleFinding("a", { severity: "High" })]) };
    assert.equal((await round(scratchProject(high), blocked)).state, "stalled");
    assert.equal((await round(scratchProject(CLEAN), blocked)).state, "converged");
  },
  async "an unverified, unfinished or unreadable audit blocks convergence"() {
    for (
      const files of [
        summaryOf("contract_drift", [sampleFinding("b", { verification: "unverified" })]),
        summaryOf("contract_drift", [], { incomplete: true }),
        { "analysis/zeugnis/contract_drift_summary.json": "{" },
      ]
    ) assert.equal((await round(scratchProject({ ...CLEAN, ...files }))).converged, false);
  },
  async "the next audit reopens a fix that did not hold, and closes what is gone"() {
    const project = scratchProject(summaryOf("contract_drift", [sampleFinding("a"), sampleFinding("b")]));
    assert.equal((await ask(project, "start", ".", "--mode", "fix")).domain, "contract_drift");
    const { todo } = await ask(project, "worklist", ".", "--domain", "contract_drift");
    assert.deepEqual((todo as Fields[]).map(({ action }) => action), ["fix", "fix"]);
    await record(project, "contract_drift", [{ findingId: "a", outcome: "fixed" }]);
    reaudit(project, [sampleFinding("b")]);
    await record(project, "contract_drift");
    reaudit(project, [], { unchecked: [{ file: "src/app.ts", why: "does not parse" }] });
    await record(project, "contract_drift");
    assert.deepEqual([statusOf(project), statusOf(project, "b")], ["closed", "open"]);
    reaudit(project, [sampleFinding("a")]);
    await record(project, "contract_drift");
    assert.deepEqual([statusOf(project), statusOf(project, "b")], ["open", "closed"]);
  },
  async "a broken ledger is kept, a link is not written through, and a dead writer's lock is taken over"() {
    const broken = scratchProject({ "analysis/zeugnis/ledger.json": "{" });
    assert.match(`${(await record(broken, "contract_drift")).err}`, /ledger\.json/);
    assert.equal(readText(`${broken.root}/analysis/zeugnis/ledger.json`), "{");
    const linked = scratchProject();
    symlinkSync("src", `${linked.root}/analysis`);
    assert.equal((await record(linked, "contract_drift")).code, 2);
    const locked = scratchProject({ "analysis/zeugnis/ledger.lock": "2147483646 0" });
    assert.equal((await record(locked, "contract_drift")).totalPasses, 1);
  },
});
