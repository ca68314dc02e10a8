/** What the checks for faked work know about code, in one form for every language. */

export interface Value {
  text: string;
  /** It is written out in full, with no name and no call. */
  isConstant: boolean;
  /** The variable that it is, or the function that gives it. */
  name?: string;
}

interface Place {
  /** The function around it. */
  owner: string;
  line: number;
  comments: string;
}

/** A `catch` or an `except`. */
export interface Handler extends Place {
  /** It takes every error. */
  isBroad: boolean;
  /** `nothing` and `logs` may end in a `return` of `result`. */
  does: "nothing" | "logs" | "more";
  rethrows: boolean;
  /** What it returns, or assigns in the place of the attempt's result. */
  result?: Value;
  /** What the function returns next, when the handler does not. */
  then?: Value;
  /** The calls of the attempt, as dotted names, and whether each one's result is left unused. */
  calls: { name: string; isStatement: boolean }[];
  /** The attempt, as it is written. */
  attempt: string;
  /** It lies in another handler, a `finally` or a loop. */
  isNested: boolean;
  /** What follows takes for granted a variable that only the attempt sets. */
  leavesUnset: boolean;
  /** Its function's type says that it returns a value. */
  promisesValue: boolean;
  /** Nothing comes after it in its function. */
  isLast: boolean;
}

/** An `if` that returns at once. */
export interface Shortcut extends Place {
  condition: string;
  result: Value;
  /** Otherwise the function ends in arithmetic. */
  computes: boolean;
}

export interface Routine extends Place {
  /** What it returns, if that is all that it does beside logging and waiting. */
  only?: Value;
  parameters: string[];
  /** It may be there to be overridden, or to fill a place in an interface. */
  isMethod: boolean;
  /** The comment or docstring that describes it. */
  doc: string;
  body: string;
}

export interface Reading {
  handlers(): Handler[];
  shortcuts(): Shortcut[];
  routines(): Routine[];
}

/** A call that only tells, or only waits. */
export const LOGGING =
  /(?:^|\.)_?(?:console|log|logger|logging|LOG|LOGGER|print|print_exc|debug|warn|warnings)(?:\.|$)/;
export const WAITING = /(?:^|\.)(?:sleep|delay|setTimeout)$/;

/** Whether a return type, as it is written, rules out returning nothing. */
export const isValueType = (type: string | undefined): boolean =>
  !!type && !/\b(?:None|Optional|NoReturn|Never|void|undefined|[aA]ny|unknown|object)\b|Generator|Iterator/.test(type);
