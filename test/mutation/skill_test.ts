// The commands that the hardening skill shows, in their order, with each real tool.
import process from "node:process";
import { expect, test } from "vitest";
import { checking, SMALL, stored, withPackages } from "../support/hardening.ts";
import { PRICES, SAMPLE, SHOWN, TESTS } from "../support/mutmut.ts";
import { builtPlugin, git, newRepository, read, run, write } from "../support/projects.ts";

const { ZEUGNIS_MUTMUT } = process.env;

/** Hardens `source` against the survivor that changes `>=` to `>`. Gives the first measure's results. */
function harden(root, { source, tests, testFile, testText }, env = {}) {
  const plugin = builtPlugin("zeugnis");
  const lines = read(plugin, "skills/zeugnis-mutation-harden/SKILL.md").match(/(?<=^ +)node .*/gm);
  const values = { source, tests, "test file": testFile, lane: "one" };
  const filled = (text) => text.replace(/<([a-z ]+)>/g, (all, name) => values[name] ?? all);
  const shell = (line) => run("sh", ["-c", line], { cwd: root, env: { CLAUDE_PLUGIN_ROOT: plugin, ...env } });
  function next(words) {
    const line = filled(lines.shift());
    const { status, stdout, stderr } = shell(line);
    expect([line, status], stdout + stderr).toEqual([expect.stringContaining(words), 0]);
    return stdout;
  }

  values.run = /^Run ([\w-]+)/m.exec(next(" run "))[1];
  expect(git(root, "status", "--porcelain")).toBe("");
  const [name] = stored(root, `mutation/${values.run}/records/plan.json`).shards.map(({ name }) => name);
  const results = stored(root, `mutation/${values.run}/records/shard-${name}.results.json`);
  const mutant = results.mutants.find(({ status, diff }) => status === "survived" && /\n\+.* > /.test(diff));
  values.mutant = mutant.id;

  const resultsFile = `analysis/zeugnis/mutation/${values.run}/records/shard-${name}.results.json`;
  const finding = { severity: "Low", title: "The bound", category: "uncaught-boundary", fixability: "advisory" };
  const citation = { evidence: `${source}:${mutant.line}`, toolSource: "real-tool", resultsFile, mutantId: mutant.id };
  const audit = run("node", [`${plugin}/scripts/assertion_audit.js`, root, "--json", "--agent-findings", "-"], {
    input: JSON.stringify([{ ...finding, ...citation }]),
  });
  expect(JSON.parse(audit.stdout).findings, audit.stderr).toMatchObject([{ ...citation, mutantDiff: mutant.diff }]);

  next("open-tests");
  expect(shell(filled(lines[0].replace("<test file>", git(root, "ls-files", tests).trim()))).status).toBe(1);
  write(root, { [testFile]: testText });
  expect(next("prove")).toContain("killed");
  next("close");
  next("--remeasure");
  const block = /```json\n([^]*?)```/.exec(read(plugin, "agents/mutation-killer.md"))[1];
  const lane = { ...JSON.parse(filled(block)), equivalents: [] };
  write(root, { [`analysis/zeugnis/mutation/${values.run}/lanes.json`]: JSON.stringify([lane]) });
  next("report");
  next("record-pass-result");
  expect(read("/", next("burndown").trim())).toContain("with 1 proven kill.");
  expect(lines).toEqual([]);

  const { complete, before, after, kills } = stored(root, "mutation_harden_summary.json");
  expect([complete, before.survived - after.survived, kills.map(({ id }) => id)]).toEqual([true, 1, [mutant.id]]);
  expect(Object.values(stored(root, "ledger.json").findings)).toMatchObject([
    { domain: "mutation_harden", status: "closed" },
  ]);
  const planned = shell('node "$CLAUDE_PLUGIN_ROOT/scripts/cycle_engine.js" plan-next-pass .');
  expect(JSON.parse(planned.stdout).domain).not.toBe("mutation_harden");
  return results;
}

test("with StrykerJS, a survivor is cited, killed, proven and recorded", { timeout: 180_000 }, () => {
  harden(withPackages(newRepository(undefined, SMALL)), {
    source: "src/adult.js",
    tests: "test",
    testFile: "test/bound.test.js",
    testText: checking("adult", "equal(f(18), true);"),
  });
});

test.skipIf(!ZEUGNIS_MUTMUT)(
  "with mutmut, likewise, and it still agrees with the recording",
  { timeout: 180_000 },
  () => {
    const root = newRepository(undefined, SAMPLE);
    const { mutants } = harden(root, {
      source: PRICES,
      tests: "tests",
      testFile: TESTS.replace("prices", "bound"),
      testText: "from shop.prices import shipping\n\n\ndef test_bound():\n    assert shipping(5000) == 0\n",
      // As an editable install would, it leads to the unmutated tree.
    }, { ZEUGNIS_MUTMUT, PYTHONPATH: `${root}/src` });
    expect(mutants.map(({ id, status }) => `${id} ${status}`).sort()).toEqual(
      SHOWN.map(({ id, status }) => `${id} ${status.replace("no tests", "noTests")}`).sort(),
    );
  },
);
