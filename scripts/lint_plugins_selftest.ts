import assert from "node:assert/strict";
import { replaceFile } from "#kit/fs/files.ts";
import { modulePath } from "#kit/process/entry_point.ts";
import { sabotaged } from "#kit/testing/sabotage.ts";
import { scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { type Checker, CHECKERS, lint } from "./lib/lint/findings.ts";
import { pluginsIn, RULES } from "./lib/lint/plugins.ts";
import { script } from "./lint_plugins.ts";

const RUN = 'node "${CLAUDE_PLUGIN_ROOT}/scripts/s.js"';
const [WORKFLOW, SKILL, AGENT, HOOKS] = [
  "a/workflows/w.js",
  "a/skills/s/SKILL.md",
  "a/agents/go.md",
  "a/hooks/hooks.json",
];

const SOUND: Record<string, string> = {
  "a/.claude-plugin/plugin.json": '{ "name": "a" }',
  "b/skills/survey/SKILL.md": "\ufeff---\r\ndescription: Use it when: asked\r\n---\r\n",
  [WORKFLOW]:
    'export const meta = { name: "w", description: "d" };\nconst { task } = args;\nreturn await agent(task, { agentType: "a:go" });\n',
  [SKILL]:
    `---\ndescription: d\nallowed-tools: Read, Bash(${RUN} *)\n---\n!\`${RUN} x\`\nSee \`b:survey\`. Never write \`b:survy\`.\n\`\`\`json\n{ "key": "b:hooks" }\n\`\`\`\n`,
  [AGENT]: "---\nname: go\ndescription: d\ntools: Read, Grep\nskills: [s, b:survey]\n---\n",
  [HOOKS]:
    '{ "hooks": { "PreToolUse": [{ "matcher": "Bash|Edit", "hooks": [{ "type": "command", "timeout": 5, "command": "sh ${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh" }] }] } }',
  "a/hooks/guard.sh": "",
  "a/commands/c.md":
    '---\nallowed-tools: ["Bash(${CLAUDE_PLUGIN_ROOT}/scripts/s.js:*)"]\n---\n```!\n"${CLAUDE_PLUGIN_ROOT}/scripts/s.js" x\n```\n',
  "a/scripts/s.js": 'const REJECTED = [\n  { skill: "a:typo" },\n];\n',
};

/** Each with the module that reports it. */
const DEFECTS: [rule: string, module: string, file: string, from: string, to: string][] = [
  ["workflow-syntax", "workflows", WORKFLOW, "return await", "function f() { await x; }\nreturn await"],
  ["workflow-meta", "workflows", WORKFLOW, "export", "const early = 1;\nexport"],
  [
    "workflow-return",
    "workflows",
    WORKFLOW,
    'return await agent(task, { agentType: "a:go" });',
    "export default async function run() { return agent(task); }",
  ],
  ["workflow-global", "workflows", WORKFLOW, "await agent", "await agnet"],
  ["workflow-import", "workflows", WORKFLOW, "const {", 'import fs from "node:fs";\nconst {'],
  ["workflow-clock", "workflows", WORKFLOW, "(task,", "(task + Date.now(),"],
  ["frontmatter-empty", "definitions", AGENT, "tools:", "  - stray\n bad: [\ntools:"],
  ["unknown-key", "definitions", AGENT, "tools:", "allowed-tools:"],
  ["unknown-tool", "definitions", AGENT, "Grep", "grep"],
  ["unknown-skill", "definitions", AGENT, "b:survey", "b:gone"],
  ["agent-hooks", "definitions", AGENT, "tools:", "hooks:\n  Stop: []\ntools:"],
  ["injection-permission", "injections", SKILL, `Bash(${RUN}`, `Bash(${RUN.replaceAll('"', "")}`],
  ["arguments-in-shell", "injections", SKILL, " x`", " $ARGUMENTS`"],
  ["missing-script", "hooks", HOOKS, "guard.sh", "guard.py"],
  ["hook-key", "hooks", HOOKS, '"timeout"', '"onfailure"'],
  ["hook-type", "hooks", HOOKS, "5", '"5"'],
  ["hook-matcher", "hooks", HOOKS, "Bash|Edit", "Bash|(Edit"],
  ["path-escape", "hooks", HOOKS, "/hooks/guard", "/../shared/guard"],
  ["dead-id", "linkage", WORKFLOW, "a:go", "a:gone"],
  ["unenforced-order", "linkage", SKILL, "See `b:survey`", "You must run `base:survey` first"],
  ["unused-guard", "linkage", "a/scripts/idle_guard.py", "", "pass"],
];

function planted(file?: string, from = "", to = ""): Record<string, string> {
  assert.ok(!file || (SOUND[file] ?? "").includes(from));
  return {
    ...SOUND,
    "base/skills/survey/SKILL.md": "---\ndescription: d\n---\n",
    ...file && { [file]: (SOUND[file] ?? "").replace(from, () => to) },
  };
}

function rulesIn(files: Record<string, string>, checkers = CHECKERS): string[] {
  const folder = scratchFolder();
  for (const [path, text] of Object.entries(files)) replaceFile(join(folder, path), text);
  return lint(folder, pluginsIn(folder), checkers).map(({ rule }) => rule);
}

/** With one rule's report taken out, its defect goes unseen: no other rule catches it. */
async function sabotage(rule: string, module: string): Promise<void> {
  const source = join(modulePath(import.meta), `../lib/lint/${module}.ts`);
  const silenced = /^(?:missing-script|path-escape)$/.test(rule)
    ? await sabotaged(source, [/checkPaths\(/, "(() => {})("])
    : await sabotaged(source, [new RegExp(`(?:this\\.)?report\\((?=\\s*"${rule}")`, "g"), "(() => {})("]);
  const checkers = { ...CHECKERS, [module]: silenced as unknown as Checker };
  const [, , ...defect] = DEFECTS.find(([name]) => name === rule)!;
  assert.deepEqual(rulesIn(planted(...defect), checkers), []);
}

selftest(import.meta, {
  "sound plugins, with their examples and deny-lists, pass": () => assert.deepEqual(rulesIn(planted()), []),
  ...Object.fromEntries(
    DEFECTS.map(([rule, , ...defect]) => [rule, () => assert.deepEqual(rulesIn(planted(...defect)), [rule])]),
  ),
  "every rule has its defect": () =>
    assert.deepEqual([...DEFECTS.map(([rule]) => rule), "unreadable", "stale-ignore"], Object.keys(RULES)),
  unreadable: () => assert.deepEqual(rulesIn(planted(AGENT, "name", "x".repeat(2 ** 22))), ["unreadable"]),
  "an order that a script enforces is not called prose"() {
    assert.deepEqual(
      rulesIn({
        ...planted(SKILL, "See `b:survey`", "You must run `base:survey` first"),
        "a/scripts/s.js": "need('analysis/base/brief.md')",
      }),
      [],
    );
  },
  "a suppression needs a reason, and something to suppress"() {
    const withComment = (comment: string, call: string): string[] =>
      rulesIn(planted(WORKFLOW, "return await agent", `// lint-plugins-ignore ${comment}\nreturn await ${call}`));
    assert.deepEqual([
      withComment("workflow-global: new", "agnet"),
      withComment("workflow-global: new", "agent"),
      withComment("workflow-global", "agnet"),
    ], [[], ["stale-ignore"], ["stale-ignore", "workflow-global"]]);
  },
  async "a baseline only shrinks"() {
    const project = scratchProject(planted(AGENT, "Grep", "grep"));
    const codes = async (...flags: string[][]): Promise<number[]> => {
      const found = [];
      for (const more of flags) found.push((await project.run(script, "a", "--baseline", "base.json", ...more)).code);
      return found;
    };
    assert.deepEqual(await codes([], ["--write-baseline"], []), [2, 0, 0]);
    project.write(planted());
    assert.deepEqual(await codes([], ["--write-baseline"]), [1, 0]);
    project.write(planted(AGENT, "Grep", "grep"));
    assert.deepEqual(await codes(["--write-baseline"]), [1]);
  },
}, Object.fromEntries(DEFECTS.map(([rule, module]) => [`sabotage: ${rule}`, () => sabotage(rule, module)])));
