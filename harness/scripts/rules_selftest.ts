import assert from "node:assert/strict";
import { readText } from "#kit/fs/files.ts";
import { projectAt } from "#kit/project/project.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./rules.ts";

const PROSE =
  "\ufeff# Rules\r\n\r\nUse pnpm,\r\nnever npm. Keep it simple.\r\n\r\n- Use Conventional Commits.\r\n- Sort imports.\r\n";
const rule = (id: string, more: object): object => ({ id, action: "deny", message: "So.", ...more });
const ruled = (rules: object[], more = {}): Scratch =>
  scratchProject({ "CLAUDE.md": PROSE, "harness/data/rules.jsonc": JSON.stringify({ rules, ...more }) });
const NO_NPM = rule("no-npm", { program: "npm", cites: { file: "CLAUDE.md", sentence: "Use pnpm, never npm." } });

function branched(...commits: [string, Record<string, string>][]): Scratch {
  const project = ruled([
    rule("subject", { text: { of: ["commit", "pr_title"], must: "^fix: " } }),
    rule("eval", { path: "src", content: "eval", in: "code" }),
    rule("docs", { changed: "src", needs: { changed: "docs" }, before: "push" }),
    rule("asks", { action: "ask", path: "docs", file: "new" }),
    rule("notes", { needs: { changed: "CHANGELOG.md" }, before: "ship" }),
    rule("large", { action: "warn", path: "assets", content: "x" }),
    rule("tested", { needs: { ran: "npm test" }, before: "push" }),
  ]);
  project.commit();
  project.git("switch", "-qc", "topic");
  for (const [message, files] of commits) {
    project.write(files);
    project.git("add", "-A");
    project.git("commit", "-qm", message);
  }
  return project;
}

async function broken(project: Scratch, ...args: string[]): Promise<[number, string[]]> {
  const { code, out } = await project.run(script, "check", "--base", "main", "--json", ...args);
  return [code, JSON.parse(out).breaches.map(({ rule }: { rule: string }) => rule)];
}

selftest(import.meta, {
  async "draft writes each plain sentence once, and try shows what it would have stopped"() {
    const project = ruled([]);
    project.commit();
    assert.match((await project.run(script, "draft")).out, /Added 2 rules.*\n2 sentences need a reader/);
    const draft = readText(`${project.root}/rules.draft.jsonc`);
    assert.match((await project.run(script, "draft")).out, /No plain sentence is left/);
    assert.equal(readText(`${project.root}/rules.draft.jsonc`), draft);
    const { code, out } = await project.run(script, "try");
    assert.equal(code, 0);
    assert.match(out, /conventional-commits would have stopped\n.*\n {2}2 of 2 recent commits\n +\w{8} Change/);
  },
  async "try shows a past command without its secrets"() {
    const project = ruled([]);
    const use = { type: "tool_use", id: "a", name: "Bash", input: { command: "npm publish --otp swordfish" } };
    const line = JSON.stringify({ type: "assistant", cwd: project.root, message: { content: [use] } });
    project.write({ [`../home/.claude/projects/${project.root.replace(/[^a-z\d]/gi, "-")}/s.jsonl`]: `${line}\n` });
    await project.run(script, "draft");
    assert.match((await project.run(script, "try")).out, /npm publish --otp \[masked\]\n/);
  },
  async "try fails on a wrong example, a missing one and a wrong citation, and names a broken draft"() {
    const project = ruled([]);
    assert.match((await project.run(script, "try")).err, /rules.draft.jsonc: no such file/);
    const wrong = rule("x", {
      program: "npm",
      must_match: ["yarn"],
      cites: { file: "CLAUDE.md", sentence: "never npm" },
    });
    project.write({ "rules.draft.jsonc": JSON.stringify({ rules: [wrong] }) });
    const { code, out } = await project.run(script, "try");
    assert.deepEqual([code, out.match(/^WRONG/gm)?.length], [1, 3]);
    project.write({ "rules.draft.jsonc": "{\n[" });
    assert.match((await project.run(script, "draft")).err, /rules.draft.jsonc: line 2/);
    assert.equal(readText(`${project.root}/rules.draft.jsonc`), "{\n[");
  },
  async "coverage classes each sentence, in imports and rule folders too"() {
    const project = ruled([NO_NPM], {
      sentences: [{ file: "AGENTS.md", sentence: "Sort imports", left_to: "linter" }],
    });
    project.write({
      "AGENTS.md": PROSE,
      ".claude/rules/a b.md": "---\npaths: x\n---\nSee @../../more.md now.",
      "more.md": "Be kind.",
    });
    const { code, out } = await project.run(script, "coverage", "--json");
    assert.deepEqual([code, JSON.parse(out).counts], [0, { enforced: 1, linter: 1, judgement: 0, unclassed: 4 }]);
  },
  async "coverage fails when a cited sentence has changed or gone, and not when it is wrapped anew"() {
    const project = ruled([NO_NPM]);
    for (
      const [text, code] of [["* **Use pnpm**, never `npm`", 0], ["Use pnpm, never npm, but in CI.", 1], [
        "",
        1,
      ]] as const
    ) {
      project.write({ "CLAUDE.md": text });
      const result = await project.run(script, "coverage");
      assert.equal(result.code, code, text);
      if (text && code) assert.match(result.out, /rule "no-npm" cites .* line 1 says: Use pnpm, never npm, but in CI/);
    }
  },
  async "check applies text, content and co-change rules to a range"() {
    const bad = branched(["Wrong", { "src/a.ts": "eval(a)" }]);
    assert.deepEqual(await broken(bad), [1, ["subject", "eval", "docs"]]);
    const good = branched(["fix: a", { "src/a.ts": "eval(a)" }], ["fixup! fix: a", {
      "src/a.ts": "// eval",
      "docs/a.md": "a",
    }]);
    assert.deepEqual(await broken(good), [0, ["asks"]]);
    assert.deepEqual(await broken(good, "--title", "Wrong"), [1, ["subject", "asks"]]);
    assert.match((await good.run(script, "check", "--base", "main")).out, /Not applied, .*: notes, tested\n/);
    const lost = await good.run(script, "check", "--base", "nowhere");
    assert.deepEqual([lost.code, lost.out], [1, ""]);
  },
  async "check fails on a file that it cannot read only for a rule that denies"() {
    const large = "a".repeat(3e6);
    assert.deepEqual(await broken(branched(["fix: a", { "assets/a": large }])), [0, ["large"]]);
    assert.deepEqual(await broken(branched(["fix: a", { "src/a": large, "docs/a": "" }])), [1, ["eval", "asks"]]);
  },
  async "an awaited command that no run could match is refused"() {
    const awaiting = (ran: string) => ruled([rule("x", { needs: { ran }, before: "push" })]).run(script, "report");
    assert.match((await awaiting("make gen && make test")).err, /rule "x": .* more than one plain command/);
    assert.equal((await awaiting("go test -run 'A|B'")).code, 0);
  },
  async "report marks dead and noisy rules"() {
    const project = ruled(["dead", "noisy", "useful"].map((id) => rule(id, { program: id })));
    for (const event of ["gate_block", "gate_override"].flatMap((each) => [each, each, each])) {
      appendTrace(projectAt(project.root), { actor: "a", event, hook: "rule_guard", rule: "noisy" });
    }
    appendTrace(projectAt(project.root), { actor: "a", event: "gate_block", hook: "rule_guard", rule: "useful" });
    assert.match(
      (await project.run(script, "report")).out,
      /noisy +3 +0 +0 +3 .*noisy\nuseful +1 +0 +0 +0 +[\d-]+\ndead .*never fired/,
    );
  },
  async "a wrong verb or option is a usage error"() {
    for (const args of [["chek"], ["check"], ["report", "--base", "main"], ["coverage", "--only", "x"]]) {
      assert.equal((await ruled([]).run(script, ...args)).code, 2);
    }
  },
});
