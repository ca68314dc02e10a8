/** Finds tests that assert nothing, and assertions that cannot fail. */
import { runScriptIfMain } from "#kit/cli/command.ts";
import { audit } from "../lib/assertion/audit.ts";
import { auditScript } from "../lib/audit/audit.ts";

export const script = auditScript(audit);

runScriptIfMain(import.meta, script);
