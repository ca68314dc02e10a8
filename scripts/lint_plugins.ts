/** Finds what loads into Claude Code without complaint, and does nothing. Exit 0 no errors, 1 errors, 2 nothing to lint. */
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { exists, replaceFile } from "#kit/fs/files.ts";
import { sarif } from "#kit/report/sarif.ts";
import { UsageError } from "#kit/util/errors.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { baselineOf, beyond, lint, readBaseline } from "./lib/lint/findings.ts";
import { linksOf } from "./lib/lint/linkage.ts";
import { pluginsIn } from "./lib/lint/plugins.ts";

const MAX_MESSAGE_LENGTH = 300;

export const script = command({
  summary: "Lints a Claude Code plugin, or a folder of them.",
  operands: "<folder>",
  options: {
    "--baseline <file>": "excuse the errors that this file lists",
    "--write-baseline": "create that file, or shrink it; it never grows",
    "--links": "also list the references between plugins",
    "--sarif": "print SARIF",
    ...JSON_OPTION,
  },
  run({ operands, cwd, flag, value, print, report }): number {
    const folder = resolve(cwd, operands[0]);
    const plugins = pluginsIn(folder);
    const all = lint(folder, plugins);
    const baseline = value("baseline") && resolve(cwd, value("baseline")!);
    if (flag("write-baseline")) {
      if (!baseline) throw new UsageError("--write-baseline needs --baseline <file>");
      replaceFile(
        baseline,
        `${JSON.stringify(baselineOf(all, exists(baseline) ? readBaseline(baseline) : undefined), null, 2)}\n`,
      );
    }
    const findings = (baseline ? beyond(all, readBaseline(baseline)) : all)
      .map((each) => ({
        ...each,
        file: relative(cwd, join(folder, each.file)),
        message: excerpt(each.message, MAX_MESSAGE_LENGTH),
      }));
    const links = plugins.flatMap((plugin) =>
      linksOf(plugin, plugins).map((link) => ({ ...link, file: relative(cwd, join(plugin.folder, link.file)) }))
    );
    const errors = findings.filter(({ level }) => level === "error").length;
    if (flag("sarif")) print(JSON.stringify(sarif("lint_plugins", findings, []), null, 2));
    else {
      report(
        { version: 1, plugins: plugins.map(({ name }) => name), errors, findings, links },
        [
          ...findings.map(({ file, line, rule, level, message }) =>
            `${file}:${line} ${rule} ${level === "warning" ? "(warning) " : ""}${message}`
          ),
          ...(flag("links") ? links : []).map(({ file, line, kind, id }) => `${file}:${line} link ${kind} ${id}`),
          `${plugins.length} plugins: ${errors} errors, ${findings.length - errors} warnings`,
        ].map(printable),
      );
    }
    return errors ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
