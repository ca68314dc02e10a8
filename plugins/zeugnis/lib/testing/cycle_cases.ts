/** What the selftests of the cycle and its guards set up. */
import { DOMAINS } from "../findings/findings.ts";
import { OUTPUT } from "../output.ts";

type Fields = Record<string, unknown>;

export const sampleFinding = (id: string, more: Fields = {}): Fields => ({
  id,
  severity: "Medium",
  title: `Title of ${id}`,
  evidence: "src/app.ts:1",
  category: "docstring-drift",
  fixability: "fixable",
  ...more,
});

export const summaryOf = (domain: string, findings: Fields[] = [], more: Fields = {}): Record<string, string> => ({
  [`${OUTPUT}/${domain}_summary.json`]: JSON.stringify({ domain, verificationRan: true, findings, ...more }),
});

export const CLEAN: Record<string, string> = Object.assign({}, ...DOMAINS.map((domain) => summaryOf(domain)));

export const scopeOf = (more: Fields = {}): Record<string, string> => ({
  [`${OUTPUT}/remediation_scope.json`]: JSON.stringify({
    findingId: "contract-1",
    domain: "contract_drift",
    category: "docstring-drift",
    allowedFile: "src/app.ts",
    consumed: false,
    openedAt: 1,
    ...more,
  }),
});

/** A ledger without a version, as older ones are. */
export const OLD_LEDGER: Record<string, string> = {
  [`${OUTPUT}/ledger.json`]: JSON.stringify({
    totalPasses: 5,
    passes: [...DOMAINS, "code_change_review"].map((domain, index) => (
      { passNumber: index + 1, domain, closed: +(index < 2), fixOrDraftOutcomes: +(index < 4) }
    )),
    findings: {
      "old-1": {
        status: "escalated",
        domain: "contract_drift",
        category: "off-list",
        severity: "High",
        evidence: "a.py:1",
        reopenCount: 4,
      },
      "old-2": {
        status: "open",
        domain: "code_change_review",
        category: "silent-fallback",
        severity: "Low",
        evidence: "b.py:2",
        reopenCount: 0,
      },
    },
  }),
};
