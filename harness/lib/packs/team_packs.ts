/** Judges by the rules in a team's own packs. */
import { matcher } from "#kit/activity.ts";
import { ask, type Call, deny, type Verdict, warn } from "#kit/hook.ts";
import type { Run } from "#kit/shell/model.ts";
import type { Family } from "./family.ts";
import { judgeRuns, named, verdictOn } from "./judge.ts";
import { nameOf, type PlacedRun } from "./runs.ts";
import { packSettings } from "./settings.ts";
import { aimOfTool, isRehearsal } from "./tool_calls.ts";

const ANSWERS = { ask, deny, warn };

export function judgePacks(rule: string, runs: PlacedRun[], call: Call): Verdict[] {
  return Object.entries(call.settings(packSettings).packs ?? {}).flatMap(([pack, rules]) =>
    rules.flatMap(({ id, commands = [], tools = [], dry_run = [], what, instead, action = "ask" }) => {
      const loss = {
        rule,
        what: what.trim().replace(/\.$/, ""),
        instead: `${instead.trim().replace(/[^.!?]$/, "$&.")} It is ${named(`${pack}/${id}`)} in the team's packs.`,
      };
      const family: Family = commands.map((command) => {
        const [programs, ...words] = command.trim().split(/\s+/);
        const names = programs.split("|").map((path) => nameOf({ path, program: path.replace(/.*\//, "") } as Run));
        return { ...loss, programs: names.join(" "), forms: words.join(" ") || "!--version", dry: dry_run.join(" ") };
      });
      const how = { answer: ANSWERS[action] };
      const isTool = call.kind === "mcp" && !isRehearsal(call) &&
        tools.some((pattern) => matcher(pattern.trim(), true)(call.tool));
      const byTool = isTool && verdictOn(`The tool ${named(call.tool)}`, loss, aimOfTool(call), call, how);
      return [...judgeRuns(family, runs, runs, call, how), ...byTool ? [byTool] : []];
    })
  );
}
