/** `#kit/judge.ts` with all that it exported in version 0.1.0. */
export * from "../engine/judge.ts";
export type { HookSet as Roster } from "../engine/judge.ts";
export { type Action, allowOnceCode as codeOf, type Decision, type Objection, outcomeOf } from "../engine/decision.ts";
