// takt's steps on the ledger of evidence, with real commands and real git.
import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hook as beat_guard } from "../plugins/takt/hooks/compliance/beat_guard.ts";
import { hook as step_marker } from "../plugins/takt/hooks/nudge/step_marker.ts";
import { textOf } from "../plugins/takt/lib/testing/samples.ts";
import { agentIn } from "./support/agent.ts";
import { git, newRepository, write } from "./support/projects.ts";

const SUCCESS = { kind: "success" };
const BEAT = { id: "tested", commands: "git commit", require: ".takt/done", freshAgainst: ["*.py", "secret.cfg"] };

function declared(step, beat = BEAT) {
  const root = newRepository(undefined, {
    "a.py": "1\n",
    "b.py": "1\n",
    ".gitignore": "report.txt\nsecret.cfg\nflaky.txt\n",
    Makefile: "test:\n\t@echo ran > report.txt\n\t@! grep -qs bug a.py flaky.txt\n",
    ".claude/takt.local.md": textOf({ beats: [beat], steps: step ? [{ marker: ".takt/done", ...step }] : [] }),
  });
  return { root, agent: agentIn(root, { beat_guard, step_marker }) };
}

/** As a checkout does, which rewrites a file that ends up the same. */
const touch = (root, name) => utimesSync(join(root, name), Date.now() / 1000 + 5, Date.now() / 1000 + 5);

describe.each([SUCCESS, { path: "report.txt" }])("a command whose evidence is %j", (evidence) => {
  const project = () => declared({ commands: "make test", evidence });

  test("earns nothing behind a pipe", async () => {
    const { agent } = project();
    await agent.write("a.py", "bug\n");
    for (const line of ["make test | tail -1", "make test || true", "make test; echo done", "make test"]) {
      await agent.shell(line);
      expect(await agent.tries("git commit -am x"), line).toContain("joined with &&");
    }
  });

  test("does not cover an older copy that is staged", async () => {
    const { agent } = project();
    for (const line of ["echo bug > a.py && git add a.py", "echo 2 > a.py", "make test"]) await agent.shell(line);
    expect(await agent.tries("git commit -m x")).toContain("the staged copy of a.py");
    for (const line of ["git commit -am x", "git add a.py && git commit -m x"]) {
      expect(await agent.tries(line)).toBe("");
    }
  });

  test("counts in the same call, in order", async () => {
    const { agent } = project();
    expect(await agent.tries("make test; git commit -am x")).toContain("waits for");
    expect(await agent.tries("git commit -am x && make test")).toContain("waits for");
    expect(await agent.tries("make test && echo x >> a.py && git commit -am x")).toContain("changes a.py first");
    expect(await agent.shell("echo x >> a.py && make test && git commit -am x")).toBe("");
    expect(await agent.tries("echo x >> README.md && git commit -am x")).toBe("");
    expect(await agent.tries("echo x >> a.py && git commit -am x")).toContain("changes a.py first");
    expect(await agent.tries("git commit -am x && echo x >> a.py && git commit -am y")).toContain("changes a.py first");
    await agent.shell("make test && echo x >> a.py");
    expect(await agent.tries("git commit -am x")).toContain("a.py has changed");
  });

  test("is fresh by content", async () => {
    const { root, agent } = project();
    write(root, { "secret.cfg": "1\n" });
    await agent.shell("make test");
    touch(root, "a.py");
    touch(root, "secret.cfg");
    expect(await agent.tries("git commit -am x")).toBe("");
    rmSync(join(root, "b.py"));
    expect(await agent.tries("git commit -am x")).toContain("b.py has changed");
    git(root, "checkout", "b.py");
    expect(await agent.tries("git commit -am x")).toBe("");
    write(root, { "secret.cfg": "2\n" });
    expect(await agent.tries("git commit -am x")).toContain("secret.cfg has changed");
  });

  test("loses its marker when it fails", async () => {
    const { root, agent } = project();
    await agent.shell("make test");
    write(root, { "flaky.txt": "bug\n" });
    await agent.shell("make test");
    expect(await agent.tries("git commit -am x")).toContain("does not exist");
  });
});

test("a document that no hook saw being made is fresh by content from the next call on", async () => {
  const { root, agent } = declared(undefined, { ...BEAT, require: "./docs/brief.md" });
  write(root, { "docs/brief.md": "Brief.\n" });
  await agent.shell("ls", () => touch(root, "a.py"));
  expect(await agent.tries("git commit -am x")).toBe("");
  await agent.write("a.py", "2\n");
  expect(await agent.tries("git commit -am x")).toContain("a.py has changed");
  await agent.write("docs/brief.md", "Brief, revised.\n");
  expect(await agent.tries("git commit -am x")).toBe("");
});

describe("a step that leaves no file", () => {
  const council = () => declared({ after: "council", evidence: SUCCESS }, { paths: "*.tsx", require: ".takt/done" });

  test("is earned by an agent's answer", async () => {
    const { agent } = council();
    for (const last_assistant_message of ["", "Use tabs."]) {
      expect(await agent.write("a.tsx", "")).toContain("until it has ended with an answer");
      await agent.send("SubagentStart", { agent_id: "a", agent_type: "design:council" });
      await agent.send("SubagentStop", { agent_id: "a", agent_type: "design:council", last_assistant_message });
    }
    expect(await agent.write("a.tsx", "")).toBe("");
  });

  test("is earned by a skill when its turn ends, and not when it loads", async () => {
    const { agent } = council();
    await agent.stop();
    await agent.call("Skill", { skill: "council" });
    await agent.shell("ls");
    expect(await agent.write("a.tsx", "")).toContain("waits for");
    await agent.stop("The council's brief.");
    expect(await agent.write("a.tsx", "")).toBe("");
  });
});
