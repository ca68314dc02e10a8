/**
 * The files that an audit looks at. Each is read and parsed at most once, and one that cannot be is listed. Every read
 * is traced, so that a result can be kept for as long as all that it was made from stays the same.
 */
import { parseJs, type t } from "#kit/formats/js_ast.ts";
import { entriesOf, filesBelow, isFolder, readText, statOf } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { scratchRepository } from "#kit/git/temp_tree.ts";
import { includesPath, pathSetOf } from "#kit/globs/path_patterns.ts";
import { LAYOUT, STATE } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { messageOf } from "#kit/util/errors.ts";
import { crypto, once } from "#kit/util/lazy.ts";
import { basename, dirname, join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import type { Unchecked } from "../findings/summary.ts";
import { builtPaths, looksBuilt } from "./built_files.ts";
import { type LanguageId, languageOf } from "./language.ts";
import { parsePython, type PyNode } from "./python.ts";

const MAX_FILE_BYTES = 2 ** 21;
/** Stands for the text of every file among a result's reads. */
export const EVERYTHING = "*";

/** Other people's code, and files that are wrong on purpose. */
const NOT_OURS =
  /(?:^|\/)(?:\.git|node_modules|\.?venv|site-packages|__pycache__|_?vendor(?:ed)?|third[_-]party|\.yarn|(?:__)?(?:test)?fixtures?(?:__)?|testdata|tests?\/(?:resources|artifacts|assets)|__snapshots__|analysis\/zeugnis)(?:\/|$)|\.min\.js$/;

interface Trace {
  /** Files, and folders with a final slash. */
  reads: Set<string>;
  unchecked: Unchecked[];
  counts: Record<string, number>;
}

export interface KeptResult extends Omit<Trace, "reads"> {
  /** Each read with its stamp. */
  reads: [string, string][];
  value: unknown;
}

export interface RepoOptions {
  /** Report on these files alone. */
  only?: string[];
  exclude?: string[];
  /** Texts that stand in for those on disk; undefined for a file that is to be absent. */
  overlay?: Map<string, string | undefined>;
  /** Results of earlier runs. New ones are added. */
  kept?: Map<string, KeptResult>;
  /** Where only a change matters: its files. No other manifest is looked up. */
  changed?: Set<string>;
}

function listFiles(root: string): string[] {
  const list = (env = {}): string | undefined =>
    git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], undefined, env);
  // Outside a repository, or in a folder that it ignores, git still reads .gitignore for us through an empty one.
  const listed = list() || list(scratchRepository(root));
  return listed === undefined ? filesBelow(root, (path) => NOT_OURS.test(path)) : listed.split("\0").filter(Boolean);
}

const newTrace = (): Trace => ({ reads: new Set(), unchecked: [], counts: {} });

export class Repo {
  /** All that git does not ignore, relative to the root. */
  readonly listed: string[];
  /** Those that are the project's own. */
  readonly files: string[];
  /** Those to report on. */
  readonly targets: string[];
  readonly overlay: Map<string, string | undefined>;
  /** The built files that a check has passed over. */
  readonly built = new Set<string>();
  readonly changed?: Set<string>;
  private readonly kept: Map<string, KeptResult>;
  private readonly builtOrNot = new Map<string, boolean>();
  private readonly traces = [newTrace()];
  private readonly texts = new Map<string, string | Error | undefined>();
  private readonly folders = new Map<string, Set<string>>();
  private readonly stamps = new Map<string, string>();
  private readonly trees = new Map<string, unknown>();
  private readonly isBuiltPath = once(() => builtPaths(this.files, (file) => this.quietText(file)));

  constructor(
    readonly root: string,
    { only, exclude = [], overlay = new Map(), kept = new Map(), changed }: RepoOptions = {},
  ) {
    const own = isInstalledAt(root) ? new RegExp(`^(?:${LAYOUT.code}|${STATE})/`) : undefined;
    [this.overlay, this.kept, this.changed] = [overlay, kept, changed];
    this.listed = [...new Set([...listFiles(root), ...overlay.keys()])].filter((file) => !this.isHidden(file)).sort();
    this.files = this.listed.filter((file) => !NOT_OURS.test(file) && !own?.test(file));
    const excluded = exclude.map((pattern) => pathSetOf(pattern, root, root));
    const wanted = only && new Set(only);
    this.targets = this.files.filter((file) =>
      (wanted?.has(file) ?? true) && !excluded.some((place) => includesPath(place, join(root, file)))
    );
  }

  private isHidden(file: string): boolean {
    return this.overlay.has(file) && this.overlay.get(file) === undefined;
  }

  private get trace(): Trace {
    return this.traces.at(-1)!;
  }

  /** The targets in these languages. */
  sources(...languages: LanguageId[]): string[] {
    return this.targets.filter((file) => languages.includes(languageOf(file)?.id!));
  }

  /** Notes that a file of the project, or something in it, could not be checked. */
  unchecked(file: string, why: string): undefined {
    if (!NOT_OURS.test(file)) this.trace.unchecked.push({ file, why: excerpt(why, 300) });
  }

  /** Notes how many things of a kind, such as tests, have been examined. */
  count(kind: string, more: number): void {
    this.trace.counts[kind] = (this.trace.counts[kind] ?? 0) + more;
  }

  /** For a second look at what has been counted already. */
  async uncounted<T>(work: () => Promise<T>): Promise<T> {
    const counts = { ...this.trace.counts };
    const result = await work();
    this.trace.counts = counts;
    return result;
  }

  counted(kind: string): number {
    return this.trace.counts[kind] ?? 0;
  }

  /** What has been counted since this was last asked. */
  takeCounts(): Record<string, number> {
    const { counts } = this.trace;
    this.trace.counts = {};
    return counts;
  }

  get notChecked(): Unchecked[] {
    return [...new Map(this.traces[0].unchecked.map((each) => [`${each.file}\0${each.why}`, each])).values()];
  }

  get readCount(): number {
    return this.files.filter((file) => typeof this.texts.get(file) === "string").length;
  }

  private content(file: string): string | Error | undefined {
    if (!this.texts.has(file)) {
      const path = join(this.root, file);
      try {
        const stat = statOf(path, false);
        const isPlain = !stat?.isSymbolicLink() && !stat?.isDirectory();
        const text = this.overlay.has(file)
          ? this.overlay.get(file)
          : isPlain
          ? readText(path, MAX_FILE_BYTES)
          : undefined;
        this.texts.set(file, text?.includes("\r") ? text.replace(/\r\n?/g, "\n") : text);
      } catch (error) {
        this.texts.set(file, new Error(messageOf(error).replace(path, "it")));
      }
    }
    return this.texts.get(file);
  }

  private quietText(file: string): string | undefined {
    const content = this.content(file);
    return content instanceof Error ? undefined : content;
  }

  /** With LF for every line end. Undefined for a file that is absent, a link or unreadable. */
  text(file: string): string | undefined {
    this.trace.reads.add(file);
    const content = this.content(file);
    return content instanceof Error ? this.unchecked(file, content.message) : content;
  }

  /** Notes a read that another program makes. */
  depend(file: string): void {
    this.trace.reads.add(file);
  }

  /** The files of the project, among those that `isWanted`, whose text matches. */
  search(isWanted: (file: string) => boolean, pattern: RegExp): string[] {
    this.trace.reads.add(EVERYTHING);
    return this.files.filter((file) => isWanted(file) && pattern.test(this.quietText(file) ?? ""));
  }

  /** The names in a folder, ignored ones too. A folder's has a final slash. */
  entries(folder: string): Set<string> {
    this.trace.reads.add(`${folder}/`);
    return this.namesIn(folder);
  }

  private namesIn(folder: string): Set<string> {
    if (!this.folders.has(folder)) {
      const path = join(this.root, folder);
      const names = new Set(
        (isFolder(path) ? entriesOf(path) : []).map((entry) =>
          entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(path, entry.name)))
            ? `${entry.name}/`
            : entry.name
        ),
      );
      const prefix = folder === "." ? "" : `${folder}/`;
      for (const [file, text] of this.overlay) {
        if (!file.startsWith(prefix)) continue;
        if (text === undefined) names.delete(file.slice(prefix.length));
        else names.add(file.slice(prefix.length).replace(/\/.*/s, "/"));
      }
      this.folders.set(folder, names);
    }
    return this.folders.get(folder)!;
  }

  has(file: string): boolean {
    return this.entries(dirname(file)).has(basename(file));
  }

  hasFolder(folder: string): boolean {
    return folder === "." || this.entries(dirname(folder)).has(`${basename(folder)}/`);
  }

  /** Whether a program wrote it. */
  isBuilt(file: string): boolean {
    if (!this.builtOrNot.has(file)) {
      this.builtOrNot.set(file, this.isBuiltPath()(file) || looksBuilt(file, this.quietText(file) ?? ""));
    }
    return this.builtOrNot.get(file)!;
  }

  private parsed<T>(file: string): T | undefined {
    const tree = this.trees.get(file);
    return tree instanceof Error ? this.unchecked(file, `it does not parse: ${tree.message}`) : tree as T | undefined;
  }

  js(file: string): t.File | undefined {
    const text = this.text(file);
    try {
      if (text !== undefined && !this.trees.has(file)) this.trees.set(file, parseJs(text, file));
    } catch (error) {
      this.trees.set(file, new Error(messageOf(error)));
    }
    return this.parsed(file);
  }

  async py(file: string): Promise<PyNode | undefined> {
    const text = this.text(file);
    if (text !== undefined && !this.trees.has(file)) {
      this.trees.set(file, await parsePython(text).catch((error) => new Error(messageOf(error))));
    }
    return this.parsed(file);
  }

  private replay({ reads, unchecked }: { reads: Iterable<string>; unchecked: Unchecked[] }): void {
    for (const key of reads) this.trace.reads.add(key);
    this.trace.unchecked.push(...new Set(unchecked));
  }

  /** Computes once for each key. Every later use counts as having made the same reads, up to the first `await`. */
  memo<T>(make: (key: string) => T): (key: string) => T {
    const made = new Map<string, [T, Trace]>();
    return (key) => {
      if (!made.has(key)) {
        this.traces.push(newTrace());
        try {
          made.set(key, [make(key), this.trace]);
        } finally {
          this.traces.pop();
        }
      }
      const [value, trace] = made.get(key)!;
      this.replay(trace);
      return value;
    };
  }

  private stampOf(key: string): string {
    if (!this.stamps.has(key)) {
      const text = key === EVERYTHING
        ? this.files.filter(languageOf).map((file) => file + this.stampOf(file)).join()
        : key.endsWith("/")
        ? [...this.namesIn(key.slice(0, -1))].sort().join("\0")
        : this.quietText(key) ?? `\0${this.content(key)}`;
      this.stamps.set(key, crypto().createHash("sha256").update(text).digest("base64").slice(0, 16));
    }
    return this.stamps.get(key)!;
  }

  /** What `make` gives, which must be plain data, or what it gave in an earlier run. Calls must not overlap. */
  async keep<T>(key: string, make: () => T | Promise<T>): Promise<T> {
    let result = this.kept.get(key);
    if (!result?.reads.every(([read, stamp]) => this.stampOf(read) === stamp)) {
      const trace = newTrace();
      this.traces.push(trace);
      try {
        const value = await make();
        result = { ...trace, reads: [...trace.reads].map((read) => [read, this.stampOf(read)]), value };
      } finally {
        this.traces.pop();
      }
      this.kept.set(key, result);
    }
    this.replay({ reads: result.reads.map(([read]) => read), unchecked: result.unchecked });
    for (const [kind, more] of Object.entries(result.counts)) this.count(kind, more);
    return result.value as T;
  }

  /** Runs `look` on each file that a person wrote. One that makes it fail, by its depth say, is listed and hides no other. */
  async each<T>(files: string[], look: (file: string, text: string) => T[] | Promise<T[]>): Promise<T[]> {
    const found: T[][] = [];
    for (const file of files) {
      if (this.built.has(file) || this.isBuilt(file)) {
        this.built.add(file);
        continue;
      }
      const text = this.text(file);
      try {
        if (text !== undefined) found.push(await look(file, text));
      } catch (error) {
        this.unchecked(file, `the audit failed on it: ${messageOf(error)}`);
      }
    }
    return found.flat();
  }
}
