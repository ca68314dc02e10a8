/** Tells documentation from the prose that steers agents: instruction files, skills, plans and settings. */
import { committedFiles } from "#kit/git/process.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { dirname, join } from "#kit/util/path.ts";
import { type Content, modesIn } from "./content_hash.ts";

const PLAIN_FILE = "100644";
const LINK = "120000";
const PROSE =
  /\.(?:md|markdown|rst|adoc|asciidoc)$|(?:^|\/)(?:readme|changelog|changes|news|authors|contributing)(?:\.txt)?$/i;
const IN_DOCS = /(?:^|\/)doc(?:s|umentation)?\//i;
const PICTURE = /\.(?:png|jpe?g|gif|webp|svg)$/i;
const INSTRUCTIONS =
  /(?:^|\/)(?:(?:claude|agents?|gemini|qwen|skill|copilot-instructions)(?:\.\w+)?|[^/]*\.(?:instructions|prompt|agent|chatmode|local))\.md$/i;
const FOR_AGENTS = /(?:^|\/)(?:agents|commands|prompts|rules|output-styles)\//i;
const NEVER = new RegExp(`(?:^|/)(?:\\.|(?:${LAYOUT.code}|plans|skills)/)`, "i");

/** The instruction files, the files that they link to or import with `@path`, and so on. */
function instructionsIn(content: Content, modes: Map<string, string>): Set<string> {
  const found = new Set(
    [...modes.keys()].filter((path) => INSTRUCTIONS.test(path) || /(?:^|\/)\.claude\/rules\//.test(path)),
  );
  for (let fresh = [...found]; fresh.length;) {
    const named = [...committedFiles(content.top, fresh, content.tree, content.env)].flatMap(([path, bytes]) => {
      const targets = modes.get(path) === LINK ? [`${bytes}`] : `${bytes}`.match(/(?<=(?:^|[\s(])@)[^\s)]*\w/g) ?? [];
      return targets.map((target) => join(dirname(path), target));
    });
    fresh = [...new Set(named)].filter((path) => !found.has(path));
    for (const path of fresh) found.add(path);
  }
  return found;
}

/** Whether each path is documentation, both before and after the change. */
export function isDocumentation(paths: string[], ...contents: Content[]): boolean {
  const byName = (path: string): boolean =>
    !NEVER.test(path) && !INSTRUCTIONS.test(path) &&
    (IN_DOCS.test(path) ? PROSE.test(path) || PICTURE.test(path) : PROSE.test(path) && !FOR_AGENTS.test(path));
  return paths.every(byName) && contents.every((content) => {
    const modes = modesIn(content);
    const instructions = [...instructionsIn(content, modes)];
    // All that lies beside a skill's file is part of the skill.
    const skills = instructions.filter((path) => /\/skill\.md$/i.test(path)).map(dirname);
    return paths.every((path) =>
      (modes.get(path) ?? PLAIN_FILE) === PLAIN_FILE &&
      ![...instructions, ...skills].some((each) => path === each || path.startsWith(`${each}/`))
    );
  });
}
