/** Finds the plugins that a spec or a beat may refer to. */
import { readDocument } from "#kit/formats/json_documents.ts";
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { isObject } from "#kit/formats/schema.ts";
import { entriesOf, exists, filesBelow, isFolder, peek } from "#kit/fs/files.ts";
import { unitFolder } from "#kit/process/entry_point.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { Refusal, Unreadable } from "#kit/util/errors.ts";
import { basename, join } from "#kit/util/path.ts";

export const BEATS_FILE = ".claude-plugin/beats.json";
const MANIFEST = ".claude-plugin/plugin.json";

const isPlugin = (folder: string): boolean => exists(join(folder, BEATS_FILE)) || exists(join(folder, MANIFEST));
const within = (folder: string): string[] => entriesOf(folder).map(({ name }) => join(folder, name)).sort();

/** The plugins beside this one. Claude Code's cache keeps each in a folder for its version. */
function neighbours(): string[] {
  const own = unitFolder(import.meta);
  if (basename(own) === "arbeitsplan") return within(join(own, ".."));
  const newest = (folder: string): string[] =>
    within(folder).sort((a, b) => b.localeCompare(a, "en", { numeric: true })).slice(0, 1);
  return [own, ...basename(join(own, "..")) === "arbeitsplan" ? within(join(own, "../..")).flatMap(newest) : []];
}

/** Those in the given folders; or else the project's own and those beside this one. */
export function pluginFolders(root: string, given: string[] = []): string[] {
  const absent = given.find((folder) => !isFolder(folder));
  if (absent) throw new Refusal(`${absent}: no such folder`);
  const folders = given.length
    ? given.flatMap((folder) => [folder, ...within(folder)])
    : [...within(join(root, "plugins")), ...within(layoutAt(root).plugins), ...neighbours()];
  return folders.filter(isPlugin);
}

export function pluginName(folder: string): string {
  const manifest = readDocument(join(folder, MANIFEST));
  return String(isObject(manifest) && manifest.name || basename(folder));
}

/** Undefined when no such plugin is in sight. */
export function pluginFolder(root: string, name: string): string | undefined {
  if (name === "arbeitsplan") return unitFolder(import.meta);
  return pluginFolders(root).find((folder) => {
    try {
      return pluginName(folder) === name;
    } catch (error) {
      if (error instanceof Unreadable) return basename(folder) === name;
      throw error;
    }
  });
}

export function agentsIn(plugin: string): string[] {
  const folder = join(plugin, "agents");
  return filesBelow(folder).filter((file) => file.endsWith(".md")).map((file) =>
    frontmatterValue(splitFrontmatter(peek(join(folder, file)) ?? "").head, "name") ?? basename(file, ".md")
  );
}
