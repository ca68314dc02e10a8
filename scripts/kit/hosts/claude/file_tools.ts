/**
 * Presents the file tools in the shell reader's terms, so that a guard has one kind of thing to judge.
 *
 * ```ts
 * toolAccesses("Write", { file_path: "a.txt", content: "x" }, resolve); // [{ kind: "write", content: "x" }]
 * ```
 */
import type { ToolAccess } from "../../engine/request.ts";
import { isFolder, peek } from "../../fs/files.ts";
import { expandPattern, hasWildcard, namedBy } from "../../globs/shell_patterns.ts";
import { expandBraces } from "../../shell/reader/braces.ts";
import { Refusal } from "../../util/errors.ts";
import { join } from "../../util/path.ts";

interface Replacement {
  file_path?: string;
  old_string?: string;
  new_string?: string;
  replace_all?: boolean;
}

/** The fields of the file tools, as `parsePayload` has checked them. */
type Input = Replacement & {
  content?: string;
  edits?: Replacement[];
  notebook_path?: string;
  new_source?: string;
  path?: string;
  glob?: string;
  output_mode?: string;
  action?: string;
  file_paths?: string[];
  local_path?: string;
  out_dir?: string;
  asset_id?: string;
};

function applied(path: string, edits: Replacement[]): string | undefined {
  // Claude Code matches an edit against the file with LF line ends.
  let text = (peek(path) ?? "").replaceAll("\r\n", "\n");
  for (const { old_string = "", new_string = "", replace_all } of edits) {
    const old = old_string.replaceAll("\r\n", "\n");
    if (!text.includes(old)) return undefined;
    text = replace_all && old ? text.split(old).join(new_string) : text.replace(old, () => new_string);
  }
  return text;
}

type Resolve = (path: string) => string;

/** Spaces, and commas outside braces, separate the patterns of `glob`. One that starts with `!` only leaves files out. */
function searched(by: string, { path = ".", glob = "" }: Input, resolvePath: Resolve): ToolAccess[] {
  const patterns = (glob.match(/(?:\{[^{}\s]*\}|[^\s,])+/g) ?? []).filter((each) => each[0] !== "!").flatMap(
    expandBraces,
  );
  const folder = resolvePath(path);
  if (patterns.length === 0 || !isFolder(folder)) return [{ kind: "read", by, tree: true, path: folder }];
  // Each is judged alone, or `*.c` would make the `.env` beside it look like an ordinary search.
  return patterns.flatMap((pattern): ToolAccess[] => {
    const named = pattern.replace(/^\/|\*\*\//g, "");
    const files = !hasWildcard(named)
      ? [named]
      : /(?:^|\/)[^*?[/][^/]*$/.test(named)
      ? expandPattern(named, folder, true, () => {})
      : [];
    return [
      { kind: "read", by, tree: true, pick: namedBy([pattern]), path: folder },
      ...files.map((file): ToolAccess => ({ kind: "read", by, path: join(folder, file) })),
    ];
  });
}

/** These tools upload local files, and one saves a download under its id. */
function transferred(by: string, input: Input, resolvePath: Resolve): ToolAccess[] {
  const { action, out_dir, asset_id, file_path, file_paths = [], local_path } = input;
  if (action === "read_asset" && out_dir) return [{ kind: "write", by, path: resolvePath(`${out_dir}/${asset_id}`) }];
  return [file_path, local_path, ...file_paths].flatMap((path) =>
    path ? [{ kind: "read", by, path: resolvePath(path) }] : []
  );
}

export function toolAccesses(by: string, input: Input, resolvePath: Resolve): ToolAccess[] {
  if (by === "Read") return [{ kind: "read", by, path: resolvePath(input.file_path!) }];
  if (by === "Grep") return input.output_mode === "content" ? searched(by, input, resolvePath) : [];
  if (by === "Artifact" || by === "Projects") return transferred(by, input, resolvePath);
  if (by === "Write") {
    return [{ kind: "write", by, path: resolvePath(input.file_path!), content: input.content, replaces: true }];
  }
  if (by === "NotebookEdit") {
    return [{ kind: "write", by, path: resolvePath(input.notebook_path!), content: input.new_source }];
  }
  const byFile = new Map<string, Replacement[]>();
  for (const edit of by === "MultiEdit" && input.edits?.length ? input.edits : [input]) {
    for (const named of new Set([input.file_path ?? edit.file_path, edit.file_path ?? input.file_path])) {
      if (!named) throw new Refusal(`${by} names no file_path`);
      const path = resolvePath(named);
      if (!byFile.get(path)?.push(edit)) byFile.set(path, [edit]);
    }
  }
  return [...byFile].map(([path, edits]) => ({
    kind: "write",
    by,
    path,
    content: edits.map((edit) => edit.new_string ?? "").join("\n"),
    displaced: edits.map((edit) => edit.old_string ?? "").join("\n"),
    result: () => applied(path, edits),
  }));
}
