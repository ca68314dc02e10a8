import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scopeOf } from "../plugins/zeugnis/lib/testing/cycle_cases.ts";
import { bash, builtPlugin, installedProject, read, send, tempFolder, write } from "./support/projects.ts";
import { sendTogether } from "./support/racing.ts";

const edits = (root, path) =>
  Array.from(
    { length: 6 },
    (_, index) =>
      index % 2
        ? bash(`echo ${index} >> ${path}`)
        : { tool_name: "Write", tool_input: { file_path: `${root}/${path}`, content: `${index}` } },
  );

test.each([
  ["one edit", {}, "src/app.ts", 1],
  ["a budget of two", { allowedFile: undefined, testRoots: ["tests"], editBudget: 2 }, "tests/a.py", 2],
])("six parallel edits, by tool and by shell, get %s", async (_, scope, path, allowed) => {
  const root = installedProject(scopeOf(scope));
  const codes = await sendTogether(root, edits(root, path));
  expect(codes.toSorted()).toEqual([...Array(allowed).fill(0), ...Array(6 - allowed).fill(2)]);
  expect(send(root, edits(root, path)[0]).status).toBe(2);
});

test("parallel writers of the ledger lose nothing, and share one cap", async () => {
  const root = tempFolder();
  const ids = ["a", "b", "c", "d", "e", "f", "g"];
  const results = await Promise.allSettled(ids.map((findingId) => {
    const outcomes = [{
      findingId,
      category: "docstring-drift",
      evidence: "a.py:1",
      severity: "Low",
      outcome: "fixed",
    }];
    write(root, { [findingId]: JSON.stringify({ passNumber: 1, domain: "contract_drift", mode: "fix", outcomes }) });
    const engine = `${builtPlugin("zeugnis")}/scripts/cycle_engine.js`;
    return promisify(execFile)("node", [engine, "record-pass-result", root, "--pass-json", `${root}/${findingId}`]);
  }));
  const { passes, findings } = JSON.parse(read(root, "analysis/zeugnis/ledger.json"));
  expect(passes.map(({ passNumber }) => passNumber)).toEqual([1, 2, 3, 4, 5]);
  expect(Object.keys(findings).sort()).toEqual(ids.filter((_, index) => results[index].status === "fulfilled"));
  expect(read(root, "analysis/zeugnis/reports/ZEUGNIS_CYCLE.md").match(/^- Pass /gm)).toHaveLength(5);
});

test("without analysis/zeugnis/ both guards are inert", () => {
  const root = installedProject();
  const call = bash("npm ci; mutmut run; echo x > a.ts", { agent_type: "zeugnis:zeugnis-remediator" });
  expect(send(root, call)).toMatchObject({ status: 0, stdout: "" });
  write(root, { "analysis/zeugnis/.keep": "" });
  expect(send(root, call).stderr).toMatch(/\[bash_scope_guard\][^]*\[edit_scope_guard\]/);
});
