/** When a loop or a recursion has no end but success, or gives up in silence. Each language describes them alike, from its tree. */
import { escapeRegExp } from "#kit/util/text.ts";
import type { Candidate } from "../audit/candidates.ts";
import { blanked, commentsIn } from "../languages/plain_code.ts";

export interface Condition {
  text: string;
  /** The variables, members and functions that it reads, as dotted names. */
  names: string[];
}

export interface Exit {
  /** It is taken when the attempt has thrown. */
  inHandler: boolean;
  /** The conditions under which it is taken, innermost first. */
  conditions: Condition[];
  /** It returns a value. */
  delivers: boolean;
  /** It lies in the `try`, or after it. */
  followsAttempt: boolean;
}

/** A piece of code that may run again and again. */
export interface Stretch {
  line: number;
  start: number;
  end: number;
  /** The function around it. */
  owner: string;
  /** What it calls, as dotted names. */
  calls: string[];
  /** What it counts up or down, adds to, or sets from a clock. */
  counters: string[];
  /** The errors that it catches or tells apart by name. */
  caught: string[];
}

export interface Loop extends Stretch {
  /** `endless`: only an exit ends it. `counted`: its head counts attempts. */
  kind: "endless" | "counted";
  head: Condition;
  catches: boolean;
  /** Its handler assigns something, so the next attempt is another. */
  adapts: boolean;
  /** Setting the flag that the loop's head tests is one too. */
  exits: Exit[];
  /** The conditions under which it starts over. */
  repeatsOn: Condition[];
  /** All that it assigns. */
  assigned: string[];
  /** Nothing comes after it in its function. */
  isLast: boolean;
}

/** A function's call of itself. `line` is the call's. */
export interface Recursion extends Stretch {
  inHandler: boolean;
  /** The conditions around the call, and all in the function. */
  conditions: Condition[];
  allConditions: Condition[];
  /** It passes on other work, or changes something first. */
  adapts: boolean;
}

/** Waiting for a person, a queue, the kernel or work under way, and looking for a free name, end by themselves or are meant not to. */
const WAITS_FOR_OTHERS =
  /(?:^|(?<!(?:model|llm|client|agent)\w*)[._])(?:\w*input|prompt|question|readline|getpass|getkey|getw?ch|get_wch|ask|confirm|accept|locking|flock|recv\w*|yield|shield|mk\w*temp|urandom|token_hex)$/i;
const STEERS =
  /^E(?:INTR|AGAIN|EXIST|WOULDBLOCK)$|BlockingIO|FileExists|Interrupt|Want(?:Read|Write)|^(?:Empty|Full|Stop\w*Iteration|KeyError|IndexError)$/;
const USES_UP = /(?:^|\.)(?:shift|pop|popleft|next|throwIfAborted)$/;
const ENDS_IT =
  /(?:^|\.)(?:now|time|monotonic|perf_counter|getTime|hrtime)$|deadline|elapsed|abort|cancel|expired|stop(?!_?reason)|shut|closed|destroyed|disposed|tried|attempted|fallback_?used/i;
const SLEEPS = /(?:^|[._])(?:sleep|delay|wait|pause|setTimeout|backoff)\w*$/i;
const MEANT_TO_LAST = /reconnect|listen|watch|heart_?beat|keep_?alive|forever|daemon|supervis|monitor/i;
const SUCCESS =
  /\.ok\b|succe|\b(?:pass(?:ed|es)?|approved|valid|is_?valid)\b|(?:status_?(?:code)?|returncode|exit_?code)\s*(?:===?\s*(?:200|0)|!==?\s*(?:429|5\d\d)|<\s*[345]00)\b/i;
export const FAILURE =
  /(?:status|code)\w*\s*(?:===?\s*(?:429|5\d\d)|>=\s*[45]00|!==?\s*200|in\s*[([{]\s*(?:429|5\d\d))|(?:!|not )[\w.]*\.(?:ok|success)\b|\b429\b|rate_?limit/i;
const FINISHED = /(?:status|state)\W*\s*===?\s*["'](?:complete|done|finished|ready|succe)/i;
const CALLS_MODEL =
  /(?:messages|completions|responses|ChatCompletion)\.a?(?:create|stream)$|generate_?(?:content|text)|(?:llm|model)\w*\.(?:a?invoke|chat|complete|generate)$|(?:call|ask|query)_?(?:llm|model|claude|gpt)|(?:^|\.)a?completion$/i;

const isAmong = (name: string, names: string[]): boolean =>
  names.some((each) => name === each || name.startsWith(`${each}.`));

function isBounded({ calls, counters, caught }: Stretch, conditions: Condition[]): boolean {
  return calls.some((name) => WAITS_FOR_OTHERS.test(name) || USES_UP.test(name)) ||
    caught.some((name) => STEERS.test(name)) ||
    conditions.some(({ names }) => names.some((name) => isAmong(name, counters) || ENDS_IT.test(name)));
}

/** What is wrong with a loop that only its exits can end. */
function endlessness(loop: Loop): string | undefined {
  const { catches, exits, calls, repeatsOn, head } = loop;
  const [wins, gives] = [false, true].map((inHandler) => exits.filter((each) => each.inHandler === inHandler));
  const conditions = [head, ...repeatsOn, ...exits.flatMap((each) => each.conditions)];
  const sleeps = calls.some((name) => SLEEPS.test(name));
  if (isBounded(loop, conditions)) return;
  if (
    calls.some((name) => CALLS_MODEL.test(name)) &&
    conditions.some(({ text }) => /tool|function_call|stop_reason|finish_reason/i.test(text))
  ) {
    return "calls the model for as long as it asks for tools: nothing counts the turns";
  }
  const forEver = "retries for ever: nothing counts the attempts or watches the time";
  if (FAILURE.test(head.text) && loop.kind === "endless") return forEver;
  if (
    wins.length && repeatsOn.some(({ text }) => FAILURE.test(text)) &&
    wins.every(({ conditions }) => conditions.every(({ text }) => SUCCESS.test(text)))
  ) return forEver;
  // A loop that changes something after a failure, and does not wait, is a search.
  if (
    !wins.length || (loop.adapts && !sleeps) || gives.some(({ conditions }) => !conditions.length) ||
    (gives.length && !sleeps)
  ) return;
  if (sleeps && exits.every(({ conditions }) => conditions.length === 1 && FINISHED.test(conditions[0].text))) {
    return "polls for ever: a job that fails or hangs never ends it";
  }
  const isRetry = wins.every(({ conditions, followsAttempt }) =>
    conditions.length
      ? conditions.every(({ text }) => SUCCESS.test(text)) && (catches || sleeps || /retr|attempt/i.test(loop.owner))
      : catches && followsAttempt
  );
  return isRetry ? forEver : undefined;
}

/** Whether a count is handed to a function of the file that may throw. */
function handsOnCount(code: string, counters: string[], whole: string): boolean {
  return [...code.matchAll(/(\w+)\(([^()]*)\)/g)].some(([, name, given]) =>
    given.split(/[\s,=]+/).some((each) => counters.includes(each)) &&
    new RegExp(`^( *)(?:\\w+ )*${name}\\b.*[:{]\\n(?:\\1\\s.*\\n|\\n)*?\\1\\s.*\\b(?:raise|throw)\\b`, "m").test(whole)
  );
}

/** The second method reads the file as text: for a word that this is meant, and for a caller or a decorator that sets a limit. */
function nothingLimits(file: string, text: string, { start, end, owner, counters }: Stretch): boolean {
  const [own, name] = [text.slice(start, end), escapeRegExp(owner)];
  const notes = commentsIn(text.slice(Math.max(text.lastIndexOf("\n\n", start), 0), end), file).join("\n");
  const doc = new RegExp(`def ${name}\\([^"]*"""[^]*?"""`).exec(text)?.[0].replace(/^[^"]*/, "") ?? "";
  return !/for ?ever|indefinitely|continuously|restarting|never gives? up|intentional/i.test(notes + doc) &&
    !handsOnCount(blanked(own, file), counters, text) &&
    !new RegExp(`(?:wait_for|[tT]imeout|race)\\([^;\\n]*\\b${name}\\b|@.*timeout.*\\n.*def ${name}\\b`).test(text) &&
    !/\bif\b[^\n{]*\b(?:attempts?|retries|tries)\b *[+-] *1\b[^\n{]*[<>=]|\w(?:[cC]heck|[eE]nsure)\w*(?:Limit|Budget|Deadline)/
      .test(blanked(own, file));
}

export function candidate(
  file: string,
  { line, owner }: Pick<Stretch, "line" | "owner">,
  what: string,
  recheck: () => boolean,
): Candidate {
  return {
    file,
    line,
    category: "unbounded-retry",
    severity: "High",
    title: `${owner} ${what}`,
    anchor: owner,
    method: "comments and callers",
    recheck,
  };
}

export function loopCandidates(file: string, text: string, loop: Loop): Candidate[] {
  const { kind, head, assigned, catches, exits, isLast } = loop;
  // A count that nothing advances is no count.
  const isStuck = kind === "counted" && head.names.length > 0 &&
    head.names.every((name) => !name.includes(".") && !isAmong(name, assigned) && !loop.calls.includes(name));
  const what = (kind === "endless" || isStuck) && !MEANT_TO_LAST.test(loop.owner) && endlessness(loop);
  if (what) return [candidate(file, loop, what, () => nothingLimits(file, text, loop))];
  const givesUpSilently = kind === "counted" && catches && isLast && exits.length > 0 &&
    exits.every(({ inHandler, delivers }) => !inHandler && delivers);
  if (!givesUpSilently) return [];
  const code = blanked(text.slice(loop.start, loop.end), file);
  const endsQuietly = (): boolean => !/\b(?:throw|raise|reject|exit)\b/.test(code) && /\b(?:catch|except)\b/.test(code);
  return [{
    ...candidate(file, loop, "returns nothing when its attempts run out, and tells its caller nothing", endsQuietly),
    category: "no-escalation-path",
    severity: "Medium",
    method: "plain text",
  }];
}

export function recursionCandidates(file: string, text: string, call: Recursion): Candidate[] {
  const sleeps = call.calls.some((name) => SLEEPS.test(name));
  const isOnFailure = call.conditions.some(({ text }) => FAILURE.test(text)) ||
    (call.inHandler && (sleeps || !call.conditions.length));
  if (!isOnFailure || call.adapts || isBounded(call, call.allConditions) || MEANT_TO_LAST.test(call.owner)) return [];
  return [
    candidate(file, call, "calls itself again on every failure, with no limit", () => nothingLimits(file, text, call)),
  ];
}
