/** `#kit/script.ts` under the names that version 0.1.0 gave it. */
import { wholeNumber } from "../cli/arguments.ts";

export * from "../cli/command.ts";
export { runScriptIfMain as runIfMain } from "../cli/command.ts";

export const countOf = (name: string, given: string | number): number => wholeNumber(name, String(given))!;
