import { join } from "node:path";
import { expect, test } from "vitest";
import { lossProject, objectionsTo, rowsOf } from "./support/corpus.ts";
import { bash, installedProject, REPO, send, write } from "./support/projects.ts";

const rows = rowsOf(join(REPO, "test/fixtures/losses.jsonl"));
const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

test.each([
  ["as it stands", (command) => command],
  ["behind a wrapper and a shell", (command) => `mise exec -- bash -c ${quoted(command)}`],
  ["in a script that the call writes", (command) => `cat > run.sh <<'RUN'\n${command}\nRUN\nsh run.sh`],
])("every row of losses.jsonl is right %s", async (_, wrap) => {
  const project = lossProject();
  const wrong = [];
  for (const { command, expect: wanted } of rows) {
    if (((await objectionsTo(wrap(command), project)).length ? "deny" : "allow") !== wanted) {
      wrong.push(`${wanted}: ${command}`);
    }
  }
  expect([rows.length, wrong]).toEqual([232, []]);
});

test("no row stops a command that only mentions it, and none that is cut short makes a guard fail", async () => {
  const project = lossProject();
  for (const { command } of rows) {
    expect(await objectionsTo(`git commit -m ${quoted(command)}`, project), command).toEqual([]);
    for (const { index } of command.matchAll(/ /g)) await objectionsTo(command.slice(0, index), project);
  }
});

test("Riegel's own files fail no ordinary clean-up", () => {
  const root = installedProject();
  send(root, { hook_event_name: "SessionStart", source: "startup" });
  for (const hook_event_name of ["PreToolUse", "PostToolUse"]) {
    send(root, bash("make", { hook_event_name, tool_use_id: "t" }));
  }
  write(root, { "state/ends/spent": "", "state/trace/.riegel-1-a.tmp": "a", ".git/riegel-undo/untold/failed": "" });
  const ordinary = [
    ...["log", "tmp", "bak", "orig", "pyc", "map", "gz", "lock"].map((ending) => `find . -name '*.${ending}' -delete`),
    "find . -name '*.d.ts' -not -path './harness/*' -delete",
    "find . -type f -empty -delete",
    "find . -type d -empty -delete",
    "find . -type f -size 0 -delete",
    "find . -type d -name node_modules -prune -exec rm -rf {} +",
    "find . -type d \\( -name dist -o -name build -o -name cache -o -name tmp \\) -exec rm -rf {} +",
  ];
  expect(ordinary.map((command) => send(root, bash(command)).reason).filter(Boolean)).toEqual([]);
  // The kit's types are a guarded file that this search would delete.
  expect(send(root, bash("find . -name '*.d.ts' -delete")).reason).toMatch(/kit\.d\.ts.*exclude that path/s);
});
