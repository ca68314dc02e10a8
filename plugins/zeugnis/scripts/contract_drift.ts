/** Finds docstrings, calls and API schemas that disagree with the code. */
import { runIfMain } from "#kit/script.ts";
import { auditScript } from "../lib/audit.ts";
import { audit } from "../lib/contract/audit.ts";

export const script = auditScript(audit);

runIfMain(import.meta, script);
