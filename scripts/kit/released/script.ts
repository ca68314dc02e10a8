/** `#kit/script.ts` under the names that version 0.1.0 gave it. */
export * from "../cli/command.ts";
export { runScriptIfMain as runIfMain } from "../cli/command.ts";
