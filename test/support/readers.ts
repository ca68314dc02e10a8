// Every reader of a file that people or other programs write, each with a valid sample.
import { join } from "node:path";
import { hookSettings } from "#kit/engine/hook_settings.ts";
import { readText } from "#kit/fs/files.ts";
import { projectAt } from "#kit/project/project.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { readSettings } from "#kit/project/settings.ts";
import { Refusal } from "#kit/util/errors.ts";
import { fileClaims } from "../../harness/lib/claims/files.ts";
import { parseLedger } from "../../harness/lib/claims/ledger.ts";
import { readArtifact } from "../../harness/lib/gate/artifacts.ts";
import { checkSettings } from "../../harness/lib/gate/check_settings.ts";
import { filesOnDisk } from "../../harness/lib/gate/plan_files.ts";
import { planHashes, plansIn } from "../../harness/lib/gate/plans.ts";
import { stagePolicy } from "../../harness/lib/gate/policy.ts";
import { writeGuardSettings } from "../../harness/lib/integrity/guarded_paths.ts";
import { packSettings } from "../../harness/lib/packs/settings.ts";
import { ruleSettings } from "../../harness/lib/rules/rules.ts";
import { laneSettings } from "../../harness/lib/settings/lanes.ts";
import { teamSettings } from "../../harness/lib/settings/team.ts";
import { taskStoreSettings } from "../../harness/lib/tasks/settings.ts";
import { chainSettings } from "../../harness/lib/telemetry/skill_chains.ts";
import { undoSettings } from "../../harness/lib/undo/settings.ts";
import { findPlugins } from "../../plugins/arbeitsplan/lib/beats/files.ts";
import { sampleSpec } from "../../plugins/arbeitsplan/lib/spec/sample.ts";
import { readSpec } from "../../plugins/arbeitsplan/lib/spec/spec.ts";
import { readDomain } from "../../plugins/spire/lib/domains.ts";
import { readDeclaration } from "../../plugins/takt/lib/declaration.ts";
import { REVIEW, textOf, UI } from "../../plugins/takt/lib/testing/samples.ts";
import { cargo } from "../../plugins/zeugnis/lib/dependency/cargo.ts";
import { go } from "../../plugins/zeugnis/lib/dependency/go.ts";
import { npm } from "../../plugins/zeugnis/lib/dependency/npm.ts";
import { pypi } from "../../plugins/zeugnis/lib/dependency/pypi.ts";
import { rubygems } from "../../plugins/zeugnis/lib/dependency/rubygems.ts";
import { Repo } from "../../plugins/zeugnis/lib/languages/repo.ts";
import { readSettings as zeugnisSettings } from "../../plugins/zeugnis/lib/settings.ts";
import { branchCap } from "../../plugins/zirkel/lib/branches.ts";
import { readState } from "../../plugins/zirkel/lib/state.ts";
import { callsIn } from "../../scripts/kit/hosts/claude/past_calls.ts";
import { read, REPO } from "./projects.ts";

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const TIME = "2026-01-01T10:00:00.000Z";
const CLAIM = { task_id: "t1", actor: "ada", ts: TIME, claim_id: "c1", expires_ts: TIME, lease_s: 60 };

function settings(kind) {
  const file = `harness/data/${kind.name}`;
  const example = new RegExp(`^\`\`\`jsonc ${kind.name}\n([^]*?)^\`\`\``, "m").exec(read(REPO, "docs/settings.md"));
  return { file, sample: example?.[1] ?? read(REPO, file), read: (root) => readSettings(root, kind).value };
}

function manifest(ecosystem, file, sample) {
  let listed;
  return {
    file,
    sample,
    read(root) {
      // The list of files stays the same, and making it starts git.
      if (listed?.root !== root) listed = new Repo(root);
      const repo = Object.assign(Object.create(listed), { skipped: new Map(), texts: new Map() });
      const names = ecosystem.read({ repo, env: {} }).map(({ name }) => name);
      if (repo.notChecked.length) throw new Refusal(`${repo.notChecked[0].file}: ${repo.notChecked[0].why}`);
      return names.sort();
    },
  };
}

const toolUse = (id) =>
  JSON.stringify({
    type: "assistant",
    timestamp: TIME,
    cwd: "/repo",
    message: { content: [{ type: "tool_use", id, name: "Bash", input: { command: "ls" } }] },
  });

/** `read` gives what was understood, or throws a Refusal that names `file`. */
export const READERS = [
  ...[
    hookSettings(),
    projectSettings,
    ruleSettings,
    writeGuardSettings,
    packSettings,
    undoSettings,
    laneSettings,
    checkSettings,
    chainSettings,
    stagePolicy,
    taskStoreSettings,
    teamSettings,
  ].map(settings),
  {
    file: ".claude/takt.local.md",
    sample: textOf({ runId: "r1", beats: [UI], steps: [REVIEW] }),
    read: readDeclaration,
  },
  { file: "workflow.json", sample: json(sampleSpec()), read: (root) => readSpec(join(root, "workflow.json")) },
  {
    file: ".claude-plugin/beats.json",
    sample: read(REPO, "test/fixtures/beats/build/.claude-plugin/beats.json"),
    read: (root) => findPlugins(root, [root]),
  },
  {
    file: "plans/p/plan.md",
    sample: "---\nstatus: in_progress\nauthor: ada\nbranch: topic\n---\n# Plan\n\n- [ ] One step\n",
    read: (root) => [plansIn(filesOnDisk(root)), planHashes(filesOnDisk(root), "p")],
  },
  ...Object.entries({
    "plan-approval": { plan_hash: "ab", reviewer: "ada", verdict: "APPROVED", file_hashes: { "plan.md": "cd" } },
    "review-decision": { content_hash: "ab", verdict: "PASS" },
    verification: { content_hash: "ab", checks: [{ name: "test", status: "PASS" }] },
  }).map(([kind, value]) => ({
    file: `plans/p/artifacts/${kind}.json`,
    sample: json({ schema: `${kind}/v1`, ...value }),
    read: (root) => readArtifact(filesOnDisk(root), "p", kind),
  })),
  { file: "state/claims/t1.claim", sample: json(CLAIM), read: (root) => fileClaims(projectAt(root)) },
  {
    file: "ledger.json",
    sample: json({ v: 1, generation: 1, claims: [{ ...CLAIM, paths: ["src"], owner: "ada" }], retired: [] }),
    read: (root) => parseLedger(readText(join(root, "ledger.json")), "ledger.json", "remove it"),
  },
  {
    file: "adepts/api/CLAUDE.md",
    sample: "---\nsummary: The public API\nstatus: active\nrelated: [db]\ncovers:\n  - src/api/**\n---\n# API\n",
    read: (root) => readDomain(root, "api"),
  },
  {
    file: ".claude/zirkel.local.md",
    sample: "---\nmax_branch_count: 2\n---\n# Notes\n",
    read: (root) => branchCap.run({}, { root, cwd: root }),
  },
  {
    file: "state.json",
    sample: json({
      version: 1,
      run_id: "r1",
      raw_task: "Choose",
      phase: "Done",
      explore_ran: true,
      explore: { branches: [{ name: "a", feasibility: 5, impact: 5, risk: 2 }] },
    }),
    read: (root) => readState(join(root, "state.json"), { root, cwd: root }),
  },
  {
    file: ".claude/zeugnis.jsonc",
    sample: json({
      version: 1,
      refuseInstalls: "always",
      maxPasses: 4,
      exclude: ["gen/**"],
      suppress: [{ path: "src/*.ts", reason: "Known" }],
    }),
    read: zeugnisSettings,
  },
  manifest(npm, "package.json", json({ name: "a", dependencies: { hono: "^4" }, devDependencies: { b: "npm:tsx@4" } })),
  manifest(pypi, "requirements.txt", "# Web\nflask>=3 ; python_version > '3'\nhttpx[http2]==0.27\n-e ./lib\nrich\n"),
  manifest(
    pypi,
    "pyproject.toml",
    '[project]\nname = "a"\ndependencies = ["flask>=3", "rich"]\n\n[tool.poetry.dependencies]\nhttpx = { version = "1" }\n',
  ),
  manifest(pypi, "setup.py", 'from setuptools import setup\nsetup(name="a", install_requires=["flask", "rich"])\n'),
  manifest(cargo, "Cargo.toml", '[package]\nname = "a"\n\n[dependencies]\nserde = { version = "1" }\n'),
  manifest(go, "go.mod", "module example.com/a\n\nrequire (\n\tgolang.org/x/text v0.3.0 // indirect\n)\n"),
  manifest(rubygems, "Gemfile", 'source "https://rubygems.org"\ngroup :test do\n  gem "rake", "~> 13"\nend\n'),
  {
    file: "session.jsonl",
    sample: `${toolUse("a")}\n${toolUse("b")}\n`,
    read(root) {
      const reading = { unreadable: 0, problems: [], seen: new Set() };
      const calls = callsIn(join(root, "session.jsonl"), "", reading);
      return [calls, reading.unreadable, reading.problems];
    },
  },
];
