/** Finds tests that assert nothing, and assertions that cannot fail. */
import { runIfMain } from "#kit/script.ts";
import { audit } from "../lib/assertion/audit.ts";
import { auditScript } from "../lib/audit.ts";

export const script = auditScript(audit);

runIfMain(import.meta, script);
