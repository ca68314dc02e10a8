/** The files that a tool call would change or read, as a rule sees them. */
import { isKnown } from "#kit/activity.ts";
import type { ToolAccess } from "#kit/engine/request.ts";
import { exists, isFolder, peek } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import type { PathSet } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { UNKNOWN } from "#kit/shell/model.ts";
import { once } from "#kit/util/lazy.ts";
import { dirname, join } from "#kit/util/path.ts";
import { workTreeAround } from "../changes/bases.ts";
import { type FileChange, MAX_FILE_BYTES, type Texts } from "../changes/file_change.ts";
import { fileOutcome } from "./file_conditions.ts";
import type { FileOutcome } from "./findings.ts";
import { placesOf } from "./places.ts";
import { list, readsContent, type Rule } from "./rules.ts";

const MAX_FILES_AN_ACCESS = 1000;

const plain = (text: string): string => text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");

/** The whole file before and after, where that can be known, and otherwise the parts that change. */
function textsAfter(access: ToolAccess, path: string, call: Call): Texts | undefined {
  const { content, displaced = "", replaces, inexact, kind } = access;
  const parts = content === undefined
    ? undefined
    : { before: plain(displaced), after: plain(content), arePartial: true };
  if (call.isPast) return parts && { ...parts, arePartial: !replaces };
  const onDisk = !isKnown(path) ? undefined : exists(path) ? peek(path, MAX_FILE_BYTES) : "";
  if (onDisk === undefined) return parts;
  const before = plain(onDisk);
  if (kind === "delete") return { before, after: access.moved ? before : "" };
  const isAlone = !call.changes.some((other) => other !== access && other.path === access.path && !other.metadata);
  const isAppended = access.by.endsWith("redirection") || access.by === "tee";
  const after = access.result?.() ??
    (inexact || content === undefined
      ? undefined
      : replaces
      ? content
      : isAppended && isAlone
      ? before + content
      : undefined);
  if (after === undefined) return parts;
  // What follows in the same command may add what this write leaves out.
  if (isKnown(after) && (isAlone || !call.command)) return { before, after: plain(after) };
  return { before, after: plain(after) + UNKNOWN, arePartial: true };
}

const changes = new WeakMap<ToolAccess, Map<string, FileChange>>();

function changeAt(access: ToolAccess, path: string, call: Call): FileChange {
  if (!changes.has(access)) changes.set(access, new Map());
  const known = changes.get(access)!;
  if (!known.has(path)) {
    known.set(path, {
      path,
      status: access.kind === "delete" ? "deleted" : call.isPast || exists(path) ? "existing" : "new",
      isInNewFolder: () => !exists(dirname(path)),
      texts: once(() => textsAfter(access, path, call)),
    });
  }
  return known.get(path)!;
}

/** The paths at which the access reaches the rule's `path`. Where more than the path counts, all files are listed. */
function reached(rule: Rule, access: ToolAccess, call: Call): string[] {
  const places = placesOf(call);
  const patterns = list(rule.path).filter((pattern) => places.mayCover(pattern, access));
  if (rule.path && patterns.length === 0) return [];
  const first = rule.path
    ? places.of(patterns).map((set) => touchedPath(access, set, call)).find(Boolean)
    : access.path;
  if (!first) return [];
  const spreads = (access.tree || access.pick || access.blind) && isKnown(access.path) && isFolder(access.path);
  if (!spreads || !(rule.unless_path || rule.file || rule.removes)) return [first];
  const found = new Set<string>();
  const collect = ({ base, matches }: PathSet): PathSet => ({
    base,
    matches: (name) =>
      (matches?.(name) ?? true) && !places.include(rule.unless_path, join(base, name)) && !found.has(join(base, name)),
  });
  for (const set of rule.path ? places.of(patterns) : [{ base: access.path }]) {
    const limit = rule.removes || rule.file ? MAX_FILES_AN_ACCESS : 1;
    for (
      let next = touchedPath(access, collect(set), call);
      next && !found.has(next) && found.size < limit;
      next = touchedPath(access, collect(set), call)
    ) {
      found.add(next);
    }
  }
  return [...found];
}

async function isOwnNewFile(call: Call, path: string): Promise<boolean> {
  const top = workTreeAround(call.project, path);
  return !!top && (await import("../changes/session_changes.ts")).isSessionsOwn(call, top, path);
}

export interface FileHit {
  access: ToolAccess;
  path: string;
  why?: string;
}

async function outcomeAt(rule: Rule, access: ToolAccess, path: string, call: Call): Promise<FileOutcome> {
  const places = placesOf(call);
  if (access.kind === "read") return places.include(rule.unless_path, path) ? { unfit: "unless_path" } : {};
  const isNarrow = rule.file || rule.unless_path || rule.text;
  // Making a folder or setting a mode writes no file, and what is not there cannot be deleted.
  if (
    (isNarrow && access.metadata && access.by !== "touch") || (rule.file && access.kind === "delete" && !exists(path))
  ) return { unfit: "file" };
  // A rule without a path is about the project, and not about a note in a temporary folder. A bare content is not limited.
  if (!rule.path && (isNarrow || !rule.content) && !call.roots().some((root) => isInside(path, root))) {
    return { unfit: "path" };
  }
  const file = changeAt(access, path, call);
  const outcome = await fileOutcome(rule, file, places);
  const onlyOld = rule.file && file.status !== "new" && !("unfit" in outcome);
  return onlyOld && !readsContent(rule) && await isOwnNewFile(call, path) ? { unfit: "file" } : outcome;
}

/** The files of the call that fall under the rule, or else the key that came nearest to fitting. */
export async function filesUnder(
  rule: Rule,
  call: Call,
  counts: (access: ToolAccess) => boolean = () => true,
): Promise<FileHit[] | keyof Rule> {
  const kinds = list(rule.file);
  const accesses = call.accesses.filter(({ kind }) =>
    kind === "read" ? kinds.includes("read") : kinds.join() !== "read"
  );
  const hits: FileHit[] = [];
  let nearest: keyof Rule = rule.path ? "path" : rule.content ? "content" : "file";
  for (const access of accesses.filter(counts)) {
    for (const path of reached(rule, access, call)) {
      const outcome = await outcomeAt(rule, access, path, call);
      if ("unfit" in outcome) nearest = outcome.unfit;
      else if (!("isUnknown" in outcome)) hits.push({ access, path, why: outcome.why });
      if (hits.length && !rule.needs) return hits;
    }
  }
  return hits.length ? hits : nearest;
}
