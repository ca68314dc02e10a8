import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import process from "node:process";
import { exists, readText, replaceFile } from "#kit/fs/files.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { RUNS, SCOPE_FILE } from "../lib/run/scope.ts";
import { sampleSpec } from "../lib/spec/sample.ts";
import type { Spec } from "../lib/spec/spec.ts";
import { script } from "./arbeitsplan.ts";

const ID = sampleSpec().runId;
const GOOD = { "src/app.ts": "good\n" };
const BAD = { "src/app.ts": "bad\n" };

class Trial {
  readonly project: Scratch = scratchProject();
  readonly root = this.project.root;
  readonly work = `${this.root}.arbeitsplan/${ID}`;

  static async open(edit: (spec: Spec) => unknown = () => {}): Promise<Trial> {
    const trial = new Trial();
    const { project } = trial;
    const spec = sampleSpec();
    spec.problem.acceptance[0].check = "grep -q good src/app.ts";
    edit(spec);
    project.env.PATH = process.env.PATH;
    const config = {
      "user.name": "T",
      "user.email": "t@example.com",
      "commit.gpgsign": "false",
      "core.hooksPath": ".git/hooks",
    };
    for (const pair of Object.entries(config)) project.git("config", ...pair);
    project.write({ [`${RUNS}/${ID}/workflow.json`]: JSON.stringify(spec) });
    await trial.step(0, /build-1|tests-1/, "open", ID);
    return trial;
  }

  static async accepted(): Promise<Trial> {
    const trial = await Trial.open();
    await trial.build(0, /referee-1/, GOOD, BAD);
    await trial.judge(0, /"then": "land"/, "accepted");
    return trial;
  }

  async step(code: number, says: RegExp, ...args: string[]): Promise<void> {
    const ran = await this.project.run(script, ...args);
    assert.match(ran.out + ran.err, says);
    assert.equal(ran.code, code, ran.out + ran.err);
  }

  put(seat: string, files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) replaceFile(`${this.work}/${seat}/${path}`, text);
  }

  build(code: number, says: RegExp, ...changes: Record<string, string>[]): Promise<void> {
    changes.forEach((files, at) => this.put(`build-${at + 1}`, files));
    return this.step(code, says, "next");
  }

  judge(code: number, says: RegExp, verdict: string): Promise<void> {
    this.put("referee-1", { "verdict.json": JSON.stringify({ "change-1": { verdict, reason: "So." } }) });
    return this.step(code, says, "next");
  }

  read = (path: string): string | undefined => readText(`${this.root}/${path}`);

  assertOver(outcome: string, app: string): void {
    assert.equal(JSON.parse(this.read(`${RUNS}/${ID}/run.json`)!).outcome, outcome);
    assert.equal(this.project.git("show", "HEAD:src/app.ts"), app);
    assert.equal(this.project.git("worktree", "list").trim().split("\n").length, 1);
    assert.ok(!exists(`${this.root}.arbeitsplan`) && !this.read(SCOPE_FILE));
  }
}

const UNTOUCHED = "export {};\n";

selftest(import.meta, {
  async "lands the accepted candidate, and leaves staged and unstaged work alone"() {
    const trial = await Trial.accepted();
    assert.equal(trial.project.git("status", "--short"), "");
    assert.ok(trial.read(`.takt/${ID}/built`) && !trial.read(`${RUNS}/${ID}/run.json`));
    trial.project.write({ "README.md": "mine\n", "staged.txt": "mine\n" });
    trial.project.git("add", "staged.txt");
    await trial.step(1, /build-2 has no accepted/, "land", "build-2");
    await trial.step(0, /landed/, "land");
    trial.assertOver("landed", "good\n");
    assert.equal(trial.project.git("status", "--short"), " M README.md\nA  staged.txt\n");
    await trial.step(1, /run already/, "open", ID);
  },
  async "never lands over uncommitted work, and checks again on a branch that has moved"() {
    const trial = await Trial.accepted();
    trial.project.git("config", "merge.autoStash", "true");
    trial.project.write({ "src/app.ts": "mine\n" });
    await trial.step(1, /nothing has landed[^]*src\/app.ts/, "land");
    assert.equal(trial.read("src/app.ts"), "mine\n");
    trial.project.commit();
    await trial.step(1, /commits have changed/, "land");
    trial.project.write({ "src/app.ts": UNTOUCHED, "other.txt": "x" });
    trial.project.commit();
    await trial.step(0, /landed/, "land");
    trial.assertOver("landed", "good\n");
    assert.equal(trial.read("other.txt"), "x");
  },
  async "runs the project's commit hooks, and lands nothing that they rewrote"() {
    const trial = await Trial.accepted();
    trial.project.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho more >> src/app.ts; git add src\n" });
    chmodSync(`${trial.root}/.git/hooks/pre-commit`, 0o755);
    await trial.step(1, /rewrote src\/app.ts/, "land");
  },
  async "lands nothing unjudged or rejected"() {
    const trial = await Trial.open();
    await trial.build(0, /referee-1/, GOOD);
    await trial.step(1, /still open/, "land");
    await trial.step(1, /no verdict yet/, "next");
    await trial.judge(1, /no candidate was accepted/, "accepted_different_approach");
    trial.assertOver("halted", UNTOUCHED);
  },
  async "fails a candidate that touched a referee's file, or passes only by an ignored one"() {
    const trial = await Trial.open((spec) => spec.problem.acceptance[0].check = "test -e .env || test -e test/a");
    await trial.build(1, /may not: test\/a[^]*exit 1/, { ...GOOD, "test/a": "" }, { ...GOOD, ".env": "" });
    trial.assertOver("halted", UNTOUCHED);
  },
  async "a declared breaker halts, and does not count the unmeasured"() {
    const strict = ({ phases }: Spec): unknown =>
      phases[0].breaker = { acceptNumerator: 1, acceptDenominator: 1, scope: "per-batch" };
    await (await Trial.open(strict)).build(1, /breaker tripped: 1 of 2/, GOOD, BAD);
    await (await Trial.open(strict)).build(0, /1 of 1 measured/, GOOD, {});
  },
  async "a check that cannot run is unmeasured, and abort keeps the work"() {
    const trial = await Trial.open((spec) => spec.problem.acceptance[0].check = "./no-such-program");
    await trial.build(1, /stays open[^]*exit 127/, GOOD);
    await trial.step(1, /open already/, "open", ID);
    trial.put("build-2", BAD);
    await trial.step(0, /aborted/, "abort");
    trial.assertOver("aborted", UNTOUCHED);
    assert.match(trial.read(`${RUNS}/${ID}/candidates/build-2.patch`)!, /^\+bad/m);
  },
  async "a fixture reaches the candidates and lands with the winner, after a script step"() {
    const trial = await Trial.open((spec) => {
      const step = { ...spec.phases[0], fanOut: 1, angles: undefined };
      spec.problem.acceptance[0].check = "cmp test/expected src/app.ts";
      spec.phases.unshift({ ...step, id: "tests", kind: "referee-fixture", writes: "shared", marker: "t" });
      const script = { runtime: "sh", command: "grep bad src/app.ts", expectExit: 1 };
      spec.phases.push({ ...step, id: "last", kind: "script", writes: "none", marker: "s", script });
    });
    trial.put("tests-1", { "test/expected": "good\n" });
    await trial.step(0, /build-2/, "next");
    await trial.build(0, /referee-1/, GOOD);
    await trial.judge(0, /"phase": "last"/, "Accepted");
    await trial.step(0, /"then": "land"/, "next");
    await trial.step(0, /landed/, "land");
    assert.equal(trial.read("test/expected"), "good\n");
  },
  async "abort frees a repository whose scope is broken and whose lock is stale"() {
    const project = scratchProject({ [SCOPE_FILE]: "{", [`${RUNS}/run.lock`]: "999999999" });
    assert.match((await project.run(script, "status")).err, /run_scope.json/);
    assert.equal((await project.run(script, "abort")).code, 0);
    assert.match((await project.run(script, "status")).out, /"open": false/);
  },
});
