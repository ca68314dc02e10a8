/** Document stores, caches, search indexes and queues. */
import { isKnown } from "#kit/activity.ts";
import { httpRequestOf, pathOfUrl } from "#kit/shell/programs/shipping/http.ts";
import { tokenize } from "#kit/shell/programs/snippet_tokens.ts";
import { type Family, type Finding, rows, type Use } from "../packs/family.ts";
import { named } from "../packs/judge.ts";
import { isRun, upstream } from "../packs/runs.ts";
import { scriptsOf } from "./scripts.ts";

const MONGO_WIPE = /\.(?:dropDatabase|drop)\(|\.(?:deleteMany|remove)\((?:\{\})?[,)]|\.updateMany\(\{\},/;

function inMongo(use: Use): Finding | undefined {
  const inline = use.options.values("--eval");
  const files = [...use.options.values("-f", "--file"), ...use.options.operands.filter((word) => word.endsWith(".js"))];
  const text = scriptsOf(use, inline, files).texts.join("\n");
  const code = tokenize(text, false, false).map((token) => token.kind === "string" ? '""' : token.text.trim()).join("");
  const databases = [...text.matchAll(/(?:getSiblingDB\(["']|^use )([\w-]+)/gm)].map(([, name]) => name);
  return MONGO_WIPE.test(code) ? { objects: databases, ignores: [...inline, ...files] } : undefined;
}

function inRedis(use: Use): Finding | boolean {
  const { run, words: { operands, mayBeValue } } = use;
  const lines = scriptsOf(use, [], []).texts.flatMap((text) => text.split("\n"));
  if (lines.some((line) => /^\s*flush(?:all|db)\b/i.test(line))) return true;
  const verb = operands.findIndex((word, at) => !mayBeValue(at) || /^(?:flush|del$|unlink$)/i.test(word));
  if (/^flush(?:all|db)$/i.test(operands[verb])) return true;
  const isListed = upstream(run.builtFrom).filter(isRun).some(({ args }) =>
    args.some((arg) => /^(?:--scan|keys)$/i.test(arg))
  );
  return /^(?:del|unlink)$/i.test(operands[verb]) && isListed;
}

const SEARCH_SERVER =
  /:(?:92\d\d|7700|8108|6333|8983|5984)\b|elastic|opensearch|meili|typesense|qdrant|solr|couch|\bes[._-]|\/\/search[.-]/i;
/** An index or a collection as a whole, or all of its documents. */
const WHOLE_INDEX = /^\/(?:(?:indexes|collections|_data_stream)\/)?(?:_all|[^/_][^/]*)(?:\/documents)?$/;

function inSearch({ run }: Use): Finding | undefined {
  const { method, urls = [], body = "" } = httpRequestOf(run) ?? {};
  const variables = (run.builtFrom ?? []).flatMap((source) => "variable" in source ? source.variable : []).join(" ");
  for (const url of urls.filter((each) => SEARCH_SERVER.test(isKnown(each) ? each : `${each} ${variables}`))) {
    const path = pathOfUrl(url.replace(/^\w+:\/\//, "")).replace(/^\/[^/]*/, "");
    const wipes = method === "DELETE" ? WHOLE_INDEX.test(path) : (path.endsWith("/_delete_by_query") &&
      (body.includes("match_all") || !/query|\bq=/.test(body + url.replace("_by_query", "")))) ||
      (path.endsWith("/update") && /delete.{0,20}\*:\*/s.test(body));
    const name = path.replace(/^\/(?:(?:indexes|collections|solr)\/)?|\/.*/g, "");
    if (wipes) return { what: `would delete all documents of ${named(name)}`, objects: [name], ignores: [url, body] };
  }
}

export const STORES: Family = [
  ...rows({
    rule: "drop-collection",
    what: "would drop a database or a collection, or change all of its documents",
    instead: "Count them with countDocuments() and run mongodump first, or narrow it with a filter.",
  }, {
    "mongosh mongo": { find: inMongo, valued: "--eval -f --file -u -p -h --host --port" },
    "mongorestore mongoimport": { forms: "--drop", valued: "-h" },
    firebase: "firestore:delete|database:remove|firestore:databases:delete",
    nodetool: "decommission|clearsnapshot|removenode|assassinate",
    "neo4j-admin": "--overwrite-destination",
    "cypher-shell": {
      find: ({ run }) =>
        [...run.args, run.stdin ?? ""].some((text) => /^\s*match\s*\(\w+\)\s*detach\s+delete/im.test(text)),
    },
  }),
  ...rows({
    rule: "flush-store",
    what: "would delete keys wholesale",
    instead: "See what is there with DBSIZE or --scan, and delete only the keys that you mean.",
  }, {
    "redis valkey keydb": {
      forms: "shutdown|SHUTDOWN nosave|NOSAVE",
      find: inRedis,
      valued: "-h -p -a -u -n -s --user --pass",
    },
    etcdctl: "del --prefix|--from-key",
    consul: "kv delete -recurse",
  }),
  ...rows({
    rule: "delete-index",
    what: "would delete a search index",
    instead: "Count its documents and take a snapshot first.",
  }, { "curl wget http https xh": { find: inSearch }, algolia: "indices|index delete|clear" }),
  ...rows({
    rule: "purge-queue",
    what: "would delete a queue or a topic, or the messages that wait in it",
    instead: "See first how many messages it holds, and who reads it.",
  }, {
    "kafka-topics": "--delete",
    "kafka-delete-records": "--offset-json-file",
    "kafka-consumer-groups": "--delete, --reset-offsets --execute",
    "rpk kaf confluent": "topic delete, kafka topic delete",
    rabbitmqctl: "purge_*|delete_*|reset|force_reset|forget_cluster_node",
    "rabbitmq-queues rabbitmq-streams": "delete_*",
    rabbitmqadmin: "purge|delete",
    nats: "stream|str|kv|object|consumer rm|del|delete|purge",
    "pulsar-admin": "topics|namespaces|tenants delete|delete-partitioned-topic|clear-backlog",
    celery: "purge",
    artisan: "queue:clear|queue:flush|horizon:clear",
  }),
];
