/** Findings in the forms that GitHub shows beside the code. Their paths start at the repository's top. */
import { git } from "#kit/git/process.ts";
import { sarif } from "#kit/report/sarif.ts";
import { printable } from "#kit/util/quote.ts";
import { type Finding, locationOf } from "../findings/findings.ts";
import type { Summary } from "../findings/summary.ts";

type Result = Pick<Summary, "findings" | "unchecked">;

const LEVELS = { High: "error", Medium: "warning", Low: "note" } as const;

const prefixOf = (root: string): string => git(root, ["rev-parse", "--show-prefix"])?.replace(/\n$/, "") ?? "";
const levelOf = ({ verification, severity }: Finding): "error" | "warning" | "note" =>
  verification === "confirmed" ? LEVELS[severity] : "note";

export function sarifOf(tool: string, root: string, { findings, unchecked }: Result): string {
  const prefix = prefixOf(root);
  const results = findings.map((finding) => {
    const { id, category, severity, title, evidence, verification } = finding;
    const { file, line } = locationOf(evidence);
    const properties = { severity, verification };
    return { id, rule: category, level: levelOf(finding), message: title, file: prefix + file, line, properties };
  });
  return JSON.stringify(
    sarif(tool, results, unchecked.map(({ file, why }) => ({ file: prefix + file, why }))),
    null,
    2,
  );
}

/** Workflow commands of GitHub Actions. */
export function annotationsOf(root: string, { findings, unchecked }: Result): string[] {
  const prefix = prefixOf(root);
  const command = (level: string, file: string, line: number, title: string, text: string): string =>
    `::${level} file=${(prefix + file).replace(/[%\r\n:,]/g, encodeURIComponent)},line=${line},title=${title}::${
      printable(text).replace(/[%\r\n]/g, encodeURIComponent)
    }`;
  return [
    ...findings.map((finding) => {
      const { file, line } = locationOf(finding.evidence);
      return command(levelOf(finding).replace("note", "notice"), file, line, finding.category, finding.title);
    }),
    ...unchecked.map(({ file, why }) => command("notice", file, 1, "not checked", why)),
  ];
}
