/** Finds packages that do not exist, typosquats, and imports that no manifest declares. */
import { runScriptIfMain } from "#kit/cli/command.ts";
import { auditScript } from "../lib/audit/audit.ts";
import { audit } from "../lib/dependency/audit.ts";

export const script = auditScript(audit);

runScriptIfMain(import.meta, script);
