/** The skills that work in other hosts, in the form that those read. */
import { Buffer } from "node:buffer";
import { LAYOUT } from "#kit/project/layout.ts";
import type { Tree } from "../build/dist.ts";

const SKILL = new RegExp(`^${LAYOUT.plugins}/([^/]+)/skills/([^/]+)/SKILL\\.md$`);
/** Only Claude Code runs a command while it loads a skill, fills in these words, and has a plugin's agents and workflows. */
const NEEDS_CLAUDE = /!`|\$ARGUMENTS|\$\{CLAUDE_(?!PLUGIN_ROOT)|\bWorkflow\b|^(?:context|agent):/m;

/** `root` is how a shell line names the folder that holds the install. */
export function addSharedSkills(tree: Tree, root: string): void {
  for (const [path, bytes] of [...tree]) {
    const [, plugin, skill] = SKILL.exec(path) ?? [];
    if (!plugin) continue;
    const [text, folder] = [bytes.toString(), `${LAYOUT.plugins}/${plugin}`];
    const agents = [...tree.keys()].flatMap((each) =>
      each.startsWith(`${folder}/agents/`) ? [each.slice(folder.length + 8, -3)] : []
    );
    if (NEEDS_CLAUDE.test(text) || agents.some((agent) => text.includes(`${plugin}:${agent}`))) continue;
    const name = skill.startsWith(`${plugin}-`) ? skill : `${plugin}-${skill}`;
    const portable = text.replace(/^name: .*/m, `name: ${name}`).replace(/^allowed-tools: .*\n/m, "")
      .replace(/^---\n[^]*?\n---\n/, (head) => root ? head : `${head}\nPaths here are from the project's root.\n`)
      .replaceAll("${CLAUDE_PLUGIN_ROOT}", () => root + folder).replace(
        new RegExp(`/${plugin}:(?:${plugin}-)?`, "g"),
        `${plugin}-`,
      )
      .replaceAll(`type: ! ${LAYOUT.launcher}`, () => `run in a terminal: ${root}${LAYOUT.launcher}`);
    tree.set(`${LAYOUT.skills}/${name}/SKILL.md`, Buffer.from(portable));
  }
}
