import { expect, test } from "vitest";
import { shell, subagent } from "../support/host.ts";
import { claude, hostHome } from "../support/host_process.ts";
import { installedProject, launcher, write } from "../support/projects.ts";

test("the cost lens's totals are the host's own, subagents and a compaction included, and money needs prices", () => {
  const root = installedProject();
  const home = hostHome(root);
  const script = {
    MAIN: [{ tool: "Skill", input: { skill: "rig:test" } }, subagent("general-purpose", "SUB"), shell("ls")],
    SUB: [shell("ls"), shell("pwd")],
  };
  const ask = (...args) =>
    JSON.parse(
      claude([...args, "--output-format", "json", "--allowedTools", "Bash", "Agent", "Skill"], {
        cwd: root,
        home,
        script,
      }).stdout,
    );
  const lens = (...args) =>
    JSON.parse(
      launcher(root, ["analyze_telemetry", "--lens", "cost", "--format", "json", ...args], { env: { HOME: home } })
        .stdout,
    );
  const stated = ({ modelUsage }) =>
    Object.entries(modelUsage).map(([name, usage]) => ({ name, input: usage.inputTokens, output: usage.outputTokens }));
  const first = ask("-p", "Go.");
  const { by_model, by_subagent, by_skill, totals } = lens();
  expect(by_model).toMatchObject(stated(first));
  expect(by_subagent.find(({ name }) => name === "general-purpose").input).toBe(300);
  expect([by_skill[0].name, "money" in totals]).toEqual(["rig:test", false]);
  write(root, {
    "prices.json": JSON.stringify({
      per_million: { [by_model[0].name]: { input: 1e4, output: 0, cache_read: 0, cache_write: 0 } },
    }),
  });
  expect(lens("--prices", "prices.json").totals.money).toBe(totals.input / 100);
  const compacted = ask("-p", "/compact", "--resume", first.session_id);
  expect(lens().by_model).toMatchObject(stated(compacted));
  expect(lens().totals.input).toBeGreaterThan(totals.input);
});
