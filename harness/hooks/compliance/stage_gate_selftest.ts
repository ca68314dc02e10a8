import { rmSync } from "node:fs";
import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { approved, reviewed, TEAM_FILES, verified } from "../../lib/testing/gate_samples.ts";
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
      edit: ["stagesIn(call).flatMap", "stagesIn(call).slice(0, 1).flatMap"],
      breaks: ["a later stage behind a soft one"],
    },
    { edit: ['=== "team"', '!== "none"'], breaks: ["under solo"] },
    { edit: ["rule.hard && ", ""], breaks: ["a soft stage"] },
    { edit: ["effects: [advice]", "effects: []"], breaks: ["advice once"] },
    { edit: ['["shell", "mcp"]', '["shell"]'], breaks: ["a GitHub MCP tool"] },
    { edit: ["gaps.length ? [", "false ? ["], in: OBJECTIONS, breaks: ["no receipt", "a failed check"] },
    { edit: ["=== repository.commonDir", "!== undefined"], in: OBJECTIONS, breaks: ["another repository"] },
    { edit: ["makesEvidence ? ", "false ? "], in: OBJECTIONS, breaks: ["evidence made in the same call"] },
    { edit: ["if (bad.length)", "if (false)"], in: EVIDENCE, breaks: ["a failed check"] },
    {
      edit: ['status === "PASS") ? undefined', "!!status) ? undefined"],
      in: EVIDENCE,
      breaks: ["every check skipped"],
    },
  ],
});
