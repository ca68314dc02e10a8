/** The path patterns of rules, compiled once for a call. */
import type { Dirent } from "node:fs";
import type { Access } from "#kit/activity.ts";
import { entriesOf } from "#kit/fs/files.ts";
import { homeFolder, isInside, realPath } from "#kit/fs/real_path.ts";
import { includesPath, type PathSet, pathSetOf } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { relative } from "#kit/util/path.ts";
import { list } from "./rules.ts";

type Patterns = string | string[] | undefined;

export class Places {
  private readonly sets = new Map<string, PathSet[]>();
  private readonly listings = new Map<string, Dirent[]>();
  private readonly spellings = new Map<Access, string>();

  constructor(private readonly call: Call) {}

  /** The patterns in every work tree. */
  of(patterns: Patterns): PathSet[] {
    const { call, sets } = this;
    return list(patterns).flatMap((pattern) => {
      const compile = (root: string): PathSet => pathSetOf(pattern, root, homeFolder(call.env), call.foldsCase());
      if (!sets.has(pattern)) sets.set(pattern, call.roots().map(compile));
      return sets.get(pattern)!;
    });
  }

  /** The project's root in the work tree that holds the path. A work tree may lie inside another. */
  rootOf(path: string): string | undefined {
    return this.call.roots().filter((root) => isInside(path, root)).sort((a, b) => b.length - a.length)[0];
  }

  nameOf(path: string): string {
    const root = this.rootOf(path);
    return root === undefined ? path : relative(root, path);
  }

  include(patterns: Patterns, path: string): boolean {
    const root = this.rootOf(path);
    const isOwn = ({ base }: PathSet): boolean => [root, undefined].includes(this.rootOf(base));
    return this.of(patterns).some((set) => isOwn(set) && includesPath(set, path));
  }

  private leadsThroughLink(pattern: string): boolean {
    let folder = this.call.project.root;
    for (const name of pattern.split("/")) {
      if (!this.listings.has(folder)) this.listings.set(folder, entriesOf(folder));
      const entry = this.listings.get(folder)!.find((each) => each.name === name);
      if (!entry?.isDirectory()) return !!entry?.isSymbolicLink();
      folder += `/${name}`;
    }
    return false;
  }

  /** False only where the pattern cannot cover the access. It is far quicker than compiling the pattern. */
  mayCover(pattern: string, access: Access): boolean {
    if (access.tree || access.pick || access.blind || /^[\s.~/]|[\\()[{]|\.\.|\s$/.test(pattern)) return true;
    if (!this.spellings.has(access)) {
      this.spellings.set(access, `${access.path} ${realPath(access.path)}`.toLowerCase());
    }
    const spellings = this.spellings.get(access)!;
    return pattern.toLowerCase().split(/[*?/]+/).every((part) => spellings.includes(part)) ||
      this.leadsThroughLink(pattern);
  }
}

const known = new WeakMap<Call, Places>();

export function placesOf(call: Call): Places {
  if (!known.has(call)) known.set(call, new Places(call));
  return known.get(call)!;
}
