import assert from "node:assert/strict";
import { readText } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { CLEAN, OLD_LEDGER } from "../lib/testing/cycle_cases.ts";
import { script } from "./build_burndown_html.ts";

const pageOf = async (files: Record<string, string>): Promise<string> =>
  readText((await scratchProject(files).run(script)).out.trim())!;

const after = (closed: number): Record<string, string> => ({
  ...CLEAN,
  "analysis/zeugnis/ledger.json": JSON.stringify({
    totalPasses: 1,
    passes: [{ passNumber: 1, domain: "contract_drift", closed, fixOrDraftOutcomes: closed }],
    findings: {},
  }),
});

selftest(import.meta, {
  async "the verdict says how the cycle stands"() {
    assert.match(await pageOf({}), /No pass has been recorded yet/);
    assert.match(await pageOf(OLD_LEDGER), /Stalled[^]*Pass 5, code_change_review: 0 closed, 0 in all/);
    assert.match(await pageOf(after(2)), /Continuing: the last pass closed 2/);
    assert.match(await pageOf(after(0)), /Converged after 1 pass\./);
  },
  async "a broken ledger is an error, not an empty page"() {
    const { code, err } = await scratchProject({ "analysis/zeugnis/ledger.json": "[]" }).run(script);
    assert.deepEqual([code, err.includes("ledger.json")], [2, true]);
  },
});
