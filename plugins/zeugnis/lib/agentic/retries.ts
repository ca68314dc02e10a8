/** When a loop is a retry without an end, or one that gives up in silence. Both languages describe their loops alike. */
import type { Candidate } from "../audit/audit.ts";
import { blanked } from "../languages/plain_code.ts";

export interface Exit {
  /** It is taken when the attempt has thrown. */
  inHandler: boolean;
  /** The conditions under which it is taken, innermost first. */
  conditions: string[];
  /** It returns a value. */
  delivers: boolean;
  /** It lies in the `try`, or after it. */
  followsAttempt: boolean;
}

export interface Loop {
  line: number;
  start: number;
  end: number;
  /** The function around it. */
  owner: string;
  /** `endless`: only an exit ends it. `counted`: its head counts attempts. */
  kind: "endless" | "counted";
  catches: boolean;
  /** Setting the flag that the loop's head tests is one too. */
  exits: Exit[];
  /** Nothing comes after it in its function. */
  isLast: boolean;
}

/** Waiting for a person, a queue or the kernel, and looking for a free name, end by themselves or are meant not to. */
const NOT_A_RETRY =
  /\b(?:input|prompt|question|readline|getpass|ask|accept|recv\w*|yield|random\w*|uuid\w*|urandom)\b|\bE(?:INTR|AGAIN|EXIST|WOULDBLOCK)\b|Interrupt|BlockingIO|FileExists|Want(?:Read|Write)|\b(?:Empty|Full|StopIteration|KeyError|IndexError|ValueError)\b/i;
const MEANT_TO_LAST = /reconnect|listen|watch|heart_?beat|keep_?alive|forever|daemon|supervis/i;
const BOUNDED =
  /[<>]=?\s*[\w.]*(?:max|limit|retries|attempts|tries|deadline|timeout|budget)|(?:attempt|retr|tries|count|remaining|left|elapsed|fail)\w*\)?\s*(?:[<>]|[=!]==?)|deadline|abort|cancel|\.shift\(|\.pop\(|\bnext\(/i;
const SUCCESS =
  /\.ok\b|succe|\b(?:pass(?:ed|es)?|approved|valid|is_?valid)\b|(?:status_?(?:code)?|returncode|exit_?code)\s*===?\s*(?:200|0)\b/i;
const SAYS_RETRY = /retr(?:y|ies)|attempt|again|backoff|\.ok\b|status_?(?:code)?\s*===?\s*200|\b(?:llm|agent|model)\b/i;

const isCounting = (condition: string): boolean =>
  /[<>]|attempt|retr|tries|time/i.test(condition.replace(/=>|status\w*\s*[<>]=?\s*\d+/gi, ""));

function isUnbounded({ catches, exits }: Loop, code: string, own: string): boolean {
  const wins = exits.filter(({ inHandler }) => !inHandler);
  if (!wins.length || NOT_A_RETRY.test(code) || /\bE(?:INTR|AGAIN|EXIST)\b/.test(own) || BOUNDED.test(code)) {
    return false;
  }
  if (exits.some(({ conditions }) => conditions.some(isCounting))) return false;
  // A loop that changes something after a failure, and neither waits nor speaks of retrying, is a search.
  const handling = code.split(/\b(?:catch|except)\b/).slice(1).join();
  if (/[\w\]] = (?!(?:true|e|err\w*)\b)/i.test(handling) && !/sleep|delay|\bwait|backoff|retr[yi]|attempt/i.test(own)) {
    return false;
  }
  const gives = exits.filter(({ inHandler }) => inHandler);
  if (
    gives.some(({ conditions }) => !conditions.length) || (gives.length && !/sleep|delay|\bwait|timeout/i.test(code))
  ) {
    return false;
  }
  return wins.every(({ conditions, followsAttempt }) =>
    conditions.length
      ? conditions.every((each) => SUCCESS.test(each)) && (catches || SAYS_RETRY.test(own))
      : catches && followsAttempt
  );
}

function givesUpSilently({ catches, exits, isLast }: Loop): boolean {
  return catches && isLast && exits.length > 0 && exits.every(({ inHandler, delivers }) => !inHandler && delivers);
}

export function candidate(
  file: string,
  { line, owner }: Pick<Loop, "line" | "owner">,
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
    recheck,
  };
}

export function loopCandidates(file: string, text: string, loop: Loop): Candidate[] {
  const own = text.slice(loop.start, loop.end);
  const code = blanked(own, file);
  const [head] = code.split("\n");
  if (loop.kind === "endless" && !MEANT_TO_LAST.test(loop.owner) && isUnbounded(loop, code, `${loop.owner} ${own}`)) {
    const noCounterStops = (): boolean =>
      /\bwhile\b|for\s*\([^;]*;\s*;|\bdo\b/.test(head) &&
      !/\bif\b[^\n{]*\b(?:attempts?|retries|tries|count)\b[^\n{]*[<>=]/i.test(code);
    return [candidate(file, loop, "retries for ever: nothing counts the attempts or watches the time", noCounterStops)];
  }
  if (loop.kind !== "counted" || !givesUpSilently(loop)) return [];
  const endsQuietly = (): boolean => !/\b(?:throw|raise|reject|exit)\b/.test(code) && /\b(?:catch|except)\b/.test(code);
  return [{
    ...candidate(file, loop, "returns nothing when its attempts run out, and tells its caller nothing", endsQuietly),
    category: "no-escalation-path",
    severity: "Medium",
  }];
}

/** A function that calls itself again when it fails, and has nothing that could stop it. */
export function recursionCandidates(file: string, at: Pick<Loop, "line" | "owner">, own: string): Candidate[] {
  const code = blanked(own, file);
  if (NOT_A_RETRY.test(code) || BOUNDED.test(code) || MEANT_TO_LAST.test(at.owner)) return [];
  const callsItself = (): boolean => code.slice(code.search(/\b(?:catch|except)\b/)).includes(`${at.owner}(`);
  return [candidate(file, at, "calls itself again on every failure, with no limit", callsItself)];
}
