// A StrykerJS test runner for selftests. To Stryker each selftest is one test; of its cases, a mutant meets only those
// that reach it, and the first failure ends its run. Each shortcut here can only let a mutant survive, never kill it.
import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import process from "node:process";
import { createContext, Script } from "node:vm";
import { bundleSelftests, isGuard, judgesOf, selftestOf } from "./bundle.mjs";

/** Stryker starts a new process after a timeout, which must know what the first one measured. */
const PLAN = ".selftest-plan.json";
/** The reader's cases that take longer push it to its limits. They run only for mutants that no quick case reaches. */
const SLOW_MS = 100;
const MAX_PROJECTS = 200;
const RECENT_KILLERS = 8;

const stryker = globalThis.__stryker__ ??= {};
const caller = { script: new Script("run()"), context: createContext({}) };

/** The case's error, if it fails. The time limit ends an endless loop without the cost of a new process. */
async function attempt(copy, { selftest, name, ms }) {
  try {
    caller.context.run = copy.casesOf(selftest)[name];
    await caller.script.runInContext(caller.context, { timeout: Math.ceil(1000 + 20 * ms) });
  } catch (error) {
    return error;
  }
}

class SelftestRunner {
  root = process.cwd();
  killers = [];

  capabilities() {
    return { reloadEnvironment: true };
  }

  async load(cases) {
    this.cases = cases;
    this.fresh ??= await bundleSelftests(this.root, [...new Set(cases.map(({ selftest }) => selftest))]);
    this.renew();
  }

  renew() {
    stryker.activeMutant = undefined;
    this.clean?.dispose();
    this.clean = this.fresh();
    for (const { selftest } of this.cases) this.clean.casesOf(selftest);
  }

  async dryRun({ files }) {
    const mutantsOf = new Map();
    for (const path of files.map((file) => relative(this.root, file))) {
      const source = readFileSync(join(this.root, path), "utf8");
      const ids = [...source.matchAll(/stryMutAct_9fa48\("(\d+)"\)/g)].map(([, id]) => id);
      for (const selftest of judgesOf(this.root, path)) {
        mutantsOf.set(selftest, new Set([...mutantsOf.get(selftest) ?? [], ...ids]));
      }
    }
    stryker.mutantCoverage = { static: {}, perTest: {} };
    this.fresh = await bundleSelftests(this.root, [...mutantsOf.keys()]);
    const copy = this.fresh();
    const [cases, tests, perTest] = [[], [], {}];
    for (const [selftest, judged] of mutantsOf) {
      const hits = perTest[selftest] = {};
      const test = { id: selftest, name: selftest, fileName: join(this.root, selftest), status: 0, timeSpentMs: 0 };
      for (const name of Object.keys(copy.casesOf(selftest))) {
        const id = stryker.currentTestId = `${selftest}: ${name}`;
        const started = performance.now();
        const error = await attempt(copy, { selftest, name, ms: 5000 });
        const ms = performance.now() - started;
        stryker.currentTestId = undefined;
        if (error) Object.assign(test, { status: 1, failureMessage: `${name}: ${error.message}` });
        const reached = Object.entries(stryker.mutantCoverage.perTest[id] ?? {}).filter(([each]) => judged.has(each));
        for (const [each, count] of reached) hits[each] = (hits[each] ?? 0) + count;
        test.timeSpentMs += ms;
        cases.push({ selftest, name, ms, reaches: reached.map(([each]) => each) });
      }
      tests.push(test);
    }
    copy.dispose();
    writeFileSync(join(this.root, PLAN), JSON.stringify(cases.sort((a, b) => a.ms - b.ms)));
    return { status: "complete", tests, mutantCoverage: { static: { ...stryker.mutantCoverage.static }, perTest } };
  }

  /** Likely killers first: those of the mutants just before, then the file's own cases, the quickest leading. */
  casesFor(id, path, isStatic) {
    const judges = judgesOf(this.root, path);
    const all = this.cases.filter(({ selftest, reaches }) => isStatic ? judges.includes(selftest) : reaches.has(id));
    const quick = all.filter(({ ms }) => isGuard(path) || ms < SLOW_MS);
    const cases = quick.length ? quick : all;
    const own = selftestOf(path);
    const recent = this.killers.filter((each) => cases.includes(each));
    return new Set([...recent, ...cases.filter(({ selftest }) => selftest === own), ...cases]);
  }

  async firstFailure(copy, cases, id, hitLimit) {
    Object.assign(stryker, { activeMutant: id, hitCount: 0, hitLimit });
    try {
      for (const each of cases) {
        const error = await attempt(copy, each);
        const endless = stryker.hitCount > hitLimit || error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
        if (error || endless) return { killer: each, endless, message: `${each.name}: ${error?.message}` };
      }
    } finally {
      stryker.activeMutant = undefined;
    }
  }

  async mutantRun({ activeMutant: { id }, sandboxFileName, mutantActivation, hitLimit }) {
    if (!this.cases) {
      const plan = JSON.parse(readFileSync(join(this.root, PLAN), "utf8"));
      await this.load(plan.map((each) => ({ ...each, reaches: new Set(each.reaches) })));
    }
    if (this.clean.projects() > MAX_PROJECTS) this.renew();
    const isStatic = mutantActivation === "static";
    const cases = this.casesFor(id, relative(this.root, sandboxFileName), isStatic);
    for (const isRetry of [false, true]) {
      const copy = isStatic ? this.fresh() : this.clean;
      const failure = await this.firstFailure(copy, cases, id, hitLimit);
      if (isStatic) copy.dispose();
      if (!failure) return { status: "survived", nrOfTests: cases.size };
      const { killer, endless, message } = failure;
      // A kill counts only when the case passes without the mutant: an earlier one may have spoilt what cases share.
      if (await attempt(this.clean, killer)) {
        this.renew();
        if (isRetry) return { status: "error", errorMessage: `It also fails unmutated: ${message}` };
        continue;
      }
      if (endless) return { status: "timeout", reason: message.slice(0, 300) };
      this.killers = [...new Set([killer, ...this.killers])].slice(0, RECENT_KILLERS);
      return { status: "killed", killedBy: [killer.selftest], failureMessage: message.slice(0, 300), nrOfTests: 1 };
    }
  }
}

export const strykerPlugins = [{ kind: "TestRunner", name: "selftest", injectableClass: SelftestRunner }];
