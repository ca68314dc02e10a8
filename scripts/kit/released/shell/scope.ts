/** `#kit/shell/scope.ts` under the names that version 0.1.0 gave it. */
export * from "../../shell/reader/scope.ts";
export { type ShellScope as Scope } from "../../shell/reader/scope.ts";
