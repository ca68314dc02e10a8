/** Turns candidates into findings: re-checks them, applies suppressions, and joins those with one cause. */
import { excerpt } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";
import { type Claim, type Domain, type Finding, findingId, isFixable, SEVERITIES } from "../findings/findings.ts";
import type { Summary } from "../findings/summary.ts";
import type { Repo } from "../languages/repo.ts";
import type { Settings } from "../settings.ts";
import type { Vote } from "./agent_findings.ts";
import { type Candidate, secondOpinion } from "./candidates.ts";
import { suppressionOf } from "./suppressions.ts";

export const MAX_TITLE_LENGTH = 400;

export interface Refuted {
  evidence: string;
  category: string;
  title: string;
  refutedWith: string[];
}

/** Runs a candidate's trial. Undefined when that shows nothing. */
export type Trier = (candidate: Candidate) => Promise<Vote | undefined>;

/** Each as an unverified finding. Of several with one anchor, the later ones are counted. */
export function asFindings(domain: Domain, candidates: Candidate[]): Finding[] {
  const seen = new Map<string, number>();
  return candidates.map(({ file, line, category, severity, title, anchor, cause, fields }) => {
    const id = findingId(domain, category, file, anchor);
    seen.set(id, (seen.get(id) ?? 0) + 1);
    return {
      id: seen.get(id) === 1 ? id : `${id}-${seen.get(id)}`,
      severity,
      title: excerpt(mask(title), MAX_TITLE_LENGTH),
      evidence: `${file}:${line}`,
      category,
      fixability: isFixable(domain, category) ? "fixable" : "advisory",
      foundBy: "script",
      ...cause && { cause: findingId(domain, category, "", cause) },
      ...fields,
      verification: "unverified",
    };
  });
}

/** What running something has shown outranks a reading that agreed. */
export async function ownVotes(candidate: Candidate, tries?: Trier): Promise<Vote[]> {
  const confirmed = await secondOpinion(candidate);
  // A test that is meant only to get to its end would stay green too.
  const tried = candidate.trial && confirmed !== false && await tries?.(candidate);
  if (tried) return [tried];
  return confirmed === undefined ? [] : [{ by: "second method", method: candidate.method ?? "plain text", confirmed }];
}

/** All for it confirms, all against it refutes, and anything else leaves it unverified. */
export function afterVotes(claims: [Claim & { id: string }, Vote[]][]): { findings: Finding[]; refuted: Refuted[] } {
  const [findings, refuted]: [Finding[], Refuted[]] = [[], []];
  for (const [claim, votes] of claims) {
    const agreeing = votes.filter(({ confirmed }) => confirmed);
    const { evidence, category, title } = claim;
    if (votes.length && !agreeing.length) {
      refuted.push({ evidence, category, title, refutedWith: votes.map(({ method }) => method) });
      continue;
    }
    findings.push({
      ...claim,
      verification: votes.length > 0 && agreeing.length === votes.length ? "confirmed" : "unverified",
      verifiedBy: agreeing.map(({ by }) => by),
      verifiedWith: agreeing.map(({ method }) => method),
    });
  }
  return { findings, refuted };
}

export const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);

export function sortAndSuppress<T extends Finding>(
  all: T[],
  repo: Repo,
  settings: Settings,
  warn: (text: string) => void,
): { findings: T[]; suppressed: Summary["suppressed"] } {
  const order = new Intl.Collator("en", { numeric: true });
  const sorted = all.toSorted((a, b) => rank(b) - rank(a) || order.compare(a.evidence, b.evidence));
  const reasons = sorted.map((finding) => suppressionOf(finding, repo, settings, warn));
  return {
    findings: sorted.filter((_, index) => !reasons[index]),
    suppressed: sorted.flatMap(({ id, evidence, title }, index) =>
      reasons[index] ? [{ id, evidence, title, reason: excerpt(reasons[index], MAX_TITLE_LENGTH) }] : []
    ),
  };
}

/** The first of each cause, with the places of the others in `alsoAt`. */
export function byCause<T extends Finding>(findings: T[]): T[] {
  const groups = new Map<string, T[]>();
  for (const each of findings) {
    const key = `${each.cause ?? each.id} ${each.verification}`;
    if (!groups.get(key)?.push(each)) groups.set(key, [each]);
  }
  return [...groups.values()].map(([first, ...others]) => {
    const alsoAt = others.map(({ evidence }) => evidence);
    return alsoAt.length ? { ...first, alsoAt } : first;
  });
}
