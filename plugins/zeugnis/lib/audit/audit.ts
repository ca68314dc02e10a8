/** The frame of an audit: find, re-check, suppress, and write the result. */
import { command, type Context, JSON_OPTION, type Script } from "#kit/cli/command.ts";
import { parseDocument, readDocument } from "#kit/formats/json_documents.ts";
import { exists, isFolder } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";
import { readStdin } from "#kit/util/stdio.ts";
import { type Domain, type Finding, locationOf, SEVERITIES } from "../findings/findings.ts";
import { headline, markIncomplete, reportFile, type Summary, writeSummary } from "../findings/summary.ts";
import { Repo } from "../languages/repo.ts";
import { OUTPUT } from "../output.ts";
import { readSettings } from "../settings.ts";
import { agentVotes, handIn, standingClaims, type Vote } from "./agent_findings.ts";
import type { Audit, Candidate } from "./candidates.ts";
import { sarifOf } from "./code_hosts.ts";
import { examinedBy, unreadLanguages } from "./coverage.ts";
import { afterVotes, asFindings, byCause, MAX_TITLE_LENGTH, ownVotes, rank, sortAndSuppress } from "./verification.ts";

const MAX_PRINTED = 40;

async function verified(
  domain: Domain,
  repo: Repo,
  candidates: Candidate[],
): Promise<ReturnType<typeof afterVotes>> {
  const votesOn = agentVotes(repo.root);
  const own = await Promise.all(
    asFindings(domain, candidates).map(async (finding, index): Promise<[Finding, Vote[]]> => [finding, [
      ...await ownVotes(candidates[index]),
      ...votesOn(finding.id, candidates[index].file, 0),
    ]]),
  );
  return afterVotes([
    ...own,
    ...standingClaims(domain, repo).map(({ claim, since }): [typeof claim, Vote[]] => [
      claim,
      votesOn(claim.id, locationOf(claim.evidence).file, since),
    ]),
  ]);
}

export function rootOf({ cwd, operands }: Context): string {
  const root = resolve(cwd, operands[0] ?? ".");
  if (!isFolder(root)) throw new UsageError(`${root}: ${exists(root) ? "not a" : "no such"} folder`);
  return realPath(root);
}

export function linesOf(
  { findings, unchecked }: Pick<Summary, "findings" | "unchecked">,
  most = MAX_PRINTED,
): string[] {
  const some = (lines: string[]): string[] =>
    lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines;
  const listed = (wanted: Finding["verification"], mark: (id: string) => string): string[] =>
    some(
      findings.filter(({ verification }) => verification === wanted).map((
        { evidence, severity, category, title, id, alsoAt },
      ) =>
        `${mark(id)}${evidence} ${severity} ${category}: ${title}${
          Array.isArray(alsoAt) ? ` (also at ${excerpt(alsoAt.join(", "), MAX_TITLE_LENGTH)})` : ""
        }`
      ),
    );
  return [
    ...listed("confirmed", () => ""),
    ...listed("unverified", (id) => `unverified ${id}: `),
    ...some(unchecked.map(({ file, why }) => `not checked: ${file}: ${why}`)),
  ].map(printable);
}

export const warnerOf = ({ err }: Context) => (text: string): void =>
  err(`warning: ${printable(excerpt(text, MAX_TITLE_LENGTH))}\n`);

/** The options with which to run it again. A registry's address that may hold a secret is not kept, and none is then asked. */
function optionsOf({ options = {} }: Audit, { flag, values }: Context): string[] {
  return Object.keys(options).flatMap((key) => {
    const [option, takesValue] = key.split(" ");
    if (!takesValue) return flag(option.slice(2)) ? [option] : [];
    return values(option.slice(2)).flatMap((value) =>
      mask(value) !== value || /[@?]|\w{20}/.test(value) ? ["--offline"] : [option, value]
    );
  });
}

/** Runs an audit on the whole project, and writes its summary and its report. */
async function summarise(audit: Audit, root: string, context: Context): Promise<Summary> {
  const { domain } = audit;
  const [warn, settings] = [warnerOf(context), readSettings(root)];
  const repo = new Repo(root, settings);
  for (const source of context.values("agent-findings")) {
    const document = source === "-"
      ? parseDocument(readStdin(2 ** 22) ?? "too long", "stdin")
      : readDocument(resolve(context.cwd, source));
    await handIn(domain, repo, document, source, warn);
  }
  markIncomplete(root, domain);
  const { candidates, extra } = await audit.find(repo, context);
  const examined = examinedBy(audit, repo);
  const { findings: all, refuted } = await verified(domain, repo, candidates);
  const { findings: each, suppressed } = sortAndSuppress(all, repo, settings, warn);
  const findings = byCause(each);
  const categories = [...new Set(findings.map(({ category }) => category))];
  const summary: Summary = {
    domain,
    verificationRan: true,
    ...extra,
    options: optionsOf(audit, context),
    checkedFiles: repo.readCount,
    builtFiles: repo.built.size,
    examined,
    unverifiedCount: findings.filter(({ verification }) => verification === "unverified").length,
    refutedCount: refuted.length,
    categoryCounts: Object.fromEntries(
      categories.map((name) => [name, findings.filter(({ category }) => category === name).length]),
    ),
    findings,
    refuted,
    suppressed,
    unchecked: [...repo.notChecked, ...unreadLanguages([audit], repo)],
  };
  writeSummary(root, summary);
  return summary;
}

export const GATE_OPTIONS = {
  "--fail-on <severity>": "exit 1 on a confirmed finding that is at least Low, Medium or High",
  "--fail-on-unchecked": "exit 1 when something could not be checked or verified",
};

/** Reads the options at once, so that a wrong one is refused before any work. The result gives the exit code. */
export function gateOf({ value, flag }: Context): (result: Pick<Summary, "findings" | "unchecked">) => number {
  const given = value("fail-on");
  const index = SEVERITIES.findIndex((name) => name.toLowerCase() === given?.toLowerCase());
  if (given !== undefined && index < 0) throw new UsageError(`--fail-on takes ${SEVERITIES.join(", ")}`);
  return ({ findings, unchecked }) => {
    const confirmed = findings.filter(({ verification }) => verification === "confirmed");
    const unverified = findings.length - confirmed.length;
    if (flag("fail-on-unchecked") && unchecked.length + unverified > 0) {
      throw new Refusal(`${unchecked.length} not checked, ${unverified} unverified`);
    }
    return index >= 0 && confirmed.some((finding) => rank(finding) >= index) ? 1 : 0;
  };
}

export function auditScript(audit: Audit): Script {
  return command({
    summary: audit.summary,
    operands: "[root]",
    options: {
      ...audit.options,
      "--agent-findings <file>": "take in an agent's findings; - is stdin",
      ...GATE_OPTIONS,
      "--sarif": "print SARIF",
      ...JSON_OPTION,
    },
    async run(context): Promise<number> {
      const [gate, root] = [gateOf(context), rootOf(context)];
      const summary = await summarise(audit, root, context);
      const { domain } = audit;
      const last = `${domain}: ${headline(summary)}. See ${OUTPUT}/${reportFile(domain)}`;
      if (context.flag("sarif")) context.print(sarifOf(`zeugnis ${domain}`, root, summary));
      else context.report(summary, [...linesOf(summary), last]);
      return gate(summary);
    },
  });
}
