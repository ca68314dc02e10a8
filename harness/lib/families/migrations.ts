/** The verbs with which ORMs and migration tools drop a schema or undo every migration, and their calls in code. */
import { tokenize } from "#kit/shell/programs/snippet_tokens.ts";
import { type Family, type Finding, rows, type Use } from "../packs/family.ts";
import { named } from "../packs/judge.ts";
import { sqlFinding } from "./databases.ts";
import { sqlLosses } from "./sql.ts";

const RESET = {
  rule: "reset-database",
  what: "would drop the database's tables or empty them",
  instead: "Take a dump first, or add a new migration that keeps the data. A test database passes.",
};
const RAILS = ["drop", "drop:*", "reset", "reset:*", "purge", "purge:*", "setup", "schema:load", "structure:load"]
  .concat("migrate:reset", "truncate_all", "seed:replant").map((task) => `db:${task}`).join("|");
const TASKS = ["reset", "drop", "wipe", "nuke", "fresh", "destroy"]
  .flatMap((verb) => [":", "-", "_"].flatMap((mark) => [`db${mark}${verb}`, `${verb}${mark}db`])).join("|");

/** Calls that empty a table, as they read with their strings left out and no spaces. */
const WIPING_CALL = new RegExp([
  String.raw`\b[A-Z]\w*(?:\.all|\.unscoped)?\.(?:delete_all|destroy_all)\b`,
  String.raw`\.objects\.all\(\)\.delete\(\)|\.drop_all\(|\.query\(\w+\)\.delete\(\)|\b[A-Z]\w*\.query\.delete\(\)`,
  String
    .raw`\b[A-Z]\w*::(?:truncate|query\(\)->delete|dropAllTables|dropIfExists|drop)\(|::table\(""\)->(?:truncate|delete)\(`,
  String
    .raw`\.(?:deleteMany|delete_many)\((?:\{\})?\)|\.(?:dropDatabase|drop_database|flushall|flushdb|flushAll|flushDb|deleteIndex|clearObjects)\(`,
  String.raw`\.sync\(\{force:true|\bRepo\.delete_all\([A-Z][\w.]*\)`,
].join("|"));
const RUNS_SQL = /^(?:execute|executescript|exec|query|raw|run|statement|unprepared|text|sql|\$executeRaw(?:Unsafe)?)$/;

function inCode(code: string, hashComments: boolean): Finding | undefined {
  if (code.includes(":memory:")) return undefined;
  const tokens = tokenize(code, hashComments, false);
  const strings = tokens.filter(({ kind }) => kind === "string").map(({ text }) => text);
  const sql = tokens.filter(({ kind }, at) =>
    kind === "string" && tokens[at - 1]?.text === "(" && RUNS_SQL.test(tokens[at - 2]?.text)
  );
  const call = WIPING_CALL.exec(
    tokens.map(({ kind, text }) => kind === "string" ? '""' : text).join(" ").replace(/ (?!\w)|(?<!\w) /g, ""),
  );
  const found = call
    ? { what: `would empty a table or a database, by ${named(call[0])}` }
    : sqlFinding(sqlLosses(sql.map(({ text }) => text).join("\n;\n")));
  const databases = strings.filter((text) => /^\S+(?::\/\/\S+|\.(?:db|sqlite3?))$/.test(text));
  return found && { ...found, objects: [...found.objects ?? [], ...databases], ignores: [code] };
}

const inConsole = (when: string) => ({ match, run }: Use): Finding | undefined => {
  const code = [
    ...run.args.filter((arg) => /[(.:]/.test(arg)).map((arg) => arg.replace(/^--\w+=/, "")),
    run.stdin ?? "",
  ];
  return match(when) && code.map((each) => inCode(each, true)).find(Boolean);
};

/** A task that is named for a reset counts, unless its text was read and holds a tool that speaks for itself. */
function resetsByName({ run, runs, match }: Use): boolean {
  const starts = runs.filter((each) => each.run.parent === run).map((each) => each.run);
  const isOpaque = starts.every(({ program, path }) =>
    path.includes("/") || /^(?:node|tsx|ts-node|python3?|bun|sh|bash|db.*|.*db)$/.test(program)
  );
  return isOpaque && !!match(`${TASKS}, run ${TASKS}`);
}

export const MIGRATIONS: Family = [
  ...rows(RESET, {
    prisma: "migrate reset, db push --force-reset|--accept-data-loss",
    "drizzle-kit": "push|push:* --force",
    sequelize: "db:drop|db:migrate:undo:all|db:seed:undo:all",
    knex: "migrate:rollback --all",
    "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm": "schema:drop",
    "mikro-orm": "schema:drop|schema:fresh -r|--run, migration:fresh",
    "ace payload":
      "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate|migrate:fresh|migrate:reset|migrate:refresh",
    "db-migrate": "reset, db:drop",
    "graphile-migrate": "reset",
    supabase: "db reset",
    "manage django-admin django": "flush|reset_db|reset_schema, migrate * zero !--fake !--plan",
    alembic: { forms: "downgrade base|*:base", dry: "--sql" },
    flask: { forms: "db downgrade base", dry: "--sql" },
    "rails rake hanami": { forms: `+${RAILS}, +db:migrate +VERSION=0, db drop|reset`, dry: "-T -D -n --tasks" },
    artisan: { forms: "migrate:fresh|migrate:reset|migrate:refresh|db:wipe", dry: "--pretend" },
    "console symfony doctrine": {
      forms: "+doctrine:database:drop|doctrine:schema:drop|orm:schema-tool:drop|d:d:d|d:s:d -f|--force, " +
        "+doctrine:fixtures:load|d:f:l !--append, +doctrine:migrations:migrate +first|0",
      dry: "--dump-sql",
    },
    phinx: "rollback -t +0",
    mix: "+ecto.reset|ecto.drop|ash.reset, ecto.rollback --all",
    dotnet: "ef database drop, ef database update 0",
    "dotnet-ef": "database drop, database update 0",
    flyway: "+clean",
    liquibase: "+dropAll|drop-all",
    "mvn mvnw gradle gradlew": "+*flyway:clean|*flywayClean|*liquibase:dropAll|dropAll",
    "diesel sqlx": "database|db reset|drop, migration redo|revert --all",
    "goose dbmate migrate": "+drop|reset, +down -all, +down-to +0",
    atlas: "schema clean",
    "npm pnpm yarn bun make just task": { find: resetsByName, dry: "-n" },
  }),
  ...rows({ ...RESET, rule: "wipe-in-code" }, {
    "python ruby php": { find: ({ run }) => inCode(run.code ?? "", true) },
    "node tsx bun deno": { find: ({ run }) => inCode(run.code ?? "", false) },
    "rails manage django-admin django flask artisan mix": {
      find: inConsole("runner|r|console|c|shell|shell_plus|tinker|run"),
    },
  }),
];
