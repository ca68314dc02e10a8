/** The frontmatter of skills, commands and agents. */
import { splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { isObject } from "#kit/formats/schema.ts";
import { parseYaml } from "#kit/formats/yaml.ts";
import { messageOf } from "#kit/util/errors.ts";
import { lineAt } from "#kit/util/text.ts";
import { AGENT_KEYS, meantAs, SKILL_KEYS, TOOLS } from "./host.ts";
import { idsOf } from "./ids.ts";
import type { Plugin, ReportFinding } from "./plugins.ts";

/** Throws when Claude Code would load no field. Like it, this tries again with plain one-line values quoted. */
export function fieldsOf(text: string): Record<string, unknown> {
  const { head } = splitFrontmatter(text);
  if (head === undefined) {
    if (/^\s*---[ \t]*\n[\w-]+:/.test(text)) {
      throw new Error(text[0] === "-" ? "it is never closed by a --- line" : "it must begin on the first line");
    }
    return {};
  }
  const read = (yaml: string): unknown => parseYaml(yaml, "frontmatter") ?? {};
  const value = ((): unknown => {
    try {
      return read(head);
    } catch {
      return read(
        head.replace(
          /^([\w-]+): +(?!".*"$|'.*'$|[|>][+-]?$)(.*(?:[{}[\]*&#!|>%@`]|: ).*)$/gm,
          (_, key, words) => `${key}: ${JSON.stringify(words)}`,
        ),
      );
    }
  })();
  if (!isObject(value)) throw new Error("it is not a list of keys with values");
  return value;
}

/** `Bash(git add, rm), Read` has two entries. */
export function entriesOf(value: unknown): string[] {
  return [value ?? []].flat().flatMap((each) =>
    typeof each === "string"
      ? each.replace(/^\[(.*)\]$/, "$1").match(/[^\s,("']+(?:\((?:[^()]|\([^()]*\))*\))?/g) ?? []
      : []
  );
}

export function check(plugin: Plugin, report: ReportFinding, all: Plugin[]): void {
  for (const file of plugin.definitions) {
    const text = plugin.text(file);
    const isAgent = file.startsWith("agents/");
    const lineOf = (key: string): number => lineAt(text, text.indexOf(`\n${key}:`) + 1);
    let fields: Record<string, unknown>;
    try {
      fields = fieldsOf(text);
    } catch (error) {
      report("frontmatter-empty", file, 1, `no field is loaded: ${messageOf(error).replace(/^frontmatter: /, "")}`);
      continue;
    }
    if (!file.startsWith("commands/") && !Object.keys(fields).length) {
      report("frontmatter-empty", file, 1, "there is no description, so nothing says when to use it", "warning");
    }
    const known = isAgent ? AGENT_KEYS : SKILL_KEYS;
    for (const key of Object.keys(fields).filter((each) => !known.includes(each))) {
      // Under the other kind's key, a list of tools restricts nothing.
      const meant = isAgent && key === "allowed-tools" ? "tools" : meantAs(key, known);
      const isSlip = meant !== undefined && !(meant in fields);
      report(
        "unknown-key",
        file,
        lineOf(key),
        `Claude Code ignores "${key}"${isSlip ? `; did you mean "${meant}"?` : ""}`,
        isSlip ? "error" : "warning",
      );
    }
    for (const key of isAgent ? ["tools", "disallowedTools"] : ["allowed-tools", "disallowed-tools"]) {
      for (
        const tool of entriesOf(fields[key]).map((entry) => entry.split("(")[0]).filter((name) =>
          !TOOLS.includes(name) && !/^mcp__|^\*$/.test(name)
        )
      ) {
        const meant = meantAs(tool, TOOLS);
        report(
          "unknown-tool",
          file,
          lineOf(key),
          `there is no tool "${tool}"${meant ? `; did you mean "${meant}"?` : ""}`,
          meant ? "error" : "warning",
        );
      }
    }
    if (!isAgent) continue;
    if (fields.hooks) {
      report(
        "agent-hooks",
        file,
        lineOf("hooks"),
        "a plugin's agent cannot have hooks; put them in hooks/hooks.json, and test agent_type",
      );
    }
    for (const skill of entriesOf(fields.skills)) {
      const [owner, name] = skill.includes(":") ? skill.split(/:(.*)/) : [undefined, skill];
      const owners = all.filter((each) => (owner ?? each.name) === each.name);
      if (owners.some((each) => idsOf(each).has(name))) continue;
      const isSure = owner ? owners.length > 0 : !!meantAs(name, [...idsOf(plugin)]);
      report(
        "unknown-skill",
        file,
        lineOf("skills"),
        `the preloaded skill ${skill} is in none of these plugins`,
        isSure ? "error" : "warning",
      );
    }
  }
}
