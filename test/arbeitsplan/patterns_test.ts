// What each pattern does. Each scenario must fail under every other pattern that fits its kind of phase.
import { describe, expect, test } from "vitest";
import { faultsOf } from "../../plugins/arbeitsplan/lib/spec/faults.ts";
import { FITS } from "../../plugins/arbeitsplan/lib/spec/fit.ts";
import { readPatterns } from "../../plugins/arbeitsplan/lib/spec/patterns.ts";
import { newRepository, read, REPO } from "../support/projects.ts";
import { ALL_KINDS, BAD, build, GOOD, phase, referee, specOf, Trial, verdicts } from "./trial.ts";

const answer = (answer) => ({ "answer.json": JSON.stringify({ answer, reason: "So." }) });
const report = (...files) => ({
  "report.json": JSON.stringify({ findings: files.map((file) => ({ file, text: `see ${file}` })) }),
});
const ARGUMENTS = [{ "argument.md": "It holds." }, { "argument.md": "It leaks." }];
const halted = (why) => ({ code: 1, outcome: "halted", why: expect.stringMatching(why) });

async function opened(phases, more) {
  const trial = new Trial(phases, more);
  await trial.open("--no-probe");
  return trial;
}

/** Two candidates have passed, and `last` is open. */
async function judging(last) {
  const trial = await opened([build(), last]);
  await trial.next(GOOD, { "src/app.ts": "good, and longer\n" });
  return trial;
}

/** Pattern, kind of phase, what is shown, and the scenario, which is given a maker of that phase. */
const SCENARIOS = [
  ["best-of-n", "fanout-redundant", "all start at once, and one good result is enough", async (make) => {
    const trial = await opened([make(3)], { check: "! grep -q bad src/app.ts" });
    expect(trial.seats).toHaveLength(3);
    expect(await trial.next(BAD, GOOD, BAD)).toMatchObject({ accepted: ["p-2"], then: "land" });
  }],
  ["escalating-batch", "fanout-redundant", "it widens only while results hold", async (make) => {
    const trial = await opened([make(7)]);
    expect(trial.seats).toHaveLength(1);
    expect((await trial.next(GOOD)).dispatches).toHaveLength(2);
    const { closed, dispatches } = await trial.next(GOOD, BAD);
    expect([closed[0].note, dispatches]).toEqual([expect.stringContaining("not widened to the other 4"), []]);
  }],
  ["per-batch-breaker", "fanout-redundant", "a weak batch halts the run", async (make) => {
    const trial = await opened([make(3)]);
    expect(await trial.next(GOOD, BAD, BAD)).toMatchObject(halted(/breaker tripped: 1 of 3/));
  }],
  ["calibrate-then-measure", "fanout-redundant", "no agent starts unless a check can fail", async (make) => {
    const check = "! grep -q bad src/app.ts";
    const trial = new Trial([make(1)], { check });
    expect((await trial.attempt("open", trial.id)).err).toContain("no check fails without a solution");
    trial.edit([make(1, { plantDefect: "echo harmless > src/app.ts" })], { check });
    expect((await trial.attempt("open", trial.id)).err).toContain("no check fails on the defect");
    trial.edit([make(1, { plantDefect: "echo bad > src/app.ts" })], { check });
    expect((await trial.open()).findings.p.canFail).toEqual(["tests"]);
  }],
  ["calibrate-then-measure", "referee-fixture", "tests that pass already halt the run", async (make) => {
    const trial = await opened([make(1), build()], { check: "sh test/t.sh" });
    expect(await trial.next({ "test/t.sh": "true\n" })).toMatchObject(halted(/no check fails/));
  }],
  ["calibrate-then-measure", "script", "a command that cannot fail does not count", async (make) => {
    for (
      const [command, result] of [["true", halted(/passes without the change/)], ["grep good src/app.ts", {
        then: "land",
      }]]
    ) {
      const trial = await opened([build(1), make(1, { script: { runtime: "sh", command } })]);
      await trial.next(GOOD);
      expect(await trial.next()).toMatchObject(result);
    }
  }],
  ["script-step", "script", "the command runs on the best candidate, with no agent", async (make) => {
    for (
      const [command, result] of [["true", { then: "land" }], [
        "grep bad src/app.ts",
        halted(/otherwise than expected/),
      ]]
    ) {
      const trial = await opened([build(1), make(1, { script: { runtime: "sh", command } })]);
      expect((await trial.next(GOOD)).dispatches).toEqual([]);
      expect(await trial.next()).toMatchObject(result);
    }
  }],
  ["blind-referee", "fanout-blind", "the patches are shared out, and one acceptance is enough", async (make) => {
    const trial = await judging(make(2));
    expect(trial.seats.map(({ prompt }) => /change-2|build-|way \d/.test(prompt))).toEqual([false, false]);
    expect((await trial.next(verdicts("accepted"), verdicts("rejected"))).accepted).toHaveLength(1);
  }],
  ["per-batch-breaker", "fanout-blind", "too many rejections halt the run", async (make) => {
    const trial = await judging(make(1));
    expect(await trial.next(verdicts("accepted", "rejected"))).toMatchObject(halted(/breaker tripped: 1 of 2/));
  }],
  ["self-consistency-vote", "fanout-blind", "each referee judges all, and a split is reported", async (make) => {
    const trial = await judging(make(3));
    const votes = [
      verdicts("accepted", "rejected"),
      verdicts("accepted", "rejected"),
      verdicts("rejected", "rejected"),
    ];
    const { closed, candidates, accepted } = await trial.next(...votes);
    expect(closed[1].note).toMatch(/split on build-\d: 2 accepted, 1 rejected/);
    expect([candidates.filter(({ split }) => split).length, accepted.length]).toEqual([1, 1]);
  }],
  [
    "self-consistency-vote",
    "fanout-readonly",
    "answers are compared, and a split reaches the builders",
    async (make) => {
      const trial = await opened([make(3, { question: "Which file?" }), build(1)]);
      const { findings, dispatches } = await trial.next(answer("src/a.ts"), answer("`SRC/a.ts`"), answer("src/b.ts"));
      expect(findings.p).toMatchObject({ answer: "src/a.ts", split: true, votes: [{ count: 2 }, { count: 1 }] });
      expect(dispatches[0].prompt).toContain('"split":true');
    },
  ],
  ...["fanout-blind", "fanout-readonly"].map((
    kind,
  ) => ["tribunal", kind, "the judge sees both sides, and decides", async (make) => {
    const trial = kind === "fanout-blind" ? await judging(make(3)) : await opened([make(3), build(1)]);
    expect(trial.seats.map(({ prompt }) => /Argue (\w+)/.exec(prompt)?.[1])).toEqual(["for", "against"]);
    expect((await trial.next(ARGUMENTS[0])).err).toContain("must see both sides");
    expect((await trial.next(...ARGUMENTS)).dispatches).toHaveLength(1);
    expect(["for", "against"].map((side) => read(trial.work, `p-3/${side}.md`))).toEqual(["It holds.", "It leaks."]);
    const { accepted, findings } = await trial.next({ ...verdicts("rejected", "accepted"), ...answer("no") });
    expect(kind === "fanout-blind" ? accepted.length : findings.p.answer).toBe(kind === "fanout-blind" ? 1 : "no");
  }]),
  [
    "map-reduce-disjoint",
    "fanout-readonly",
    "each reader has its own part, and the reports are joined",
    async (make) => {
      const trial = await opened([make(2, { sources: ["src/api", "src/db"] }), build(1)]);
      expect(trial.seats.map(({ prompt }) => prompt.match(/src\/(?:api|db)/g))).toEqual([["src/api"], ["src/db"]]);
      const { findings, dispatches } = await trial.next(report("src/api/a.ts", "src/db/z.ts"), report("src/db/b.ts"));
      expect(findings.p).toMatchObject({
        findings: [{ file: "src/api/a.ts" }, { file: "src/db/b.ts" }],
        outsidePart: [{ file: "src/db/z.ts" }],
      });
      expect(dispatches[0].prompt).toMatch(/see src\/api\/a.ts.*see src\/db\/b.ts/);
    },
  ],
  ["ablation-matrix", "fanout-readonly", "the matrix runs in fresh processes, and spends the budget", async (make) => {
    const trial = await opened([make(2, { angles: ["way 0", "way 1"] }), build(1)]);
    expect(trial.seats).toEqual([]);
    const { closed, spent } = await trial.next();
    expect([closed[0].note, spent]).toEqual([
      expect.stringContaining("angle-1 passed 0 of 1; angle-2 passed 1 of 1"),
      2,
    ]);
  }],
  [
    "select-then-synthesize",
    "single-writer",
    "the writer sees the others, and its result is judged and lands",
    async (make) => {
      const trial = await opened([build(), referee(), make(1)]);
      await trial.next(GOOD, BAD);
      await trial.next(verdicts("accepted"));
      expect([read(trial.work, "p-1/src/app.ts"), trial.seats[0].prompt]).toEqual([
        "good\n",
        expect.stringContaining("build-2.patch"),
      ]);
      expect((await trial.next({ "src/app.ts": "good, and better\n" })).accepted).toEqual(["build-1"]);
      await trial.next(verdicts("accepted"));
      expect((await trial.step("land")).candidate).toBe("p-1");
      expect(trial.read("src/app.ts")).toBe("good, and better\n");
    },
  ],
];

describe.each(SCENARIOS)("%s in a %s phase", (pattern, kind, shown, scenario) => {
  const under = (name) => scenario((fanOut, more) => phase("p", kind, name, fanOut, more));
  const rivals = Object.keys(FITS).filter((other) => other !== pattern && FITS[other].includes(kind));
  test(shown, () => under(pattern));
  test.each(rivals.length ? rivals : ["best-of-n"])(
    "but not with %s",
    (other) => expect(under(other)).rejects.toThrow(),
  );
});

test("each pattern of the index has a scenario, and a row in its table", () => {
  const ids = readPatterns().accepted.map(({ id }) => id).sort();
  const rows = read(REPO, "plugins/arbeitsplan/references/patterns.md").match(/(?<=^\| `)[\w-]+/gm);
  for (const list of [SCENARIOS.map(([id]) => id), Object.keys(FITS), rows]) {
    expect([...new Set(list)].sort()).toEqual(ids);
  }
});

test("a pattern on a kind that it does not fit is a warning", () => {
  const root = newRepository();
  for (const [pattern, kinds] of Object.entries(FITS)) {
    for (const kind of ALL_KINDS) {
      const { errors, warnings } = faultsOf(specOf([build(), phase("p", kind, pattern)]), root);
      expect([errors, warnings.some((text) => text.includes("does not fit"))], `${pattern} ${kind}`).toEqual([
        [],
        !kinds.includes(kind),
      ]);
    }
  }
});

test("backend matrix compares a building phase's angles, and lands nothing", async () => {
  const phases = [build(2, { agentType: undefined }), referee({ agentType: undefined })];
  const trial = await opened(phases, { backend: { kind: "matrix", why: [] } });
  const { outcome, findings } = await trial.next();
  expect([outcome, findings.build.arms.map(({ passed }) => passed)]).toEqual(["finished", [0, 1]]);
});

test("reDerive has a seeded sample read again, and reports what the first reader missed", async () => {
  const reDerive = { samplePct: 50, seed: 1 };
  const trial = await opened([
    phase("p", "fanout-readonly", "map-reduce-disjoint", 2, { sources: ["a", "b"], reDerive }),
    build(1),
  ]);
  const { dispatches } = await trial.next(report("a/1"), report("b/1"));
  const [, part] = /Your part: \["(.)"/.exec(dispatches[0].prompt);
  expect(dispatches).toHaveLength(1);
  expect((await trial.next(report(`${part}/2`))).findings.p.reDerived).toMatchObject([{
    missed: [`${part}/2`],
    unconfirmed: [`${part}/1`],
  }]);
});

test("a synthesis that fails or is rejected is named when the winner lands", async () => {
  const borrowGate = { mustBeatWinnerOn: "bounded" };
  for (const [work, why] of [[BAD, /p-1: failed: tests/], [{ "src/app.ts": "good enough\n" }, /p-1: rejected/]]) {
    const trial = await opened([
      build(1),
      referee(),
      phase("p", "single-writer", "select-then-synthesize", 1, { borrowGate }),
    ]);
    await trial.next(GOOD);
    await trial.next(verdicts("accepted"));
    if ((await trial.next(work)).dispatches.length) {
      expect(trial.seats[0].prompt).toContain("better than rival-1.patch on: bounded");
      await trial.next(verdicts("rejected"));
    }
    expect(await trial.step("land")).toMatchObject({ candidate: "build-1", passedOver: [expect.stringMatching(why)] });
  }
});
