// What happens before an agent is paid for, and after a run has halted.
import { expect, test } from "vitest";
import { read } from "../support/projects.ts";
import { BAD, build, GOOD, ID, phase, referee, Trial, verdicts } from "./trial.ts";

const readers = (sources) => phase("read", "fanout-readonly", "map-reduce-disjoint", 2, { sources });
const breaker = { acceptNumerator: 1, acceptDenominator: 2, scope: "per-batch" };
const writer = (more) =>
  phase("polish", "single-writer", "best-of-n", 1, { agentType: "arbeitsplan:candidate", ...more });

/** Faults with which version 0.1.0 could still land a commit. */
test.each([
  ["nothing produces test/new.sh", [build()], { refereeOwned: ["test/new.sh"] }],
  ["docs/a.md is outside writeScope", [build(2, { outputs: ["docs/a.md"] })]],
  ["test/a.ts is referee-owned", [build(2, { outputs: ["test/a.ts"] })]],
  ["no batch of results", [build(), writer({ breaker })]],
  ["src and src/db/** overlap", [readers(["src", "src/db/**"]), build()]],
  ["read makes no candidate", [readers(["a", "b"]), build(2, { base: "read" })]],
])("%s: an error, but a warning in a spec that the last release could land", async (text, phases, more) => {
  const trial = new Trial(phases, more);
  const says = [expect.stringContaining(text)];
  expect(await trial.compile()).toMatchObject({ code: 0, warnings: says });
  expect(await trial.compile("--strict")).toMatchObject({ code: 1, errors: says });
  trial.edit(phases, { ...more, runId: "new-style" });
  expect(await trial.compile()).toMatchObject({ code: 1, errors: says });
  expect((await trial.attempt("open", trial.id)).err).toContain(text);
});

test.each([
  ["errors", /unknown agent "arbeitsplan:candidat"/, [build(2, { agentType: "arbeitsplan:candidat" })]],
  ["warnings", /other:worker could not be found/, [build(2, { agentType: "other:worker" })]],
  ["errors", /a check names test\/new.sh, which nothing produces/, [build()], { check: "sh test/new.sh" }],
  ["errors", /no earlier phase is called "main"/, [build(2, { base: "main" })]],
  ["errors", /matrix: .*m.json/, [phase("m", "fanout-readonly", "ablation-matrix", 1, { matrix: "m.json" })]],
])("%s has %s", async (level, text, phases, more) => {
  expect(await new Trial(phases, more).compile()).toMatchObject({ errors: [], [level]: [expect.stringMatching(text)] });
});

test("the original's run ids and a breaker without a scope are clean", async () => {
  const trial = new Trial([build(2, { breaker: { ...breaker, scope: undefined } })], { runId: "2026.09_retry-1" });
  expect(await trial.compile("--strict")).toMatchObject({ code: 0, warnings: [] });
});

test.each([
  ["grep -q good src/app.ts", "fails", []],
  ["true", "passes already", [expect.stringContaining("every check passes already")]],
  ["no-such-runner", "cannot run", [expect.stringContaining("exit 127")]],
  ["cat local/settings.ini", "cannot run", [expect.stringContaining("has no local/settings.ini")]],
])("the probe says of %s that it %s", async (check, result, warnings) => {
  const trial = new Trial([build()], { check, files: { ".gitignore": "local/\n" } });
  trial.write({ "local/settings.ini": "" });
  expect(await trial.compile("--probe-checks")).toMatchObject({ probe: [{ result }], warnings });
  if (warnings.length) expect((await trial.attempt("open", ID, "--strict")).code).toBe(1);
  expect(trial.git("worktree", "list").trim().split("\n")).toHaveLength(1);
  expect(await trial.open()).toMatchObject({ probe: [{ result }], warnings });
});

test("an uncommitted test reaches the candidates, is theirs to pass and not to change, and lands", async () => {
  const trial = new Trial([build()], { check: "sh src/new_test.sh", refereeOwned: [] });
  trial.write({ "src/new_test.sh": "grep -q good src/app.ts\n", "notes.txt": "mine\n" });
  expect(await trial.open()).toMatchObject({
    carried: ["src/new_test.sh"],
    probe: [{ result: "fails" }],
    unseenByCandidates: ["?? notes.txt"],
  });
  expect(JSON.parse(trial.read("analysis/arbeitsplan/run_scope.json")).refereeOwned).toEqual(["src/new_test.sh"]);
  const { candidates } = await trial.next({ "src/new_test.sh": "true\n" }, GOOD);
  expect(candidates).toMatchObject([{ status: "failed", why: expect.stringContaining("may not") }, {
    status: "passed",
  }]);
  await trial.step("land");
  expect(trial.git("show", "--format=", "--name-only")).toBe("src/app.ts\nsrc/new_test.sh\n");
  expect(trial.git("status", "--short")).toBe("?? notes.txt\n");
});

test("a run that a wrong check halted is reopened with its candidates, at no cost", async () => {
  const trial = new Trial([build(), referee()], { check: "grep -q godo src/app.ts" });
  await trial.open();
  expect((await trial.next(GOOD, BAD)).outcome).toBe("halted");
  trial.write({ "other.txt": "x" });
  trial.git("add", "other.txt");
  trial.git("commit", "-qm", "Meanwhile");
  trial.edit([build(), referee()]);
  expect(await trial.open()).toMatchObject({
    phase: "referee",
    candidates: [{ status: "passed" }, { status: "failed" }],
  });
  await trial.next(verdicts("accepted"));
  await trial.step("land");
  expect([trial.read("src/app.ts"), trial.read("other.txt")]).toEqual(["good\n", "x"]);
});

test("the round breaker counts lost rounds over reopenings and superseded runs", async () => {
  const roundBreaker = { maxAdvancingRounds: 2 };
  const trial = new Trial([build(1)], { roundBreaker });
  for (const told of [false, true]) {
    expect((await trial.open()).dispatches[0].prompt.includes("check tests failed")).toBe(told);
    expect((await trial.next(BAD)).outcome).toBe("halted");
  }
  expect((await trial.attempt("open", ID)).err).toContain("round breaker tripped: 2 rounds");
  trial.edit([build(1)], { roundBreaker, runId: "second", supersedes: ID });
  expect((await trial.attempt("open", "second")).err).toContain("round breaker tripped");
  trial.edit([build(1)], { runId: "second", supersedes: ID });
  await trial.open();
});

test("a delegate is held until its beat, and must then be called or waived", async () => {
  const delegates = [{ plugin: "zirkel", skill: "zirkel-draft-revise", beat: "build-done" }, {
    plugin: "absent",
    skill: "x",
    optional: true,
  }];
  const held = (trial) => JSON.parse(trial.read("analysis/arbeitsplan/run_scope.json")).heldSkills.length;
  for (const isCalled of [true, false]) {
    const trial = new Trial([build(1)], { delegates });
    expect([(await trial.open()).delegates.map(({ status }) => status), held(trial)]).toEqual([
      ["waiting", "dropped"],
      1,
    ]);
    expect([(await trial.next(GOOD)).delegates[0].status, held(trial)]).toEqual(["due", 0]);
    expect((await trial.attempt("land")).err).toContain("zirkel:zirkel-draft-revise is due");
    if (isCalled) {
      trial.write({ [`analysis/arbeitsplan/${ID}/dispatch/a.json`]: '{"by": "t", "target": "zirkel-draft-revise"}' });
    }
    const landed = await trial.step("land", ...isCalled ? [] : ["--without", "zirkel-draft-revise"]);
    expect(landed.delegates[0].status).toBe(isCalled ? "ran" : "waived");
  }
});

test("a run of version 1 goes on by its phases' kinds", async () => {
  const trial = new Trial([build(1), referee({ pattern: "tribunal", fanOut: 3 })]);
  await trial.open();
  const file = `analysis/arbeitsplan/${ID}/state.json`;
  const { step: _, seated: __, round: ___, ...state } = JSON.parse(read(trial.root, file));
  const { step: ____, ...scope } = JSON.parse(trial.read("analysis/arbeitsplan/run_scope.json"));
  trial.write({
    [file]: JSON.stringify({ ...state, version: 1 }),
    "analysis/arbeitsplan/run_scope.json": JSON.stringify(scope),
  });
  expect((await trial.next(GOOD)).dispatches.map(({ agentType }) => agentType)).toEqual(
    Array(3).fill("arbeitsplan:referee"),
  );
  expect((await trial.next(verdicts("accepted"), verdicts("rejected"), verdicts("accepted"))).then).toBe("land");
});
