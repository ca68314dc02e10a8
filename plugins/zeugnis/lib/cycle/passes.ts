/** What a pass's result may say, and what it does to the ledger. */
import { filled, type Infer, whole, z } from "#kit/formats/schema.ts";
import { Refusal } from "#kit/util/errors.ts";
import { DOMAINS, isFixable } from "../findings/findings.ts";
import { type Ledger, MODES, type Pass, type TrackedFinding } from "./ledger.ts";
import { type Audit, hasReturned, newsOf, whyNotFixed } from "./standing.ts";

const outcome = z.looseObject({
  findingId: filled(),
  outcome: z.enum(["fixed", "drafted", "blocked", "reopened"]),
  category: z.optional(filled()),
  evidence: z.optional(filled()),
  severity: z.optional(z.enum(["Low", "Medium", "High"])),
  blockReason: z.optional(z.union([z.string(), z.null()])),
});

export const HARDEN = "mutation_harden";

export const resultSchema = z.looseObject({
  passNumber: z.optional(whole(1)),
  domain: z.enum([...DOMAINS, HARDEN]),
  mode: z.enum(MODES),
  outcomes: z.array(outcome),
});

type Result = Infer<typeof resultSchema>;
type Outcome = Infer<typeof outcome>;

/** The audit's word on a finding counts before the ledger's, and that before the outcome's own. */
export function entryFor(given: Outcome, { domain, mode }: Result, ledger: Ledger, audit: Audit): TrackedFinding {
  const id = given.findingId;
  const refuse = (why: string): never => {
    throw new Refusal(`${id} ${why}. Nothing was recorded.`);
  };
  const [known, found] = [ledger.findings[id], audit.confirmed.find((each) => each.id === id)];
  const { category, evidence, severity } = { ...given, ...known, ...found };
  if (id === "__proto__") refuse("cannot be an id");
  if (known && known.domain !== domain) refuse(`belongs to ${known.domain}, not to ${domain}`);
  if (audit.unverified.some((each) => each.id === id)) refuse("is unverified, so it does not count yet");
  if (!category || !evidence || !severity) refuse("is in no summary, so it needs category, evidence and severity");
  if (given.outcome === "blocked" && !given.blockReason?.trim()) refuse("is blocked without a blockReason");
  if (given.outcome === "fixed") {
    if (mode !== "fix") refuse("cannot be fixed in propose mode");
    const fixable = isFixable(domain, category!) && found?.fixability !== "advisory";
    if (!fixable) refuse(`is ${category} in ${domain}, which may only be drafted`);
  }
  return { ...known ?? { status: "open", domain, reopenCount: 0 }, category, evidence, severity };
}

function reopen(entry: TrackedFinding, maxReopens: number): void {
  entry.reopenCount = (entry.reopenCount ?? 0) + 1;
  if (entry.status !== "escalated") entry.status = entry.reopenCount > maxReopens ? "escalated" : "open";
  delete entry.closedAt;
  delete entry.resolution;
}

/** Open findings that a whole, later audit no longer has, such as those whose draft a human has applied. */
function goneFrom(ledger: Ledger, audit: Audit): string[] {
  const since = Date.parse(ledger.passes.findLast(({ domain }) => domain === audit.domain)?.at ?? "");
  const unreachable = audit.confirmed.some(({ category }) => category === "registry-unreachable");
  if (audit.doubt || unreachable || !((audit.writtenAt ?? 0) > since)) return [];
  return Object.entries(ledger.findings).filter(([id, entry]) =>
    entry.status === "open" && entry.audited && entry.domain === audit.domain && !whyNotFixed(id, entry, audit)
  ).map(([id]) => id);
}

/**
 * The ledger numbers the pass itself, so that parallel writers never share a number. Where the audit has been run
 * again to judge the fixes, `before` is how the pass saw it.
 */
export function applyPass(ledger: Ledger, result: Result, audit: Audit, maxReopens: number, before?: Audit): Pass {
  const { domain, mode } = result;
  const at = new Date().toISOString();
  const named = new Set<string>();
  const outcomes: NonNullable<Pass["outcomes"]> = [];
  let closed = 0;
  const close = (entry: TrackedFinding): void => {
    if (entry.status !== "open") return;
    Object.assign(entry, { status: "closed", closedAt: at });
    closed++;
  };
  for (const given of result.outcomes) {
    const { findingId, outcome } = given;
    if (named.has(`${findingId} ${outcome}`)) throw new Refusal(`${findingId} is ${outcome} twice in one pass`);
    named.add(`${findingId} ${outcome}`).add(findingId);
    const entry = ledger.findings[findingId] = entryFor(given, result, ledger, before ?? audit);
    const found = before?.confirmed.find(({ id }) => id === findingId);
    if (found) Object.assign(entry, { title: found.title, audited: true, package: found.package });
    const failure = outcome === "fixed" && before ? whyNotFixed(findingId, entry, audit) : undefined;
    // A closed finding that needs anything at all has come back, whatever the pass calls it.
    if (outcome === "reopened" || entry.status === "closed" || failure) reopen(entry, maxReopens);
    if (outcome === "fixed" && !failure) close(entry);
    entry.blockReason = outcome === "blocked" ? given.blockReason! : failure;
    outcomes.push({ findingId, outcome: failure ? "not fixed" : outcome });
  }
  for (const findingId of goneFrom(ledger, audit).filter((id) => !named.has(id))) {
    close(ledger.findings[findingId]);
    outcomes.push({ findingId, outcome: "gone" });
  }
  for (const { id, category, severity, evidence } of newsOf(ledger, audit)) {
    if (named.has(id)) continue;
    const entry = ledger.findings[id] ??= { status: "open", domain, category, severity, evidence, reopenCount: 0 };
    const isBack = hasReturned(entry, audit);
    if (isBack) reopen(entry, maxReopens);
    outcomes.push({ findingId: id, outcome: isBack ? "reopened" : "found" });
  }
  for (const { id, title, evidence, package: name } of audit.confirmed) {
    Object.assign(ledger.findings[id], { title, evidence, audited: true, package: name });
  }
  const fixOrDraftOutcomes = outcomes.filter(({ outcome }) => /fixed|drafted/.test(outcome)).length;
  const rechecked = before && !audit.doubt && !outcomes.some(({ outcome }) => outcome === "not fixed");
  const pass = { passNumber: ++ledger.totalPasses, domain, closed, fixOrDraftOutcomes, mode, at, outcomes, rechecked };
  ledger.passes.push(pass);
  return pass;
}
