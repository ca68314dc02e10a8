/** Runs an audit again after a fix, as it was last run. */
import { type Context, invoke } from "#kit/cli/command.ts";
import { Refusal } from "#kit/util/errors.ts";
import { auditScript } from "../audit/audit.ts";
import { auditNamed } from "./audits.ts";
import type { Domain } from "../findings/findings.ts";
import { readSummary } from "../findings/summary.ts";

/** Without a record of the options, no registry is asked: it may not be the one that was meant. */
export async function auditAgain(root: string, domain: Domain, { env }: Context): Promise<void> {
  const audit = await auditNamed(domain);
  const stored = readSummary(root, domain)?.options;
  const options = Array.isArray(stored)
    ? stored.map(String)
    : "--offline" in (audit.options ?? {})
    ? ["--offline"]
    : [];
  let said = "";
  const code = await invoke(domain, auditScript(audit), [root, ...options], {
    cwd: root,
    env,
    out: () => {},
    err: (text) => said += text,
  });
  if (code !== 0) throw new Refusal(`${domain} could not re-check the fixes, so nothing was recorded: ${said.trim()}`);
}
