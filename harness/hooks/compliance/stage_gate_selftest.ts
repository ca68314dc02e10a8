import { rmSync } from "node:fs";
import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { applyHookEdits, prePushPlan } from "#kit/install/pre_push.ts";
import { projectAt } from "#kit/project/project.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { approved, reviewed, TEAM_FILES, verified, withRemote } from "../../lib/testing/gate_samples.ts";
import { hook } from "./stage_gate.ts";

type Step = (project: Scratch) => unknown;

const commit: Step = (project) => project.commit();
const edit: Step = (project) => project.write({ "src/app.ts": "export const changed = 1;\n" });
const git = (...args: string[]): Step => (project) => project.git(...args);
const writes = (files: Record<string, string>): Step => (project) => project.write(files);
const solo = writes({ "harness/data/project.jsonc": "{}" });
const policy = (stages: object): Step => writes({ "harness/data/stage-policy.jsonc": JSON.stringify({ stages }) });

function after(name: string, steps: Step[], command: string, says?: string): Detailed {
  return {
    name,
    before: (project) => [git("switch", "-qc", "topic"), commit, ...steps].forEach((step) => step(project)),
    call: bash(command),
    says,
  };
}

const PUSH = "git push origin topic";
const IN_ONE = `harness/riegel verify && git add -A && git commit -m x && ${PUSH}`;
const prePush: Step = ({ root }) => applyHookEdits(prePushPlan(projectAt(root), true).edits);
const ALL: Step[] = [verified, reviewed, approved, commit];
const fetched: Step[] = [
  withRemote,
  git("push", "-q", "origin", "topic:refs/pull/12/head"),
  git("fetch", "-q", "origin", "pull/12/head"),
];
const drafts = writes({
  "harness/data/stage-policy.jsonc":
    '{ "conditions": [{ "name": "d", "when": { "draft": true }, "waives": ["verification", "review-decision", "plan-approval"] }] }',
});
const byTool = (name: string, steps: Step[], which: string, input: Record<string, unknown>): Detailed => (
  { ...after(name, steps, ""), call: tool(which, input) }
);
const [COMMIT_FILES, TRIGGER] = ["mcp__github_file_ops__commit_files", "mcp__github__actions_run_trigger"];

const [OBJECTIONS, EVIDENCE] = ["../../lib/gate/objections.ts", "../../lib/gate/evidence.ts"];

guardSelftest(import.meta, hook, {
  files: TEAM_FILES,
  deny: [
    after("no receipt", [], PUSH, "harness/riegel verify"),
    after("a receipt for earlier content", [verified, edit, commit], PUSH, "is for other content"),
    after("a receipt for uncommitted content", [edit, verified], PUSH, "differs from"),
    after("a failed check", [(project) => verified(project, "FAIL")], PUSH, "test FAIL"),
    after("every check skipped", [(project) => verified(project, "SKIP")], PUSH, "every check was skipped"),
    after("another branch than the verified one", [verified], "git push origin main"),
    after("a commit of unverified changes first", [verified, edit], `git commit -am x && ${PUSH}`),
    after("a change that cannot be foreseen first", [verified], `git merge main && ${PUSH}`, "separately"),
    after("evidence made in the same call", [], `harness/riegel verify && ${PUSH}`, "call of its own"),
    after(
      "a later stage behind a soft one",
      [verified],
      "git commit --allow-empty -m x && npm publish",
      "review-decision",
    ),
    after("a pull request without approval", [verified, reviewed], "gh pr create --fill", "plan_approval --plan p"),
    after(
      "a review with risk",
      [verified, approved, (project) => reviewed(project, "PASS_WITH_RISK")],
      "gh pr merge",
      "PASS_WITH_RISK",
    ),
    after(
      "a commit, where the policy asks",
      [policy({ commit: { hard: true, requires: ["verification"] } })],
      "git commit -am x",
    ),
    after("verify and push in one call, without git's hook", [edit], IN_ONE, "separately"),
    after("the same, past git's hook", [prePush, edit], `${IN_ONE} --no-verify`),
    after("a pull request that the clone does not have", ALL, "gh pr merge 12", "git fetch origin pull/12/head"),
    after("another pull request than HEAD's", [...fetched, edit, ...ALL], "gh pr merge 12", "lacks evidence"),
    after("a merge of evidence that is not pushed", [withRemote, edit, ...ALL], "gh pr merge topic", "origin/topic"),
    after("a draft made ready", [drafts, commit], "gh pr create --draft && gh pr ready", "`gh pr ready`"),
    after("a plan pushed with code", [withRemote, edit, approved, commit], PUSH),
    byTool("unverified files from the disk", [verified, edit], COMMIT_FILES, { files: ["src/app.ts"] }),
    byTool("a deletion by a tool", [verified], "mcp__github_file_ops__delete_files", { paths: ["src/app.ts"] }),
    byTool("a deploy workflow", [], TRIGGER, { method: "run_workflow", workflow_id: "deploy.yml", ref: "topic" }),
    byTool("one that says so only inside", [writes({ ".github/workflows/cd.yml": "name: Deploy\n" })], TRIGGER, {
      method: "run_workflow",
      workflow_id: "cd.yml",
    }),
    { name: "a GitHub MCP tool", call: tool("mcp__github__create_pull_request", { title: "x" }) },
    after("a plan, where the policy asks for no more", [
      policy({ commit: { hard: true, require_plan: true } }),
      (project) => rmSync(`${project.root}/plans`, { recursive: true }),
    ], "git commit -am x"),
  ],
  warn: [
    after("under solo", [solo], PUSH, "Advice only"),
    after("a soft stage", [policy({ push: { hard: false } })], PUSH),
    {
      name: "the same call judged again",
      before: (project, send) => (solo(project), send(bash("git push"))),
      call: bash("git push"),
    },
    {
      name: "advice again in a new session",
      before: (project, send) => (solo(project), send(bash("git push"))),
      call: bash("git push", { session_id: "next", tool_use_id: "next" }),
    },
  ],
  pass: [
    "git commit -m 'git push'",
    "git push --dry-run",
    after("a verified push", [verified], PUSH),
    after("the receipt committed", [verified, commit], PUSH),
    after("the receipt committed in the same call", [verified], `git add -A && git commit -m x && ${PUSH}`),
    after("verified changes committed in the same call", [edit, verified], `git commit -am x && ${PUSH}`),
    after(
      "a verified branch that is not checked out",
      [verified, commit, git("switch", "-qc", "next"), edit, commit],
      PUSH,
    ),
    after("verify and push in one call, left to git's hook", [prePush, edit], IN_ONE),
    after("a fetched pull request", [...ALL, ...fetched, git("switch", "-q", "main")], "gh pr merge 12"),
    after("a draft, where the policy lets it", [drafts, commit], "gh pr create -d --fill"),
    after("a draft made ready, where the policy has judged it in full", [], "gh pr ready"),
    after("only a verdict pushed", [edit, commit, withRemote, approved, commit], PUSH),
    after("a plan edited after the checks", [edit, verified, writes({ "plans/p/phase-1.md": "x" }), commit], PUSH),
    byTool("verified files from the disk", [edit, verified], COMMIT_FILES, { files: ["/src/app.ts"] }),
    byTool("another workflow", [], TRIGGER, { method: "run_workflow", workflow_id: "test.yml" }),
    byTool("a cancelled deployment", [], TRIGGER, { method: "cancel_workflow_run", workflow_id: "deploy.yml" }),
    after("a deletion", [], "git push origin --delete topic"),
    after("all the evidence", [verified, reviewed, approved, commit], "gh pr create --fill && npm publish"),
    after("another repository", [git("init", "-q", "ignored/other")], "cd ignored/other && npm publish"),
    {
      name: "advice once",
      before: (project, send) => (solo(project), send(bash("git push"))),
      call: bash("git push", { tool_use_id: "next" }),
    },
  ],
  sabotages: [
    {
      edit: ['drafts").flatMap', 'drafts").slice(0, 1).flatMap'],
      breaks: ["a later stage behind a soft one"],
    },
    { edit: ['=== "team"', '!== "none"'], breaks: ["under solo"] },
    { edit: ["rule.hard && ", ""], breaks: ["a soft stage"] },
    { edit: ["effects: [advice]", "effects: []"], breaks: ["advice once"] },
    { edit: ['["shell", "mcp"]', '["shell"]'], breaks: ["a GitHub MCP tool"] },
    { edit: ["if (gaps.length)", "if (false)"], in: OBJECTIONS, breaks: ["no receipt", "a failed check"] },
    {
      edit: ["?.commonDir !== repository.commonDir) continue", " === undefined) continue"],
      in: OBJECTIONS,
      breaks: ["another repository"],
    },
    { edit: ["maySkipHook ||", ""], in: OBJECTIONS, breaks: ["the same, past git's hook"] },
    {
      edit: ["every((path) => planAt(input, path))", "every(String)"],
      in: EVIDENCE,
      breaks: ["a plan pushed with code"],
    },
    { edit: ["makesEvidence ? ", "false ? "], in: OBJECTIONS, breaks: ["evidence made in the same call"] },
    { edit: ["if (bad.length)", "if (false)"], in: EVIDENCE, breaks: ["a failed check"] },
    {
      edit: ['status === "PASS") ? undefined', "!!status) ? undefined"],
      in: EVIDENCE,
      breaks: ["every check skipped"],
    },
  ],
});
