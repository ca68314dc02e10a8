/**
 * Cuts off work that cannot be interrupted otherwise, such as a regular expression that backtracks.
 *
 * ```ts
 * finishesWithin(20, () => /(a+)+$/.test(`${"a".repeat(60)}b`)); // false
 * ```
 */
import { runInThisContext } from "node:vm";

const SLOT = "riegel.timedWork";

export function finishesWithin(ms: number, work: () => unknown): boolean {
  // A context of its own would cost a millisecond, so the script finds its work on the global object.
  Object.assign(globalThis, { [Symbol.for(SLOT)]: work });
  try {
    runInThisContext(`globalThis[Symbol.for("${SLOT}")]()`, { timeout: ms });
    return true;
  } catch (error) {
    if ((error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return false;
    throw error;
  }
}
