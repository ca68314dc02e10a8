// What must have happened first, with real commands and real git.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commit, git, read, tempFolder, write } from "../support/projects.ts";
import { ruled } from "./support.ts";

const GEN = { changed: "queries/*.sql", needs: { ran: "make gen" }, before: ["commit", "stop"] };
const TESTED = { needs: { ran: "make test" }, before: "push" };
const CHANGESET = { changed: "packages/*/src", needs: { changed: ".changeset/*.md" }, before: "commit" };

describe("a command that must have run", () => {
  test("is judged by order within one call", async () => {
    const { agent } = ruled(GEN);
    await agent.write("queries/a.sql", "select 2;\n");
    for (
      const [command, says] of [
        ["git commit -am x", "queries/a.sql has changed, and `make gen` has not run. Run `make gen` by itself"],
        ["make gen && git commit -am x", ""],
        ["make gen > log 2>&1 && git add -A && git commit -m x", ""],
        ["set -o pipefail; make gen | tail && git commit -am x", ""],
        ["make gen || exit 1; git commit -am x", ""],
        ["make gen | tail && git commit -am x", "goes on whether or not"],
        ["make gen; git commit -am x", "goes on whether or not"],
        ["(make gen || true) && git commit -am x", "goes on whether or not"],
        ["make -n gen && git commit -am x", "has not run"],
        ["echo make gen && git commit -am x", "has not run"],
        ["make gen && echo x >> queries/a.sql && git commit -am x", "queries/a.sql changed after"],
        ["make gen && echo x >> README.md && git commit -am x", ""],
        ["git commit -m 'nothing is staged'", ""],
        ["git commit -m x README.md", ""],
      ]
    ) expect(await agent.tries(command), command).toEqual(says ? expect.stringContaining(says) : "");
  });

  test.each([
    ["make test", "DB_PW=swordfish make test ARGS=swordfish"],
    ["make test", "DB_PW=swordfish POSTGRES_PASSWORD=test make test"],
    ["API_TOKEN=swordfish make test", "API_TOKEN=swordfish make test"],
  ])("is recorded without its secrets, and still counts: %s by %s", async (ran, command) => {
    const { agent, root } = ruled({ ...TESTED, needs: { ran } });
    await agent.shell(command);
    expect(read(root, ".git/riegel/state/evidence/runs/1.jsonl")).not.toContain("swordfish");
    expect(await agent.tries("git push")).toBe("");
  });

  test("a file that the call writes and does not hand in voids nothing", async () => {
    const { agent, root } = ruled({ ...TESTED, before: ["push", "pr"] });
    write(root, { "src/app.ts": "new\n" });
    commit(root);
    await agent.shell("make test");
    for (
      const [command, isVoid] of [
        ["echo Why > body.md && gh pr create -t x --body-file body.md", false],
        ["make test > log && rm log && git push", false],
        ["echo x > new.ts && git add -A && git commit -m x && git push", true],
        ["echo x >> README.md && git commit -am x && git push", true],
        ["git checkout main -- README.md && git commit -m x && git push", true],
        ["echo Why > body.md && git pull && git push", true],
      ]
    ) expect(await agent.tries(command), command).toEqual(isVoid ? expect.stringContaining("changed after") : "");
  });

  test("a write in the same call is a change", async () => {
    const { agent } = ruled(GEN);
    expect(await agent.tries("echo x >> queries/a.sql && git commit -am x")).toContain("has not run");
    expect(await agent.tries("echo x > queries/b.sql && git add queries && git commit -m x")).toContain("has not run");
    expect(await agent.tries("echo x > queries/b.sql && git commit -am x")).toBe("");
    expect(await agent.tries("sed -i s/1/2/ queries/a.sql && make gen && git commit -am x")).toBe("");
  });

  test.each(["make gen | tail", "make gen; true", "make gen || true", "make gen &"])(
    "%s proves nothing",
    async (line) => {
      const { agent } = ruled(GEN);
      await agent.write("queries/a.sql", "select 2;\n");
      await agent.shell(line);
      expect(await agent.tries("git commit -am x")).toContain("its own exit status is not known");
    },
  );

  test("its evidence is tied to content, in any session", async () => {
    const { root, agent, another } = ruled(GEN);
    await agent.write("queries/a.sql", "select 2;\n");
    await agent.shell("make gen");
    await agent.write("README.md", "Other.\n");
    expect(await another({ session_id: "later" }).tries("git commit -am x")).toBe("");
    write(root, { "queries/a.sql": "select 3;\n" });
    expect(await agent.tries("git commit -am x")).toContain("queries/a.sql changed after");
    git(root, "add", "-A");
    write(root, { "queries/a.sql": "select 2;\n" });
    expect(await agent.tries("git commit -am x")).toBe("");
    expect(await agent.tries("git commit -m 'the staged version'")).toContain("changed after");
  });

  test("a push needs a pass on what is pushed, and a later failure takes it back", async () => {
    const { root, agent } = ruled(TESTED, { ".gitignore": "src/flaky\n" });
    await agent.write("src/app.ts", "bug\n");
    await agent.shell("make test");
    expect(await agent.tries("git commit -am x && git push")).toContain("`make test` failed on this content");
    await agent.shell("git commit -am x");
    await agent.write("src/app.ts", "mended\n");
    await agent.shell("make test");
    expect(await agent.tries("git commit -am y && git push origin HEAD")).toBe("");
    await agent.shell("git commit -am y");
    write(root, { "notes.txt": "Stays behind.\n" });
    expect(await agent.tries("git push origin HEAD")).toBe("");
    expect(await agent.tries("git pull --rebase origin main && git push origin HEAD")).toContain("changed after");
    write(root, { "src/flaky": "bug\n" });
    await agent.shell("make test");
    expect(await agent.tries("git push origin HEAD")).toContain("failed on this content");
  });

  test("a fix that is tested and not committed does not cover the push", async () => {
    const { agent } = ruled(TESTED);
    await agent.write("src/app.ts", "bug\n");
    await agent.shell("git commit -am x");
    await agent.write("src/app.ts", "mended\n");
    await agent.shell("make test");
    expect(await agent.tries("git push origin HEAD")).toContain("src/app.ts changed after");
    expect(await agent.tries("make test && git push origin HEAD")).toContain("src/app.ts changed after");
  });

  test("what a parallel call writes while it runs is not covered", async () => {
    const { agent } = ruled({ ...TESTED, before: "stop" });
    await agent.shell("make test", () => agent.write("src/app.ts", "bug\n"));
    expect(await agent.stop()).toContain("src/app.ts changed after");
  });

  test("a run in another repository, or in another package, does not count", async () => {
    const { agent } = ruled({ ...TESTED, before: "stop" }, { "lib/Makefile": "test:\n\t@true\n" });
    const other = ruled(TESTED).root;
    await agent.write("src/app.ts", "new\n");
    await agent.shell(`make -C ${other} test`);
    expect(await agent.stop()).toContain("has not run");
    await agent.shell("cd lib && make test");
    expect(await agent.stop()).toContain("ran only in lib");
  });

  test("a repository elsewhere is not held to the rule", async () => {
    const { agent } = ruled([TESTED, { text: { of: "commit", must: "^fix: " } }]);
    expect(await agent.tries(`cd ${tempFolder()} && git init && git commit -m x && git push`)).toBe("");
  });
});

describe("a change that must come along", () => {
  const FILES = { "packages/a/src/a.ts": "1\n", ".changeset/old.md": "Old.\n" };

  test("must be in the commit", async () => {
    const { root, agent } = ruled(CHANGESET, FILES);
    await agent.write("packages/a/src/a.ts", "2\n");
    expect(await agent.tries("git commit -am x")).toContain("nothing in .changeset/*.md changes with it");
    expect(await agent.tries("git rm -q .changeset/old.md && git commit -am x")).toContain("nothing in");
    expect(await agent.tries("echo x > .changeset/a.md && git add -A && git commit -m x")).toBe("");
    await agent.write(".changeset/a.md", "New.\n");
    expect(await agent.tries("git commit -am x")).toContain("nothing in");
    expect(await agent.shell("git add -A && git commit -m x")).toBe("");
    write(root, { "packages/a/src/a.ts": "3\n" });
    expect(await agent.tries("git commit -a --amend --no-edit")).toBe("");
  });

  test("for a push, may be in any commit that the branch adds", async () => {
    const { root, agent } = ruled({ ...CHANGESET, before: ["push", "pr"] }, FILES);
    write(root, { "packages/a/src/a.ts": "2\n" });
    commit(root);
    git(root, "push", "-qu", "origin", "topic");
    expect(await agent.tries("git push")).toContain("nothing in");
    expect(await agent.call("mcp__github__create_pull_request", { head: "topic", base: "main" })).toContain(
      "nothing in",
    );
    expect(await agent.tries("git push origin main")).toBe("");
    write(root, { ".changeset/a.md": "New.\n" });
    commit(root);
    expect(await agent.tries("git push && gh pr create --fill")).toBe("");
  });

  test("what a merge brings is not the commit's", async () => {
    const { root, agent } = ruled([CHANGESET, { content: "eval" }], FILES);
    git(root, "switch", "-q", "main");
    write(root, { "packages/a/src/a.ts": "eval\n" });
    commit(root);
    git(root, "switch", "-q", "topic");
    commit(root);
    git(root, "merge", "-q", "--no-commit", "main");
    expect(await agent.tries("git commit -m Merge")).toBe("");
  });
});

describe("a page that must have been read", () => {
  const READ = { path: "products", needs: { read: "products/README.md" } };
  const FILES = { "products/README.md": "Mind this.\n" };

  test.each([
    ["cat products/README.md", true],
    ["cd products && sed -n 1,200p README.md", true],
    ["cat products/README.md | head -100", true],
    ["cat products/README.md > /dev/null", false],
    ["cat products/README.md | wc -l", false],
    ["grep -c Mind products/README.md", false],
    ["ls products/README.md", false],
    ["cat README.md", false],
  ])("%s: %s", async (command, counts) => {
    const { agent } = ruled(READ, FILES);
    await agent.shell(command);
    expect(await agent.write("products/a.py", "") === "").toBe(counts);
  });

  test("by this agent, in this session, as it is now", async () => {
    const { root, agent, another } = ruled(READ, FILES);
    expect(await agent.tries("cat products/README.md && touch products/a.py")).toContain(
      "Read products/README.md first",
    );
    await agent.read("products/README.md");
    expect(await another({ session_id: "other" }).write("products/a.py", "")).toContain("has not been read");
    expect(await another({ agent_id: "a1" }).write("products/a.py", "")).toContain("has not been read");
    await agent.edit("products/README.md", "this", "that");
    expect(await agent.write("products/a.py", "")).toBe("");
    write(root, { "products/README.md": "All new.\n" });
    expect(await agent.write("products/a.py", "")).toContain("has changed since it was read");
    await agent.send("InstructionsLoaded", { file_path: join(root, "products/README.md") });
    expect(await agent.write("products/a.py", "")).toBe("");
    rmSync(join(root, "products/README.md"));
    expect(await agent.write("products/a.py", "")).toMatch(/^warn: .*was not checked.*is missing/);
  });
});

test("a skill counts once it has loaded or was typed, and an agent once it has answered", async () => {
  const { agent, another } = ruled({ before: "commit", needs: { skill: "style", agent: "reviewer" } });
  await agent.call("Skill", { skill: "team:style" });
  await agent.send("SubagentStop", { agent_id: "a", agent_type: "team:reviewer", last_assistant_message: " " });
  expect(await agent.tries("git commit -m x")).toMatch(/: the agent reviewer has not answered\. /);
  await agent.send("SubagentStop", { agent_id: "a", agent_type: "team:reviewer", last_assistant_message: "Fine." });
  expect(await agent.tries("git commit -m x")).toBe("");
  const typing = another({ session_id: "other" });
  expect(await typing.tries("git commit -m x")).toContain("the skill style has not been loaded");
  await typing.send("UserPromptExpansion", { command_name: "team:style" });
  expect(await typing.tries("git commit -m x")).not.toContain("skill");
});

test("a question that is asked once is asked again until the user has agreed", async () => {
  const { agent } = ruled({ action: "ask", program: "make", once: true });
  agent.agrees = false;
  expect(await agent.shell("make test")).toMatch(/^ask/);
  agent.agrees = true;
  expect(await agent.shell("make test")).toMatch(/^ask/);
  expect(await agent.shell("make test")).toBe("");
});
