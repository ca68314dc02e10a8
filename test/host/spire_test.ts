import { cpSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { readFile, session, shell, subagent, writeFile } from "../support/host.ts";
import { claude, hostHome } from "../support/host_process.ts";
import { builtPlugin, newRepository, run, tempFolder, write } from "../support/projects.ts";

const AUTH = ".workpad/adepts/auth";
const ROSTER = "auth: Login flow: the chain | status";
const FILES = {
  [`${AUTH}/CLAUDE.md`]: "---\nsummary: Login flow: the chain\ncovers: [src]\n---\nINDEX-BODY\n",
  [`${AUTH}/handoff.md`]: "Stable.\n",
};

const inSpire = (root, calls, options) =>
  session(root, calls, { args: ["--plugin-dir", builtPlugin("spire")], ...options });

test("the injection needs no permission but the skill's own, and has a fallback", () => {
  const typed = { prompt: "/spire:adepts", allowed: ["Read"] };
  expect(inSpire(join(newRepository(undefined, FILES), "src"), [], typed).told).toContain(ROSTER);
  const root = newRepository(undefined, {
    ...FILES,
    ".claude/settings.json": '{ "disableSkillShellExecution": true }',
  });
  const { told, results } = inSpire(root, [shell(`node "${builtPlugin("spire")}/skills/adepts/roster.js"`)], typed);
  expect([told.split(ROSTER).length, results[0].text.includes(ROSTER)]).toEqual([2, true]);
});

test("a subagent can call the skill, and the adept starts with both skills filled in", () => {
  const agents = { CALLS: [{ tool: "Skill", input: { skill: "spire:adepts" } }], ADEPT: [] };
  const seen =
    inSpire(newRepository(undefined, FILES), [subagent("general-purpose", "CALLS"), subagent("spire:adept", "ADEPT")], {
      agents,
    }).agents;
  expect(seen.CALLS.told).toContain(ROSTER);
  expect(seen.ADEPT.told).toContain(ROSTER);
  expect(seen.ADEPT.told).toContain(".workpad (from .workpad)");
});

test("a domain's CLAUDE.md loads on a read beside it and not on a listing, and an edit names the adept once", () => {
  const root = newRepository(undefined, FILES);
  const { told } = inSpire(root, [shell(`ls ${AUTH}`), writeFile(`${root}/src/a.ts`), writeFile(`${root}/src/b.ts`)]);
  expect([told.includes("INDEX-BODY"), told.match(/The adept auth covers \S+/g)]).toEqual([false, [
    "The adept auth covers src/a.ts.",
  ]]);
  expect(inSpire(root, [readFile(`${root}/${AUTH}/handoff.md`)]).told).toContain("INDEX-BODY");
});

test("a copy that Claude Code has cached is current, until its source gains a skill", () => {
  const [market, home] = [tempFolder(), hostHome()];
  cpSync(builtPlugin("spire"), join(market, "spire"), { recursive: true });
  write(market, {
    ".claude-plugin/marketplace.json": JSON.stringify({
      name: "m",
      owner: { name: "m" },
      plugins: [{ name: "spire", source: "./spire" }],
    }),
  });
  for (const args of [["marketplace", "add", market], ["install", "spire@m"]]) {
    expect(claude(["plugin", ...args], { cwd: market, home }).status).toBe(0);
  }
  const lag = () =>
    run(process.execPath, [join(market, "spire/scripts/plugin_lag.js")], { env: { HOME: home } }).stdout;
  expect(lag()).toBe("spire@m: current\n");
  write(market, { "spire/skills/new/SKILL.md": "x" });
  expect(lag()).toContain("spire@m: lags; missing skills/new/SKILL.md");
});
