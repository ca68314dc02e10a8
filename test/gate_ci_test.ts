// The templates' own shell lines, in a fresh clone, with events as GitHub's and GitLab's documentation describes them.
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { commit, git, launcher, read, REPO, run, tempFolder, write } from "./support/projects.ts";
import { headOf, teamProject } from "./support/teams.ts";

const workflow = parse(read(REPO, "harness/templates/riegel-gate.yml"));
const gitLabJob = parse(read(REPO, "harness/templates/riegel-gate.gitlab-ci.yml"))["riegel-gate"];

/** The default policy, with the entries that it has commented out. */
const POLICY = read(REPO, "harness/data/stage-policy.jsonc").replace(/^ {4}\/\/ /gm, "");

function project() {
  const { root } = teamProject({
    ".gitattributes": "/harness export-ignore\n",
    "harness/data/stage-policy.jsonc": POLICY,
  });
  const withVerdicts = () => {
    launcher(root, ["plan", "new", "Work"]);
    for (const [verb, verdict] of [["plan_approval", "APPROVED"], ["review_decision", "PASS"]]) {
      launcher(root, [verb, "--verdict", verdict, "--rationale", "x"], { env: { HARNESS_USER: "reviewer" } });
    }
  };
  return { root, withVerdicts };
}

function inClone(root, sha, script, env) {
  const [clone, temp] = [join(tempFolder(), "clone"), tempFolder()];
  git(root, "clone", "-q", root, clone);
  git(clone, "checkout", "-q", "--detach", sha);
  write(temp, { "event.json": JSON.stringify(env.event ?? {}), "summary.md": "" });
  const files = {
    RUNNER_TEMP: temp,
    GITHUB_EVENT_PATH: join(temp, "event.json"),
    GITHUB_STEP_SUMMARY: join(temp, "summary.md"),
  };
  const result = run("bash", ["-e", "-c", script], { cwd: clone, env: { CI: "true", ...env.event && files, ...env } });
  return { ...result, summary: read(temp, "summary.md") };
}

const onGitHub = (root, sha, event, env) => inClone(root, sha, workflow.jobs.gate.steps.at(-1).run, { event, ...env });

function pullRequest(
  root,
  { action = "opened", base = "main", head = "topic", login = "octo", from = "o/r", ...more } = {},
) {
  const pull_request = {
    number: 12,
    draft: false,
    user: { login, type: "User" },
    head: { ref: head, sha: headOf(root), repo: { full_name: from } },
    base: { ref: base, sha: git(root, "rev-parse", base).trim(), repo: { full_name: "o/r" } },
  };
  const env = { GITHUB_EVENT_NAME: "pull_request", GITHUB_BASE_REF: base, GITHUB_HEAD_REF: head };
  return onGitHub(root, headOf(root), { action, number: 12, pull_request, ...more }, env);
}

/** Squashes `topic` onto another entry of the queue, which is on top of main. */
function mergeGroup(root, earlier = { "src/earlier.ts": "" }) {
  const queue = `gh-readonly-queue/main/pr-12-${git(root, "rev-parse", "main").trim()}`;
  git(root, "switch", "-qC", queue, "main");
  write(root, earlier);
  commit(root);
  const base_sha = headOf(root);
  git(root, "merge", "-q", "--squash", "topic");
  commit(root);
  const merge_group = {
    head_sha: headOf(root),
    head_ref: `refs/heads/${queue}`,
    base_sha,
    base_ref: "refs/heads/main",
  };
  git(root, "switch", "-q", "topic");
  const env = { GITHUB_EVENT_NAME: "merge_group", GITHUB_BASE_REF: "", GITHUB_HEAD_REF: "" };
  return onGitHub(root, merge_group.head_sha, { action: "checks_requested", merge_group }, env);
}

const OK = { status: 0, stdout: "gate OK: merge\n" };
const blocked = (text) => ({ status: 1, stdout: expect.stringContaining(text) });

test("the workflow runs for a merge queue, a new base and the end of a draft", () => {
  expect(workflow.on).toMatchObject({
    merge_group: null,
    pull_request: {
      types: expect.arrayContaining(["opened", "synchronize", "reopened", "edited", "ready_for_review"]),
    },
  });
  expect(workflow.jobs.gate.if).toBeUndefined();
});

test("a pull request and its merge group are judged by the base's gate, and the summary says what is missing", () => {
  const { root, withVerdicts } = project();
  write(root, { "src/b.ts": "" });
  commit(root);
  const { status, summary } = pullRequest(root);
  expect(status).toBe(1);
  expect(summary).toMatch(
    /### Riegel: gate BLOCKED: merge\n[^]*\| review-decision \| there is none \|.*\n\| plan-approval \|/,
  );
  withVerdicts();
  commit(root);
  expect(pullRequest(root)).toMatchObject({ ...OK, summary: "\n### Riegel: gate OK: merge\n" });
  expect(pullRequest(root, { login: "reviewer" })).toMatchObject(blocked("reviewer is the change's author"));
  expect(mergeGroup(root)).toMatchObject(OK);
  expect(mergeGroup(root, { broken: "" })).toMatchObject(blocked("test FAIL"));
  write(root, { broken: "", "harness/scripts/gate.js": "", "harness/riegel": "exit 0\n" });
  commit(root);
  expect(pullRequest(root)).toMatchObject(blocked("test FAIL"));
  expect(mergeGroup(root)).toMatchObject(blocked("review-decision"));
});

test("a pull request that is retargeted is judged against its new base", () => {
  const { root } = project();
  write(root, { "src/b.ts": "" });
  commit(root);
  git(root, "branch", "stack");
  write(root, { "README.md": "More.\n" });
  commit(root);
  expect(pullRequest(root, { base: "stack" }).summary).toContain("Exemption: documentation waives");
  const changes = { base: { ref: { from: "stack" }, sha: { from: git(root, "rev-parse", "stack").trim() } } };
  expect(pullRequest(root, { action: "edited", changes })).toMatchObject(blocked("plan-approval"));
});

test("the commented-out conditions work, by the author and the branch that the forge names", () => {
  const { root } = project();
  write(root, { "package.json": "{}\n" });
  commit(root);
  const bot = { status: 0, stdout: expect.stringContaining("exemption: dependency bots") };
  expect(pullRequest(root, { login: "dependabot[bot]" })).toMatchObject(bot);
  expect(mergeGroup(root).status).toBe(0);
  expect(pullRequest(root, { head: "hotfix/a" }).stdout).toMatch(/review-decision: .*\n {2}exemption: hotfix/);
  expect(pullRequest(root, { head: "hotfix/a", from: "fork/r" })).toMatchObject(blocked("plan-approval:"));
});

test("the GitLab job judges a merge request by the target branch's gate", () => {
  const { root, withVerdicts } = project();
  const job = () =>
    inClone(root, headOf(root), gitLabJob.script.join("\n"), {
      GITLAB_CI: "true",
      GITLAB_USER_LOGIN: "reviewer",
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
      CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: "topic",
      TMPDIR: tempFolder(),
    });
  write(root, { "src/b.ts": "", "harness/scripts/gate.js": "" });
  commit(root);
  expect(job()).toMatchObject(blocked("plan-approval"));
  git(root, "checkout", "main", "--", "harness");
  withVerdicts();
  commit(root);
  expect(job()).toMatchObject(OK);
});
