// Which stage a call reaches, and for which branch. Whether it reaches one at all is the corpus's matter.
import { expect, test } from "vitest";
import { stagesIn } from "#kit/engine/shipping_stages.ts";
import { callOf } from "#kit/testing/payload_call.ts";
import { cleanEnv, tempFolder } from "./support/projects.ts";

const cwd = tempFolder();
const usesOf = (tool_name, tool_input) =>
  stagesIn(callOf({ hook_event_name: "PreToolUse", cwd, tool_name, tool_input }, cleanEnv()));
const listed = (uses) => uses.map(({ stage, ref }) => ref ? `${stage}:${ref}` : stage).join(" ");

test.each([
  [
    "git commit -am x && git push && gh pr create -f && gh pr merge; npm publish; fly deploy",
    "commit push pr merge ship deploy",
  ],
  ["gh pr create -f --head me:topic", "pr:topic"],
  ["gh pr create -f -H topic", "pr:topic"],
  ["gh pr create -f --dry-run", ""],
  ["gh pr merge -s topic", "merge:topic"],
  ["gh pr merge https://github.com/a/b/pull/1", "merge"],
  ["gh api repos/a/b/pulls -f head=topic -f base=main", "pr:topic"],
  ["glab mr create -s topic -b main", "pr:topic"],
  ["glab mr merge -s topic", "merge:topic"],
  ["pnpm release-it", "ship"],
  ["make release deploy", "ship deploy"],
  ["npx @changesets/cli publish", "ship"],
  ["pnpm --filter web run build:release", ""],
  ["constructor publish", ""],
])("%s", (command, stages) => expect(listed(usesOf("Bash", { command }))).toBe(stages));

test.each([
  ["mcp__github__create_pull_request", { head: "topic" }, "pr:topic"],
  ["mcp__plugin_github_github__merge_pull_request", { pullNumber: 1 }, "merge"],
  ["mcp__forge__push_files", {}, "push"],
  ["mcp__github__create_or_update_file", {}, "push"],
  ["mcp__github__delete_file", {}, "push"],
  ["mcp__gitlab__create_merge_request", { source_branch: "topic" }, "pr:topic"],
  ["mcp__gitlab__merge_merge_request", {}, "merge"],
  ["mcp__gitlab__create_release", {}, "ship"],
  ["mcp__bitbucket__createPullRequest", {}, "pr"],
  ["mcp__github__create_pull_request_review", {}, ""],
  ["mcp__gitlab__create_merge_request_note", {}, ""],
  ["mcp__github__get_latest_release", {}, ""],
  ["mcp__files__delete_file", {}, ""],
])("%s", (tool, input, stages) => expect(listed(usesOf(tool, input))).toBe(stages));

test("a stage's text holds no address, which could hold a token", () => {
  const [{ text }] = usesOf("Bash", { command: "curl -X PUT https://u:hunter2@example.com/repos/a/b/pulls/1/merge" });
  expect(text).not.toContain("hunter2");
});
