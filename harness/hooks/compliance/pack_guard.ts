/** Objects to the commands and MCP tools that a team's own packs of rules name. A program that cannot be known passes. */
import { compliance, type Rule, runIfMain } from "#kit/hook.ts";
import { nameOf, placedRuns } from "../../lib/packs/runs.ts";
import { packSettings } from "../../lib/packs/settings.ts";
import { shellOf } from "../../lib/packs/tool_calls.ts";

const TEAM_PACK: Rule = {
  id: "team-pack",
  purpose: "Objects to what a rule in packs.jsonc names, as that rule's action says.",
  stops: [{ scenario: "acmectl tenant delete north" }],
  passes: [{ scenario: "acmectl tenant delete north --plan" }],
};

export const hook = compliance({
  purpose: "Objects to the commands and MCP tools that the team's own packs name.",
  rules: [TEAM_PACK],
  on: { PreToolUse: ["shell", "mcp"] },
  async judge(call) {
    const rules = Object.values(call.settings(packSettings).packs ?? {}).flat();
    if (rules.length === 0) return;
    const runs = placedRuns(shellOf(call));
    const programs = rules.flatMap(({ commands = [] }) => commands.map((command) => command.trim().split(/\s/, 1)[0]))
      .join(" ");
    if (call.kind !== "mcp" && !runs.some(({ run }) => programs.includes(nameOf(run)))) return;
    return (await import("../../lib/packs/team_packs.ts")).judgePacks(TEAM_PACK.id, runs, call);
  },
});

runIfMain(import.meta, hook);
