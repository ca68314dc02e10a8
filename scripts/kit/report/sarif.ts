/**
 * Findings as SARIF 2.1.0, which code hosts show beside the code.
 *
 * ```ts
 * sarif("zeugnis", [{ rule: "no-assertion", level: "error", message: "m", file: "a.ts", line: 1 }], []);
 * ```
 */

export interface SarifResult {
  rule: string;
  level: "error" | "warning" | "note";
  message: string;
  /** Relative to the repository. */
  file: string;
  line: number;
  /** Stays the same when the line moves. */
  id?: string;
  properties?: Record<string, unknown>;
}

const artifact = (file: string): object => ({ uri: file.split("/").map(encodeURIComponent).join("/") });
/** Square brackets would make a link. */
const message = (text: string): object => ({ text: text.replace(/[[\]]/g, "\\$&") });

export function sarif(tool: string, results: SarifResult[], unchecked: { file: string; why: string }[]): object {
  const notifications = unchecked.map(({ file, why }) => ({
    level: "warning",
    message: message(`Not checked: ${why}`),
    locations: [{ physicalLocation: { artifactLocation: artifact(file) } }],
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{
      tool: { driver: { name: tool, rules: [...new Set(results.map(({ rule }) => rule))].map((id) => ({ id })) } },
      invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
      results: results.map(({ rule, level, message: text, file, line, id, properties }) => ({
        ruleId: rule,
        level,
        message: message(text),
        locations: [{ physicalLocation: { artifactLocation: artifact(file), region: { startLine: line } } }],
        // GitHub matches alerts by primaryLocationLineHash alone.
        partialFingerprints: id ? { "riegel/v1": id, primaryLocationLineHash: `${id}:1` } : undefined,
        properties,
      })),
    }],
  };
}
