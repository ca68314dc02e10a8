/** What a finding is, in every domain. */
import { filled, type Infer, z } from "#kit/formats/schema.ts";
import { sha256 } from "#kit/util/hash.ts";

/** In the order in which a cycle takes them when nothing else decides. */
export const DOMAINS = ["dependency_audit", "contract_drift", "agentic_reliability", "assertion_audit"] as const;
export type Domain = typeof DOMAINS[number];

export const SEVERITIES = ["Low", "Medium", "High"] as const;
export type Severity = typeof SEVERITIES[number];

/** The one domain whose categories are a closed set. */
export const AGENTIC_CATEGORIES = [
  "unbounded-retry",
  "no-escalation-path",
  "find-no-verify-wiring",
  "excessive-tool-grant",
  "swallowed-error",
  "fabricated-fallback",
];

export const findingSchema = z.looseObject({
  severity: z.enum(SEVERITIES),
  title: filled(),
  evidence: z.string().check(z.refine((text) => /^.+:[1-9]\d*(?:-\d+)?$/.test(text), { error: "expected file:line" })),
  category: z.string().check(
    z.refine((text) => /^[a-z][a-z\d-]{0,63}$/.test(text), { error: "expected a name such as weak-assertion" }),
  ),
  fixability: z.enum(["fixable", "advisory"]),
});

export type Claim = Infer<typeof findingSchema>;
export type Finding = Claim & { id: string; verification: "confirmed" | "unverified" };

/** Whether the remediator may change code for it. The rest is draft-only. */
export function isFixable(domain: string, category: string): boolean {
  return domain === "agentic_reliability"
    ? category === "excessive-tool-grant"
    : ["dependency_audit", "contract_drift", "mutation_harden"].includes(domain) && category !== "stub";
}

export function locationOf(evidence: string): { file: string; line: number } {
  const [, file = evidence, line = "1"] = /^(.+):(\d+)(?:-\d+)?$/s.exec(evidence) ?? [];
  return { file, line: Number(line) };
}

/** `anchor` names the spot without its line, so that the id survives a shift. */
export function findingId(domain: string, category: string, file: string, anchor: string): string {
  return `${domain.split("_")[0]}-${
    sha256([category, file, anchor.replace(/\s+/g, " ").trim()].join("\0")).slice(0, 10)
  }`;
}
