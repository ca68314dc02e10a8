/** Finds unbounded retries, missing escalation, findings that nothing verifies, and excessive tool grants. */
import { runScriptIfMain } from "#kit/cli/command.ts";
import { audit } from "../lib/agentic/audit.ts";
import { auditScript } from "../lib/audit/audit.ts";

export const script = auditScript(audit);

runScriptIfMain(import.meta, script);
