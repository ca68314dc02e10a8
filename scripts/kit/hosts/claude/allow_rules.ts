/**
 * Claude Code's permission rules for the plugins' scripts. A rule must spell a script's full path, as the skills do, so
 * the rules go into the clone's own settings.
 */
import type { Allowance } from "../../engine/host_setup.ts";
import { setJson, usersText } from "../../formats/json_edit.ts";
import { layoutAt } from "../../project/layout.ts";
import { Refusal } from "../../util/errors.ts";
import { join } from "../../util/path.ts";
import { LOCAL_SETTINGS, parseHostSettings } from "./settings_file.ts";

export const SKILLS_FOLDER = ".claude/skills";

/** Claude Code names a plugin's folder by its link, or by where that leads. */
const foldersOf = (
  root: string,
  plugin: string,
): string[] => [join(root, SKILLS_FOLDER, plugin), join(layoutAt(root).plugins, plugin)];

function rulesOf(root: string, { plugin, scripts, skills, workflows }: Allowance): string[] {
  if (root.includes("*")) throw new Refusal(`in an allow rule, the * in ${root} would match any text`);
  return [
    ...scripts.map((script) => script.split(" ")).map(([path, ...verb]) =>
      `Bash(${["node", `"${join(foldersOf(root, plugin)[0], path)}"`, ...verb, "*"].join(" ")})`
    ),
    ...skills.map((skill) => `Skill(${plugin}:${skill})`),
    ...workflows.map((workflow) => `Workflow(${plugin}:${workflow})`),
  ];
}

export function editAllowRules(root: string, edits: Map<string, string>, plugins: string[], wanted: Allowance[]): void {
  const file = join(root, LOCAL_SETTINGS);
  const before = edits.get(file) ?? usersText(file);
  const rules = wanted.flatMap((each) => rulesOf(root, each));
  const starts = plugins.flatMap((plugin) => [
    ...foldersOf(root, plugin).map((folder) => `Bash(node "${folder}/`),
    `Skill(${plugin}:`,
    `Workflow(${plugin}:`,
  ]);
  const { permissions = {} } = parseHostSettings(before);
  const present = (permissions.allow ?? []) as unknown[];
  // While rules are added, one that the user has approved by hand stays.
  const goes = (rule: unknown): boolean => !wanted.length && starts.some((start) => String(rule).startsWith(start));
  let text = before;
  if (present.length && present.every(goes)) {
    text = setJson(text, Object.keys(permissions).length > 1 ? ["permissions", "allow"] : ["permissions"], undefined);
  } else {
    for (const [at, rule] of [...present.entries()].reverse()) {
      if (goes(rule)) text = setJson(text, ["permissions", "allow", at], undefined);
    }
  }
  const missing = rules.filter((rule) => !present.includes(rule));
  if (missing.length && !present.length) text = setJson(text, ["permissions", "allow"], missing);
  else for (const rule of missing) text = setJson(text, ["permissions", "allow", -1], rule);
  if (text !== before) edits.set(file, text);
}
