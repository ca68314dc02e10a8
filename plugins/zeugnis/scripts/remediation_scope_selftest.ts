import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { readScope } from "../lib/scope/scope.ts";
import { OLD_LEDGER, sampleFinding, summaryOf } from "../lib/testing/cycle_cases.ts";
import { script } from "./remediation_scope.ts";

const FILES = {
  ...OLD_LEDGER,
  ...summaryOf("contract_drift", [sampleFinding("a"), sampleFinding("doubted", { verification: "unverified" })]),
  ...summaryOf("assertion_audit", [sampleFinding("weak")]),
};
const CLAIM = ["--domain", "contract_drift", "--category", "docstring-drift", "--file", "src/app.ts"];

selftest(import.meta, {
  async "one scope is open at a time, for the file of the evidence"() {
    const { run, root } = scratchProject(FILES);
    await run(script, "open", ".", "--finding-id", "a");
    assert.equal(readScope(root)?.allowedFile, "src/app.ts");
    assert.equal((await run(script, "open", ".", "--finding-id", "b", ...CLAIM)).code, 2);
    assert.deepEqual(JSON.parse((await run(script, "close", ".")).out), { closed: true, findingId: "a", edits: 0 });
    assert.equal((await run(script, "open", ".", "--finding-id", "b", ...CLAIM)).code, 0);
  },
  async "draft-only, unverified and escalated findings exit 3, whatever they are called"() {
    const { run } = scratchProject(FILES);
    for (const id of ["weak", "doubted", "old-1"]) {
      assert.equal((await run(script, "open", ".", "--finding-id", id, ...CLAIM)).code, 3, id);
    }
  },
  async "unsafe paths exit 4"() {
    const { run, root } = scratchProject(FILES);
    symlinkSync("src", `${root}/link`);
    for (const file of ["../x", "/elsewhere/x", "link/app.ts", "src", ".git/config", "analysis/zeugnis/ledger.json"]) {
      assert.equal((await run(script, "open", ".", "--finding-id", "a", "--file", file)).code, 4, file);
    }
    const tests = (path: string) =>
      run(script, "open-tests", ".", "--finding-id", "lane", "--source", "src", "--budget", "2", "--test-root", path);
    for (const path of [".", "src", "link", "analysis/x", "conftest.py"]) {
      assert.equal((await tests(path)).code, 4, path);
    }
    await tests("tests/");
    assert.deepEqual(readScope(root)?.testRoots, ["tests"]);
  },
  async "a broken scope can be closed"() {
    const { run, root } = scratchProject({ "analysis/zeugnis/remediation_scope.json": "{" });
    await run(script, "close", ".");
    assert.equal(readScope(root), undefined);
  },
});
