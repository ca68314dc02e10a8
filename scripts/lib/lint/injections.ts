/** The shell lines of skills and commands. */
import { starSource } from "#kit/globs/star_patterns.ts";
import { lineAt } from "#kit/util/text.ts";
import { entriesOf, fieldsOf } from "./definitions.ts";
import type { Plugin, ReportFinding } from "./plugins.ts";
import { checkPaths, OWN_PATH } from "./scripts.ts";

const ARGUMENTS = /\$\{?ARGUMENTS\b/;
/** Claude Code runs these without a rule. */
const ONLY_READS =
  /^(?:git (?:status|diff|log|show|branch|rev-parse|ls-files|remote)|ls|cat|head|tail|grep|find|wc|echo|printf|pwd|date|which|test|sort|true)\b/;

function permits(rule: string, command: string): boolean {
  const pattern = rule === "Bash" ? "*" : /^Bash\((.*)\)$/s.exec(rule)?.[1];
  const source = pattern && starSource(pattern.replace(/[: ]\*$/, "\0")).replace("\0", "(?: .*)?");
  // Quotes must match, except around the program itself.
  return source !== undefined &&
    [command, command.replace(/^"([^"]*)"/, "$1")].some((form) => new RegExp(`^${source}$`, "s").test(form));
}

function rulesOf(text: string): string[] | undefined {
  try {
    return entriesOf(fieldsOf(text)["allowed-tools"]);
  } catch {
    // Another rule says that.
    return undefined;
  }
}

export function check(plugin: Plugin, report: ReportFinding): void {
  for (const file of plugin.definitions.filter((each) => !each.startsWith("agents/"))) {
    const text = plugin.text(file);
    const blocks = [...text.matchAll(/^[ \t]*(`{3,})([^\n`]*)\n([^]*?)^[ \t]*\1/gm)];
    const isExample = (at: number): boolean =>
      blocks.some(({ index, 0: whole }) => at > index && at < index + whole.length);
    const injections = [
      ...[...text.matchAll(/(?<=^|\s)!`([^`\n]+)`/gm)].filter(({ index }) => !isExample(index)).map((
        { index, 1: command },
      ) => ({ index, command })),
      ...blocks.filter(([, , language]) => language.trim() === "!").map(({ index, 3: command }) => ({
        index,
        command: command.trim(),
      })),
    ];
    const rules = rulesOf(text);
    for (const { index, command } of injections) {
      const line = lineAt(text, index);
      checkPaths(plugin, file, line, command, report);
      if (ARGUMENTS.test(command)) {
        report(
          "arguments-in-shell",
          file,
          line,
          "$ARGUMENTS is pasted unescaped: an apostrophe breaks this command, and `; x` runs x",
        );
      }
      const parts = command.split(/\s*(?:&&|\|\||[;|\n])\s*/).map((part) => part.replace(/\s+\d?>\S+/g, ""));
      const refused = parts.find((part) =>
        !ONLY_READS.test(part) && !rules?.some((rule) => permits(rule, part) || permits(rule, command))
      );
      if (!rules || refused === undefined) continue;
      // Of the plugin's own script, nobody will have allowed it in their settings.
      const level = refused.search(OWN_PATH) >= 0 ? "error" : "warning";
      report(
        "injection-permission",
        file,
        line,
        `allowed-tools does not match \`${refused}\`, quotes included, so the skill aborts`,
        level,
      );
    }
    for (
      const { index, 0: whole } of blocks.filter(([whole, , language]) =>
        /^(?:ba|z)?sh$/.test(language.trim()) && ARGUMENTS.test(whole)
      )
    ) {
      report(
        "arguments-in-shell",
        file,
        lineAt(text, index + whole.search(ARGUMENTS)),
        "$ARGUMENTS is pasted unescaped into a command that the model is to run",
        "warning",
      );
    }
  }
}
