import assert from "node:assert/strict";
import { chmodSync, symlinkSync } from "node:fs";
import { projectAt } from "#kit/project/project.ts";
import { readSettings, type SettingsFile } from "#kit/project/settings.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { type Cases, selftest } from "#kit/testing/selftest.ts";
import { withRemote } from "../testing/gate_samples.ts";
import { holds } from "./conditions.ts";
import { workTreeContent } from "./content_hash.ts";
import { gateInputOf, type Request } from "./gate_input.ts";
import { type Condition, stagePolicy } from "./policy.ts";

function test({ root, env }: Scratch, when: Condition["when"], request: Request = {}, effect = "waives"): boolean {
  const settings = <T>(file: SettingsFile<T>): T => readSettings(root, file).value;
  const input = gateInputOf(
    { project: projectAt(root), env, settings, riegel: String },
    workTreeContent(root),
    request,
  );
  return holds({ name: "n", when, [effect]: ["review-decision"] }, input);
}

function changing(files: Record<string, string>): Scratch {
  const project = scratchProject({
    "CLAUDE.md": "See @docs/style.md.\n",
    "docs/style.md": "And @deep/more.md\n",
    "docs/tool/SKILL.md": "",
  });
  symlinkSync("docs/linked.md", `${project.root}/AGENTS.md`);
  project.commit();
  project.git("switch", "-qc", "hotfix/a");
  project.write(files);
  return project;
}

const DOCUMENTATION = "README.md CHANGELOG docs/a.rst docs/commands/run.md docs/p.png src/README.md";
const OTHER =
  "src/CLAUDE.md agents.md x.instructions.md .claude/rules/a.md .github/a.md skills/a/ref.md docs/tool/ref.md " +
  "plugin/agents/a.md plans/p/plan.md harness/plugins/a/README.md docs/conf.py docs/a.mdx requirements.txt logo.svg " +
  "docs/style.md docs/deep/more.md docs/linked.md";

const cases: Cases = {
  "documentation": () => {
    const files = Object.fromEntries(DOCUMENTATION.split(" ").map((path) => [path, "x"]));
    assert.ok(test(changing(files), { documentation: true }));
  },
  ...Object.fromEntries(
    OTHER.split(" ").map((path) => [
      `${path} is no documentation`,
      () => assert.ok(!test(changing({ "README.md": "x", [path]: "x" }), { documentation: true })),
    ]),
  ),
  "nor is a program, or code that is renamed"() {
    const [program, renamed] = [changing({ "a.md": "" }), changing({})];
    chmodSync(`${program.root}/a.md`, 0o755);
    renamed.git("mv", "src/app.ts", "app.md");
    assert.deepEqual([program, renamed].map((each) => test(each, { documentation: true })), [false, false]);
  },
  "paths and size"() {
    const project = changing({ "db/1.sql": "a\nb\n", "src/app.ts": "c\n" });
    const yes = [{ any_path: ["db"] }, { only_paths: ["*.sql", "src"] }, { max_lines: 4 }, { min_lines: 4 }, {
      max_files: 2,
    }];
    const no = [{ only_paths: ["db"] }, { any_path: ["lib"] }, { max_lines: 3 }, { min_lines: 5 }, { max_files: 1 }];
    assert.deepEqual([...yes, ...no].map((when) => test(project, when)), [
      ...yes.map(() => true),
      ...no.map(() => false),
    ]);
    assert.ok(!test(changing({ "a.bin": "\0" }), { max_lines: 1000 }));
  },
  "branch, author and draft"() {
    const project = changing({ a: "" });
    const [branch, author] = [{ branch: ["hotfix/*"] }, { author: ["dependabot[bot]"] }];
    assert.deepEqual([test(project, branch), test(project, branch, { isFork: true })], [true, false]);
    assert.deepEqual(
      [undefined, "dependabott", "Dependabot[bot]"].map((name) => test(project, author, { author: name })),
      [false, false, true],
    );
    assert.deepEqual([true, false].map((isDraft) => test(project, { ...branch, draft: true }, { isDraft })), [
      true,
      false,
    ]);
  },
  "a change that cannot be worked out waives nothing, and requires all"() {
    const project = changing({ a: "" });
    const results = ["waives", "requires"].map((effect) =>
      test(project, { any_path: ["a"] }, { base: "gone" }, effect)
    );
    assert.deepEqual(results, [false, true]);
  },
  "merged: on the remote's default branch, as the remote has said, and with nothing on top"() {
    const project = changing({});
    const isMerged = (): boolean => test(project, { merged: true });
    assert.ok(!isMerged());
    withRemote(project);
    assert.ok(isMerged());
    project.write({ a: "" });
    assert.ok(!isMerged());
    project.commit();
    project.git("push", "-q", "origin", "HEAD");
    project.git("remote", "set-head", "origin", "hotfix/a");
    assert.ok(!isMerged());
    project.git("update-ref", "refs/remotes/origin/main", "HEAD");
    assert.ok(!isMerged());
  },
  "a condition must test something and do one thing"() {
    const parse = (condition: object): unknown =>
      stagePolicy.parse(JSON.stringify({ conditions: [{ name: "n", ...condition }] }));
    assert.throws(() => parse({ when: {}, waives: ["verification"] }), /must test something/);
    assert.throws(() => parse({ when: { only_paths: [] }, waives: ["verification"] }), /must not be empty/);
    assert.throws(() => parse({ when: { draft: true } }), /one of waives and requires/);
  },
};

selftest(import.meta, cases);
