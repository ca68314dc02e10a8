/** The frame of an audit: find, re-check, suppress, and write the result. */
import { command, type Context, JSON_OPTION, type Script } from "#kit/cli/command.ts";
import { parseDocument, readDocument } from "#kit/formats/json_documents.ts";
import { isFolder } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { sarif } from "#kit/report/sarif.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { readStdin } from "#kit/util/stdio.ts";
import {
  type Claim,
  type Domain,
  type Finding,
  findingId,
  isFixable,
  locationOf,
  SEVERITIES,
  type Severity,
} from "../findings/findings.ts";
import { headline, markIncomplete, reportFile, type Summary, writeSummary } from "../findings/summary.ts";
import { Repo } from "../languages/repo.ts";
import { OUTPUT } from "../output.ts";
import { readSettings, type Settings } from "../settings.ts";
import { agentVotes, handIn, standingClaims, type Vote } from "./agent_findings.ts";
import { suppressionOf } from "./suppressions.ts";

const MAX_TITLE_LENGTH = 400;
const MAX_PRINTED = 40;
const LEVELS = { High: "error", Medium: "warning", Low: "note" } as const;

export interface Candidate {
  file: string;
  line: number;
  category: string;
  severity: Severity;
  title: string;
  /** Names it within its file, without a line number. */
  anchor: string;
  /** A second method, which shares nothing with the one that found it. False drops it; undefined leaves it unverified. */
  recheck(): boolean | undefined | Promise<boolean | undefined>;
  /** More for the summary. */
  fields?: Record<string, unknown>;
}

export interface Audit {
  domain: Domain;
  summary: string;
  options?: Record<string, string>;
  /** `extra` goes into the summary. */
  find(repo: Repo, context: Context): Promise<{ candidates: Candidate[]; extra?: object }>;
}

/** Each as an unverified finding. Of several with one anchor, the later ones are counted. */
export function asFindings(domain: Domain, candidates: Candidate[]): Finding[] {
  const seen = new Map<string, number>();
  return candidates.map(({ file, line, category, severity, title, anchor, fields }) => {
    const id = findingId(domain, category, file, anchor);
    seen.set(id, (seen.get(id) ?? 0) + 1);
    return {
      id: seen.get(id) === 1 ? id : `${id}-${seen.get(id)}`,
      severity,
      title: excerpt(title, MAX_TITLE_LENGTH),
      evidence: `${file}:${line}`,
      category,
      fixability: isFixable(domain, category) ? "fixable" : "advisory",
      foundBy: "script",
      ...fields,
      verification: "unverified",
    };
  });
}

/** All for it confirms, all against it drops, and anything else leaves it unverified. */
function afterVotes(claim: Claim & { id: string }, votes: Vote[]): Finding[] {
  const agreeing = votes.filter(({ confirmed }) => confirmed);
  if (votes.length && !agreeing.length) return [];
  const isConfirmed = votes.length > 0 && agreeing.length === votes.length;
  return [{
    ...claim,
    verification: isConfirmed ? "confirmed" : "unverified",
    verifiedBy: agreeing.map(({ by }) => by),
  }];
}

async function verified(
  domain: Domain,
  repo: Repo,
  candidates: Candidate[],
): Promise<{ findings: Finding[]; refutedCount: number }> {
  const votesOn = agentVotes(repo.root);
  const own = await Promise.all(
    asFindings(domain, candidates).map(async (finding, index) => {
      const confirmed = await Promise.resolve().then(() => candidates[index].recheck()).catch(() => undefined);
      const second = confirmed === undefined ? [] : [{ by: "second method", confirmed }];
      return afterVotes(finding, [...second, ...votesOn(finding.id, candidates[index].file, 0)]);
    }),
  );
  const others = standingClaims(domain, repo).map(({ claim, since }) =>
    afterVotes(claim, votesOn(claim.id, locationOf(claim.evidence).file, since))
  );
  const all = [...own, ...others];
  return { findings: all.flat(), refutedCount: all.filter(({ length }) => !length).length };
}

const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);

export function sortAndSuppress(
  all: Finding[],
  repo: Repo,
  settings: Settings,
  warn: (text: string) => void,
): Pick<Summary, "findings" | "suppressed"> {
  const sorted = all.toSorted((a, b) =>
    rank(b) - rank(a) || a.evidence.localeCompare(b.evidence, "en", { numeric: true })
  );
  const reasons = sorted.map((finding) => suppressionOf(finding, repo, settings, warn));
  return {
    findings: sorted.filter((_, index) => !reasons[index]),
    suppressed: sorted.flatMap(({ id, evidence, title }, index) =>
      reasons[index] ? [{ id, evidence, title, reason: excerpt(reasons[index], MAX_TITLE_LENGTH) }] : []
    ),
  };
}

export function rootOf({ cwd, operands }: Context): string {
  const root = resolve(cwd, operands[0] ?? ".");
  if (!isFolder(root)) throw new UsageError(`${root}: no such folder`);
  return realPath(root);
}

export function linesOf({ findings, unchecked }: Pick<Summary, "findings" | "unchecked">): string[] {
  const some = (lines: string[]): string[] =>
    lines.length > MAX_PRINTED ? [...lines.slice(0, MAX_PRINTED), `and ${lines.length - MAX_PRINTED} more`] : lines;
  const listed = (wanted: Finding["verification"], mark: (id: string) => string): string[] =>
    some(
      findings.filter(({ verification }) => verification === wanted).map((
        { evidence, severity, category, title, id },
      ) => `${mark(id)}${evidence} ${severity} ${category}: ${title}`),
    );
  return [
    ...listed("confirmed", () => ""),
    ...listed("unverified", (id) => `unverified ${id}: `),
    ...some(unchecked.map(({ file, why }) => `not checked: ${file}: ${why}`)),
  ].map(printable);
}

async function summarise({ domain, find }: Audit, context: Context): Promise<Summary> {
  const root = rootOf(context);
  const warn = (text: string): void => context.err(`warning: ${printable(excerpt(text, MAX_TITLE_LENGTH))}\n`);
  const settings = readSettings(root);
  const repo = new Repo(root, settings);
  for (const source of context.values("agent-findings")) {
    const document = source === "-"
      ? parseDocument(readStdin(2 ** 22) ?? "too long", "stdin")
      : readDocument(resolve(context.cwd, source));
    await handIn(domain, repo, document, source, warn);
  }
  markIncomplete(root, domain);
  const { candidates, extra } = await find(repo, context);
  const { findings: all, refutedCount } = await verified(domain, repo, candidates);
  const { findings, suppressed } = sortAndSuppress(all, repo, settings, warn);
  const categories = [...new Set(findings.map(({ category }) => category))];
  const summary: Summary = {
    domain,
    verificationRan: true,
    ...extra,
    checkedFiles: repo.readCount,
    unverifiedCount: findings.filter(({ verification }) => verification === "unverified").length,
    refutedCount,
    categoryCounts: Object.fromEntries(
      categories.map((name) => [name, findings.filter(({ category }) => category === name).length]),
    ),
    findings,
    suppressed,
    unchecked: repo.notChecked,
  };
  writeSummary(root, summary);
  return summary;
}

function failsAt({ value }: Context): number {
  const given = value("fail-on");
  const index = SEVERITIES.findIndex((name) => name.toLowerCase() === given?.toLowerCase());
  if (given !== undefined && index < 0) throw new UsageError(`--fail-on takes ${SEVERITIES.join(", ")}`);
  return index < 0 ? Infinity : index;
}

export function auditScript(audit: Audit): Script {
  return command({
    summary: audit.summary,
    operands: "[root]",
    options: {
      ...audit.options,
      "--agent-findings <file>": "take in an agent's findings; - is stdin",
      "--fail-on <severity>": "exit 1 on a confirmed finding that is at least Low, Medium or High",
      "--fail-on-unchecked": "exit 1 when something could not be checked or verified",
      "--sarif": "print SARIF",
      ...JSON_OPTION,
    },
    async run(context): Promise<number> {
      const threshold = failsAt(context);
      const summary = await summarise(audit, context);
      const { domain, findings, unchecked, unverifiedCount } = summary;
      if (context.flag("sarif")) {
        const results = findings.map(({ id, category, severity, title, evidence, verification }) => (
          {
            id,
            rule: category,
            level: verification === "confirmed" ? LEVELS[severity] : "note" as const,
            message: title,
            ...locationOf(evidence),
            properties: { severity, verification },
          }
        ));
        context.print(JSON.stringify(sarif(`zeugnis ${domain}`, results, unchecked), null, 2));
      } else {context.report(summary, [
          ...linesOf(summary),
          `${domain}: ${headline(summary)}. See ${OUTPUT}/${reportFile(domain)}`,
        ]);}
      if (context.flag("fail-on-unchecked") && unchecked.length + unverifiedCount > 0) {
        throw new Refusal(`${unchecked.length} not checked, ${unverifiedCount} unverified`);
      }
      return findings.some((finding) => finding.verification === "confirmed" && rank(finding) >= threshold) ? 1 : 0;
    },
  });
}
