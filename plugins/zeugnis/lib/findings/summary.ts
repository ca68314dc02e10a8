/** `<domain>_summary.json` and the report beside it. The original's summaries are read too. */
import { readDocument } from "#kit/formats/json_documents.ts";
import { validate, z } from "#kit/formats/schema.ts";
import { exists } from "#kit/fs/files.ts";
import { mdTable } from "#kit/report/markdown.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { storedPath, writeOutput } from "../output.ts";
import { type Finding, findingId, locationOf } from "./findings.ts";

const MAX_BYTES = 2 ** 26;

export interface Unchecked {
  file: string;
  why: string;
}

export interface Summary {
  [more: string]: unknown;
  domain: string;
  /** The run has not ended, or was cut short. */
  incomplete?: boolean;
  verificationRan: boolean;
  findings: Finding[];
  unverifiedCount: number;
  /** How many tests, functions, manifests and so on the audit has looked at. */
  examined?: Record<string, number>;
  unchecked: Unchecked[];
  suppressed: { id: string; evidence: string; title: string; reason: string }[];
}

const text = z.string();
const storedSchema = z.looseObject({
  version: z.optional(z.literal(1)),
  domain: text,
  incomplete: z.optional(z.boolean()),
  verificationRan: z.optional(z.boolean()),
  findings: z.optional(z.array(z.looseObject({ severity: text, title: text, evidence: text, category: text }))),
  unchecked: z.optional(z.array(z.looseObject({ file: text, why: text }))),
});

const summaryFile = (domain: string): string => `${domain}_summary.json`;
export const reportFile = (domain: string): string => `reports/${domain.toUpperCase()}.md`;

/** Undefined when the audit has never run. */
export function readSummary(root: string, domain: string): Summary | undefined {
  const file = storedPath(root, summaryFile(domain));
  if (!exists(file)) return undefined;
  const document = readDocument(file, MAX_BYTES);
  try {
    const stored = validate(storedSchema, document);
    const { verificationRan = false, unchecked = [] } = stored;
    const findings = (stored.findings ?? []).map((finding) => ({
      id: findingId(domain, finding.category, locationOf(finding.evidence).file, finding.title),
      ...finding,
      verification: verificationRan && finding.verification !== "unverified" ? "confirmed" : "unverified",
    })) as Finding[];
    const unverifiedCount = findings.filter(({ verification }) => verification === "unverified").length;
    return { suppressed: [], ...stored, verificationRan, findings, unverifiedCount, unchecked };
  } catch (error) {
    throw new Refusal(`${file}: ${messageOf(error)}`);
  }
}

export const countsInWords = (counts: Record<string, number>): string =>
  Object.entries(counts).map(([kind, count]) => `${kind}: ${count}`).join(", ");

export function headline(summary: Summary): string {
  const { findings, unverifiedCount, unchecked, suppressed, checkedFiles, builtFiles, examined = {} } = summary;
  const counts = [[unverifiedCount, "unverified"], [suppressed.length, "suppressed"], [
    unchecked.length,
    "not checked",
  ]];
  const rest = counts.filter(([count]) => count).map((words) => `, ${words.join(" ")}`).join("");
  return `${findings.length - unverifiedCount} confirmed${rest}; ${
    countsInWords({
      "files read": Number(checkedFiles),
      ...examined,
      ...!!builtFiles && { "built files skipped": Number(builtFiles) },
    })
  }`;
}

function report(summary: Summary): string {
  const section = (title: string, heads: string[], rows: string[][]): string =>
    rows.length ? `\n## ${title}\n\n${mdTable(heads, rows)}\n` : "";
  const findings = (title: string, wanted: Finding["verification"]): string =>
    section(
      title,
      ["severity", "where", "category", "what", "id"],
      summary.findings.filter(({ verification }) => verification === wanted)
        .map((
          { severity, evidence, category, title, id, toolSource, alsoAt = [] },
        ) => [
          severity,
          [evidence, alsoAt].flat().join(", "),
          toolSource === "llm-reasoned" ? `${category} (llm-reasoned)` : category,
          title,
          id,
        ]),
    );
  return `# ${summary.domain}\n\n${headline(summary)}.\n` + findings("Confirmed", "confirmed") +
    findings("Unverified: these do not count yet, and block convergence", "unverified") +
    section(
      "Suppressed",
      ["where", "what", "reason"],
      summary.suppressed.map(({ evidence, title, reason }) => [evidence, title, reason]),
    ) +
    section("Not checked", ["file", "why"], summary.unchecked.map(({ file, why }) => [file, why]));
}

const json = (value: object): string => `${JSON.stringify({ version: 1, ...value }, null, 2)}\n`;

/** Stands in until the run ends, so that one that dies cannot leave an old clean result behind. */
export function markIncomplete(root: string, domain: string): void {
  writeOutput(root, summaryFile(domain), json({ domain, incomplete: true }));
}

export function writeSummary(root: string, summary: Summary): void {
  writeOutput(root, reportFile(summary.domain), report(summary));
  writeOutput(root, summaryFile(summary.domain), json(summary));
}
