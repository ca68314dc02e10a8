/** The files that a command line names inside its plugin. */
import { dirname, join } from "#kit/util/path.ts";
import type { Plugin, ReportFinding } from "./plugins.ts";

export const OWN_PATH = /\$\{?CLAUDE_(PLUGIN_ROOT|SKILL_DIR)\}?"?\/([^\s"'`;|&)<>]+)/g;

export function checkPaths(plugin: Plugin, file: string, line: number, command: string, report: ReportFinding): void {
  for (const [, base, rest] of command.matchAll(OWN_PATH)) {
    const path = join(base === "SKILL_DIR" ? dirname(file) : ".", rest);
    const isScript = /\.(?:[cm]?[jt]s|py|sh|bash|rb|pl|cmd|ps1)$/.test(path) && !/[$*{]/.test(path);
    if (path.startsWith("../")) {
      report("path-escape", file, line, `${rest} lies outside the plugin, and only the plugin's folder is installed`);
    } else if (isScript && !plugin.has(path)) report("missing-script", file, line, `${path} does not exist`);
  }
}
