/** The shape of destructive_guard's rules on git commands. */
import type { GitCall } from "#kit/git.ts";
import type { deny, Rule } from "#kit/hook.ts";

export interface GitRule extends Rule {
  verbs: string[];
  /** `calls` are all git commands of the same shell call. */
  applies(call: GitCall, calls: GitCall[]): boolean;
  answer: typeof deny;
  /** The reason goes on from the command with `what`, and ends with `instead`. */
  what: string;
  instead: string;
}

export const ASK_USER = "Ask the user whether it may go.";

export const forced = (call: GitCall): boolean => call.has("-f") || call.abbreviates("--force", 4);
