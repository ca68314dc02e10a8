/** All that data_guard judges by. It is loaded only for a call that may concern it. */
import type { Call, Verdict } from "#kit/hook.ts";
import type { Family } from "../packs/family.ts";
import { judgeRuns, named, verdictOn } from "../packs/judge.ts";
import type { PlacedRun } from "../packs/runs.ts";
import { aimOfTool, isRehearsal, textsIn, toolNames } from "../packs/tool_calls.ts";
import { DATABASES, LOOK_AT_ROWS, sqlFinding } from "./databases.ts";
import { MIGRATIONS } from "./migrations.ts";
import { sqlLosses } from "./sql.ts";
import { STORES } from "./stores.ts";

export const DATA: Family = [...DATABASES, ...MIGRATIONS, ...STORES];

const HOW = { trustsNames: true };
const RUNS_SQL =
  /sql|postgres|maria|supabase|neon|database|snowflake|bigquery|clickhouse|duck|turso|(?:^|_)(?:db|pg|d1)(?:_|$)/;
const ONLY_TALKS = /(?:^|_)(?:search|docs?|documentation|explain|analy[sz]e|validate|format|lint|generate)(?:_|$)/;
const DROPS =
  /(?:^|_)(?:(?:drop|delete|truncate|purge|reset|wipe|clear)_(?:all_)?(?:database|db|table|schema|collection|dataset|index|queue|topic|keyspace)s?|(?:database|table|collection|index|queue|topic)_(?:drop|delete|purge)|flush_?(?:all|db)|migrate_reset)$/;

export const judgeCommands = (due: PlacedRun[], runs: PlacedRun[], call: Call): Verdict[] =>
  judgeRuns(DATA, due, runs, call, HOW);

export function judgeTool(call: Call): Verdict | undefined {
  const { action, server } = toolNames(call);
  if (isRehearsal(call) || ONLY_TALKS.test(action)) return undefined;
  const isSql = (key: string): boolean =>
    /^sql/i.test(key) ||
    (/^(?:query|queries|statements?)$/i.test(key) &&
      (RUNS_SQL.test(`${server}_${action}`) || /^(?:execute|run|write)_|^query$/.test(action)));
  const sql = textsIn(call.input).filter(([key]) => isSql(key)).map(([, text]) => text).join("\n;\n");
  const found = sqlFinding(sqlLosses(sql, /mysql|maria/.test(server)));
  const isUnfiltered = /(?:^|_)(?:delete|update)_many$/.test(action) &&
    Object.keys(call.input.filter ?? {}).length === 0;
  const loss = found
    ? { rule: found.rule!, what: found.what!, instead: LOOK_AT_ROWS }
    : (DROPS.test(action) || isUnfiltered) &&
      {
        rule: "data-tool",
        what: "would delete or overwrite stored data as a whole",
        instead: "Look at what it holds and export it first.",
      };
  return loss ? verdictOn(`The tool ${named(call.tool)}`, loss, aimOfTool(call, found?.objects), call, HOW) : undefined;
}
