// Held stops, and what a script has written where no hook saw it.
import { join } from "node:path";
import { expect, test } from "vitest";
import { isQuestion } from "../../harness/lib/rules/stops.ts";
import { commit, git, tempFolder, traceOf, write } from "../support/projects.ts";
import { ruled } from "./support.ts";

const TESTED = { needs: { ran: "make test" }, before: "stop" };
const NO_PARSE = { path: "src/**/*.ts", unless_path: "*.test.ts", content: "JSON\\.parse", in: "code" };
/** A call whose writes no hook can see. */
const script = (agent, root, files) => agent.shell("make test", () => write(root, files));

test("a stop is held until the command has passed on this code", async () => {
  const { agent } = ruled(TESTED);
  expect(await agent.stop()).toBe("");
  await agent.write("src/app.ts", "bug\n");
  expect(await agent.stop()).toContain("src/app.ts has changed, and `make test` has not run");
  await agent.shell("make test");
  expect(await agent.stop()).toContain("failed on this content");
  await agent.write("src/app.ts", "mended\n");
  await agent.shell("make test && git commit -am x");
  expect([await agent.stop(), agent.notice]).toEqual(["", ""]);
});

test("committing does not hide a change, and undoing it leaves nothing due", async () => {
  const { agent } = ruled(TESTED);
  await agent.write("src/app.ts", "new\n");
  await agent.shell("git commit -qam x");
  expect(await agent.stop()).toContain("has not run");
  await agent.shell("git revert --no-edit HEAD");
  expect(await agent.stop()).toBe("");
});

test("it is held three times, and then the user is told, also at later stops", async () => {
  const { root, agent } = ruled(TESTED);
  await agent.write("src/app.ts", "new\n");
  for (let hold = 0; hold < 3; hold++) expect(await agent.stop()).toContain("has not run");
  for (let again = 0; again < 2; again++) {
    expect(await agent.stop()).toBe("");
    expect(agent.notice).toMatch(/not done.*`make test` has not run/);
    expect(agent.notice.includes("after being held 3 times")).toBe(again === 0);
  }
  expect(traceOf(root).map(({ event }) => event)).toEqual([...Array(3).fill("gate_block"), "gate_override"]);
  await agent.write("src/app.ts", "newer\n");
  expect(await agent.stop()).toContain("has not run");
});

test("a question is not held, nor a wait for other agents, and the work stays due", async () => {
  const { agent } = ruled(TESTED);
  await agent.write("src/app.ts", "new\n");
  expect(await agent.stop("Should it round up or down?")).toBe("");
  expect(agent.notice).toContain("`make test` has not run");
  expect(await agent.stop("Waiting.", { background_tasks: [{ type: "subagent", status: "running" }] })).toBe("");
  expect(await agent.stop()).toContain("has not run");
});

test.each([
  ["Which one?", true],
  ["Which do you prefer?\n\n1. A\n2. B\n", true],
  ["I can do A or B. **Shall I go on?** Tell me.", true],
  ["Is it cached? It was not.\n\nAll done.", false],
  ["Done: `a ? b : c` and `x?`.", false],
  ["See https://example.com/?a=1", false],
  ["", false],
])("%j is a question: %s", (reply, expected) => expect(isQuestion(reply)).toBe(expected));

test("a human's work before and between turns, a pull and a switch are not the session's", async () => {
  const { root, agent } = ruled([TESTED, NO_PARSE]);
  git(root, "switch", "-q", "main");
  write(root, { "src/pulled.ts": "JSON.parse(a);\n" });
  commit(root);
  git(root, "switch", "-q", "topic");
  write(root, { "src/app.ts": "JSON.parse(b);\n" });
  await agent.shell("git merge -q main");
  expect(await agent.stop()).toBe("");
  write(root, { "src/other.ts": "JSON.parse(c);\n" });
  await agent.shell("git switch -q main");
  expect(await agent.stop()).toBe("");
  await agent.shell("echo more >> src/app.ts && make test");
  expect(await agent.stop()).toBe("");
});

test("a change in a linked work tree is due there", async () => {
  const { root, agent } = ruled(TESTED);
  const tree = join(tempFolder(), "tree");
  git(root, "worktree", "add", "-q", tree);
  await agent.shell(`echo new > ${tree}/src/app.ts`);
  await agent.shell("make test");
  expect(await agent.stop()).toContain(`Run \`make test\` in ${tree}`);
  await agent.shell(`make -C ${tree} test`);
  expect(await agent.stop()).toBe("");
});

test("a change that must come along may be from an earlier turn", async () => {
  const { agent } = ruled({ changed: "src", needs: { changed: "CHANGELOG.md" }, before: "stop" });
  await agent.write("CHANGELOG.md", "Entry.\n");
  expect(await agent.stop()).toBe("");
  await agent.write("src/app.ts", "new\n");
  expect(await agent.stop()).toBe("");
});

test("what a script wrote is caught at the commit and at the stop", async () => {
  const { root, agent } = ruled(NO_PARSE, { "src/old.ts": "const old = JSON.parse(a);\n" });
  await script(agent, root, { "src/a.test.ts": "JSON.parse(a);\n", "src/b.ts": "// JSON.parse\n" });
  await agent.shell("mv src/old.ts src/moved.ts");
  expect([await agent.tries("git add -A && git commit -m x"), await agent.stop()]).toEqual(["", ""]);
  await script(agent, root, { "src/app.ts": "\r\nJSON.parse(a);\r\n" });
  expect(await agent.tries("git commit -am x")).toMatch(/The change to src\/app.ts in this commit .* at line 2/);
  expect(await agent.stop()).toContain("The change to src/app.ts in this session");
  await agent.write("src/app.ts", "parse(a);\n");
  expect(await agent.stop()).toBe("");
});

test("a file that is too large is reported as unchecked", async () => {
  const { root, agent } = ruled(NO_PARSE);
  await script(agent, root, { "src/app.ts": "a;\n".repeat(2 ** 20) });
  expect(await agent.tries("git commit -am x")).toMatch(/^warn: .*was not checked.*over 2 MB/);
  expect([await agent.stop(), agent.notice]).toEqual(["", expect.stringContaining("was not checked")]);
});

test("what the user has agreed to is not brought up again, and what they refused is", async () => {
  const { root, agent } = ruled({ ...NO_PARSE, action: "ask" });
  expect(await agent.write("src/a.ts", "JSON.parse(a);\n")).toMatch(/^ask/);
  expect([await agent.tries("git add -A && git commit -m x"), await agent.stop()]).toEqual(["", ""]);
  agent.agrees = false;
  await agent.write("src/b.ts", "JSON.parse(a);\n");
  await script(agent, root, { "src/b.ts": "JSON.parse(a);\n" });
  expect(await agent.stop()).toContain("src/b.ts");
});

test("a migration is existing unless this session has made it and not committed it", async () => {
  const { root, agent } = ruled({ path: "db/migrations", file: "existing" }, { "db/migrations/1.sql": "a\n" });
  write(root, { "db/migrations/human.sql": "a\n" });
  await script(agent, root, { "db/migrations/2.sql": "a\n" });
  expect([await agent.edit("db/migrations/2.sql", "a", "b"), await agent.stop()]).toEqual(["", ""]);
  expect([await agent.edit("db/migrations/2.sql", "b", "c"), await agent.stop()]).toEqual(["", ""]);
  for (
    const line of [
      "echo x >> db/migrations/human.sql",
      "rm -r db",
      "mv db/migrations/1.sql x",
      "sed -i s/a/b/ db/*/1.sql",
    ]
  ) {
    expect(await agent.tries(line), line).toContain("falls under");
  }
  expect(await agent.shell("mkdir -p db/migrations && git add -A && git commit -m x")).toBe("");
  expect(await agent.edit("db/migrations/2.sql", "c", "d")).toContain("falls under");
  await script(agent, root, { "db/migrations/1.sql": "b\n" });
  expect(await agent.tries("git commit -am x")).toContain("db/migrations/1.sql in this commit");
});

test("a warning speaks once at a stop, and a rule on the reply holds it", async () => {
  const { agent } = ruled([{ ...TESTED, action: "warn" }, { text: { of: "reply", must_not: "absolutely" } }]);
  await agent.write("src/app.ts", "new\n");
  expect(await agent.stop()).toMatch(/^warn/);
  expect(await agent.stop()).toBe("");
  expect(await agent.stop("You are absolutely right.")).toContain('the reply has "absolutely"');
});
