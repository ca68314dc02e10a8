/** Follows what a module uses through imports, re-exports and base classes, to find what is not there. */
import { JS_FILE } from "#kit/formats/js_ast.ts";
import { dirname } from "#kit/util/path.ts";
import { isIn, readerOf, type Readers } from "../languages/language.ts";
import { MEMBERS } from "../languages/python_standard.ts";
import type { Repo } from "../languages/repo.ts";
import { jsOutline } from "./js_outline.ts";
import { jsResolver } from "./js_resolution.ts";
import { INSTANCE, type Outline, type Reference, type Shape } from "./outline.ts";
import { pythonOutline } from "./python_outline.ts";
import { moduleBelow, pythonResolver } from "./python_resolution.ts";
import { type Resolution, UNKNOWN } from "./resolution.ts";

const MAX_HOPS = 24;

export interface Absent {
  kind: "absent";
  what: "module" | "export" | "member";
  /** A module's is the path where it should be. */
  name: string;
  /** The class or the module that lacks it. */
  owner: string;
  /** The files that were searched for it. */
  files: string[];
  /** What the owner has instead. */
  known: string[];
  /** It is missing from an installed package or from the runtime. */
  isForeign: boolean;
  /** How far along the use's path it is; -1 for the module itself. */
  step: number;
}

type Value = Exclude<Resolution, { kind: "missing" }> | {
  kind: "shape";
  file: string;
  shape: Shape;
  isInstance?: boolean;
  label?: string;
};
type Found = (Value & { label?: string }) | Absent;

const OUTLINES: Readers<(repo: Repo, file: string, withUses: boolean) => Promise<Outline | undefined>> = {
  js(repo, file, withUses) {
    const tree = repo.js(file);
    return Promise.resolve(tree && jsOutline(tree, file, repo.text(file)!, withUses));
  },
  async py(repo, file, withUses) {
    const module = await repo.py(file);
    return module && pythonOutline(module, repo.text(file)!, withUses);
  },
};

const absent = (what: Absent["what"], name: string, owner: string, more: Partial<Absent>): Absent => (
  { kind: "absent", what, name, owner, files: [], known: [], isForeign: false, step: -1, ...more }
);

/** An instance has its class's members, and a class those of every function. */
function nativeMember(value: unknown, name: string, label: string): Found {
  if (value === null || (typeof value !== "object" && typeof value !== "function")) return UNKNOWN;
  const holder = value as Record<string, unknown>;
  if (name === INSTANCE) {
    return /^(?:Array|String|Map|Set|Date|RegExp|Promise)$/.test(label)
      ? { kind: "native", value: holder.prototype, label }
      : UNKNOWN;
  }
  if (name === "default") return { kind: "native", value, label };
  if (!(name in holder)) {
    return absent("export", name, label, { known: Object.getOwnPropertyNames(holder), isForeign: true });
  }
  // Only these hold the same names in every process.
  const isFixed = value === globalThis || /^(?:promises|posix|win32|strict|types)$/.test(name);
  return isFixed
    ? { kind: "native", value: holder[name], label: value === globalThis ? name : `${label}.${name}` }
    : UNKNOWN;
}

function standardMember(owner: string, name: string): Found {
  if (!/^[A-Za-z]/.test(name) || name === name.toUpperCase()) return UNKNOWN;
  const [known, inner] = [MEMBERS.get(owner), `${owner}.${name}`];
  if (MEMBERS.has(inner)) return { kind: "standard", name: inner };
  return known && !known.includes(name) && name !== "mro"
    ? absent("export", name, owner, { known, isForeign: true })
    : UNKNOWN;
}

export class Links {
  private readonly resolvers: Readers<(from: string, specifier: string) => Resolution>;
  private readonly outlines = new Map<string, Outline | undefined>();
  private readonly tables = new WeakMap<Outline, Map<string, Reference | null>>();

  constructor(private readonly repo: Repo) {
    this.resolvers = { js: jsResolver(repo), py: pythonResolver(repo) };
  }

  async outline(file: string): Promise<Outline | undefined> {
    const { repo } = this;
    if (repo.text(file) !== undefined && !this.outlines.get(file)) {
      const isOwn = !/node_modules\/|site-packages\//.test(file);
      this.outlines.set(file, await repo.keep(`outline\0${file}`, () => readerOf(OUTLINES, file)?.(repo, file, isOwn)));
    }
    return this.outlines.get(file);
  }

  private start(file: string, specifier: string): Found {
    const found = readerOf(this.resolvers, file)!(file, specifier);
    return found.kind === "missing"
      ? absent("module", found.path, specifier, { isForeign: found.isInstalled })
      : { ...found, label: specifier };
  }

  /** Whatever is missing in another module is that module's fault, and is not reported here. */
  private async inner(file: string, reference: Reference | null, hops: number): Promise<Value> {
    const found = reference && hops < MAX_HOPS ? await this.follow(file, reference, hops + 1) : UNKNOWN;
    return found.kind === "absent" || found.kind === "not installed" ? UNKNOWN : found;
  }

  /** Undefined when the file surely has no such name; "open" when it cannot say. */
  private async exportOf(
    file: string,
    name: string,
    seen: Set<string>,
    hops: number,
  ): Promise<Value | "open" | undefined> {
    if (seen.has(file)) return undefined;
    seen.add(file);
    const outline = await this.outline(file);
    if (!outline) return isIn("py", file) && !this.repo.has(file) ? undefined : "open";
    if (!this.tables.has(outline)) this.tables.set(outline, new Map(outline.exports));
    const table = this.tables.get(outline)!;
    if (table.has(name)) return await this.inner(file, table.get(name)!, hops);
    if (name === "default" && outline.isCommonJs) {
      return { kind: "files", files: [file], isInstalled: file.includes("node_modules/") };
    }
    let isOpen = outline.isOpen;
    for (const star of name === "default" ? [] : outline.stars) {
      const from = this.start(file, star);
      const found = from.kind === "files" ? await this.exportOf(from.files[0], name, seen, hops) : "open";
      if (found === "open") isOpen = true;
      else if (found) return found;
    }
    return isOpen ? "open" : undefined;
  }

  private async inModule(
    { files, isInstalled, label }: Found & { kind: "files" },
    name: string,
    hops: number,
  ): Promise<Found> {
    // Bundlers and TypeScript make up a default for a package that has none.
    if (
      name === INSTANCE || /^__\w+__$/.test(name) || name in Object.prototype ||
      (name === "default" && isInstalled && files.length > 1)
    ) return UNKNOWN;
    const seen = new Set<string>();
    let [isClosed, isOpenForTypes] = [false, false];
    for (const file of files.filter((each) => JS_FILE.test(each) || isIn("py", each))) {
      const found = await this.exportOf(file, name, seen, hops);
      if (found && found !== "open") return found;
      // Types are in the declarations alone.
      if (found && /\.d\.[cm]?ts$/.test(file)) isOpenForTypes = true;
      isClosed ||= !found;
    }
    if (isOpenForTypes) return UNKNOWN;
    if (files[0].endsWith("__init__.py")) {
      const below = moduleBelow(this.repo, dirname(files[0]), [name]);
      if (below.kind !== "missing") return { ...below, label: `${label}.${name}` };
    }
    if (!isClosed || (name === "default" && isInstalled)) return UNKNOWN;
    const known = [...seen].flatMap((file) => this.outlines.get(file)?.exports.map(([each]) => each) ?? []);
    return absent("export", name, isInstalled ? label ?? files[0] : files[0], {
      files: [...seen],
      known,
      isForeign: isInstalled,
    });
  }

  private async inShape(start: Value & { kind: "shape" }, name: string, hops: number): Promise<Found> {
    // What a call of an instance gives is its own affair.
    if (name === INSTANCE) return start.isInstance ? UNKNOWN : { ...start, isInstance: true };
    if (/^__|^prototype$/.test(name) || (name in Function.prototype && isIn("js", start.file))) return UNKNOWN;
    const line = [start];
    for (const { file, shape } of line) {
      if (shape.isOpen || shape.members.includes(name) || line.length > MAX_HOPS) return UNKNOWN;
      for (const base of shape.bases) {
        const found = await this.inner(file, base, hops);
        if (found.kind !== "shape") return UNKNOWN;
        line.push(found);
      }
    }
    return absent("member", name, start.shape.name, {
      files: [...new Set(line.map(({ file }) => file))],
      known: line.flatMap(({ shape }) => shape.members),
      isForeign: /node_modules\/|site-packages\//.test(start.file),
    });
  }

  async follow(file: string, { specifier, shape, path }: Reference, hops = 0): Promise<Found> {
    let found: Found = specifier === undefined
      ? { kind: "shape", file, shape: (await this.outline(file))!.shapes[shape!] }
      : this.start(file, specifier);
    for (const [step, name] of path.entries()) {
      if (found.kind === "files") found = await this.inModule(found, name, hops);
      else if (found.kind === "shape") found = await this.inShape(found, name, hops);
      else if (found.kind === "native") found = nativeMember(found.value, name, found.label ?? "");
      else if (found.kind === "standard") found = standardMember(found.name, name);
      else break;
      if (found.kind === "absent") return { ...found, step };
    }
    return found;
  }
}
