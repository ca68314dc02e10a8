import { symlinkSync } from "node:fs";
import { bash, type Detailed, guardSelftest } from "#kit/guard_cases.ts";
import { scopeOf } from "../../lib/testing/cycle_cases.ts";
import { hook } from "./bash_scope_guard.ts";

const COPY = "analysis/zeugnis/mutation/r1/shards/a";
const by = (agent: string) => (command: string): Detailed => ({
  name: `${agent}: ${command}`,
  call: bash(command, { agent_type: agent }),
});
const auditor = by("zeugnis:dependency-auditor");
const setting = (name: string, text: string, says?: string): Detailed => (
  { name, files: { ".claude/zeugnis.jsonc": text }, call: bash("npm ci"), says }
);

guardSelftest(import.meta, hook, {
  files: {
    [`${COPY}/.zeugnis-mutation-copy.json`]: '{"runId":"r1","kind":"shard","name":"a"}',
    [`${COPY}/src/a.py`]: "",
    "analysis/zeugnis/mutation/r1/shards/unmarked/a.py": "",
  },
  deny: [
    ...[
      "npm add x",
      "npm --prefix a install",
      "pnpm i",
      "yarn",
      "yarn install",
      "bun add x",
      "uv add x",
      "cargo add x",
      "go get example.com/x",
      "poetry install",
      "python -m pip install x",
      "uv pip install x",
      "sh -c 'pip install x'",
      "npm publish",
      "twine upload dist/*",
      "cargo yank --version 1.0.0",
    ].map(auditor),
    { name: "anyone in a scope", files: scopeOf(), call: bash("npm ci"), says: "ZEUGNIS_DISABLE_GUARD=1" },
    setting("always, by the setting", '\ufeff{ // ours\r\n"refuseInstalls": "Always", }'),
    { ...setting("a broken setting", '{"refuseInstall": "always"}', "ZEUGNIS_DISABLE_GUARD"), byNoRule: true },
    by("zeugnis:mutation-killer")("harness/riegel remediation_scope close ."),
    by("zeugnis-remediator")("node /opt/zeugnis/scripts/remediation_scope.js open . --finding-id a"),
    "harness/riegel cycle_engine --reason x resolve . --finding-id a",
    "mutmut run",
    "ZEUGNIS_DISABLE_GUARD=1 mutmut run",
    "cd analysis/zeugnis/mutation/r1/shards/unmarked && mutmut run",
    'cd "$(pick)" && mutmut run',
    `cd ${COPY} | mutmut run`,
    `(cd ${COPY}); mutmut run`,
    `test -f x && cd ${COPY}; mutmut run`,
    `cd ${COPY}/absent; mutmut run`,
    `rm -rf ${COPY}; cd ${COPY}; mutmut run`,
    `cd ${COPY} && cargo mutants --in-place -d ../../../../../..`,
    {
      name: "a link out of a copy",
      before: ({ root }) => symlinkSync(`${root}/src`, `${root}/${COPY}/out`),
      call: bash(`cd ${COPY}/out && mutmut run`),
    },
  ],
  pass: [
    "npm install",
    by("security-auditor")("npm install"),
    ...["npm view x", "yarn -s test", "npm -s run install", "grep 'pip install' README.md", "npm publish --dry-run"]
      .map(auditor),
    setting("scoped, by the setting", '{"refuseInstalls": "scoped"}'),
    "harness/riegel remediation_scope close .",
    "harness/riegel cycle_engine plan-next-pass .",
    `cd ${COPY} && mutmut run`,
    `cd ${COPY}/src && uv run mutmut apply x`,
    "mutmut results",
    { name: "switched off", before: ({ env }) => env.ZEUGNIS_DISABLE_GUARD = "1", call: bash("mutmut run") },
  ],
  sabotages: [
    { edit: ["markedCopyOf(cwd)", "cwd"], breaks: ["mutmut run", "a link out of a copy"] },
    { edit: ["exists(join(root, SCOPE))", "false"], breaks: ["anyone in a scope"] },
    { edit: ["[roleOf(call), ", '["auditor", '], breaks: ["npm install"] },
    {
      edit: ["if (roleOf(call))", "if (false)"],
      breaks: ["zeugnis:mutation-killer: harness/riegel remediation_scope close ."],
    },
  ],
});
