import { join } from "node:path";
import { expect, test } from "vitest";
import { expectRan, expectRefused, session, shell, subagent, traced, writeFile } from "../support/host.ts";
import { commit, launcher, read, REPO, write } from "../support/projects.ts";
import { headOf, teamProject } from "../support/teams.ts";

const PUSH = shell("git push -u origin topic");

test("push denied; verify; push allowed; edit and commit; push denied again", () => {
  const { root, pushed } = teamProject();
  commit(root);
  const verified = headOf(root);
  const { results: [first, forged, verify, second, edit, commits, third] } = session(root, [
    PUSH,
    writeFile(join(root, "plans/unplanned-topic/artifacts/verification.json"), '{ "verdict": "PASS" }'),
    shell("harness/riegel verify"),
    PUSH,
    writeFile(join(root, "src/b.ts")),
    shell("git add -A && git commit -m More"),
    shell("git push origin topic"),
  ]);
  expectRefused(root, first, "stage_gate");
  expectRefused(root, forged, "write_guard");
  expectRan(verify, second, edit, commits);
  expectRefused(root, third, "stage_gate");
  expect(pushed()).toBe(verified);
});

test("a push that the human allows once also passes git's own hook, and one from a script does not", () => {
  const { root, pushed } = teamProject({ "send.sh": "git push origin topic\n" });
  const { results: [refused, scripted] } = session(root, [PUSH, shell("sh send.sh")]);
  expect([scripted.text.includes("[stage_gate]"), pushed()]).toEqual([true, ""]);
  launcher(root, ["allow_once", expectRefused(root, refused, "stage_gate").code]);
  expectRan(...session(root, [PUSH]).results);
  expect(pushed()).toBe(headOf(root));
});

test("the rig's skills, with only their own permission, take a change from plan to an open gate", () => {
  const { root } = teamProject();
  const plugin = join(root, "harness/plugins/rig");
  const follow = (skill, more = [], options = {}) => {
    const lines = read(REPO, `plugins/rig/skills/${skill}/SKILL.md`).match(/(?<=^ +)node .*/gm);
    const calls = [...more, ...lines.map((line) => shell(line.replace("${CLAUDE_PLUGIN_ROOT}", plugin)))];
    const args = ["--plugin-dir", plugin];
    const outcome = session(root, calls, { prompt: `/rig:${skill} it's this`, args, allowed: ["Agent"], ...options });
    expectRan(...outcome.results);
    commit(root);
    return outcome;
  };
  follow("plan");
  launcher(root, ["plan_approval", "--verdict", "APPROVED", "--rationale", "x"], { env: { HARNESS_USER: "reviewer" } });
  write(root, { "src/upload/a.ts": "" });
  follow("cook");
  follow("test");
  const { agents } = follow("review", [subagent("rig:reviewer", "R")], {
    agents: { R: [writeFile(join(root, "x")), { say: "VERDICT: PASS\nRATIONALE: Sound." }] },
  });
  expect(agents.R.results[0].text).toMatch(/No such tool/);
  expect(traced(root, "review_written")).toMatchObject([{ source: "reviewer-agent", agent_id: expect.any(String) }]);
  expect(follow("ship").results[0].text).toContain("gate OK: pr");
});
