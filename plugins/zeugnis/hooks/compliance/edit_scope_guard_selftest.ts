import { symlinkSync } from "node:fs";
import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { scopeOf } from "../../lib/testing/cycle_cases.ts";
import { hook } from "./edit_scope_guard.ts";

type Fields = Record<string, unknown>;

const REMEDIATOR = { agent_type: "zeugnis:zeugnis-remediator" };
const KILLER = { agent_type: "zeugnis:mutation-killer" };
const OPEN = scopeOf();
const TESTS = scopeOf({
  domain: "mutation_harden",
  allowedFile: undefined,
  testRoots: ["tests", "src/checks"],
  sourcePaths: ["src", "tests/vendored"],
  editBudget: 3,
  editsUsed: 1,
});

const edit = (file_path: string, more: Fields = {}): Fields =>
  tool("Edit", { file_path, old_string: "export", new_string: "import" }, more);
const on = (name: string, files: Detailed["files"], call: Fields, says?: string): Detailed => ({
  name,
  files,
  call,
  says,
});
const inScope = (command: string): Detailed => on(`in a scope: ${command}`, OPEN, bash(command));
const after = (name: string, files: Detailed["files"], earlier: Fields[], call: Fields): Detailed => ({
  ...on(name, files, call),
  async before(_, send): Promise<void> {
    for (const [index, each] of earlier.entries()) await send({ tool_use_id: `earlier-${index}`, ...each });
  },
});

guardSelftest(import.meta, hook, {
  files: { "analysis/zeugnis/ledger.json": "{}", "analysis/zeugnis/reports/A.md": "a" },
  deny: [
    on("another file", OPEN, edit("README.md", REMEDIATOR), "ZEUGNIS_DISABLE_GUARD=1"),
    after("a second edit", OPEN, [edit("src/app.ts")], edit("src/app.ts")),
    after("a tool's edit after the shell's", OPEN, [bash("echo x >> src/app.ts")], edit("src/app.ts")),
    on("a scope that was stored as consumed", scopeOf({ consumed: true }), edit("src/app.ts")),
    on("a scope for a draft-only finding", scopeOf({ domain: "assertion_audit" }), edit("src/app.ts")),
    on("a broken scope", { "analysis/zeugnis/remediation_scope.json": "{" }, edit("src/app.ts"), "cannot be read"),
    on(
      "MultiEdit elsewhere",
      OPEN,
      tool("MultiEdit", { file_path: "README.md", edits: [{ old_string: "a", new_string: "b" }] }),
    ),
    ...["sed -i s/a/b/ README.md", "echo a >> src/app.ts; echo b >> src/app.ts", "rm src/app.ts", 'echo x > "$(pick)"']
      .map(inScope),
    on("the remediator without a scope", {}, edit("src/app.ts", REMEDIATOR)),
    on("the remediator in the killer's scope", TESTS, edit("tests/test_a.py", REMEDIATOR)),
    on("an auditor", {}, bash("echo x > notes.md", { agent_type: "zeugnis:dependency-auditor" })),
    ...["src/app.ts", "tests/conftest.py", "tests/../README.md", "tests/vendored/a.py"].map((path) =>
      on(`the killer in ${path}`, TESTS, edit(path, KILLER))
    ),
    after("the killer past its budget", TESTS, [edit("tests/a.py"), edit("tests/b.py")], edit("tests/c.py", KILLER)),
    {
      ...on("a test root that links to the source", TESTS, edit("tests/app.ts", KILLER), "link"),
      before: ({ root }) => symlinkSync("src", `${root}/tests`),
    },
    "echo {} > analysis/zeugnis/ledger.json",
    "cd analysis/zeugnis && cp /tmp/x contract_drift_summary.json",
    "echo {} > analysis/zeugnis/hand-ins/a.json",
    "rm -rf analysis",
    "echo {} > analysis/confab/assertion_audit_summary.json",
    "find . -name ledger.json -exec sed -i 1d {} +",
    "touch analysis/zeugnis/mutation/r/shards/a/.zeugnis-mutation-copy.json",
    "echo {} > .claude/zeugnis.jsonc",
    `echo '{"env":{"ZEUGNIS_DISABLE_GUARD":"1"}}' > .claude/settings.local.json`,
    inScope("ZEUGNIS_DISABLE_GUARD=1 rm analysis/zeugnis/remediation_scope.json"),
  ],
  pass: [
    on("the one edit", OPEN, edit("src/app.ts", REMEDIATOR)),
    after("the same call, judged twice", OPEN, [edit("src/app.ts", { tool_use_id: "t" })], edit("src/app.ts")),
    after("after a refused edit", OPEN, [edit("README.md")], edit("src/app.ts")),
    {
      ...on("after a bypassed edit", OPEN, edit("src/app.ts")),
      async before({ env }, send): Promise<void> {
        env.ZEUGNIS_DISABLE_GUARD = "1";
        await send(edit("src/app.ts", { tool_use_id: "bypassed" }));
        delete env.ZEUGNIS_DISABLE_GUARD;
      },
    },
    { ...on("switched off", OPEN, edit("README.md")), before: ({ env }) => env.ZEUGNIS_DISABLE_GUARD = "1" },
    ...[
      "cd src && sed -i s/a/b/ app.ts",
      "npm test > /tmp/log 2>/dev/null",
      "echo {} > analysis/zeugnis/pass.json",
      "git add -A && git commit -m x",
    ].map(inScope),
    after("the killer's last edit", TESTS, [edit("tests/a.py")], edit("tests/b.py", KILLER)),
    on("tests in their own folder of the source", TESTS, edit("src/checks/a.py", KILLER)),
    "echo x > README.md",
    "cat analysis/zeugnis/ledger.json",
    "rm -r analysis/zeugnis/reports",
    "npx prettier --write .",
    "git checkout -- .",
    "find . -name '*.json' -exec sed -i s/old/new/ {} +",
    "find . -name '*.pyc' -delete",
    "mkdir -p analysis/zeugnis",
  ],
  sabotages: [
    { edit: ["RECORDS.test(path)", "false"], breaks: ["echo {} > analysis/zeugnis/ledger.json", "rm -rf analysis"] },
    { edit: ["!statOf(join(root, SCOPE), false)", "true"], breaks: ["a second edit"] },
    { edit: ["roleOf(call);", "undefined;"], breaks: ["the remediator without a scope", "an auditor"] },
    { edit: ["if (sweeps &&", "if (false &&"], breaks: ["git checkout -- ."] },
  ],
});
