/** The plugins in a folder, and how a rule reports on one. */
import { entriesOf, exists, filesBelow, isFolder, readText } from "#kit/fs/files.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { basename, join } from "#kit/util/path.ts";

const MAX_DEPTH = 4;
const MAX_FILE_BYTES = 2 ** 22;
const NOT_SEARCHED = /(?:^|\/)(?:node_modules|\.git|\.venv|__pycache__)$/;

export const MANIFEST = ".claude-plugin/plugin.json";

/** Each rule, with what it finds. */
export const RULES = {
  "workflow-syntax": "a workflow that does not parse",
  "workflow-meta": "`export const meta` is not first, or not a plain literal with a name",
  "workflow-return": "no top-level `return`, or a body inside `export default`, which never runs",
  "workflow-global": "a name that is neither declared nor provided, such as `agnet` or `process`",
  "workflow-import": "`import` or `require`",
  "workflow-clock": "`Date.now()`, `new Date()` or `Math.random()`, which throw",
  "frontmatter-empty": "frontmatter that loads empty",
  "unknown-key": "a frontmatter key that Claude Code ignores",
  "unknown-tool": "a tool that does not exist",
  "unknown-skill": "a preloaded skill that does not exist",
  "agent-hooks": "`hooks:` in a plugin's agent, which never runs",
  "injection-permission": "an injected command that `allowed-tools` does not match, which aborts the skill",
  "arguments-in-shell": "`$ARGUMENTS` in a shell line, where it is pasted unescaped",
  "missing-script": "a hook or an injection whose script is not there",
  "hook-key": "a misspelt key or event in a hook",
  "hook-type": "a value of the wrong type, which unloads the whole plugin",
  "hook-matcher": "a matcher that is no regular expression, or can match no tool",
  "path-escape": "a path that leaves the plugin, and is gone once it is installed",
  "dead-id": "a `plugin:name` that this plugin does not have",
  "unenforced-order": "an order between plugins that only prose states",
  "unused-guard": "a guard that nothing registers or calls",
  "unreadable": "a file that could not be checked",
  "stale-ignore": "a suppression or a baseline entry that suppresses nothing",
};

export type Rule = keyof typeof RULES;
export type Level = "error" | "warning";

/** `file` is relative to the plugin. */
export type ReportFinding = (rule: Rule, file: string, line: number, message: string, level?: Level) => void;

export class Plugin {
  readonly files: string[];
  readonly name: string;
  /** Why a file could not be read. */
  readonly unreadable = new Map<string, string>();
  private readonly texts = new Map<string, string>();

  constructor(readonly folder: string) {
    this.files = filesBelow(folder, (path) => NOT_SEARCHED.test(path));
    this.name = /^\s{0,4}\{?\s*"name"\s*:\s*"([^"]+)"/m.exec(this.text(MANIFEST))?.[1] ?? basename(folder);
  }

  /** Empty for a file that is absent or unreadable. */
  text(file: string): string {
    try {
      if (!this.texts.has(file)) {
        this.texts.set(file, (readText(join(this.folder, file), MAX_FILE_BYTES) ?? "").replace(/\r\n/g, "\n"));
      }
    } catch (error) {
      this.unreadable.set(file, messageOf(error).replace(join(this.folder, file), "it"));
    }
    return this.texts.get(file) ?? "";
  }

  /** A script counts as there when its TypeScript source is. */
  has(path: string): boolean {
    return [path, path.replace(/\.js$/, ".ts")].some((each) => exists(join(this.folder, each)));
  }

  get definitions(): string[] {
    return this.files.filter((file) =>
      /^(?:skills\/[^/]+\/SKILL\.md|agents\/[^/]+\.md|commands\/.+\.md)$/.test(file) && !/README\.md$/i.test(file)
    );
  }

  get workflows(): string[] {
    return this.files.filter((file) => /^workflows\/[^/]+\.js$/.test(file));
  }
}

function foldersIn(folder: string, depth: number): string[] {
  if (exists(join(folder, MANIFEST))) return [folder];
  const below = depth < MAX_DEPTH
    ? entriesOf(folder).filter(({ name }) =>
      name[0] !== "." && !NOT_SEARCHED.test(name) && isFolder(join(folder, name))
    ).flatMap(({ name }) => foldersIn(join(folder, name), depth + 1))
    : [];
  // The manifest is optional.
  const looksLikeOne = depth < 3 &&
    ["skills", "agents", "commands", "workflows", "hooks/hooks.json"].some((name) => exists(join(folder, name)));
  return looksLikeOne && !below.some((each) => exists(join(each, MANIFEST))) ? [folder] : below;
}

export function pluginsIn(folder: string): Plugin[] {
  const plugins = isFolder(folder) ? foldersIn(folder, 0).sort().map((each) => new Plugin(each)) : [];
  if (!plugins.length) throw new Unreadable(`${folder} holds no plugin`);
  return plugins;
}
