/** Relational databases and warehouses: the SQL that their clients are given, and their own tools. */
import { type Family, type Finding, type Loss, rows, type Use } from "../packs/family.ts";
import { named } from "../packs/judge.ts";
import { MAX_SCRIPT_MB, scriptsOf } from "./scripts.ts";
import { type SqlLoss, sqlLosses } from "./sql.ts";

const MAX_NAMED = 3;
export const LOOK_AT_ROWS = "Count the rows with a SELECT and take a dump first, or narrow it with a WHERE.";
const DUMP = "Take a dump first, or ask the user whether the data may go.";

/** A table that is named like a test's may hold real rows, so only its plainly temporary names count. */
export function sqlFinding(losses: SqlLoss[]): Finding | undefined {
  const real = losses.filter(({ objects }) => !objects.every((name) => /^_?te?mp[_.]|^pg_temp\.|_te?mp$/i.test(name)));
  if (real.length === 0) return undefined;
  const more = real.length > MAX_NAMED ? `, and ${real.length - MAX_NAMED} more` : "";
  const isWhole = real.every(({ what }) => /^drop the (?:database|schema|keyspace)/.test(what));
  return {
    rule: real[0].rule,
    what: `would ${real.slice(0, MAX_NAMED).map(({ what }) => named(what)).join(", and ")}${more}`,
    objects: isWhole ? real.flatMap(({ objects }) => objects) : [],
  };
}

interface Client {
  /** Options whose value is SQL, and those whose value is a file of it. */
  code?: string;
  files?: string;
  valued?: string;
  /** The operands from this one on are SQL. */
  from?: number;
  /** The forms in which it runs SQL, where it has other uses too. */
  when?: string;
  /** Forms in which it changes nothing that lasts. */
  except?: string;
}

function client({ code = "", files = "", valued = "", from, when, except }: Client): Partial<Loss> {
  const find = (use: Use): Finding | undefined => {
    if (when && !use.match(when)) return undefined;
    const { run: { args, program }, options } = use;
    // Some clients spell their long options with one dash.
    const given = (names: string): string[] => [
      ...options.values(...names.split(" ")),
      ...args.filter((_, at) => names.split(" ").includes(args[at - 1])),
    ];
    const inline = [...new Set([...given(code), ...from === undefined ? [] : options.operands.slice(from)])];
    const paths = [...new Set(given(files))];
    const { texts, unread } = scriptsOf(use, inline, paths);
    const ignores = [...inline, ...paths];
    const found = sqlFinding(sqlLosses(texts.join("\n;\n"), /^(?:my|maria)/.test(program)));
    if (found || !unread) return found && { ...found, ignores };
    return {
      ignores,
      isUnchecked: true,
      what: `runs ${use.call.show(unread)}, which is unchecked: it is unreadable or over ${MAX_SCRIPT_MB} MB`,
    };
  };
  return { valued: `${code} ${files} ${valued}`, except, find };
}

/** With no database named, these work in memory. */
function embedded(spec: Client): Partial<Loss> {
  const { find, ...rest } = client(spec);
  const inFile = (use: Use): Finding | undefined => {
    const [file] = use.options.operands;
    const found = file && find!(use) as Finding | undefined;
    return found ? { ...found, objects: [`file:${file}`] } : undefined;
  };
  return { ...rest, find: inFile };
}

export const DATABASES: Family = [
  ...rows({ rule: "sql-drop", what: "", instead: LOOK_AT_ROWS }, {
    "psql pgcli usql vsql": client({ code: "-c --command", files: "-f --file", valued: "-h -p -U -d -v -o -P -F" }),
    "mysql mariadb mycli mysqlsh": client({ code: "-e --execute", files: "--file", valued: "-h -u -P -D -S -p?" }),
    "sqlite3 sqlite litecli duckdb": embedded({ code: "-cmd -c -s", files: "-init", from: 1, except: "-readonly" }),
    "sqlcmd osql": client({ code: "-Q -q", files: "-i", valued: "-S -U -P -d -h" }),
    sqlplus: client({}),
    "clickhouse clickhouse-client": client({
      code: "-q --query",
      files: "--queries-file",
      valued: "-h",
      except: "local",
    }),
    "cqlsh cockroach trino presto spark-sql hive beeline": client({ code: "-e --execute", files: "-f --file" }),
    "snowsql snow": client({ code: "-q --query", files: "-f --filename", valued: "-h" }),
    influx: client({ code: "-execute" }),
    bq: client({ from: 1, when: "query" }),
    turso: client({ from: 3, when: "db shell" }),
    wrangler: client({ code: "--command", files: "--file", when: "d1 execute --remote" }),
    prisma: client({ files: "--file", when: "db execute" }),
    supabase: client({ from: 2, files: "-f --file", when: "db query" }),
    heroku: client({ code: "-c --command", files: "-f --file", when: "pg:psql|psql" }),
    "manage django-admin django rails": client({ code: "-c -e", when: "dbshell|dbconsole|db" }),
    console: client({ from: 1, when: "dbal:run-sql|doctrine:query:sql" }),
    "wp drush": client({ from: 1, when: "db query, sql:query|sql-query|sqlq" }),
    aws: client({ code: "--sql --query-string", when: "rds-data|redshift-data|athena" }),
  }),
  ...rows({ rule: "drop-database", what: "would delete a database or tables, with their data", instead: DUMP }, {
    "dropdb dropuser": { forms: "+*", valued: "-h -p -U" },
    "pg_dropcluster pg_resetwal pg_archivecleanup": { forms: "+*", dry: "-n" },
    "pg_recvlogical pg_receivewal": "--drop-slot",
    "mysqladmin mariadb-admin": { forms: "drop", valued: "-h -u -P -p?" },
    pg_restore: { forms: "-c|--clean -d|--dbname", valued: "-h -p -U -d -j -n -t -f -F" },
    bq: "rm, load --replace, query --replace",
    influx: "delete, bucket delete",
    wp: "db drop|reset|clean, site empty",
    drush: "sql:drop|sql-drop",
    snow: "object drop",
  }),
];
