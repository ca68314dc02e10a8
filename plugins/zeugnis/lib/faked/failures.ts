/** Failures that are hidden: swallowed, or answered with made-up data. */
import { type Candidate, checkFiles } from "../audit/candidates.ts";
import { isProduct } from "../languages/language.ts";
import { commentsIn } from "../languages/plain_code.ts";
import type { Repo } from "../languages/repo.ts";
import type { Handler, Shortcut, Value } from "./parts.ts";
import { handlersIn, shortcutsIn } from "./reading.ts";

/** Names as words, so that `saveUser` and `save_user` read alike. */
const inWords = (name: string): string =>
  name.replace(/([a-z\d])([A-Z])/g, "$1 $2").replace(/[\W_]+/g, " ").trim().toLowerCase();

/** Calls whose failure loses something. */
const STORES =
  /^(?:save|put|insert|upsert|update|create|commit|persist|store|write|dump|upload|post|patch|publish|send|charge|pay|refund|transfer|submit|execute|migrate|enqueue|delete|replace (?:one|many)|register|sync|apply|process|rename|move|seriali[sz]e)\b/;
const OPENS_TO_WRITE = /\bopen\((?:.*, *)?(?:mode=)?["'][wx][bt+]*["']/;
const IN_MEMORY =
  /create(?:Icons|Element|ObjectURL)$|(?:names|vars_?|dict|map|set|env|options|params|data|headers|result)s?\.(?:update|delete)$/i;
const FETCHES =
  /\b(?:fetch|axios|requests|httpx|urlopen|got|query|api|client|db|find (?:one|many|all)|completions?|generate)\b/;
/** Work that is worth a try and no more. */
const BEST_EFFORT =
  /\b(?:cache[ds]?|logs?|logger|audit|telemetry|usage|metrics?|analytics|track|trace|stats?|progress|notif\w+|(?:local|session) storage|clean ?(?:up)?|close|dispose|destroy|shutdown|stop|kill|teardown|te?mp|lock|rollback|std(?:out|err|in)|ws|socket|websocket|clipboard|heartbeat|ping|debug|try|safe|safely|maybe|optional|best effort|del|exit|history|cursor|terminal|event|status)\b/;
const MAY_FAIL =
  /best.effort|fire.and.forget|non.?(?:fatal|critical|blocking)|silently|never (?:raise|throw|fail|block)|telemetry|analytics|ignor\w+ (?:\w+ )?(?:error|fail)/i;
const CLAIMS_SUCCESS = /\b(?:ok|success|saved|sent)["']?\s*[:=]\s*true\b|\bstatus["']?\s*[:=]\s*["'](?:ok|success)/i;
const MADE_UP = /\b(?:mock(?:ed)?|fake|dummy|sample|demo|simulated?|synthetic|hard ?coded|made up|canned)\b/;
const ADMITS_FAILURE = /error|fail|unknown|unavailable|invalid|\bfalse\b|\b[45]\d\d\b|fallback|mock|estimated?\b/i;
const LACKS_ACCESS =
  /^(?:!|not )[\w.()"' ]*(?:key|token|client|credentials?|\.ok|configured|connected)\W*$|status(?:_code)? *(?:!==? *200|>= *400)/i;

function isMadeUp({ text, name = "", isConstant }: Value, comments: string): boolean {
  if (/^(?:null|undefined|None|true|false|True|False|\[\]|\{\}|""|''|0)$/.test(text)) return false;
  const saysSo =
    /\b(?:mock(?:ed)?|fake|dummy|sample|demo|simulated|synthetic|hard-?coded) (?:\w+ )?(?:data|results?|response|values?)/i
      .test(comments);
  // A class that stands in for a missing one is no data.
  return (MADE_UP.test(inWords(name)) && !/(?:^|\.)_?[A-Z][a-z]\w*$/.test(name)) ||
    /\bMath\.random\(\)(?!\.toString)|\brandom\.(?:uniform|randint|random|rand)\(/.test(text) ||
    (isConstant && /\b(?:(?:John|Jane) (?:Doe|Smith)|lorem ipsum)|@example\.com/i.test(text)) ||
    (saysSo && (isConstant || /^[[{]/.test(text)));
}

/** A record or a list with figures in it, where the attempt was to get the real ones. */
function looksMeasured({ text, isConstant }: Value, { calls }: Handler): boolean {
  const isRemote = calls.some(({ name }) => FETCHES.test(inWords(name)));
  const isData = /^[[{]/.test(text) && /:\s*(?:\d+\.\d*[1-9]|\d{2,})|^\[\s*\{/.test(text);
  return isRemote && isConstant && isData && !ADMITS_FAILURE.test(text) &&
    !/limit|size|max|timeout|port|version|page/i.test(text);
}

function fabricated(file: string, { owner, line, comments }: Handler | Shortcut, when: string): Candidate {
  return {
    file,
    line,
    category: "fabricated-fallback",
    severity: "High",
    title: `${owner} answers with made-up data when ${when}, and its caller cannot tell`,
    anchor: owner,
    method: "names and comments",
    // A function or a file that is named for it promises nothing else.
    recheck: () =>
      !MADE_UP.test(inWords(`${owner} ${file}`)) &&
      !/\b(?:random|uuid|id|jitter|silent|config|settings|defaults?)\b/.test(inWords(owner)) &&
      !/\bdefaults?\b/i.test(comments),
  };
}

/** The comments just above an attempt, and the first lines of its function. */
function wordsAround(file: string, text: string, { owner, attempt }: Handler): string {
  const before = text.slice(0, text.indexOf(attempt));
  const head = before.slice(Math.max(before.lastIndexOf(`${owner}(`), 0)).split("\n", 12).join("\n");
  return [...commentsIn(before.split("\n").slice(-5).join("\n"), file), /"""[^]*/.exec(head)?.[0]].join("\n");
}

function inHandler(file: string, text: string, handler: Handler): Candidate[] {
  const { owner, line, does, result, then, calls, comments, isBroad, isNested, attempt } = handler;
  if (handler.rethrows) return [];
  if (result && (isMadeUp(result, comments) || looksMeasured(result, handler))) {
    return [fabricated(file, handler, "its work fails")];
  }
  const isStore = ({ name }: Handler["calls"][number]): boolean =>
    STORES.test(inWords(name.split(".").at(-1)!)) && !IN_MEMORY.test(name);
  const stores = calls.filter(isStore);
  // Whatever fills a file that is open for writing is a write.
  if (!stores.length && OPENS_TO_WRITE.test(attempt)) {
    stores.push({ name: "writing the file", isStatement: calls.some(({ isStatement }) => isStatement) });
  }
  if (!isBroad || does === "more" || isNested) return [];
  const answer = (result ?? then)?.text ?? "";
  const claims = stores.length > 0 && !/\b(?:warning|failed)\b/i.test(answer) &&
    (CLAIMS_SUCCESS.test(answer) ||
      (/^true$/i.test(answer) && STORES.test(inWords(owner)) && !/\breturn false\b/i.test(attempt)));
  const returns = /\breturn +[^\s;]/.test(attempt);
  // With nothing after it, a function that was to return something returns nothing.
  const dropsAnswer = returns && handler.isLast && !comments &&
    (handler.promisesValue || !/^(?:try|maybe|safe|find|detect|is|has|read|get|parse|resolve)\b/.test(inWords(owner)));
  // What is left over after a failed removal is litter, and no loss.
  const dropsWrite = !returns && stores.some(({ name, isStatement }) => isStatement && !/(?:^|\.)_?delete/.test(name));
  const isLost = does === "nothing" && !result &&
    (dropsAnswer || handler.leavesUnset ? calls.length > 0 : dropsWrite);
  if (!claims && !isLost) return [];
  if (!stores.length) stores.push(calls[0]);
  return [{
    file,
    line,
    category: "swallowed-error",
    severity: claims ? "High" : "Medium",
    title: `${owner} ${claims ? "reports success" : "goes on in silence"} when ${stores[0].name} fails`,
    anchor: `${owner} ${stores[0].name}`,
    cause: `${file} ${stores[0].name}`,
    method: "names and comments",
    recheck: () =>
      !stores.every(({ name }) => BEST_EFFORT.test(inWords(`${owner} ${name}`))) &&
      !/exist|already|optional|best.effort|non.?(?:fatal|critical|blocking)|not critical|(?:don'?t|not|never) (?:fail|block|break)|fine|clean|\bok\b|expected|intention|nosec|noqa/i
        .test(comments) &&
      (claims || /^\W*$|\b(?:TODO|FIXME)\b/.test(comments) && !MAY_FAIL.test(wordsAround(file, text, handler))) &&
      !/\b(?:cache|te?mp)\b/.test(inWords(attempt)) && !/\b(?:ALTER|DROP|PRAGMA|ROLLBACK|CREATE)\b/.test(attempt),
  }];
}

export function hiddenFailures(repo: Repo): Promise<Candidate[]> {
  return checkFiles(repo, "failures", repo.sources("js", "py").filter(isProduct), async (file, text) => {
    const handlers = /\b(?:catch|except)\b/.test(text) ? await handlersIn(repo, file) : [];
    repo.count("error handlers", handlers.length);
    const shortcuts = /mock|fake|dummy|sample|demo|simulat|random/i.test(text) ? await shortcutsIn(repo, file) : [];
    return [
      ...handlers.flatMap((each) => inHandler(file, text, each)),
      ...shortcuts.filter(({ condition, result, comments }) =>
        LACKS_ACCESS.test(condition) && isMadeUp(result, comments)
      )
        .map((each) => fabricated(file, each, each.condition.slice(0, 60))),
    ];
  });
}
