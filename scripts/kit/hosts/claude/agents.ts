/** What Claude Code's agent definitions say. */
import { frontmatterValue, splitFrontmatter } from "../../formats/frontmatter.ts";
import { entriesOf, peek } from "../../fs/files.ts";
import { join } from "../../util/path.ts";

const BUILT_IN_READERS = ["Explore", "Plan"];

/** `folders` are those that may hold the definition, each in its `agents/`. */
export function isReadOnlyAgent(type: string, folders: string[]): boolean {
  const name = type.split(":").at(-1);
  const head = folders.map((folder) => join(folder, "agents"))
    .flatMap((folder) => entriesOf(folder).map((entry) => splitFrontmatter(peek(join(folder, entry.name)) ?? "").head))
    .find((each) => frontmatterValue(each, "name") === name);
  if (!head) return BUILT_IN_READERS.includes(type);
  const listOf = (key: string): string =>
    new RegExp(`^${key}:(.*(?:\\r?\\n[ \\t-].*)*)`, "m").exec(head)?.[1].trim() ?? "";
  const [tools, denied] = [listOf("tools"), listOf("disallowedTools")];
  return (!!tools && !/Write|Edit|^\W*\*/.test(tools)) || (/\bWrite\b/.test(denied) && /\bEdit\b/.test(denied));
}
