import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { hostname } from "node:os";
import process from "node:process";
import { exists, filesBelow } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { type Scratch, scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { ADAPTERS } from "../lib/mutation/adapters.ts";
import { spliced } from "../lib/mutation/edits.ts";
import type { Mutant, Results, Shard, Summary } from "../lib/mutation/formats.ts";
import { EVENTS, readEvents } from "../lib/mutation/stryker_output.ts";
import { toy } from "../lib/testing/toy_tool.ts";
import { script } from "./mutation_harden.ts";

ADAPTERS.push(toy);

const RUN = "analysis/zeugnis/mutation/r";
const checks = (name: string): string => `grep -q ${name}=yes lib/*.toy\n`;
const says = (...lines: string[]): string => lines.map((line) => `echo ${line}\n`).join("");
const TRUTH = says("a killed", "b survived", "c survived", "d noTests");

function project(files: Record<string, string> = {}): Scratch {
  const made = scratchProject({
    "lib/one.toy": "a=yes\nb=yes\n",
    "lib/two.toy": "c=yes\nd=yes\n",
    "tests/a.sh": checks("a"),
    "tests/tool": TRUTH,
    ...files,
  });
  made.commit();
  return made;
}

async function step(at: Scratch, code: number, line: string, expected = /(?:)/): Promise<void> {
  const result = await at.run(script, ...line.split(" "), "--run-id", "r");
  assert.equal(result.code, code, `${line}\n${result.out}${result.err}`);
  assert.match(result.out + result.err, expected);
}

const text = (at: Scratch, path: string): string => readFileSync(join(at.root, path), "utf8");
const results = (at: Scratch): Results => JSON.parse(text(at, `${RUN}/records/shard-toy.results.json`));
const statuses = (at: Scratch): string => results(at).mutants.map(({ id, status }) => `${id} ${status}`).join(", ");
const summary = (at: Scratch): Summary => JSON.parse(text(at, "analysis/zeugnis/mutation_harden_summary.json"));

async function measured(files: Record<string, string> = {}, more = ""): Promise<Scratch> {
  const at = project(files);
  await step(at, 0, `run lib --recheck 0${more}`);
  return at;
}

/** What the adapter makes of one Stryker mutant, which replaces `original` in the last line of `source`. */
function strykers(source: string, original: string, planned: object, tested: object, tests: string[] = []): Mutant {
  const lines = source.split("\n");
  const [line, column] = [lines.length - 1, lines.at(-1)!.indexOf(original)];
  const location = { start: { line, column }, end: { line, column: column + original.length } };
  const events = [
    { runner: "vitest", tests: [{ file: "x.test.js" }, { file: "y.test.js" }] },
    {
      planned: [{ id: "0", file: "a.js", mutatorName: "LogicalOperator", replacement: "a || b", location, ...planned }],
    },
    { id: "0", status: "Survived", testsCompleted: 2, ...tested },
  ];
  const at = scratchProject({
    "a.js": source,
    [EVENTS]: `${events.map((event) => JSON.stringify(event)).join("\n")}\n{"id`,
  });
  return readEvents(at.root, { files: ["a.js"], tests } as Shard)!.mutants[0];
}

selftest(import.meta, {
  async "untested mutants stand beside the score, and the project is left as it was"() {
    const at = await measured();
    const { counts, complete } = results(at);
    assert.deepEqual([counts.score, counts.noTests, complete], [1 / 3, 1, true]);
    assert.equal(at.git("status", "--porcelain"), "");
    assert.deepEqual(filesBelow(join(at.root, RUN, "shards/toy")), [
      ".zeugnis-mutation-copy.json",
      "lib/one.toy",
      "lib/two.toy",
      "said",
    ]);
  },

  async "prepare refuses a used shard, uncommitted sources and an exclusion without a reason"() {
    const at = project();
    await step(at, 1, "prepare lib --exclude lib/two.toy", /needs a reason/);
    await step(at, 1, "prepare lib --exclude lib/two.toy=", /needs a reason/);
    await step(at, 1, "prepare lbi", /lbi holds no committed/);
    await step(at, 1, "prepare ../x", /outside the project/);
    await step(at, 1, "prepare lib --test nowhere", /matches no committed test/);
    await step(at, 2, "prepare lib --lane x", /does not take --lane/);
    await step(at, 1, "prepare src", /npm install -D @stryker-mutator\/core@9\.6/);
    at.write({ "lib/new.toy": "", "lib/one.toy": "z=yes\n" });
    await step(at, 1, "prepare lib", /uncommitted changes in lib\/one.toy, lib\/new.toy/);
    assert.ok(!exists(join(at.root, "analysis")));
    await step(at, 0, "prepare lib/two.toy");
    await step(at, 1, "prepare lib/two.toy", /never used twice/);
    await step(at, 1, "prepare lib/two.toy --shard other", /count twice/);
  },

  async "run-shard takes only a fresh marked copy, and collect waits for it"() {
    const at = project();
    await step(at, 0, "prepare lib");
    await step(at, 1, "run-shard lib", /not a marked copy/);
    await step(at, 1, "collect", /has not been run/);
    await step(at, 0, `run-shard ${RUN}/shards/toy`);
    await step(at, 1, "run-shard toy", /holds a run already/);
    const file = `${RUN}/records/shard-toy.run.json`;
    const running = { ...JSON.parse(text(at, file)), state: "running", host: hostname() };
    at.write({ [file]: JSON.stringify({ ...running, pid: process.pid }) });
    await step(at, 1, "collect", /still running/);
    at.write({ [file]: JSON.stringify({ ...running, pid: 2 ** 30 }) });
    await step(at, 1, "collect --recheck 0", /INCOMPLETE: its process was killed/);
  },

  async "a time box leaves the rest not checked, and the source as it was"() {
    const at = project({ "tests/tool": "echo a killed; echo rewritten > lib/one.toy; sleep 60\n" });
    await step(at, 1, "run lib --time-box 1 --recheck 0", /INCOMPLETE: the time box/);
    assert.equal(statuses(at), "a killed, b notChecked, c notChecked, d notChecked");
    await step(at, 1, "report");
    assert.equal(summary(at).complete, false);
  },

  async "a tool that fails gives no clean result"() {
    await step(
      project({ "tests/tool": "echo ERROR tests are red >&2; exit 1" }),
      1,
      "run lib",
      /tool failed \(exit 1\): ERROR tests/,
    );
  },

  async "doubtful mutants are always re-checked, the others as asked"() {
    const tool = says("a survived", "b survived doubt", "c killed", "d survived doubt");
    const at = await measured({ "tests/tool": tool, "tests/b.sh": checks("b") });
    assert.equal(statuses(at), "a survived, b killed, c killed, d survived");
    await step(at, 0, "collect --recheck all");
    assert.equal(statuses(at), "a killed, b killed, c survived, d survived");
    assert.deepEqual(results(at).rechecks, { suspects: 2, survivors: 1, kills: 1, overturned: 3 });
  },

  async "tests that fail anyway confirm nothing"() {
    const at = project({ "tests/tool": `${TRUTH}echo b survived doubt`, "tests/a.sh": "exit 1" });
    await step(at, 1, "run lib --recheck all", /fails without any mutant/);
    assert.equal(statuses(at), "a killed, b suspicious, c survived, d noTests");
    assert.equal(results(at).rechecks.kills, 0);
  },

  async "--changed takes only the changed lines, through a rename"() {
    const padding = "# the same\n".repeat(9);
    const at = project({ "lib/one.toy": `${padding}a=yes\n` });
    at.git("mv", "lib/one.toy", "lib/né w.toy");
    at.write({ "lib/né w.toy": `${padding}a=yes\nb=yes\n` });
    at.commit();
    await step(at, 1, "run lib --changed nowhere", /no such commit/);
    await step(at, 0, "run lib --changed HEAD~1 --recheck 0");
    assert.equal(statuses(at), "b survived");
    await step(project(), 0, "run lib --changed HEAD", /Nothing to mutate/);
  },

  async "a copy has export-ignored tests, and a workspace's own packages"() {
    const at = project({
      ".gitattributes": "tests export-ignore\n",
      ".gitignore": "node_modules\n",
      "node_modules/x/i.js": "",
    });
    mkdirSync(join(at.root, "node_modules/@own"));
    symlinkSync("../../lib", join(at.root, "node_modules/@own/lib"));
    await step(at, 0, "prepare lib");
    const copy = join(at.root, RUN, "shards/toy");
    assert.ok(exists(join(copy, "tests/a.sh")) && exists(join(copy, "node_modules/x/i.js")));
    assert.equal(realPath(join(copy, "node_modules/@own/lib")), join(copy, "lib"));
    await step(at, 0, "clean");
    assert.ok(!exists(copy) && exists(join(at.root, "node_modules/x/i.js")) && exists(join(at.root, "lib/one.toy")));
  },

  async "prove refuses what is not alive, and a test outside the shard's paths"() {
    const at = await measured({}, " --test tests/a.sh");
    at.write({ "tests/b.sh": checks("b") });
    await step(at, 1, "prove a --test tests/a.sh", /Only a surviving or untested/);
    await step(at, 1, "prove z --test tests/a.sh", /has a mutant z/);
    await step(at, 1, "prove b --test tests/b.sh", /outside the test paths/);
  },

  async "a proof needs a steady pass unmutated, and a steady exit 1 with the mutant"() {
    const at = await measured();
    const tests = {
      survived: "true",
      failsUnmutated: "exit 1",
      inconclusive: `${checks("b").trim()} || exit 2`,
      flaky: "if [ -e flag ]; then rm flag; exit 1; fi; : > flag",
      killed: checks("b"),
    };
    for (const [verdict, test] of Object.entries(tests)) {
      at.write({ "tests/new.sh": test });
      await step(at, verdict === "killed" ? 0 : 1, "prove b --test tests/new.sh", new RegExp(`^b: ${verdict};`));
    }
  },

  async "a kill counts only with a proof and a re-measure that agrees"() {
    const at = await measured({
      "lib/two.toy": "c=yes\nd=yes\ne=yes\nf=yes\n",
      "tests/tool": TRUTH + says("e survived", "f survived"),
    });
    at.write({ "tests/b.sh": checks("b"), "tests/c.sh": checks("c") });
    await step(at, 0, "prove b --test tests/b.sh --lane one");
    await step(at, 0, "prove c --test tests/c.sh --lane one");
    await step(at, 1, "report", /Rejected kill b: no re-measure/);
    at.write({ "tests/tool": TRUTH + says("b killed", "e survived", "f survived") });
    await step(at, 0, "run --remeasure --recheck 0");
    await step(at, 1, "run --remeasure", /no test has changed/);
    const equivalents = [{ mutantId: "e", reason: "<b>|same" }, { mutantId: "d", reason: " " }, {
      mutantId: "b",
      reason: "x",
    }];
    at.write({
      "lanes.json": JSON.stringify({ lanes: [{ name: "two", budget: 2, kills: [{ mutantId: "d" }], equivalents }] }),
    });
    await step(at, 1, "report --lanes lanes.json");
    const { kills, rejected, unreached, before, after, modules } = summary(at);
    assert.deepEqual(rejected.map(({ mutantId, reason }) => `${mutantId}: ${reason}`).sort(), [
      "b: a test kills it",
      "c: the re-measure contradicts it: survived",
      "d: it has no proof",
      "d: it needs a reason of one line",
    ]);
    assert.deepEqual([kills.map(({ id }) => id), unreached, before.score, after.score], [["b"], 1, 0.2, 0.4]);
    assert.deepEqual(modules[1].alive.map(({ id }) => id), ["c", "d", "f"]);
    assert.match(text(at, "analysis/zeugnis/reports/MUTATION_HARDEN.md"), /\\<b\\>\\\|same[^]*2 \(exceeded\)/);
    assert.equal(JSON.parse(text(at, `${RUN}/records/pass.json`)).outcomes.length, 1);
  },

  async "shards made in separate folders merge, and a missing one is incomplete"() {
    const at = project();
    const folders = [];
    for (const part of ["1/2", "2/2"]) {
      const other = scratchProject();
      other.git("fetch", "-q", at.root, "main");
      other.git("reset", "-q", "--hard", "FETCH_HEAD");
      await step(other, 0, `run lib --part ${part} --recheck 0`);
      folders.push(scratchFolder());
      cpSync(join(other.root, RUN), join(folders.at(-1)!, "artifact"), { recursive: true });
    }
    await step(at, 1, `merge ${folders[0]}`, /toy-2: INCOMPLETE/);
    await step(at, 1, "report");
    assert.equal(summary(at).complete, false);
    const foreign = await measured({ "lib/one.toy": "a=yes\n" });
    await step(at, 1, `merge ${folders[1]} ${foreign.root}`, /measures the commit/);
    await step(at, 0, `merge ${folders.join(" ")}`);
    await step(at, 0, "report");
    const together = await measured({}, " --shards 2 --jobs 2");
    await step(together, 0, "report");
    assert.deepEqual(summary(at).modules, summary(together).modules);
    assert.equal(summary(at).before.total, 4);
  },

  "a Stryker mutant keeps its meaning in the text"() {
    for (
      const [source, expected] of [
        ["\ufeff// x\r\nf('😀', a && b)", "\ufeff// x\r\nf('😀', a || b)"],
        ["x = a && b && c", "x = (a || b) && c"],
        ["f()\na && b && c()", "f()\n;(a || b) && c()"],
        ["if (x)\n  a && b && c()", "if (x)\n  (a || b) && c()"],
      ]
    ) assert.equal(spliced(source, strykers(source, "a && b", {}, {}).edit), expected);
  },

  "Stryker's survivors are doubted where it is known to err"() {
    const isDoubted = (planned: object, tested: object, tests?: string[]): boolean =>
      strykers("a && b", "a && b", planned, tested, tests).suspect !== undefined;
    assert.ok(isDoubted({}, { testsCompleted: 0 }));
    assert.ok(isDoubted({ coveredBy: [0, 1] }, { testsCompleted: 1 }));
    assert.ok(isDoubted({ static: true }, { testsCompleted: 1 }));
    assert.ok(isDoubted({ static: true }, {}, ["x.test.js"]));
    assert.ok(!isDoubted({ static: true }, {}) && !isDoubted({ coveredBy: [1] }, { testsCompleted: 1 }));
  },
});
