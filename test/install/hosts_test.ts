// `install --hosts`, as far as it shows without starting a host.
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import {
  bash,
  commit,
  copyFolder,
  git,
  launcher,
  read,
  riegel,
  run,
  send,
  tempFolder,
  write,
} from "../support/projects.ts";
import { install, repositoryWith, snapshot, succeeds, verify } from "./support.ts";

const OWN = {
  ".codex/config.toml": '# Ours.\r\nmodel = "gpt-5.5"\r\n\r\n[features]\r\nweb_search = true\r\n',
  ".gemini/settings.json": '{\n  // Ours.\n  "ui": { "theme": "Dracula" }\n}\n',
  ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "./ours.sh" }]\n  }\n}\n',
  ".pre-commit-config.yaml": "exclude: ^vendor/\nrepos:\n  - repo: local # codespell\n",
  ".oxfmtrc.json": '{\n  "ignorePatterns": ["vendor"]\n}\n',
};

describe("for every host", () => {
  let template, before, said;
  beforeAll(() => {
    template = repositoryWith(OWN);
    before = snapshot(template);
    said = install(template, "--hosts", "claude,codex,gemini,copilot,opencode,cursor");
    commit(template);
  });
  const project = () => copyFolder(template, join(tempFolder(), "a project"));

  test("each is proved, the user is told of Codex's review, and uninstall restores the user's files", () => {
    expect(said.match(/stopped +git reset --hard, from/g)).toHaveLength(5);
    expect(said).toContain("Codex skips a hook until you have reviewed it");
    const root = project();
    succeeds(launcher(root, ["uninstall"]));
    expect(snapshot(root)).toEqual(before);
  });

  test("Codex's entries never change, as that would switch them off until they are reviewed again", () => {
    expect(createHash("sha256").update(read(template, ".codex/hooks.json")).digest("hex").slice(0, 16)).toBe(
      "7d7d7b1053fa29bf",
    );
  });

  test("an upgrade keeps the hosts, and a shorter list takes the others out", () => {
    const root = project();
    install(root);
    expect(git(root, "status", "--porcelain")).toBe("");
    install(root, "--hosts", "claude");
    for (const name of Object.keys(OWN).slice(0, 3)) expect(read(root, name)).toBe(OWN[name]);
    expect(git(root, "ls-files", "-d")).toMatch(/\.agents\/skills[^]*\.github\/hooks\/riegel\.json[^]*\.opencode/);
  });

  test.each([
    [".codex/config.toml", "[features]\nhooks = false\n"],
    [".codex/hooks.json", '{ "hooks": {} }'],
    [".gemini/settings.json", '{ "hooksConfig": { "enabled": false } }'],
    [".github/copilot/settings.json", '{ "disableAllHooks": true }'],
    [".github/hooks/riegel.json", "{"],
    [".opencode/plugins/riegel.js", "export const off = 1;"],
    [".cursor/hooks.json", '{ "version": 1, "hooks": {} }'],
  ])("switching off by %s is denied, and verify_install finds it", (name, content) => {
    const root = project();
    expect(send(root, { tool_name: "Write", tool_input: { file_path: join(root, name), content } }).decision).toBe(
      "deny",
    );
    write(root, { [name]: content });
    const { status, stdout, stderr } = verify(root);
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(name)]);
  });

  test("an agent may not start a host without hooks, but may change a harmless setting", () => {
    const root = project();
    for (const line of ["codex exec --disable hooks go", "opencode run --pure go", "gemini --skip-trust -p go"]) {
      expect(send(root, bash(line)).decision, line).toBe("deny");
    }
    const tool_input = { file_path: join(root, ".gemini/settings.json"), old_string: "Dracula", new_string: "Ayu" };
    expect(send(root, { tool_name: "Edit", tool_input }).stdout).toBe("");
  });

  test("Cursor always gets a verdict in its own form", () => {
    const root = project();
    const [{ command: line }] = JSON.parse(read(root, ".cursor/hooks.json")).hooks.preToolUse;
    const asks = (command) => {
      const payload = {
        cursor_version: "2",
        conversation_id: "c",
        workspace_roots: [root],
        cwd: "",
        tool_name: "Shell",
      };
      const input = JSON.stringify({ ...payload, tool_input: { command } });
      return JSON.parse(run("/bin/sh", ["-c", line], { cwd: root, input }).stdout);
    };
    expect(asks("ls")).toEqual({ permission: "allow" });
    expect(asks("cat .env")).toMatchObject({ permission: "deny", agent_message: expect.stringContaining(".env") });
  });

  test("a judge that hangs is given up before the host gives up", () => {
    const root = project();
    write(root, {
      "harness/hooks/dispatch.js": "setInterval(() => {}, 1000);",
      "harness/hooks/start.sh": read(root, "harness/hooks/start.sh").replace(/sleep (\d+)/, (_, seconds) => {
        expect(Number(seconds)).toBeLessThan(30);
        return "sleep 1";
      }),
    });
    const [{ hooks: [{ command, timeout }] }] = JSON.parse(read(root, ".codex/hooks.json")).hooks.PreToolUse;
    expect([timeout, JSON.parse(run("/bin/sh", ["-c", command], { cwd: root, input: "{}" }).stdout).decision])
      .toEqual([30, "block"]);
  });

  test("the linked skills name no variable of Claude Code's", () => {
    const names = readdirSync(join(template, ".agents/skills"));
    expect(names).toContain("rig-adopt");
    for (const name of names) {
      expect(read(template, `.agents/skills/${name}/SKILL.md`), name).not.toContain("CLAUDE_PLUGIN");
    }
  });

  test("a pull request shows only the settings, and the project's checkers stay out", () => {
    const marks = git(
      template,
      "check-attr",
      "linguist-generated",
      "gitlab-generated",
      "--",
      "harness/hooks/dispatch.js",
      "harness/data/rules.jsonc",
    );
    expect(marks.match(/\w+$/gm)).toEqual(["set", "set", "unset", "unset"]);
    expect(read(template, ".pre-commit-config.yaml")).toContain("exclude: ^harness/|^vendor/\n");
    expect(read(template, ".codespellrc")).toContain("skip = ./harness,harness/*");
    expect(JSON.parse(read(template, ".oxfmtrc.json")).ignorePatterns.slice(0, 2)).toEqual(["vendor", "/harness"]);
  });
});

test("without --hosts the others are named, and an ignored .claude/ gets its remedy", () => {
  const { stdout, stderr } = riegel(["install", repositoryWith({ "GEMINI.md": "", ".gitignore": ".claude/\n" })]);
  expect(stdout).toContain("There are signs of Gemini CLI here. To guard that too, install with --hosts claude,gemini");
  expect([stdout.includes("every clone"), stderr]).toEqual([
    false,
    expect.stringContaining("git add -f .claude/settings.json"),
  ]);
});

test("an unknown host changes nothing", () => {
  const root = repositoryWith();
  expect(riegel(["install", root, "--hosts", "codx"]).stderr).toContain('did you mean "codex"');
  expect(git(root, "status", "--porcelain")).toBe("");
});
