/** `#kit/verdict.ts` with all that it exported in version 0.1.0. */
export * from "../engine/verdict.ts";
export type { Effect } from "../engine/decision.ts";
