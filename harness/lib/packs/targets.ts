/** Whether what a command aims at is scratch or production, going by the names in it. */
import { isKnown, matcher, type Run } from "#kit/activity.ts";
import { isScratch } from "#kit/fs/real_path.ts";
import type { Call } from "#kit/hook.ts";
import { type PlacedRun, startersOf } from "./runs.ts";
import { packSettings } from "./settings.ts";

export interface Aim {
  /** Where it acts: hosts, contexts, profiles, databases, and the variables that hold them. */
  context: string[];
  /** What it deletes there. */
  objects: string[];
}

/** `production` holds the name that has matched. */
export type Standing = { production: string } | "scratch" | undefined;

const THROWAWAY =
  /(?:^|[_.-])(?:tests?|testing|testdb|unittest|e2e|tmp|temp|scratch)(?:$|[_.\d-])|[a-z]Tests?$|^Test[A-Z]|^mktemp\./;
const LIVE = /(?:^|[_.-])(?:prod|production|prd|live)(?:$|[_.\d-])/i;
const DATABASE_FILE = /^(?:file|sqlite):|\.(?:db3?|sqlite3?|duckdb)$/;
/** A dump that is loaded, a log, or a server's socket says nothing about the database. */
const OTHER_FILE = /\.(?:dump|sql|bak|archive|tar|t?gz|zst|[ct]sv|parquet|log|out|txt|sock)$/;
/** Their values name a person, a secret or a file of commands. */
const NO_TARGET = /^(?:-[Uuf]|--(?:user(?:name)?|pass(?:word)?|file|seeder|class|schema|name|path))$/;
const NAMES_TARGET =
  /(?:^|_)(?:ENV|ENVIRONMENT|STAGE|URL|URI|DSN|DB|DATABASE|NAME|HOST|MODULE|PROFILE|WORKSPACE|CONTEXT|PROJECT)$|^PG(?:DATABASE|HOST|SERVICE)$|^KUBECONFIG$/;

/** The names in a word. A URL gives its host and its path but not its login, and a file only its own name. */
function namesIn(word: string): string[] {
  const plain = word.replace(/\b(?:user(?:name)?|password)=\S*/g, "").replace(/(?<=:\/\/)[^/]*@|^[\w.-]+@/, "");
  const names = plain.split(plain.includes("://") ? /[\s=:/?&,;]+/ : /[\s=:,;]+/).map((name) =>
    name.replace(/.*\/(?=.)/, "")
  );
  return [...new Set([plain, ...names])].filter((name) => name && isKnown(name));
}

function ownWords(run: Run, ignored: string[]): string[] {
  const words = run.args.flatMap((arg, at) => {
    if (ignored.some((text) => arg.endsWith(text)) || NO_TARGET.test(run.args[at - 1] ?? "")) return [];
    const [name, value] = arg.split(/=(.*)/s);
    return arg[0] !== "-" ? arg : value === undefined || NO_TARGET.test(name) ? [] : value;
  });
  const variables = (run.builtFrom ?? []).flatMap((source) => "variable" in source ? source.variable : []);
  const settings = Object.entries(run.env).flatMap(([name, value]) => NAMES_TARGET.test(name) ? value : []);
  return [...words, ...variables.filter((name) => NAMES_TARGET.test(name)), ...settings];
}

/** `ignored` are arguments that say nothing about the target, such as its verbs and its SQL. */
export function aimOf({ run, place }: PlacedRun, objects: string[], ignored: string[]): Aim {
  // A starter's own options count, as in `dotenv -e .env.test --` and `kubectl -n prod exec`.
  const ofStarters = startersOf(run).flatMap(({ args }) =>
    args.filter((arg, at) =>
      /^--?(?:e|n|a|p|app|env|env-file|context|namespace)$/.test(args[at - 1]) && !run.args.includes(arg)
    )
  );
  const where = place && (place.kind === "host" || place.kind === "container") ? [place.name] : [];
  const own = ownWords(run, ignored.filter(Boolean)).filter((word) => !objects.includes(word));
  return { context: [...own, ...ofStarters, ...where], objects };
}

/** With `trustsNames`, a database that is in memory, in a temp folder or named as a test's own is scratch too. */
export function standingOf({ context, objects }: Aim, call: Call, trustsNames: boolean): Standing {
  const settings = call.settings(packSettings);
  const among = (patterns: string[] = []) => {
    const tests = patterns.map((pattern) => matcher(pattern.trim(), true));
    return (word: string): string | undefined => namesIn(word).find((name) => tests.some((test) => test(name)));
  };
  const words = [...context, ...objects];
  const production = words.map(among(settings.production)).find(Boolean);
  if (production) return { production };
  const covers = (test: (word: string) => unknown): boolean =>
    context.some(test) || (objects.length > 0 && objects.every(test));
  if (covers(among(settings.scratch))) return "scratch";
  if (!trustsNames || words.flatMap(namesIn).some((name) => LIVE.test(name))) return undefined;
  const isTestName = (name: string): boolean =>
    !/[\s/:=]/.test(name) && !OTHER_FILE.test(name) && (THROWAWAY.test(name) || THROWAWAY.test(name.toLowerCase()));
  const isThrowaway = (word: string): boolean =>
    isScratch(word.replace(/^(?:file|sqlite):\/*(?=\/)/, ""), call.env)
      ? DATABASE_FILE.test(word)
      : /:memory:|mode=memory|:h2:mem:/.test(word) || namesIn(word).some(isTestName);
  return covers(isThrowaway) ? "scratch" : undefined;
}
