/** The files that an audit looks at. Each is read and parsed at most once, and one that cannot be is listed. */
import { parseJs, type t } from "#kit/formats/js_ast.ts";
import { filesBelow, readText, statOf } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { scratchRepository } from "#kit/git/temp_tree.ts";
import { includesPath, pathSetOf } from "#kit/globs/path_patterns.ts";
import { LAYOUT, STATE } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import type { Unchecked } from "../findings/summary.ts";
import { parsePython, type PyNode } from "./python.ts";

const MAX_FILE_BYTES = 2 ** 21;

/** Other people's code, and files that are wrong on purpose. */
const NOT_OURS =
  /(?:^|\/)(?:\.git|node_modules|\.?venv|site-packages|__pycache__|_?vendor(?:ed)?|third[_-]party|\.yarn|(?:__)?(?:test)?fixtures?(?:__)?|testdata|__snapshots__|analysis\/zeugnis)(?:\/|$)|\.min\.js$/;

function listFiles(root: string): string[] {
  const list = (env = {}): string | undefined =>
    git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], undefined, env);
  // Outside a repository, or in a folder that it ignores, git still reads .gitignore for us through an empty one.
  const listed = list() || list(scratchRepository(root));
  return listed === undefined
    ? filesBelow(root, (path) => NOT_OURS.test(path))
    : [...new Set(listed.split("\0"))].filter(Boolean).sort();
}

export class Repo {
  /** All that git does not ignore, relative to the root. */
  readonly files: string[];
  /** Those to report on. */
  readonly targets: string[];
  private readonly skipped = new Map<string, Unchecked>();
  private readonly texts = new Map<string, string | undefined>();
  private readonly trees = new Map<string, t.File | PyNode | undefined>();

  constructor(readonly root: string, { only, exclude = [] }: { only?: string[]; exclude?: string[] } = {}) {
    const own = isInstalledAt(root) ? new RegExp(`^(?:${LAYOUT.code}|${STATE})/`) : undefined;
    this.files = listFiles(root).filter((file) => !NOT_OURS.test(file) && !own?.test(file));
    const excluded = exclude.map((pattern) => pathSetOf(pattern, root, root));
    const wanted = only && new Set(only);
    this.targets = this.files.filter((file) =>
      (wanted?.has(file) ?? true) && !excluded.some((place) => includesPath(place, join(root, file)))
    );
  }

  /** Notes that a file, or something in it, could not be checked. */
  unchecked(file: string, why: string): undefined {
    this.skipped.set(`${file}\0${why}`, { file, why: excerpt(why, 300) });
  }

  get notChecked(): Unchecked[] {
    return [...this.skipped.values()];
  }

  get readCount(): number {
    return [...this.texts.values()].filter((text) => text !== undefined).length;
  }

  /** With LF for every line end. Undefined for a file that is absent, a link or unreadable. */
  text(file: string): string | undefined {
    if (!this.texts.has(file)) {
      const path = join(this.root, file);
      try {
        const stat = statOf(path, false);
        const text = stat?.isSymbolicLink() || stat?.isDirectory() ? undefined : readText(path, MAX_FILE_BYTES);
        this.texts.set(file, text?.includes("\r") ? text.replace(/\r\n?/g, "\n") : text);
      } catch (error) {
        this.texts.set(file, this.unchecked(file, messageOf(error).replace(path, "it")));
      }
    }
    return this.texts.get(file);
  }

  /** Whether a file's first lines say that a program wrote it. */
  isGenerated(file: string): boolean {
    return /@generated|(?:code|auto-?|automatically )\s*generated\b.*\n?.*do not (?:edit|modify)/i.test(
      (this.text(file) ?? "").slice(0, 600),
    );
  }

  js(file: string): t.File | undefined {
    if (!this.trees.has(file)) {
      const text = this.text(file);
      try {
        this.trees.set(file, text === undefined ? undefined : parseJs(text, file));
      } catch (error) {
        this.trees.set(file, this.unchecked(file, `it does not parse: ${messageOf(error)}`));
      }
    }
    return this.trees.get(file) as t.File | undefined;
  }

  async py(file: string): Promise<PyNode | undefined> {
    if (!this.trees.has(file)) {
      const text = this.text(file);
      const failed = (error: unknown): undefined => this.unchecked(file, `it does not parse: ${messageOf(error)}`);
      this.trees.set(file, text === undefined ? undefined : await parsePython(text).catch(failed));
    }
    return this.trees.get(file) as PyNode | undefined;
  }

  /** Runs `look` on each file. One that makes it fail, by its depth say, is listed and hides no other. */
  async each<T>(files: string[], look: (file: string, text: string) => T[] | Promise<T[]>): Promise<T[]> {
    const found: T[][] = [];
    for (const file of files) {
      const text = this.text(file);
      try {
        if (text !== undefined && !this.isGenerated(file)) found.push(await look(file, text));
      } catch (error) {
        this.unchecked(file, `the audit failed on it: ${messageOf(error)}`);
      }
    }
    return found.flat();
  }
}
