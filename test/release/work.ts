// A team's day with Riegel, which leaves a record of each kind. Every step goes through the launcher or the hooks.
import { expect } from "vitest";
import { bash, commit, git, send, write } from "../support/projects.ts";
import { launch } from "./releases.ts";

const RUN = "ap-2026-01-01-0a1b";

const RULE = {
  id: "no-npm-install",
  action: "deny",
  program: "npm",
  verb: ["install", "i"],
  unless_args: ["--dry-run"],
  message: "This project uses pnpm.",
  must_match: ["npm install zod"],
  must_not_match: ["echo npm install"],
};

const BEATS = {
  version: 1,
  beats: [
    { id: "after-design", commands: ["make ui"], require: ".takt/designed", reason: "Design it first." },
    { id: "after-survey", commands: ["make api"], require: ".takt/surveyed", reason: "Survey it first." },
    { id: "after-audit", commands: ["make db"], require: ".takt/audited", reason: "Audit it first." },
  ],
  steps: [{ marker: ".takt/surveyed", commands: ["make survey"], evidence: { path: "docs/survey.md" } }],
};

const SPEC = {
  schemaVersion: "2",
  runId: RUN,
  problem: {
    statement: "Uploads fail for good on the first network error.",
    shape: "change",
    acceptance: [{ id: "retries", criterion: "There is a retry.", check: "test -f src/retry.ts" }],
  },
  writeScope: ["src/**"],
  refereeOwned: ["test/**"],
  budget: { totalDispatches: 6, wallClockMinutes: 30 },
  backend: { kind: "in-session", why: ["Two candidates need no more."], acknowledgedGaps: [] },
  phases: [{
    mode: "auto",
    fanOut: 2,
    id: "build",
    kind: "fanout-redundant",
    pattern: "best-of-n",
    writes: "worktree",
    agentType: "arbeitsplan:candidate",
    angles: ["the smallest change", "the clearest design"],
    requires: [],
    marker: "built",
  }],
};

const SETTINGS = {
  "harness-hooks": { hooks: { secret_read_guard: { mode: "ask" } } },
  "project": { profile: "team", protected_refs: ["develop"], secret_files: ["config/master.yml"] },
  "write-guard": { extra_guarded: ["db/migrations"] },
  "agent-lanes": { lanes: { "docs-writer": ["docs"] } },
  "rules": { rules: [RULE] },
  "team": { reviewers: ["reviewer"], claims: { lease_s: 7200 } },
  "checks": { checks: [{ name: "test", run: "test ! -f broken" }] },
  "stage-policy": { stages: { deploy: { requires: [] } } },
};

export const SETTINGS_FILES = Object.fromEntries(
  Object.entries(SETTINGS).map((
    [name, value],
  ) => [`harness/data/${name}.jsonc`, `// Ours.\n${JSON.stringify(value)}\n`]),
);

/** Each of the four audits finds something here, so that the fields of its findings are seen. */
const FLAWED = {
  "package.json": '{ "name": "sample", "scripts": { "test": "node --test" } }\n',
  "src/upload.js": `import pad from "left-pad";

/** @param {string} name */
export async function upload(file) {
  while (true) {
    try {
      return await fetch(pad(file));
    } catch {}
  }
}
`,
  "test/upload.test.js": 'import { test } from "node:test";\n\ntest("uploads", () => {\n  String(1);\n});\n',
};

/** Counted for each project, as the id decides whether telemetry samples a call, and so which fields a report has. */
const calls = new Map();

/** Sends a call and, if it may run, its end, as the host does. */
export function attempt(root, payload, meanwhile = () => {}) {
  calls.set(root, (calls.get(root) ?? 0) + 1);
  const call = { tool_use_id: `attempt-${calls.get(root)}`, ...payload };
  const verdict = send(root, call);
  if (verdict.status === 0) {
    meanwhile();
    send(root, { ...call, hook_event_name: "PostToolUse", tool_response: {} });
  }
  return verdict;
}

/**
 * Runs verbs in one project, and keeps each exit code and JSON answer in `answers`. A list of words is a command line.
 * `as` names an answer whose command line differs from run to run.
 */
export function terminal(root) {
  const answers = new Map();
  async function riegel(args, { status = 0, json, as, env } = {}) {
    const words = typeof args === "string" ? args.split(" ") : args;
    const result = await launch(root, words, { env, input: JSON.stringify(json) });
    const line = as ?? words.join(" ");
    expect(result.status, `${line}\n${result.stdout}${result.stderr}`).toBe(status);
    const answer = /^[[{]/.test(result.stdout) ? JSON.parse(result.stdout) : undefined;
    answers.set(answers.has(line) ? `${line} (step ${answers.size})` : line, answer);
    return answer;
  }
  return { root, riegel, answers };
}

async function useZeugnis({ riegel }) {
  await riegel("dependency_audit . --offline --json");
  for (const audit of ["agentic_reliability", "assertion_audit", "contract_drift"]) await riegel(`${audit} . --json`);
  await riegel("cycle_engine start . --mode propose");
  const { todo: [{ findingId }] } = await riegel("cycle_engine worklist . --domain dependency_audit");
  await riegel("cycle_engine record-pass-result . --pass-json -", {
    json: { domain: "dependency_audit", mode: "propose", outcomes: [{ findingId, outcome: "drafted" }] },
  });
  return findingId;
}

export const TASK = { raw_task: "Make the uploads reliable" };

async function useZirkel({ riegel }) {
  const { result: { run_id } } = await riegel("zirkel run-start -", { json: TASK });
  await riegel(`zirkel clarify --run ${run_id} -`, {
    as: "zirkel clarify",
    json: {
      flagged_uncertainties: [{
        element: "which uploads",
        confidence: 60,
        blocking: false,
        default_interpretation: "the large ones",
        other_readings: ["all of them"],
      }],
      known_facts: [{ fact: "Uploads are tried once", confidence: 95 }],
    },
  });
  const stage = (id, dependsOn) => ({
    id,
    name: id,
    input_contract: "the code",
    output_contract: "a patch",
    dependsOn,
  });
  const stages = [stage("measure", []), stage("retry", ["measure"])];
  await riegel(`zirkel decompose --run ${run_id} -`, { as: "zirkel decompose", json: { stages } });
  // The earlier checks are in the run's state too. This one is only in its list of checks.
  await riegel(`zirkel stage-dispatch --run ${run_id} -`, {
    as: "zirkel stage-dispatch",
    json: { stages: stages.map(({ id }) => ({ id, mode: "reason-verify", mode_decided_at: "runtime" })) },
  });
  return run_id;
}

async function gatherEvidence({ root, riegel }, reviewer) {
  await riegel("plan new Retry --json");
  await riegel("plan_approval --verdict APPROVED --rationale Sound --json", { env: { HARNESS_USER: "reviewer" } });
  commit(root);
  await riegel("gate pr --json", { status: 1 });
  await riegel("verify --json");
  await riegel("review_decision --verdict PASS --rationale Fine --json", { env: { HARNESS_USER: reviewer } });
  commit(root);
}

/** Leaves a claim, a grant, a cycle and two runs open, and returns what is needed to go on with them. */
export async function beginWork(session, reviewer = "reviewer") {
  const { root, riegel } = session;
  git(root, "switch", "-qc", "topic");
  write(root, {
    ...SETTINGS_FILES,
    ...FLAWED,
    ".claude/takt.local.md": `\`\`\`json\n${JSON.stringify(BEATS)}\n\`\`\`\n`,
    "spec.json": JSON.stringify(SPEC),
  });
  commit(root);
  attempt(root, { tool_name: "Skill", tool_input: { skill: "rig:plan" } });
  await riegel("takt mark .takt/designed --json");
  attempt(root, bash("make survey"), () => write(root, { "docs/survey.md": "Surveyed.\n" }));
  await riegel("adept new uploads --summary Uploads --covers src --json");
  await riegel("adept handoff uploads --text Begun --json");
  const [findingId, zirkelRun] = [await useZeugnis(session), await useZirkel(session)];
  await gatherEvidence(session, reviewer);
  const { claim } = await riegel("claims acquire T-42 --paths src/auth --json");
  await riegel("decide Thrice --about src/upload.js --json");
  attempt(root, bash("npm install zod"));
  const [, code] = /allow_once (\w+)/.exec(attempt(root, bash("npm install yaml")).reason);
  await riegel(["allow_once", code], { as: "allow_once" });
  const { workFolder } = await riegel("arbeitsplan open spec.json");
  write(workFolder, { "build-1/src/retry.ts": "export {};\n", "build-2/src/retry.ts": "export const tries = 3;\n" });
  return { claim, findingId, zirkelRun };
}

/** Asks each verb that reports on the records of `beginWork`. */
export async function readRecords({ riegel }) {
  const lines = [
    "status --json",
    "gate pr --json",
    "plan show --json",
    "claims list --json",
    "claims status T-42 --json",
    "log --limit 100 --json",
    "analyze_telemetry --json",
    "verify_install --trace --json",
    "takt status --json",
    "adept which src/upload.js --json",
    "zeugnis_status . --json",
    "arbeitsplan status",
  ];
  for (const line of lines) await riegel(line);
}

function fieldsOf(value, path) {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((each) => fieldsOf(each, `${path}[]`))];
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  return [`${path}: object`, ...Object.entries(value).flatMap(([key, each]) => fieldsOf(each, `${path}.${key}`))];
}

/** Each key path of each answer with its type, such as `claims list --json $.claims[].task_id: string`. */
export const fieldsIn = ({ answers }) =>
  [...answers].flatMap(([line, answer]) => answer === undefined ? [] : fieldsOf(answer, `${line} $`));
