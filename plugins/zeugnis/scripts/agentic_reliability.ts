/** Finds unbounded retries, missing escalation, findings that nothing verifies, and excessive tool grants. */
import { runIfMain } from "#kit/script.ts";
import { audit } from "../lib/agentic/audit.ts";
import { auditScript } from "../lib/audit.ts";

export const script = auditScript(audit);

runIfMain(import.meta, script);
