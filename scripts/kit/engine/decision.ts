/** What all hooks together have decided about one call. */

export const CODE_LENGTH = 8;

export interface Effect {
  /** Returns false when it has lost a race. */
  run(): boolean | void;
  undo?(): void;
  /** What to say when it fails or loses, which denies the call. Without this, a failure is only reported. */
  lost?: string;
  /** Its failure is traced, and the user is not told. */
  quiet?: boolean;
  /** It records what has happened already, so it runs even if the call is denied. */
  always?: boolean;
  /** The same effect as a line to append to a file among the records, so that a shell can carry it out. */
  asLine?(): { file: string; line: string } | undefined;
}

export type Action = "deny" | "ask" | "warn";

/** The strictest first. */
export const SEVERITY: Action[] = ["deny", "ask", "warn"];

export interface Objection {
  hook: string;
  /** The id of the rule that objects. A hook's failure has none. */
  rule?: string;
  action: Action;
  reason: string;
}

export interface Decision {
  outcome: Action | "pass";
  objections: Objection[];
  /** Objections that a human's grant has set aside. */
  overridden: Objection[];
  /** Rules that would have objected, had settings not switched them off. */
  silenced?: { hook: string; rule: string }[];
  failures: { hook: string; cause: string }[];
  /** Lines for the user. */
  notices: string[];
  effects: (Effect & { hook: string })[];
  /** The hooks that this call concerns, and whether each is switched off. */
  consulted: { hook: string; off: boolean }[];
  /** Identifies the call for `allow_once`; its start is the code. */
  fingerprint?: string;
}

export function noObjection(): Decision {
  return { outcome: "pass", objections: [], overridden: [], failures: [], notices: [], effects: [], consulted: [] };
}

export function outcomeOf(objections: Objection[]): Decision["outcome"] {
  return SEVERITY.find((action) => objections.some((objection) => objection.action === action)) ?? "pass";
}

export function allowOnceCode({ fingerprint }: Decision): string | undefined {
  return fingerprint?.slice(0, CODE_LENGTH);
}

/** The reason, with the id of its rule unless it says that itself. */
export function reasonWithRule({ rule, reason }: Pick<Objection, "rule" | "reason">): string {
  if (rule === undefined || reason.includes(`rule "${rule}"`)) return reason;
  // A reason that does not end as a sentence ends in a command, which must stay fit to be copied.
  return `${reason}${/[.!?]$/.test(reason) ? " " : "\n"}(rule: ${rule})`;
}
