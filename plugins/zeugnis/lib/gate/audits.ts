/** The four audits, each loaded when it is needed. */
import type { Domain } from "../findings/findings.ts";
import type { Audit } from "../audit/candidates.ts";

const LOADERS: Record<Domain, () => Promise<{ audit: Audit }>> = {
  dependency_audit: () => import("../dependency/audit.ts"),
  contract_drift: () => import("../contract/audit.ts"),
  agentic_reliability: () => import("../agentic/audit.ts"),
  assertion_audit: () => import("../assertion/audit.ts"),
};

export const auditNamed = async (domain: Domain): Promise<Audit> => (await LOADERS[domain]()).audit;
