import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { exists } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { CLEAN, OLD_LEDGER } from "../lib/testing/cycle_cases.ts";
import { script } from "./zeugnis_status.ts";

selftest(import.meta, {
  async "it suggests what has never run, and writes nothing"() {
    const { run, root } = scratchProject();
    assert.match((await run(script)).out, /never run[^]*next: zeugnis-dependency-audit/);
    assert.equal(exists(`${root}/analysis`), false);
  },
  async "the folder of the original's earlier name is read, until zeugnis has its own file"() {
    const old = Object.fromEntries(
      Object.entries({ ...CLEAN, ...OLD_LEDGER }).map(([path, text]) => [path.replace("zeugnis", "confab"), text]),
    );
    assert.match((await scratchProject(old).run(script)).out, /escalated to a human: old-1\nnext: zeugnis-cycle/);
    const own = { "analysis/zeugnis/ledger.json": JSON.stringify({ totalPasses: 0, passes: [], findings: {} }) };
    assert.doesNotMatch((await scratchProject({ ...old, ...own }).run(script)).out, /old-1|never run/);
  },
  async "then the stalest, then the cycle"() {
    const { run, root } = scratchProject({ ...CLEAN, ...OLD_LEDGER });
    assert.match((await run(script)).out, /escalated to a human: old-1\nnext: zeugnis-cycle/);
    utimesSync(`${root}/analysis/zeugnis/contract_drift_summary.json`, 20, 20);
    utimesSync(`${root}/analysis/zeugnis/assertion_audit_summary.json`, 10, 10);
    assert.equal(JSON.parse((await run(script, ".", "--json")).out).next, "zeugnis-assertion-audit");
  },
});
