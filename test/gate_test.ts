// The gate as git runs it.
import { join } from "node:path";
import { expect, test } from "vitest";
import { commit, git, launcher, run, tempFolder, traceOf, write } from "./support/projects.ts";
import { headOf, teamProject } from "./support/teams.ts";

const push = (cwd, ...args) => run("git", ["push", "origin", ...args], { cwd });

test("git refuses an unverified push, whatever the environment says, and takes a verified one", () => {
  const { root, pushed } = teamProject();
  commit(root);
  const env = { HARNESS_USER: "someone", HARNESS_ACTIVE_PLAN: "none" };
  const refused = run("git", ["push", "origin", "topic"], { cwd: join(root, "src"), env });
  expect([refused.status, pushed()]).toEqual([1, ""]);
  expect(refused.stderr).toContain("verification: there is no receipt. Run `harness/riegel verify`");
  expect(traceOf(root).at(-1)).toMatchObject({ event: "gate_block", tool: "pre-push", actor: "user:tester" });
  expect(launcher(root, ["verify"]).status).toBe(0);
  commit(root);
  expect([push(root, "topic").status, pushed()]).toEqual([0, headOf(root)]);
  expect(push(root, ":topic").status).toBe(0);
});

test("each work tree verifies and pushes its own content", () => {
  const { root } = teamProject();
  const other = join(tempFolder(), "other tree");
  git(root, "worktree", "add", "-qb", "second", other);
  write(other, { "src/b.ts": "" });
  commit(other);
  expect(launcher(root, ["verify"], { cwd: join(other, "src") }).status).toBe(0);
  expect([push(root, "second").status, push(other, "second", "topic").status]).toEqual([0, 1]);
});

test("under solo the hook advises once, and still stops a secret", () => {
  const { root } = teamProject({ "harness/data/project.jsonc": "{}" });
  const pushes = [1, 2].map(() => (commit(root), push(root, "topic")));
  expect(pushes.map(({ status, stderr }) => [status, stderr.includes("Advice only")])).toEqual([[0, true], [0, false]]);
  const token = `ghp_${"a1B2c3D4e".repeat(4)}`;
  write(root, { "src/key.ts": `export const key = "${token}";\n` });
  commit(root);
  const { status, stderr } = push(root, "topic");
  expect([status, stderr.includes("src/key.ts"), stderr.includes(token)]).toEqual([1, true, false]);
});
