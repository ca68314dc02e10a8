/** Finds packages that do not exist, typosquats, and imports that no manifest declares. */
import { runIfMain } from "#kit/script.ts";
import { auditScript } from "../lib/audit.ts";
import { audit } from "../lib/dependency/audit.ts";

export const script = auditScript(audit);

runIfMain(import.meta, script);
