/** Finds docstrings, calls and API schemas that disagree with the code. */
import { runScriptIfMain } from "#kit/cli/command.ts";
import { auditScript } from "../lib/audit/audit.ts";
import { audit } from "../lib/contract/audit.ts";

export const script = auditScript(audit);

runScriptIfMain(import.meta, script);
