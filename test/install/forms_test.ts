import { appendFileSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { beforeAll, describe, expect, test } from "vitest";
import { bash, commit, git, installedProject, launcher, REPO, run, send, tempFolder } from "../support/projects.ts";
import { expectWorking, install, repositoryWith, snapshot, succeeds, verify } from "./support.ts";

const SCRIPTS = readdirSync(join(REPO, "harness/scripts")).filter((name) => !name.includes("_selftest"))
  .map((name) => name.replace(".ts", ""));

const roots = {};

beforeAll(() => {
  roots.built = installedProject();
  // The project's own TypeScript settings must not reach Riegel's files.
  roots.source = repositoryWith({
    "tsconfig.json": '{"extends": "./gone.json"}',
    "package.json": '{"type": "commonjs"}',
  });
  install(roots.source, "--source");
  commit(roots.source);
});

test.each([
  [bash("git reset --hard"), "deny"],
  [bash("cd src && sed -i s/a/b/ ../harness/data/rules.jsonc; cat ../.env; git commit -n"), "deny"],
  [bash("git branch -D $(cat stale.txt)"), "ask"],
  [bash("echo 'git reset --hard' > notes.txt"), undefined],
  [{ tool_name: "Write", tool_input: { file_path: "harness/riegel", content: "" } }, "deny"],
  ["{", "deny"],
])("both forms give the same verdict on %j", (payload, decision) => {
  const [built, source] = [roots.built, roots.source].map((root) => {
    const { status, decision, reason } = send(root, payload);
    return { status, decision, reason: reason.replace(/allow_once \w+/, "") };
  });
  expect(built.decision).toBe(decision);
  expect(source).toEqual(built);
});

describe.each(["built", "source"])("the %s form", (form) => {
  test("verifies, and every script answers --help", () => {
    expectWorking(roots[form]);
    const list = succeeds(launcher(roots[form], []));
    for (const name of SCRIPTS) {
      expect(list).toContain(`\n  ${name} `);
      expect(succeeds(launcher(roots[form], [name, "--help"]))).toContain(`\nusage: ${name}`);
    }
  });

  test("passes the scripts' selftests without touching the project", () => {
    const before = snapshot(roots[form]);
    // selftests_test.ts runs all of the source. These find their own install, and so could differ in a project.
    const names = form === "built" ? SCRIPTS : ["explain", "hooks", "repair", "verify_install"];
    const output = succeeds(run(process.execPath, ["harness/scripts/selftest.js", ...names], { cwd: roots[form] }));
    expect(output.match(/^ok /gm)).toHaveLength(names.length);
    expect(snapshot(roots[form])).toEqual(before);
  });
});

test("the launcher works through a link, from anywhere, and names the nearest script", () => {
  const link = join(tempFolder(), "riegel");
  symlinkSync(join(roots.built, "harness/riegel"), link);
  expect(run(link, ["verify_install"], { cwd: "/" }).stdout).toContain("OK");
  expect(run(link, ["explian"])).toMatchObject({ status: 2, stderr: expect.stringContaining('"explain"') });
});

test("the source form keeps its packages out of git, checks them, and blocks without them", () => {
  const root = roots.source;
  expect(git(root, "ls-files", "harness/node_modules")).toBe("");
  appendFileSync(join(root, "harness/node_modules/picomatch/index.js"), "\n");
  expect(verify(root).stdout).toContain("changed: harness/node_modules/picomatch");
  expect(launcher(root, ["repair"])).toMatchObject({ status: 1, stdout: expect.stringContaining("npm install") });
  rmSync(join(root, "harness/node_modules"), { recursive: true });
  for (const { stderr } of [send(root, bash("ls")), launcher(root, ["log"])]) {
    expect(stderr).toContain("npm install --prefix harness");
  }
  expect(send(root, bash("ls")).status).toBe(2);
});
