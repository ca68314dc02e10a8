// The rules together with `verify`, the CI gate and `explain`, in an installed project.
import { join } from "node:path";
import { expect, test } from "vitest";
import { textOf } from "../../plugins/takt/lib/testing/samples.ts";
import { bash, commit, git, installedProject, launcher, read, send, tempFolder, write } from "../support/projects.ts";
import { rulesFile } from "./support.ts";

const CHECKS = {
  "harness/data/checks.jsonc": JSON.stringify({
    checks: [{ name: "test", run: "DB_PW=swordfish POSTGRES_PASSWORD=test make test" }],
  }),
  Makefile: "test:\n\t@true\n",
};

test("a check that verify has run counts for a rule and for a step", () => {
  const step = { marker: ".takt/done", commands: "make test", evidence: { kind: "success" } };
  const root = installedProject({
    ...CHECKS,
    ...rulesFile({ needs: { ran: "make test" }, before: "push" }),
    ".claude/takt.local.md": textOf({ beats: [{ commands: "git push", require: ".takt/done" }], steps: [step] }),
  });
  expect(send(root, bash("git push")).reason).toMatch(/(?=[^]*\[rule_guard\])(?=[^]*\[beat_guard\])/);
  const verify = bash("harness/riegel verify", { tool_use_id: "v" });
  send(root, verify);
  const { status, stdout, stderr } = launcher(root, ["verify", "--json"]);
  expect(status).toBe(0);
  expect(stdout + stderr + read(root, "state/evidence/runs/1.jsonl")).not.toContain("swordfish");
  send(root, verify, { event: "PostToolUse" });
  expect(send(root, bash("git push")).reason).toBe("");
});

test("a check that verify has not run again is no evidence for other files", () => {
  const root = installedProject({
    ...CHECKS,
    "harness/data/checks.jsonc": JSON.stringify({ checks: [{ name: "test", run: "make test", paths: ["src"] }] }),
    ...rulesFile({ needs: { ran: "make test" }, before: "push" }),
  });
  launcher(root, ["verify"]);
  write(root, { Makefile: "test:\n\t@false\n" });
  commit(root);
  expect(launcher(root, ["verify"]).stderr).toContain("not run");
  expect(send(root, bash("git push")).reason).toContain("Makefile changed after");
});

test("the CI gate applies the base's rules, to the title too", () => {
  const rules = [{ content: "eval", path: "src" }, { text: { of: "pr_title", must: "^fix: " } }];
  const root = installedProject({ ...CHECKS, ...rulesFile(rules) });
  const side = { ref: "main" };
  const folder = tempFolder();
  const gate = (title) => {
    write(folder, {
      summary: "",
      "event.json": JSON.stringify({ pull_request: { head: { ref: "topic" }, base: side, title, body: null } }),
    });
    const env = { GITHUB_EVENT_PATH: join(folder, "event.json"), GITHUB_STEP_SUMMARY: join(folder, "summary") };
    const { status, stdout } = launcher(root, ["gate", "push", "--ci", "--base", "main", "--json"], { env });
    return [status, JSON.parse(stdout).breaches.map(({ rule }) => rule)];
  };
  git(root, "switch", "-qc", "topic");
  commit(root);
  expect(gate("fix: it")).toEqual([0, []]);
  write(root, { "src/app.ts": "eval(a);\n", ...rulesFile([]) });
  commit(root);
  expect(gate("Fixed it")).toEqual([1, ["r1", "r"]]);
  expect(read(folder, "summary")).toContain("adds a match");
});

test("explain says why each rule does or does not match, and can exit by its verdict", () => {
  const root = installedProject(
    rulesFile([{ program: "pytest", unless_via: "uv run" }, { action: "ask", program: "npm" }]),
  );
  const explain = (...args) => launcher(root, ["explain", ...args]);
  expect(explain("uv run pytest").stdout).toMatch(
    /r does not match: "unless_via": "uv run" exempts it.*\n.*r1 does not match: nothing fits "program"/,
  );
  expect(explain("pytest")).toMatchObject({ status: 0, stdout: expect.stringContaining("r matches") });
  expect(["pytest", "npm", "ls"].map((line) => explain("--exit-code", line).status)).toEqual([3, 4, 0]);
});
