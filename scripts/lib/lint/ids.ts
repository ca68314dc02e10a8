/** The names that follow `plugin:`. */
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import type { Plugin } from "./plugins.ts";

const known = new WeakMap<Plugin, Set<string>>();

/** Skills, commands, agents and workflows, by their file's name and by the name that they give themselves. */
export function idsOf(plugin: Plugin): Set<string> {
  if (!known.has(plugin)) {
    // The manifest may name other folders, so any file of the right form counts.
    const named = plugin.files.filter((file) => /(?:^|\/)(?:SKILL\.md|(?:agents|commands)\/.+\.md)$/.test(file))
      .flatMap((file) => {
        const path = file.replace(/\/?(?:SKILL)?\.md$/, "").split("/");
        return [
          path.at(-1),
          path.slice(1).join(":"),
          frontmatterValue(splitFrontmatter(plugin.text(file)).head, "name"),
        ];
      });
    const workflows = plugin.workflows.map((file) => /\bname["']?\s*:\s*["'`]([^"'`]+)/.exec(plugin.text(file))?.[1]);
    known.set(plugin, new Set([...named, ...workflows].filter((name): name is string => !!name)));
  }
  return known.get(plugin)!;
}
