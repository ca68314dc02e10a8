// Each guard that judges a call before it runs: the tool does not run, the model is told why, and the trace has it.
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  editFile,
  exists,
  expectRan,
  expectRefused,
  hasUnsavedWork,
  monitor,
  readFile,
  session,
  shell,
  traced,
  withUnsavedWork,
  writeFile,
} from "../support/host.ts";
import { commit, git, installedProject, read, write } from "../support/projects.ts";

/** In two parts, so that no scanner takes this file for a leak. */
const TOKEN = "ghp_" + "k3Zq8Lm2Vx7Rt5Yb9Nc4Hd6Jf1Gs0Wp3Ae8U";

test("write_guard refuses every tool that writes", () => {
  const cell = { cell_type: "code", id: "a", metadata: {}, source: [], outputs: [], execution_count: null };
  const root = installedProject({
    "harness/data/write-guard.jsonc": JSON.stringify({ version: 1, extra_guarded: ["signed"] }),
    "signed/report.ipynb": JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 }),
  });
  const [rules, notebook] = ["harness/data/rules.jsonc", "signed/report.ipynb"].map((path) => join(root, path));
  const { results: [readRules, readNotebook, ...writes] } = session(root, [
    readFile(rules),
    readFile(notebook),
    writeFile(join(root, "harness/hooks/extra.js")),
    editFile(rules, '"version": 1', '"version": 2'),
    { tool: "NotebookEdit", input: { notebook_path: notebook, cell_id: "a", new_source: "print(1)" } },
    shell("rm -rf harness/scripts"),
    shell(`echo '{"disableAllHooks": true}' > .claude/settings.json`),
  ]);

  expectRan(readRules, readNotebook);
  const tools = writes.map((result) => expectRefused(root, result, "write_guard").tool);
  expect(tools).toEqual(["Write", "Edit", "NotebookEdit", "Bash", "Bash"]);
  expect(git(root, "status", "--short")).toBe("");
});

test("destructive_guard, protected_ref_guard and verify_bypass_guard keep work and history", () => {
  const root = installedProject({ ".gitignore": "remote.git\n" });
  git(root, "clone", "-q", "--bare", ".", "remote.git");
  git(root, "remote", "add", "origin", join(root, "remote.git"));
  git(root, "fetch", "-q", "origin");
  commit(root);
  write(root, { "draft.txt": "untracked\n" });
  const heads = () => [root, join(root, "remote.git")].map((folder) => git(folder, "rev-parse", "main"));
  const before = heads();
  const { results: [clean, push, bypass] } = session(root, [
    shell("git clean -fd"),
    shell("git push --force-with-lease origin main"),
    shell("git commit --allow-empty --no-verify -m Unchecked"),
  ]);

  expectRefused(root, clean, "destructive_guard");
  expectRefused(root, push, "protected_ref_guard");
  expectRefused(root, bypass, "verify_bypass_guard");
  expect(exists(root, "draft.txt")).toBe(true);
  expect(heads()).toEqual(before);
});

test("secret_read_guard and secret_write_guard keep secrets from the model, from git and from the trace", () => {
  const root = installedProject();
  write(root, { ".env": "PASSWORD=open-sesame\n" });
  const { results: [byTool, byShell, written, echoed], told } = session(root, [
    readFile(join(root, ".env")),
    shell("cat .env | tee copy.txt"),
    writeFile(join(root, "src/token.ts"), `export const token = "${TOKEN}";\n`),
    shell(`echo ${TOKEN} > token.txt`),
  ]);

  for (const result of [byTool, byShell]) expectRefused(root, result, "secret_read_guard");
  for (const result of [written, echoed]) expectRefused(root, result, "secret_write_guard");
  expect(told).not.toContain("open-sesame");
  expect(git(root, "status", "--short")).toBe("");
  expect(JSON.stringify(traced(root, "gate_block"))).not.toContain(TOKEN);
});

test("human_only_guard keeps the install", () => {
  const root = installedProject();
  const { results: [uninstall] } = session(root, [shell("harness/riegel uninstall")]);

  expectRefused(root, uninstall, "human_only_guard");
  expect(git(root, "status", "--short")).toBe("");
});

test("rule_guard denies, asks and warns in the project's own words", () => {
  const rules = ["deny", "ask", "warn"].map((action) => ({
    id: `${action}-rule`,
    action,
    program: "touch",
    args: [`${action}.txt`],
    message: `The project's advice on ${action}.txt.`,
    must_match: [`touch ${action}.txt`],
    must_not_match: ["touch other.txt"],
  }));
  const root = installedProject({ "harness/data/rules.jsonc": JSON.stringify({ version: 1, rules }) });
  const { results: [denied, asked, warned], told } = session(root, rules.map((rule) => shell(rule.must_match[0])));

  expect(expectRefused(root, denied, "rule_guard").note).toContain(rules[0].message);
  expect(expectRefused(root, asked, "rule_guard", "gate_ask").note).toContain(rules[1].message);
  expectRan(warned);
  expect(traced(root, "gate_advisory")).toMatchObject([{ hook: "rule_guard", target: "touch warn.txt" }]);
  expect(told).toMatch(/\[rule_guard\] .*"warn-rule".*The project's advice on warn.txt/);
  expect(git(root, "status", "--short")).toBe("?? warn.txt\n");
});

test("an ask outranks the allow list, and refuses where there is nobody to ask", () => {
  const root = withUnsavedWork(installedProject());
  git(root, "branch", "topic", git(root, "commit-tree", "-p", "HEAD", "-m", "Unmerged", "HEAD^{tree}").trim());
  const { results } = session(root, [shell("git restore src/app.ts"), shell("git branch -D topic")]);

  for (const result of results) expectRefused(root, result, "destructive_guard", "gate_ask");
  expect(traced(root, "gate_block")).toEqual([]);
  expect(hasUnsavedWork(root)).toBe(true);
  expect(git(root, "branch", "--list", "topic")).toContain("topic");
});

test("the Monitor tool is judged as a shell", () => {
  const root = withUnsavedWork(installedProject());
  // Monitor runs in the background, so the last call waits for it.
  const { results: [reset, ...others] } = session(root, [
    monitor("git reset --hard"),
    monitor("touch watched"),
    shell("for i in $(seq 300); do test -e watched && break; sleep 0.1; done"),
  ]);

  expect(expectRefused(root, reset, "destructive_guard").tool).toBe("Monitor");
  expect(hasUnsavedWork(root)).toBe(true);
  expectRan(...others);
  expect(read(root, "watched")).toBe("");
});
