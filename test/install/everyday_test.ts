// What pulls, clean-ups and scripts do to an install, and what the user is then told.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rulesFile } from "../rules/support.ts";
import {
  bash,
  commit,
  git,
  installedProject,
  launcher,
  read,
  run,
  send,
  tempFolder,
  traceOf,
  write,
} from "../support/projects.ts";
import { succeeds } from "./support.ts";

const starts = (root) => send(root, { hook_event_name: "SessionStart", source: "startup" }).stdout;
const denials = (root) => traceOf(root, ".git/riegel/state").filter(({ event }) => event === "gate_block");

test("a pull brings a state/: the records stay, git sees the project's files, and uninstall leaves them", () => {
  const [root, mate] = [installedProject(), join(tempFolder(), "mate")];
  send(root, bash("cat .env"));
  git(root, "clone", "-q", root, mate);
  write(mate, { "state/machine.ts": "export {};\n", "state/.gitignore": "*.tmp\n" });
  commit(mate);
  git(root, "pull", "-q", "--ff-only", mate, "main");
  starts(root);
  write(root, { "state/new.ts": "export {};\n" });
  expect([git(root, "status", "--porcelain"), denials(root).length]).toEqual(["?? state/new.ts\n", 1]);
  succeeds(launcher(root, ["uninstall"]));
  expect(["machine.ts", "new.ts"].map((name) => existsSync(join(root, "state", name)))).toEqual([true, true]);
});

test("after git clean -fdx the records are there, and the user is told what is not", () => {
  const root = installedProject();
  send(root, bash("cat .env"));
  expect(starts(root)).not.toContain("subfolder");
  git(root, "clean", "-fdxq");
  expect(starts(root)).toContain("Sessions that start in a subfolder are unguarded");
  expect(traceOf(root).filter(({ event }) => event === "gate_block")).toHaveLength(1);
});

test("a sparse checkout says that it is unguarded", () => {
  const root = installedProject();
  // git leaves a file in place while its index has other stats, as after a copy.
  git(root, "update-index", "--refresh");
  git(root, "sparse-checkout", "set", "src", ".claude");
  expect(starts(root)).toContain("Riegel is OFF here");
});

test("a rule's slow regular expression is cut off and named", () => {
  const root = installedProject(rulesFile({ id: "slow", content: "(a+)+$" }));
  const tool_input = { file_path: join(root, "a.txt"), content: `${"a".repeat(60)}b` };
  expect(send(root, { tool_name: "Write", tool_input }).reason).toMatch(/"slow"[^]*took over 1000 ms/);
});

test("a script that puts a setting back to its installed value is held, and that shows everywhere", () => {
  const [root, file] = [installedProject(), "harness/data/project.jsonc"];
  const installed = read(root, file);
  write(root, {
    [file]: '{ "profile": "team" }',
    "reset.cjs": `require("f" + "s").writeFileSync(${JSON.stringify(file)}, ${JSON.stringify(installed)})`,
  });
  commit(root);
  starts(root);
  const call = bash("node reset.cjs", { tool_use_id: "reset" });
  send(root, call);
  run("node", ["reset.cjs"], { cwd: root });
  send(root, { ...call, hook_event_name: "PostToolUse" });
  expect(starts(root)).toContain("A change to a guarded file is held");
  for (const args of [["verify_install"], ["status"], ["accept_change", "--dry-run"], ["status"]]) {
    expect(launcher(root, args).stdout, args[0]).toMatch(/^\s*held:? +harness\/data\/project\.jsonc/im);
  }
});

test("deleting all that git lists as uncommitted is a question, and a filtered list is not", () => {
  const root = installedProject();
  write(root, { "notes/idea.md": "An idea\n" });
  const asks = (line) => send(root, bash(line)).decision === "ask";
  const all = [
    "git ls-files -o | xargs rm",
    "rm $(git ls-files --others --exclude-standard)",
    "git status -s | cut -c4- | xargs rm -rf",
  ];
  const some = [
    "git ls-files -o | grep tmp | xargs rm",
    "git ls-files -o src | xargs rm",
    "git ls-files -o | xargs wc",
  ];
  expect([all.filter(asks), some.filter(asks)]).toEqual([all, []]);
});
