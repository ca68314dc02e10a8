import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { readText } from "#kit/fs/files.ts";
import { type Scratch, scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { once } from "#kit/util/lazy.ts";
import { FRAMINGS, STRATEGIES } from "../lib/bounds.ts";
import { zirkel } from "./zirkel.ts";

function ask({ root, env }: Scratch, line: string, input: unknown = {}): string {
  let out = "";
  const code = zirkel(
    line.split(" "),
    { cwd: root, env, out: (text) => out += text, err: () => {} },
    () => JSON.stringify(input),
  );
  return `${code} ${out.replaceAll("\\", "").replaceAll('"', "")}`;
}

function expect(project: Scratch, line: string, input: unknown, code: number, says: string): void {
  const answer = ask(project, line, input);
  assert.ok(answer.startsWith(`${code} `) && answer.includes(says), answer);
}

const unsure = (confidence: number, blocking: boolean): object => ({
  flagged_uncertainties: [{ element: "x", confidence, blocking }],
});
const stages = (...needs: string[]): object => ({
  stages: needs.map((on, index) => ({
    id: "abcdef"[index],
    name: "n",
    input_contract: "i",
    output_contract: "o",
    dependsOn: [...on],
  })),
});
const axes = ([feasibility, impact, risk]: number[], index = 0): object => ({
  name: `b${index}`,
  feasibility,
  impact,
  risk,
});
const criteria = (...scores: number[]): object => ({
  criteria: scores.map((score, index) => ({ criterion: ["tone", "length", "facts"][index], score })),
});
const report = (due: string[], changes: unknown[], more = {}): object => ({
  plan: { revise: due.map((criterion) => ({ criterion })), keep_untouched: [{ criterion: "facts" }] },
  changes,
  ...more,
});
const answers = (...given: unknown[]): object => ({
  attempts: STRATEGIES.map((strategy, index) => ({ strategy, answer: given[index] })),
});
const claim = (text: string, more = {}): object => ({ claims: [{ status: "verified", text, ...more }] });
const outcome = (kind: string, confidence: number, ...citations: string[]): object => ({
  assumption: "a",
  steps: [],
  outcome: { kind, confidence, citations },
});
const TITLES = [
  "What was asked",
  "What was assumed",
  "What ran",
  "What was produced",
  "What was revised",
  "What was NOT done",
];
const summary = (more: object): object => ({
  explore_ran: false,
  dag_stages: ["a"],
  sections: TITLES.map((title) => ({ title, body: "x", stage_ids: ["a"] })),
  ...more,
});
const dispatch = (...ids: string[]): object => ({
  stages: ids.map((id) => ({ id, mode: "ground-evidence", mode_decided_at: "runtime" })),
});
const hops = (...links: string[]): object => ({
  triples: links.map(([subject, object], index) => ({ index, subject, predicate: "calls", object })),
  traversal: links.map((_, triple_index) => ({ triple_index })),
});
const steps = (...actions: string[]): object => ({
  question: "Why?",
  steps: actions.map((action) => ({ reasoning: "r", action })),
});
const STATE = { run_id: "r", raw_task: "t", phase: "Clarify", explore_ran: false, mine: 1 };

const ROWS: [check: string, input: unknown, code: number, says: string][] = [
  ["clarify", unsure(69, false), 0, "flagged_count:1,blocking_uncertainties:[],must_pause:false"],
  ["clarify", unsure(70, false), 0, "flagged_count:0"],
  ["clarify", unsure(95, true), 0, "must_pause:true"],
  [
    "clarify",
    { known_facts: [{ fact: "a", confidence: 89 }, { fact: "b", confidence: 90 }] },
    0,
    "rendered:a ⚠️},{fact:b,confidence:90,marker:,",
  ],
  ["clarify", { uncertainties: [], known_facts: [] }, 2, "unknown key uncertainties"],
  [
    "clarify",
    { flagged_uncertainties: [{ element: "x", confidence: 5, blocking: null }] },
    2,
    "0.blocking: expected boolean, found nothing",
  ],
  ["decompose", stages("", "a", "a", "bc"), 0, "entry_points:[a],waves:[[a],[b,c],[d]]"],
  ["decompose", stages("", "", "", "", "", ""), 2, "stages: expected 2 to 5 entries"],
  ["decompose", stages("b", "a"), 2, "no entry point"],
  ["decompose", stages("", "c", "b"), 2, "b, c wait for each other"],
  ["decompose", stages("", "b"), 2, "stages.1.dependsOn: b is no other stage"],
  ["branch-cap", {}, 0, "cap:3,angles:[conservative,ambitious,pragmatic]"],
  ["branch-cap", { requested: 9 }, 0, "cap:6"],
  ["branch-cap", { requested: 5, max_branch_count: 2 }, 0, "cap:2"],
  ["branch-scores", { branches: [[8, 8, 1], [8, 8, 10]].map(axes) }, 0, "b1 wins only because it is riskier"],
  ["branch-scores", { branches: [[5, 5, 5], [7, 6, 2]].map(axes) }, 0, "runner_up:b0,margin:0,wins_on_risk:false"],
  ["branch-scores", { branches: [axes([5, 5.5, 5])] }, 2, "branches.0.impact: expected a whole number from 1 to 10"],
  [
    "negotiate",
    { explore_winner_selected: true, sources: [[9, 9, 2], [8, 8, 1]].map(axes), hybrid: axes([1, 1, 10]) },
    0,
    "wins_on_risk:true",
  ],
  [
    "negotiate",
    { explore_winner_selected: true, sources: [[1, 1, 1], [8, 8, 1]].map(axes), hybrid: axes([8, 8, 1]) },
    2,
    "sources.1 on no axis",
  ],
  ["revise-plan", criteria(3, 4, 5), 0, "revise:[{criterion:tone,score:3}]"],
  ["revise-plan", criteria(3, 4), 2, "expected 3 to 7"],
  ["revise-report", report(["tone", "length"], ["Cut it", "Softer tone"]), 0, "required_fixes:2,reported:2"],
  ["revise-report", report(["tone", "length"], ["Tone and length"]), 2, "length has none"],
  ["revise-report", report(["tone", "length"], ["tone: softer", "tone: warmer"]), 2, "length has none"],
  ["revise-report", report(["tone"], ["x"], { touched_criteria: ["tone", "facts"] }), 2, "must stay untouched"],
  ["calibrate", { constructed: false, examples: [{}, {}] }, 0, "count:2"],
  ["calibrate", { constructed: true, examples: [{ kind: "happy-path" }, { kind: "edge-case" }] }, 2, "near_boundary"],
  [
    "candidates",
    { candidates: FRAMINGS.toReversed().map((framing) => ({ framing, score: 1 })) },
    0,
    "winner:rule-based",
  ],
  [
    "candidates",
    { candidates: FRAMINGS.map(() => ({ framing: "rule-based", score: 1 })) },
    2,
    "is missing; expected one each",
  ],
  [
    "critique",
    { checklist: [..."abcd"].map((criterion) => ({ criterion, pass: criterion !== "c" })) },
    0,
    "revise_only:[c]",
  ],
  [
    "map",
    { triples: [{ index: 1, subject: "a", predicate: "b", object: "c" }], traversal: [{ triple_index: 2 }] },
    2,
    "cite one of 1",
  ],
  ["map", hops("ab", "Bc", "dc"), 0, "triple_count:3"],
  ["map", hops("ab", "cd"), 2, "traversal.1: it links c, d, but the path has reached b"],
  ["map", hops("ab", "bc", "ad"), 2, "traversal.2"],
  ["investigate", steps(..."abcdefghijkl"), 0, "steps:12"],
  ["investigate", steps(..."abcdefghijklm"), 2, "at most 12"],
  ["investigate", steps("grep x a", "ls", "Grep  'x' a"), 2, "steps.2.action: it repeats step 1"],
  ["state-write --output-dir src --to package.json", STATE, 2, "must be called state.json"],
  ["state-write --output-dir /", STATE, 2, "inside the project"],
  ["rung", { large_numbers: true, single_correct_answer: true, costly_wrong_assumption: true }, 0, "rung-2b"],
  ["rung", { single_correct_answer: true, costly_wrong_assumption: true }, 0, "self_consistency_paths:3"],
  [
    "rung",
    { single_correct_answer: true, multistep_deduction: true, has_image_or_diagram: true },
    0,
    "rung-1,multimodal_cot_first:true",
  ],
  ["rung", { precise: true }, 2, "unknown key precise"],
  ["self-consistency", answers(1200, "1,200.0", " 1200. "), 0, "unanimous,split:false"],
  ["self-consistency", answers("A", "a", "B"), 0, "majority,split:true,answer:A"],
  ["self-consistency", answers(1, 10, 100), 0, "agreement:split,split:true,answer:null"],
  ["self-consistency", answers(), 0, "not_compared"],
  [
    "verify",
    outcome("confidence_raised", 90, "README.md:1", "https://example.com:8080/a"),
    0,
    "not_checked:[https://example.com:8080/a]",
  ],
  ["verify", outcome("confidence_raised", 89, "README.md:1"), 2, "must be 90 or more"],
  ["verify", outcome("reading_changed", 0, "nope.py:1"), 2, "does not exist"],
  ["ground", claim('At (10:30) it says "Scratch" (README.md:1)'), 0, "total claims: 1, Verified: 1"],
  ["ground", claim("x", { citation: "(README.md:2)" }), 2, "it has lines 1 to 1"],
  ["ground", claim("x (10:30)"), 2, "has no citation"],
  ["ground", claim("x (src:1)"), 2, "cannot be opened"],
  ["ground", claim('It says "Finished" (README.md:1)'), 2, "is not at the cited place"],
  ["ground", claim("x (README.md:1)", { quote: "Finished" }), 2, "the quotation Finished"],
  ["ground", claim("x (Prior knowledge ⚠️)", { status: "warned" }), 0, "warned:1"],
  ["ground", claim("I do not know", { status: "refused" }), 2, "a refusal reads"],
  ["trace", summary({}), 0, "section_count:6"],
  ["trace", summary({ explore_ran: true }), 2, "Approaches weighed"],
  ["trace", summary({ dag_stages: ["a", "b"] }), 2, "add b"],
  ["phase-order", { phases_run: ["Clarify", "Decompose", "Execute", "Revise"] }, 0, "explore_ran:false"],
  ["phase-order", { phases_run: ["Clarify", "Execute", "Decompose", "Revise"] }, 2, "in that order"],
  ["stage-dispatch", dispatch("a"), 0, "[{stage:a,mode:ground-evidence}]"],
  ["write-scope", { target: "a/../b" }, 0, "safe_path:.zirkel/b"],
  ...["", "/a", "C:\\a", "a/../..", "..\\a", "a\0"].map((
    target,
  ): typeof ROWS[0] => ["write-scope", { target }, 2, "target: expected a relative path"]),
  ["state-write", { ...STATE, phase: undefined }, 2, "phase"],
  ["state-write", { ...STATE, dag: stages("") }, 2, "dag.stages"],
  ["state-write --output-dir .claude --to settings.json", STATE, 2, "--output-dir"],
  ["run-event", { run_id: "r", phase: "Clarify", status: "halted" }, 2, "must say why"],
  ["run-event", { run_id: "r", phase: "Clarify", status: "closed" }, 0, "node_id:Clarify,status:closed},next:Explore"],
  ["decompose --schema", {}, 0, "minItems:2,maxItems:5"],
  ["--schema", {}, 3, "<check> is missing"],
  ["clarfy", {}, 3, "did you mean clarify"],
  ["clarify absent.json", {}, 3, "no such file"],
];

const shared = once(scratchProject);

selftest(import.meta, {
  ...Object.fromEntries(
    ROWS.map((
      [line, input, code, says],
      index,
    ) => [`${index} ${line}: ${says}`, () => expect(shared(), line, input, code, says)]),
  ),
  "any value in any place passes or is a violation"() {
    const odd = [null, [], {}, "x", -1, true, [null], [[]]];
    const variants = (value: unknown): unknown[] =>
      value && typeof value === "object"
        ? [
          ...odd,
          ...Object.entries(value).slice(0, 4).flatMap(([key, item]) =>
            variants(item).map((other) => Object.assign(structuredClone(value), { [key]: other }))
          ),
        ]
        : odd;
    for (
      const [line, input] of new Map(ROWS.filter(([, , code]) => code === 0).map(([line, input]) => [line, input]))
    ) {
      for (const variant of variants(input)) {
        assert.match(ask(shared(), line, variant), /^[02] /, `${line} ${JSON.stringify(variant)}`);
      }
    }
  },
  "the settings lower the cap, however they are saved, and a slip in them is named"() {
    const capped = (text: string): string =>
      ask(scratchProject({ ".claude/zirkel.local.md": text }), "branch-cap", { requested: 5, max_branch_count: 6 });
    assert.match(capped('\ufeff---\r\nMax_Branch_Count: "2" # few\r\n---\r\n'), /cap:2/);
    for (const text of ["---\nmax_branch_count: two\n---\n", "max_branch_count: 2\n"]) {
      assert.match(capped(text), /^2 .*zirkel.local.md/);
    }
  },
  "state is kept whole, ignores itself, is found again and is never repaired"() {
    const project = scratchProject({ ".zirkel/runs/bad/state.json": '{ "raw_task": "other" }' });
    expect(project, "state-write --to runs/r/state.json", STATE, 0, "written:.zirkel/runs/r/state.json");
    expect(project, "state-find", { raw_task: "t" }, 0, "mine:1");
    expect(project, "state-find", { raw_task: "other" }, 0, "found:false");
    expect(project, "state-read --from .zirkel/runs/bad/state.json", {}, 2, "run_id");
    assert.deepEqual([project.git("status", "--short"), readText(`${project.root}/.zirkel/runs/bad/state.json`)], [
      "",
      '{ "raw_task": "other" }',
    ]);
    symlinkSync(scratchFolder(), `${project.root}/.zirkel/out`);
    expect(project, "state-write --to out/state.json", STATE, 2, "a link leads out");
  },
  "a run keeps its order, pauses, resumes, and has two revision cycles"() {
    const project = scratchProject();
    project.env.CLAUDE_CODE_SESSION_ID = "s";
    expect(project, "run-start --run r", { raw_task: "t" }, 0, "resumed:false");
    expect(project, "decompose --run r", stages("", "a"), 2, "run clarify first");
    expect(project, "clarify --run r", unsure(90, true), 0, "paused:true");
    expect(project, "decompose --run r", stages("", "a"), 2, "it is paused");
    expect(project, "clarify", { run_id: "r", ...unsure(90, false) }, 0, "paused:false");
    expect(project, "decompose --run r", stages("", "a"), 0, "unchecked:[Execute,Revise]");
    expect(project, "run-start", { raw_task: "t" }, 0, "run_id:r,resumed:true");
    expect(project, "stage-dispatch --run r", dispatch("a", "b"), 0, "unchecked:[Revise]");
    for (const change of ["softer", "warmer"]) {
      expect(project, "revise-plan --run r", criteria(1, 5, 5), 0, "unchecked:[Revise]");
      expect(project, "revise-report --run r", report([], []), 2, "recorded plan");
      for (const _ of [1, 2]) {
        expect(project, "revise-report --run r", report(["tone"], [change]), 0, "unchecked:[]");
      }
    }
    expect(project, "revise-plan", criteria(1, 5, 5), 2, "used its 2 revision cycles");
    expect(project, "revise-report --run r", report(["tone"], ["colder"]), 2, "used its 2");
    expect(project, "state-read --run r", {}, 0, "phase:Done");
    expect(project, "state-read --run r", {}, 0, "changes:[softer]},{criteria");
  },
  "the state keeps each stage's mode, output and revisions, without secrets"() {
    const project = scratchProject();
    expect(project, "run-start --run r", { raw_task: "t" }, 0, "r");
    expect(project, "clarify --run r", unsure(90, false), 0, "r");
    expect(project, "decompose --run r", stages("", "a"), 0, "r");
    expect(project, "stage-dispatch --run r", dispatch("a", "b"), 0, "without_output:[a,b]");
    expect(project, "stage-output --run r", { stages: [{ id: "z", output: "x" }] }, 2, "z is no stage");
    const output = `key ghp_${"a1B2c3D4e".repeat(4)}`;
    expect(project, "stage-output --run r", { stages: [{ id: "a", output }] }, 0, "without_output:[b]");
    expect(project, "revise-plan --run r", criteria(1, 5, 5), 0, "r");
    const change = { criterion: "tone", change: "softer" };
    for (const _ of [1, 2]) {
      expect(project, "revise-report --run r", report(["tone"], [{ ...change, stage: "a" }]), 0, "r");
    }
    const { execute, revise } = JSON.parse(readText(`${project.root}/.zirkel/runs/r/state.json`)!);
    assert.deepEqual(execute.stages[0], {
      id: "a",
      mode: "ground-evidence",
      output: "key [masked]",
      revisions: [change],
    });
    assert.equal(revise.cycles.length, 1);
  },
  "a run counts an investigation's steps over all calls"() {
    const project = scratchProject();
    expect(project, "investigate --run r", steps(..."abcdefghijk"), 0, "steps_left:1");
    expect(project, "investigate --run r", steps("C"), 2, "repeats step 3");
    expect(project, "investigate --run r", steps("l"), 0, "steps_left:0");
    expect(project, "investigate --run r", steps("m"), 2, "at most 12");
    expect(project, "investigate --run r", { ...steps("a"), question: "Who?" }, 0, "steps_left:11");
  },
  "the user overrules the winner, with a reason, and can take that back"() {
    const project = scratchProject();
    const branches = { branches: [[9, 9, 1], [2, 2, 1]].map(axes) };
    expect(project, "run-start --run r", { raw_task: "t" }, 0, "r");
    expect(project, "clarify --run r", unsure(90, false), 0, "r");
    expect(project, "overrule --run r", { branch: "b1", reason: "cheap" }, 2, "no branches");
    expect(project, "branch-scores --run r", branches, 0, "selected:b0");
    expect(project, "overrule --run r", { branch: "b1" }, 2, "reason");
    expect(project, "overrule --run r", { branch: "b7", reason: "cheap" }, 2, "unknown branch");
    expect(project, "overrule --run r", { branch: "b1", reason: "cheap" }, 0, "selected:b1,winner:b0,overruled:true");
    expect(project, "branch-scores --run r", branches, 0, "r");
    expect(project, "state-read --run r", {}, 0, "overrule:{branch:b1,reason:cheap}");
    expect(project, "overrule --run r", { branch: "b0", reason: "after all" }, 0, "overruled:false");
  },
  "an absolute output folder inside the project works, and replaces no other file"() {
    const project = scratchProject({ "app/state.json": "{}" });
    for (const folder of [".zirkel", "notes/zirkel"]) {
      const option = `--output-dir ${project.root}/${folder}`;
      expect(project, `state-write ${option} --to runs/r/state.json`, STATE, 0, `written:${folder}/runs/r/state.json`);
      expect(project, `state-find ${option}`, { raw_task: "t" }, 0, `path:${folder}/runs`);
    }
    expect(project, `state-write --output-dir ${project.root}/app`, STATE, 2, "app/state.json");
  },
});
