/** All that infra_guard judges by. It is loaded only for a call that may concern it. */
import type { Call, Verdict } from "#kit/hook.ts";
import type { Family } from "../packs/family.ts";
import { judgeRuns, named, verdictOn } from "../packs/judge.ts";
import { isAmong, nameOf, type PlacedRun } from "../packs/runs.ts";
import { aimOfTool, isRehearsal, textsIn, toolNames } from "../packs/tool_calls.ts";
import { ANY_PROGRAM, CLOUDS } from "./clouds.ts";
import { CONTAINERS } from "./containers.ts";
import { DATA } from "./data.ts";
import { FORGES } from "./forges.ts";
import { PROVISIONING } from "./provisioning.ts";
import { SYSTEM } from "./system.ts";

export const INFRA: Family = [...CONTAINERS, ...PROVISIONING, ...CLOUDS, ...FORGES];
const LISTED: Family = [...INFRA, ...DATA, ...SYSTEM];

const VERB = "(?:delete|destroy|terminate|remove|uninstall|purge|prune)";
const THING =
  "(?:repo|repository|repositories|project|organi[sz]ation|release|secret|branch_protection|ruleset|bucket|cluster|volume|" +
  "namespace|stack|instance|server|droplet|app|application|service|site|deployment|environment|resource|resource_group|" +
  "function|worker|zone|domain|workspace|helm_chart|kubectl|helm|terraform|pulumi)s?";
const DELETES = new RegExp(`(?:^|_)(?:${VERB}_(?:all_|[a-z\\d]+_(?!from_))?${THING}|${THING}_${VERB})$`);
/** On other servers these are labels and local things. */
const ON_A_FORGE = /(?:^|_)delete_(?:branch|tag|ref)$/;

export function judgeCommands(due: PlacedRun[], runs: PlacedRun[], call: Call): Verdict[] {
  return due.flatMap((placed) => {
    const name = nameOf(placed.run);
    return LISTED.some(({ programs }) => isAmong(programs, name))
      ? judgeRuns(INFRA, [placed], runs, call)
      : judgeRuns([{ ...ANY_PROGRAM, programs: name }], [placed], runs, call, { trustsNames: true });
  });
}

export function judgeTool(call: Call): Verdict | undefined {
  const { action, server } = toolNames(call);
  const isPod = textsIn(call.input).some(([key, text]) =>
    /^(?:kind|resource_?type)$/i.test(key) && /^(?:pod|job)s?$/i.test(text)
  );
  const deletes = (DELETES.test(action) && !isPod && !/(?:^|_)from_/.test(action)) ||
    (ON_A_FORGE.test(action) && /git(?:hub|lab|ea)|neon|supabase/.test(server));
  const exposes = /(?:^|_)(?:update|edit)_repo(?:sitory)?$/.test(action) &&
    (call.input.private === false || !!call.input.visibility);
  if ((!deletes && !exposes) || isRehearsal(call)) return undefined;
  const what = deletes
    ? "would delete something that is hosted, with any data in it"
    : "would change who can see the repository";
  const loss = { rule: "infra-tool", what, instead: "Look at it first, and tell the user what would change." };
  return verdictOn(`The tool ${named(call.tool)}`, loss, aimOfTool(call), call, {});
}
