import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { sampleSpec } from "../lib/spec/sample.ts";
import { checkSpec } from "../lib/spec/spec.ts";
import { script } from "./compile_spec.ts";

/** The sample, with values set by their dotted paths. */
function changed(changes: Record<string, unknown>): unknown {
  const spec = sampleSpec();
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split(".");
    const parent = keys.slice(0, -1).reduce(
      (node, key) => node[key] as Record<string, unknown>,
      spec as Record<string, unknown>,
    );
    parent[keys.at(-1)!] = value;
  }
  return JSON.parse(JSON.stringify(spec));
}

const compile = (text: string, ...args: string[]) => scratchProject({ "w.json": text }).run(script, "w.json", ...args);

const DEFECTS: [Record<string, unknown>, string][] = [
  [{ runId: "../x" }, "runId: expected up to 64"],
  [{ "problem.shape": "question" }, "problem.shape: a question"],
  [{ "problem.acceptance.0.check": null }, "needs a check that can be run"],
  [{ "problem.acceptance.1.id": "tests" }, "the same id"],
  [{ writeScope: [] }, "writeScope: must not be empty"],
  [{ writeScope: ["src/../../x"] }, "writeScope.0: expected a path"],
  [{ refereeOwned: ["/etc"] }, "refereeOwned.0: expected a path"],
  [{ "budget.totalDispatches": 3 }, "the phases need 4"],
  [{ "budget.wallClockMinutes": 0 }, "wallClockMinutes"],
  [{ phases: [] }, "expected 1 to 12"],
  [{ "phases.0.pattern": "serial-fix-loop" }, "is refused, as each try"],
  [{ "phases.0.pattern": "best-of-m" }, 'did you mean "best-of-n"'],
  [{ "phases.0.writes": "shared" }, 'writes "worktree"'],
  [{ "phases.0.mode": "plan" }, "plan mode"],
  [{ "phases.0.angles": ["one"] }, "one for each candidate"],
  [{ "phases.0.agentType": "candidate" }, "expected plugin:name"],
  [{ "phases.0.requires": ["refereed"] }, 'no earlier phase produces "refereed"'],
  [{ "phases.1.marker": "built" }, 'marker: "built" is used'],
  [{ "phases.1.fanOut": 17, "budget.totalDispatches": 99 }, "from 1 to 16"],
  [{ "phases.1.fanOut": undefined, "phases.1.fan_out": 2 }, 'did you mean "fanOut"'],
  [{ "phases.1.kind": "script" }, "needs its runtime"],
  [{ "phases.1.breaker": { acceptNumerator: 2, acceptDenominator: 3, scope: "cumulative" } }, 'expected "per-batch"'],
  [
    { "phases.1.kind": "referee-fixture", "phases.1.writes": "shared", "backend.kind": "workflow" },
    "cannot write the shared tree",
  ],
  [{ "backend.kind": "matrix", "phases.0.agentType": undefined }, "phases.1.agentType: the matrix backend"],
  [{ roundBreaker: { maxAdvancingRounds: 1 } }, "2 or more"],
];

selftest(import.meta, {
  ...Object.fromEntries(DEFECTS.map(([changes, says]) => [says, () => {
    const { errors } = checkSpec(changed(changes));
    assert.ok(errors.length === 1 && errors[0].includes(says), errors.join("\n"));
  }])),
  async "its template is valid, also as people save it"() {
    const { out } = await scratchProject().run(script, "--template");
    const saved = `\ufeff// Mine\r\n${out.replaceAll("\n", "\r\n").replace('"auto"', '"Auto", "note": 1')}`;
    assert.match((await compile(saved)).out, /is valid: build > referee, 4 of 6 dispatches/);
  },
  async "reports errors of shape and of rule together"() {
    const spec = changed({
      runId: 1,
      writeScope: "src",
      budget: null,
      "phases.0.pattern": "cumulative-breaker",
      "phases.1.requires": ["x"],
      "phases.1.mode": 1,
      "problem.shape": "question",
    });
    const { code, out } = await compile(JSON.stringify(spec), "--json");
    assert.deepEqual([code, JSON.parse(out).errors.length], [1, 7]);
  },
  async "any JSON gives errors, and what is not JSON exit 2"() {
    for (
      const text of [
        "null",
        "[]",
        "1",
        '{"phases":[null,1,{"kind":"constructor","breaker":7}],"problem":{"acceptance":[null]}}',
      ]
    ) {
      assert.match((await compile(text)).out, /^w.json: \d+ error/);
    }
    const { code, err } = await compile("{\n,");
    assert.deepEqual([code, /w.json: line 2/.test(err)], [2, true]);
  },
  async "the index decides which patterns pass"() {
    const project = scratchProject({
      "w.json": JSON.stringify(sampleSpec()),
      "p.md": '```json\n{"version":1,"accepted":[{"id":"best-of-n"}],"refused":[]}\n```\n',
    });
    assert.match((await project.run(script, "w.json", "--patterns", "p.md")).out, /unknown pattern "blind-referee"/);
  },
});
