/** `#kit/grants.ts` with all that it exported in version 0.1.0. */
export * from "../engine/grants.ts";
export { CODE_LENGTH } from "../engine/decision.ts";
