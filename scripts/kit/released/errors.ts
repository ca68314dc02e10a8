/** `#kit/errors.ts` under the names that version 0.1.0 gave it. */
export * from "../util/errors.ts";
export { errorCode as codeOf } from "../util/errors.ts";
