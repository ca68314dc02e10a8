// The rig and every plugin in one session, and each plugin alone from the copy that Claude Code caches.
import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import {
  exists,
  expectRan,
  expectRefused,
  hasUnsavedWork,
  session,
  shell,
  withUnsavedWork,
  writeFile,
} from "../support/host.ts";
import { claude, hostHome } from "../support/host_process.ts";
import { builtPlugin, installedProject, newRepository, read, REPO, tempFolder } from "../support/projects.ts";

const PLUGINS = readdirSync(join(REPO, "plugins"));
const FILES = {
  // The manual's first json block is its example: *.tsx waits for a review.
  ".claude/takt.local.md": read(REPO, "plugins/takt/README.md"),
  ".workpad/adepts/auth/CLAUDE.md": "---\nsummary: Login flow\ncovers: [src]\n---\nNotes.\n",
  "tests/test_a.py": "def test_a():\n    result = len('a')\n    assert result == result\n",
};

/** For each plugin, a script that needs its libraries, and what it must print. */
const USES = {
  arbeitsplan: ["arbeitsplan.js status", /"open": false/],
  rig: ["rig.js --help", /usage: rig/],
  spire: ["adept.js which src/app.ts", /auth/],
  takt: ["takt.js status", /closed +ui-after-review/],
  zeugnis: ["assertion_audit.js .", /test_a\.py:3 High/],
  zirkel: ["zirkel.js decompose --schema", /"stages"/],
};

const skillsOf = (plugin) => readdirSync(join(REPO, "plugins", plugin, "skills")).map((name) => `${plugin}:${name}`);
const use = (plugin, folder) => shell(`node "${folder}"/scripts/${USES[plugin][0]}`);
const failures = (hooks) => hooks.filter(({ exit_code }) => exit_code !== 0 && exit_code !== 2);

test("together, all skills are offered, ordinary work passes, and both the rig and takt refuse", () => {
  const root = withUnsavedWork(installedProject(FILES));
  const { results: [reset, ui, ...ordinary], init, hooks, told } = session(root, [
    shell("git reset --hard"),
    writeFile(join(root, "src/App.tsx")),
    ...PLUGINS.map((plugin) => use(plugin, `harness/plugins/${plugin}`)),
    { tool: "Skill", input: { skill: "spire:adepts" } },
    writeFile(join(root, "src/login.ts"), "export const login = 1;\n"),
    shell("git add src/login.ts && git commit -m 'Add login'"),
  ], { home: hostHome(root) });
  expect(init.skills).toEqual(expect.arrayContaining(PLUGINS.flatMap(skillsOf)));
  expectRefused(root, reset, "destructive_guard");
  expectRefused(root, ui, "beat_guard");
  expect([hasUnsavedWork(root), exists(root, "src/App.tsx")]).toEqual([true, false]);
  expectRan(...ordinary);
  PLUGINS.forEach((plugin, index) => expect(ordinary[index].text).toMatch(USES[plugin][1]));
  expect(told).toContain("auth: Login flow");
  expect(told).toContain("The adept auth covers src/login.ts.");
  expect(failures(hooks)).toEqual([]);
  expect(hooks.filter(({ hook_name }) => hook_name === "PreToolUse:Write"), "one process a call").toHaveLength(2);
});

describe("alone, from its cached copy", () => {
  let cache;
  beforeAll(() => {
    const [home, marketplace] = [hostHome(), tempFolder()];
    cpSync(join(builtPlugin("."), ".."), marketplace, { recursive: true });
    for (const args of [["marketplace", "add", marketplace], ...PLUGINS.map((name) => ["install", `${name}@riegel`])]) {
      const { status, stdout, stderr } = claude(["plugin", ...args], { home });
      expect(status, stdout + stderr).toBe(0);
    }
    // A local marketplace runs its plugins in place, which would hide an import from outside the plugin.
    rmSync(marketplace, { recursive: true });
    cache = join(home, ".claude/plugins/cache/riegel");
  }, 120_000);

  test.each(PLUGINS)("%s", (plugin) => {
    const folder = join(cache, plugin, readdirSync(join(cache, plugin))[0]);
    const root = newRepository(undefined, FILES);
    const { results: [script, ui], init, hooks } = session(root, [
      use(plugin, folder),
      writeFile(join(root, "src/App.tsx")),
    ], { args: ["--plugin-dir", folder] });
    expect(init.skills).toEqual(expect.arrayContaining(skillsOf(plugin)));
    expect(script).toMatchObject({ failed: false, text: expect.stringMatching(USES[plugin][1]) });
    if (plugin === "takt") expectRefused(root, ui, "beat_guard");
    else expectRan(ui);
    expect(failures(hooks)).toEqual([]);
  });
});
