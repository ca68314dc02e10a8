/** Follows a name through imports and re-exports to the file that defines it, without parsing any. */
import { dirname, join } from "#kit/util/path.ts";
import { escapeRegExp } from "#kit/util/text.ts";
import type { Repo } from "../languages/repo.ts";
import { aliasesOf } from "../modules/js_aliases.ts";
import { withoutCommentsAndStrings } from "./text.ts";
import { isIn } from "../languages/language.ts";
import { fileAt } from "../modules/js_resolution.ts";

const IMPORT =
  /\b(import|export)\s+([\w$\s,*{}]{1,2000}?)\s*from\s*["']([^"'\n]+)["']|\b(?:const|let|var)\s+([\w$]+|\{[\w$\s,:]{1,2000}\})\s*=\s*require\(["']([^"'\n]+)["']\)(?!\s*[.([])/g;
const DEFINITION =
  /\b(?:function(?<!(?:return|[=(,:>])\s{0,20}(?:async )?function)\b\s*\*?\s*([\w$]+)\s*(?:<[^()]{0,300}>)?\(|(?:const|let|var)\s+([\w$]+)\s*=\s*(?:async\s*)?(?:function\b[\s*\w$]*)?(?:<[^()]{0,300}>)?\(|(?:const|let|var)\s+([\w$]+)\s*=\s*(?:async\s+)?[\w$]+\s*=>|class\s+([\w$]+))|^[ \t]*(?:module\.)?exports\.([\w$]+)\s*=\s*(?:async\s*)?(?:function\b[\s\w$]*)?\(/gm;

/** `name` is "*" for a whole module. */
export interface Origin {
  file: string;
  name: string;
}

export interface JsModule {
  code: string;
  /** Where each one's parameter list opens, or -1 for a single bare parameter. None for a name that is defined twice. */
  definitions: Map<string, number | undefined>;
  imports: Map<string, Origin>;
  reexports: Map<string, Origin>;
  stars: string[];
}

export class JsModules {
  private readonly aliased: ReturnType<typeof aliasesOf>;
  readonly read: (file: string) => JsModule;
  private readonly answer: (key: string) => Origin | undefined;

  constructor(private readonly repo: Repo) {
    this.aliased = aliasesOf(repo);
    this.read = repo.memo((file) => this.moduleOf(file));
    this.answer = repo.memo((key) => this.search(...key.split("\0") as [string, string]));
  }

  private fileOf(from: string, specifier: string): string | undefined {
    const [path] = specifier[0] === "." ? [join(dirname(from), specifier)] : this.aliased(from, specifier);
    const file = path && !path.startsWith("..") ? fileAt(this.repo, path.replace(/\/$/, "")) : undefined;
    return file && isIn("js", file) && !this.repo.isBuilt(file) ? file : undefined;
  }

  private moduleOf(file: string): JsModule {
    const text = this.repo.text(file) ?? "";
    const code = withoutCommentsAndStrings(text, "js");
    const module: JsModule = { code, definitions: new Map(), imports: new Map(), reexports: new Map(), stars: [] };
    for (const { 0: all, 1: a, 2: b, 3: bare, 4: type, 5: exported, index } of code.matchAll(DEFINITION)) {
      const made = type ? code.slice(index, index + 5000).search(/(?<=\bconstructor ?)\(/) : all.length - 1;
      const name = a ?? b ?? bare ?? type ?? exported;
      module.definitions.set(name, made < 0 || module.definitions.has(name) ? undefined : bare ? -1 : index + made);
    }
    for (const match of text.matchAll(IMPORT)) {
      const [clause, target] = [match[2] ?? match[4], this.fileOf(file, match[3] ?? match[5])];
      if (!target || code[match.index] === " ") continue;
      const table = match[1] === "export" ? module.reexports : module.imports;
      const [outside, inside = ""] = clause.split(/[{}]/);
      if (outside.trim() === "*") module.stars.push(target);
      for (const [, star, local] of outside.matchAll(/(\*\s*as\s+)?([\w$]+)/g)) {
        table.set(local, { file: target, name: star || match[4] ? "*" : "default" });
      }
      for (const item of inside.split(",")) {
        const [name, local = name] = item.trim().split(/\s+as\s+|\s*:\s*/);
        table.set(local, { file: target, name });
      }
    }
    return module;
  }

  /** What `name`, or its `member` if it is a module, means in `file`. */
  origin(file: string, name: string, member?: string): Origin | undefined {
    const { imports, definitions } = this.read(file);
    const from = imports.get(name);
    if (!from) return !member && definitions.has(name) ? { file, name } : undefined;
    return member && from.name !== "*" ? undefined : this.exported(from.file, member ?? from.name);
  }

  private readonly searching = new Set<string>();

  private exported(file: string, name: string): Origin | undefined {
    const key = `${file}\0${name}`;
    if (this.searching.has(key)) return undefined;
    this.searching.add(key);
    try {
      return this.answer(key);
    } finally {
      this.searching.delete(key);
    }
  }

  private search(file: string, name: string): Origin | undefined {
    const { code, reexports, stars } = this.read(file);
    const passed = reexports.get(name);
    if (passed) return this.exported(passed.file, passed.name);
    const word = `(${escapeRegExp(name)})`;
    const whole = String.raw`\s*(?:async\s+)?(?:function\s*\*?\s*|class\s+|(?=[\w$]+\s*(?:;|$)))([\w$]+)`;
    const forms = name === "*"
      ? [`module\\.exports\\s*=${whole}`]
      : name === "default"
      ? [`export\\s+default${whole}`]
      : [
        String.raw`export\s+(?:async\s+)?(?:function\s*\*?|const|let|class)\s*${word}(?![\w$])`,
        String.raw`(?:export|module\.exports\s*=)\s*\{(?:[^{}]*,)?\s*${word}\s*[,}]`,
        String.raw`export\s*\{[^{}]*?([\w$]+)\s+as\s+${word}\s*[,}]`,
        String.raw`exports\.${word}\s*=\s*(?:\1\s*(?:;|$)|(?:async\s*)?(?:function\b|\())`,
      ];
    const local = forms.map((form) => new RegExp(`^[ \\t]*(?:module\\.)?${form}`, "m").exec(code)?.[1]).find(Boolean);
    if (local) return this.origin(file, local);
    return stars.map((star) => this.exported(star, name)).find(Boolean);
  }
}
