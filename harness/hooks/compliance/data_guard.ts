/**
 * Asks before a command or an MCP tool destroys the data in a database, a search index or a queue. Test databases pass,
 * as does SQL that cannot be known. The commands behind each rule are in `lib/families/`.
 */
import { compliance, type Rule, runIfMain } from "#kit/hook.ts";
import { type Index, isIndexed, placedRuns } from "../../lib/packs/runs.ts";
import { shellOf } from "../../lib/packs/tool_calls.ts";

const RULES: Rule[] = [
  {
    id: "sql-drop",
    purpose: "Asks before SQL drops a database, a table or a column.",
    stops: ["psql shop -c 'DROP TABLE users'"],
    passes: ["psql shop_test -c 'DROP TABLE users'"],
  },
  {
    id: "sql-all-rows",
    purpose: "Asks before SQL truncates a table, or deletes or updates with no WHERE.",
    stops: ["mysql shop -e 'DELETE FROM orders'"],
    passes: ["mysql shop -e 'DELETE FROM orders WHERE id = 7'"],
  },
  {
    id: "drop-database",
    purpose: "Asks before a database's own tools drop it or restore over it.",
    stops: ["dropdb shop", "bq rm -r acme:sales"],
    passes: ["dropdb shop_test"],
  },
  {
    id: "reset-database",
    purpose: "Asks before an ORM or a migration tool resets the database or undoes every migration.",
    stops: ["npx prisma migrate reset --force", "php artisan migrate:fresh"],
    passes: ["RAILS_ENV=test bin/rails db:reset"],
  },
  {
    id: "wipe-in-code",
    purpose: "Asks before a one-liner or a framework's console empties a table.",
    stops: ["bin/rails runner 'User.delete_all'"],
    passes: ["bin/rails runner 'puts User.count'"],
  },
  {
    id: "drop-collection",
    purpose: "Asks before a document store's database or collection is dropped or emptied.",
    stops: ["mongosh shop --eval 'db.orders.drop()'"],
    passes: ["mongosh shop --eval 'db.orders.deleteMany({ id: 7 })'"],
  },
  {
    id: "flush-store",
    purpose: "Asks before every key of Redis or its like is deleted.",
    stops: ["redis-cli flushall"],
    passes: ["redis-cli get flushall"],
  },
  {
    id: "delete-index",
    purpose: "Asks before a search index is deleted or emptied.",
    stops: ["curl -X DELETE localhost:9200/products"],
    passes: ["curl -X DELETE localhost:9200/products/_doc/7"],
  },
  {
    id: "purge-queue",
    purpose: "Asks before a queue or a topic is purged or deleted.",
    stops: ["rabbitmqctl purge_queue billing"],
    passes: ["rabbitmqctl list_queues"],
  },
  {
    id: "data-tool",
    purpose: "Asks before an MCP tool drops or empties a database, a table or a collection.",
    stops: [{ scenario: "drop-collection by MCP" }],
    passes: [{ scenario: "a SELECT by MCP" }],
  },
];

const WIPES = /drop|delete|destroy|truncate|flush|clearObjects|force|update /i;

const PROGRAMS: Index = {
  [
    "psql pgcli usql vsql mysql mariadb mycli mysqlsh sqlite3 sqlite litecli duckdb sqlcmd osql sqlplus clickhouse " +
    "clickhouse-client cqlsh cockroach trino presto spark-sql hive beeline snowsql snow influx bq turso wrangler heroku " +
    "dropdb pg_dropcluster mysqladmin mariadb-admin pg_restore wp drush prisma drizzle-kit sequelize knex typeorm " +
    "typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm ace payload db-migrate graphile-migrate supabase manage " +
    "django-admin django alembic flask rails rake hanami artisan console symfony doctrine phinx dotnet-ef flyway " +
    "liquibase diesel sqlx goose dbmate migrate atlas mongosh mongo mongorestore mongoimport firebase cypher-shell redis " +
    "valkey keydb etcdctl consul algolia kafka-topics kafka-delete-records kafka-consumer-groups rpk kaf confluent " +
    "rabbitmqctl rabbitmqadmin rabbitmq-queues rabbitmq-streams nats pulsar-admin celery pg_resetwal pg_archivecleanup " +
    "pg_recvlogical pg_receivewal dropuser nodetool neo4j-admin"
  ]: true,
  "npm pnpm yarn bun make just task": /^db[:_-]|[:_-]db$/,
  "python ruby php node tsx bun deno": ({ code }) => !!code && WIPES.test(code),
  "mvn mvnw gradle gradlew": /flyway|dropAll/,
  "curl wget http https xh": /DELETE|delete/,
  mix: /^(?:ecto\.|ash\.|run$)/,
  dotnet: /^ef$/,
  aws: /^--(?:sql|query-string)/,
};

export const hook = compliance({
  purpose: "Asks before the data in a database, a search index or a queue is destroyed.",
  rules: RULES,
  on: { PreToolUse: ["shell", "mcp"] },
  async judge(call) {
    const runs = placedRuns(shellOf(call));
    const due = runs.filter(({ run }) => isIndexed(PROGRAMS, run));
    const isDue = call.kind === "mcp" &&
      /drop|delete|truncate|update|purge|reset|wipe|clear|flush|replace/i.test(call.tool + JSON.stringify(call.input));
    if (due.length === 0 && !isDue) return;
    const { judgeCommands, judgeTool } = await import("../../lib/families/data.ts");
    return [...judgeCommands(due, runs, call), ...[isDue && judgeTool(call) || []].flat()];
  },
});

runIfMain(import.meta, hook);
