/**
 * The patch format in which Codex, Copilot and OpenCode edit files.
 *
 * ```ts
 * parsePatch("*** Begin Patch\n*** Delete File: a.txt\n*** End Patch"); // [{ path: "a.txt", does: "Delete" }]
 * ```
 */
import type { ToolAccess } from "../../engine/request.ts";
import { peek } from "../../fs/files.ts";
import { Refusal } from "../../util/errors.ts";

export const PATCH_TOOL = "apply_patch";

interface Hunk {
  /** A line that comes before it in the file. */
  after?: string;
  /** Each with its mark: a space, `+` or `-`. */
  lines: string[];
  isAtEnd?: boolean;
}

export interface FilePatch {
  does: "Add" | "Update" | "Delete";
  path: string;
  movesTo?: string;
  hunks: Hunk[];
}

const HEADER = /^\s*\*\*\* (Add|Update|Delete) File:\s*(\S.*?)\s*$/;

/** Throws a Refusal for text that is no patch, as nobody can tell what a host would make of it. */
export function parsePatch(text: string): FilePatch[] {
  const lines = text.split(/\r?\n/);
  const [start, end] = [
    lines.findIndex((line) => line.trim() === "*** Begin Patch"),
    lines.findLastIndex((line) => line.trim() === "*** End Patch"),
  ];
  if (start < 0 || end < start) throw new Refusal('the patch lacks "*** Begin Patch" or "*** End Patch"');
  const files: FilePatch[] = [];
  for (const [offset, line] of lines.slice(start + 1, end).entries()) {
    const [file, header] = [files.at(-1), HEADER.exec(line)];
    const move = /^\*\*\* Move to:\s*(\S.*?)\s*$/.exec(line);
    // An indented header is one to some hosts and a line of context to others, so it counts as both.
    if (header && line[0] === " " && file?.does === "Update") file.hunks.at(-1)!.lines.push(line);
    if (header) files.push({ does: header[1] as FilePatch["does"], path: header[2], hunks: [{ lines: [] }] });
    else if (file && move) file.movesTo = move[1];
    else if (file && line.startsWith("@@")) file.hunks.push({ after: line.slice(2).trim() || undefined, lines: [] });
    else if (file && line.trim() === "*** End of File") file.hunks.at(-1)!.isAtEnd = true;
    else if (file && /^(?:[ +-]|$)/.test(line)) file.hunks.at(-1)!.lines.push(line || " ");
    else if (line.trim()) throw new Refusal(`line ${start + offset + 2} of the patch is neither a header nor a change`);
  }
  if (files.length === 0) throw new Refusal("the patch names no file");
  return files;
}

const marked = (hunks: Hunk[], marks: string): string[] =>
  hunks.flatMap(({ lines }) => lines.filter((line) => marks.includes(line[0])).map((line) => line.slice(1)));

/** Hosts match a hunk exactly if they can, and else without regard to outer blanks. */
function placeOf(lines: string[], wanted: string[], from: number, isAtEnd?: boolean): number {
  for (const plain of [(line: string) => line, (line: string) => line.trim()]) {
    const fits = (at: number): boolean =>
      at >= from &&
      wanted.every((line, offset) => at + offset < lines.length && plain(lines[at + offset]) === plain(line));
    const at = isAtEnd && fits(lines.length - wanted.length)
      ? lines.length - wanted.length
      : lines.findIndex((_, index) => fits(index));
    if (at >= 0) return at;
  }
  return -1;
}

/** Undefined where a hunk does not fit. */
function patched(text: string, hunks: Hunk[]): string | undefined {
  let lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  let from = 0;
  for (const hunk of hunks) {
    if (hunk.after && (from = placeOf(lines, [hunk.after], from) + 1) === 0) return undefined;
    const [old, fresh] = [marked([hunk], " -"), marked([hunk], " +")];
    if (hunk.lines.length === 0) continue;
    const at = old.length ? placeOf(lines, old, from, hunk.isAtEnd) : lines.length;
    if (at < 0) return undefined;
    lines = [...lines.slice(0, at), ...fresh, ...lines.slice(at + old.length)];
    from = at + fresh.length;
  }
  return `${lines.join("\n")}\n`;
}

export function patchAccesses(files: FilePatch[], resolvePath: (path: string) => string): ToolAccess[] {
  const by = PATCH_TOOL;
  return files.flatMap(({ does, path: named, movesTo, hunks }): ToolAccess[] => {
    const [path, content] = [resolvePath(named), marked(hunks, "+").join("\n")];
    if (does === "Delete") return [{ kind: "delete", by, path, keepsLink: true }];
    if (does === "Add") return [{ kind: "write", by, path, content: `${content}\n`, replaces: true }];
    const isAlone = files.filter((file) => resolvePath(file.movesTo ?? file.path) === path).length <= (movesTo ? 0 : 1);
    const result = (): string | undefined => isAlone ? patched(peek(path) ?? "", hunks) : undefined;
    const edit = { kind: "write" as const, by, content, displaced: marked(hunks, "-").join("\n"), result };
    if (!movesTo || resolvePath(movesTo) === path) return [{ ...edit, path }];
    const target = resolvePath(movesTo);
    return [{ kind: "read", by, path, copiedTo: target }, { kind: "delete", by, path, moved: true, keepsLink: true }, {
      ...edit,
      path: target,
    }];
  });
}
