/** Where the cycle stands: whether it has converged, what keeps it from that, and which audit comes next. */
import { statOf } from "#kit/fs/files.ts";
import { messageOf } from "#kit/util/errors.ts";
import { plural } from "#kit/util/text.ts";
import { DOMAINS, type Finding, locationOf } from "../findings/findings.ts";
import { readSummary } from "../findings/summary.ts";
import { storedPath } from "../output.ts";
import type { Ledger, Pass, TrackedFinding } from "./ledger.ts";

export interface Audit {
  domain: string;
  /** When its summary was written; undefined when there is none. */
  writtenAt?: number;
  confirmed: Finding[];
  unverified: Finding[];
  unchecked: { file: string; why: string }[];
  /** The packages that no registry was asked about. */
  skipped?: unknown[];
  /** Why the summary is no final word, if so. */
  doubt?: string;
}

export function auditOf(root: string, domain: string): Audit {
  const none: Audit = { domain, confirmed: [], unverified: [], unchecked: [] };
  const writtenAt = statOf(storedPath(root, `${domain}_summary.json`))?.mtimeMs;
  if (writtenAt === undefined || !DOMAINS.some((each) => each === domain)) return none;
  try {
    const { findings, unchecked, incomplete, skipped } = readSummary(root, domain)!;
    const unverified = findings.filter(({ verification }) => verification === "unverified");
    const confirmed = findings.filter(({ verification }) => verification === "confirmed");
    const doubt = unverified.length ? `has ${plural(unverified.length, "unverified finding")}` : undefined;
    return {
      domain,
      writtenAt,
      confirmed,
      unverified,
      unchecked,
      skipped: Array.isArray(skipped) ? skipped.map((each) => each?.name) : [],
      doubt: incomplete ? "did not finish" : doubt,
    };
  } catch (error) {
    return { ...none, writtenAt, doubt: `has a summary that cannot be read (${messageOf(error)})` };
  }
}

export const auditsOf = (root: string): Audit[] => DOMAINS.map((domain) => auditOf(root, domain));

/** Why the audit does not let a finding count as fixed, if so. A name that is corrected in one place may be left in another. */
export function whyNotFixed(
  id: string,
  was: TrackedFinding,
  { confirmed, unverified, unchecked, skipped }: Audit,
): string | undefined {
  const left = [...confirmed, ...unverified].find((each) =>
    each.id === id || (was.package !== undefined && each.package === was.package)
  );
  if (left) return `the audit still finds ${left.evidence}: ${left.title}`;
  const gap = unchecked.find(({ file, why }) =>
    file === locationOf(was.evidence ?? "").file &&
    (!why.startsWith("look-up skipped") || skipped?.includes(was.package))
  );
  return gap && `${gap.file} could not be re-checked: ${gap.why}`;
}

/** Whether the audit has found it again since it was closed. A human's word stands. */
export const hasReturned = ({ status, closedAt, resolution }: TrackedFinding, { writtenAt = 0 }: Audit): boolean =>
  status === "closed" && !resolution && writtenAt > Date.parse(closedAt ?? "");

/** What the audit has confirmed and the ledger does not yet show as open. */
export const newsOf = ({ findings }: Ledger, audit: Audit): Finding[] =>
  audit.confirmed.filter(({ id }) => !findings[id] || hasReturned(findings[id], audit));

const isHigh = ({ severity }: { severity?: string }): boolean => severity?.toLowerCase() === "high";

function fixedAny({ outcomes, closed }: Pass): boolean {
  return outcomes ? outcomes.some(({ outcome }) => outcome.endsWith("fixed")) : closed > 0;
}

const lastPassIn = (passes: Pass[], domain: string): Pass | undefined =>
  passes.findLast((pass) => pass.domain === domain);

function awaitsRecheck({ passes }: Ledger, domain: string): boolean {
  const last = lastPassIn(passes, domain);
  return !!last?.outcomes && !last.rechecked && fixedAny(last);
}

/** What keeps the cycle from having converged, in words. */
export function obstacles(ledger: Ledger, audits: Audit[]): string[] {
  const entries = Object.values(ledger.findings);
  const escalated = entries.filter(({ status }) => status === "escalated").length;
  const high = entries.filter((entry) => entry.status === "open" && isHigh(entry)).length;
  const last = ledger.passes.at(-1);
  return [
    !last && "no pass has been recorded",
    !!last?.fixOrDraftOutcomes && "the last pass still fixed or drafted something",
    escalated > 0 && `${plural(escalated, "escalated finding needs", "escalated findings need")} a human`,
    high > 0 && `${plural(high, "High finding is", "High findings are")} open`,
    ...audits.flatMap((audit) => {
      const { domain, writtenAt, doubt } = audit;
      const news = newsOf(ledger, audit).length;
      return [
        // A summary may be older than the code, so an invocation gives each audit its pass.
        ledger.invocation
          ? !lastPassIn(passesSoFar(ledger), domain) && `${domain} has had no pass in this invocation`
          : writtenAt === undefined && !lastPassIn(ledger.passes, domain) && `${domain} has not run`,
        doubt && `${domain} ${doubt}`,
        news > 0 && `${domain} has ${plural(news, "finding")} that no pass has taken up`,
        awaitsRecheck(ledger, domain) && `${domain} has had no pass since its last fix`,
      ];
    }),
  ].filter((reason): reason is string => !!reason);
}

const passesSoFar = ({ passes, invocation }: Ledger): Pass[] => passes.slice(invocation?.after ?? passes.length);

/** The audits that another pass of this invocation could move on. Those that it has not yet visited go first. */
function pendingDomains(ledger: Ledger, audits: Audit[]): Audit[] {
  const passes = passesSoFar(ledger);
  const unvisited = audits.filter(({ domain }) => !lastPassIn(passes, domain));
  if (unvisited.length) return unvisited;
  const unsettled = audits.filter((audit) => awaitsRecheck(ledger, audit.domain) || newsOf(ledger, audit).length);
  const last = passes.at(-1)!;
  return unsettled.length
    ? unsettled
    : audits.filter(({ domain }) => last.fixOrDraftOutcomes && domain === last.domain);
}

export const passesLeft = (ledger: Ledger): number =>
  (ledger.invocation?.maxPasses ?? 0) -
  passesSoFar(ledger).filter(({ domain }) => DOMAINS.some((each) => each === domain)).length;

export function stateOf(ledger: Ledger, audits: Audit[]): "converged" | "continuing" | "pass cap reached" | "stalled" {
  if (!obstacles(ledger, audits).length) return "converged";
  if (!ledger.invocation) return ledger.passes.at(-1)?.closed ? "continuing" : "stalled";
  return !pendingDomains(ledger, audits).length
    ? "stalled"
    : passesLeft(ledger) > 0
    ? "continuing"
    : "pass cap reached";
}

/** Most escalated, then most open High, then most open findings. */
export function nextDomain(ledger: Ledger, audits: Audit[]): string {
  const pending = pendingDomains(ledger, audits);
  const ranked = (pending.length ? pending : audits).map((audit) => {
    const own = Object.values(ledger.findings).filter(({ domain }) => domain === audit.domain);
    const open = [...own.filter(({ status }) => status === "open"), ...newsOf(ledger, audit)];
    const escalated = own.filter(({ status }) => status === "escalated").length;
    return { domain: audit.domain, escalated, high: open.filter(isHigh).length, open: open.length };
  });
  return ranked.sort((a, b) => b.escalated - a.escalated || b.high - a.high || b.open - a.open)[0].domain;
}
