/** `#kit/judge.ts` under the names that version 0.1.0 gave it. */
export * from "../engine/judge.ts";
export { allowOnceCode as codeOf, type HookSet as Roster } from "../engine/judge.ts";
