// Real sessions fire every telemetry hook.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shell, subagent, traced, writeFile } from "../support/host.ts";
import { claude, hostHome } from "../support/host_process.ts";
import { installedProject, launcher, read, REPO, write } from "../support/projects.ts";

test("each telemetry hook leaves its record, and none holds what was said", () => {
  const root = installedProject({
    "CLAUDE.md": "Hushed rules.\n",
    ".claude/skills/greet/SKILL.md": "---\nname: greet\ndescription: Greets.\n---\nHushed greeting.\n",
    "plans/one/plan.md": "---\nstatus: in_progress\n---\n## Phases\n- [x] Hushed\n- [ ] Next\n",
    "a.test.mjs": "",
  });
  const calls = [
    { tool: "Skill", input: { skill: "greet", args: "Hushed" } },
    shell("node --test a.test.mjs"),
    shell("harness/riegel log"),
    shell("echo Hushed > note.txt"),
    shell("echo Hushed; exit 3"),
    shell("git commit --no-verify"),
    subagent("general-purpose", "HELPER"),
    subagent("general-purpose", "BROKEN"),
    writeFile(join(root, "src/new.ts"), "// Hushed\n"),
  ];
  const home = hostHome(root);
  const agents = { HELPER: [{ say: "Hushed" }], BROKEN: [{ fail: 400 }] };
  for (const args of [["/greet Hushed"], ["/compact", "--continue"]]) {
    const permissions = ["--permission-mode", "default", "--allowedTools", "Bash", "Agent", "Skill"];
    const { status, stderr } = claude(["-p", ...args, ...permissions], {
      cwd: root,
      home,
      script: { MAIN: calls, ...agents },
    });
    expect(status, stderr).toBe(0);
  }

  const text = read(root, "state/telemetry/usage-000001.jsonl");
  const records = text.trim().split("\n").map((line) => JSON.parse(line));
  const of = (name) => records.filter(({ event }) => event === name);
  const hooks = readdirSync(join(REPO, "harness/hooks/telemetry")).filter((name) => !name.includes("_selftest"));
  expect(hooks.map((name) => name.slice(0, -3)).filter((name) => !of(name).length)).toEqual(["trace_seal"]);
  expect([text.includes("Hushed"), traced(root, "hook_failure")]).toEqual([false, []]);
  expect(of("skill_invocation")).toMatchObject([{ skill: "greet", via: "typed" }, { skill: "greet", via: "called" }]);
  expect(of("test_run")).toMatchObject([{ runner: "node --test", outcome: "passed", ms: expect.any(Number) }]);
  expect(of("subagent_outcome").map(({ outcome }) => outcome)).toEqual(["started", "success", "started", "api_error"]);
  expect(of("session_summary")[0]).toMatchObject({ requests: calls.length + 1, tools: { Bash: 5, Agent: 2 } });
  expect(Object.values(of("token_usage").find(({ agent }) => !agent).models)).toMatchObject([{ input_tokens: 1000 }]);

  const report = launcher(root, ["analyze_telemetry", "--json"], { env: { CLAUDE_CONFIG_DIR: join(home, ".claude") } });
  const lenses = Object.fromEntries(JSON.parse(report.stdout).lenses.map((each) => [each.lens, each]));
  expect(report.status, report.stdout).toBe(0);
  expect(lenses).toMatchObject({
    usage: { used: [{ skill: "greet", typed: 1, called: 1 }], never_used: expect.arrayContaining(["rig:plan"]) },
    session: { sessions: 1 },
    validate: { blocked: 1 },
    reliability: { subagents: [{ runs: 2, failed: 1 }] },
    memory: { instruction_files: [{ path: "CLAUDE.md", state: "current" }] },
  });
  expect(lenses.memory.not_measured.join()).not.toContain("adepts:");

  expect(launcher(root, ["verify_install", "--trace"]).stdout).toMatch(/trace OK: \d+ sealed bytes are unchanged\n/);
  const file = `state/trace/${readdirSync(join(root, "state/trace")).at(-1)}`;
  write(root, { [file]: read(root, file).replaceAll("gate_block", "gate_allow") });
  expect(launcher(root, ["verify_install", "--trace", "--strict"])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("changed after they were sealed"),
  });
});
