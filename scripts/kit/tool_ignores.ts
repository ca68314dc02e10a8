/**
 * Keeps `harness/` away from the project's formatters and linters, which would otherwise change it and break the manifest.
 *
 * ```ts
 * const { edits, advice } = toolIgnores(root, ["harness", "state"]); // and [] undoes it
 * ```
 */
import { entriesOf, peek } from "./files.ts";
import { setJson, usersText } from "./json_edit.ts";
import { parse } from "./jsonc.ts";
import { withMarkedLines } from "./marked_lines.ts";
import { join } from "./path.ts";

export interface ToolIgnores {
  /** New texts, by file name. "" removes the file. */
  edits: Map<string, string>;
  /** Lines that the user has to add by hand. */
  advice: string[];
}

/** Every path that an install may have asked a tool to ignore. */
const EVER_IGNORED = ["harness", "state", ".claude/settings.json", ".claude/settings.local.json"];
const ESLINT_ENTRY = /\r?\n *\{ ignores: \[[^\]\n]*\] \}, \/\* Riegel \*\//;
const ESLINT_START = /^(?:export default|module\.exports *=) *(?:\[|(?:defineConfig|\w+\.config)\( *\[?)/m;

function eslintText(text: string, paths: string[]): string | undefined {
  const bare = text.replace(ESLINT_ENTRY, "");
  if (paths.length === 0) return bare;
  // The project's formatter may have rewrapped the entry.
  if (/ignores:\s*\[\s*["']harness\/\*\*["']/.test(text)) return text;
  const entry = `${text.includes("\r\n") ? "\r\n" : "\n"}  { ignores: ["harness/**"] }, /* Riegel */`;
  const quoted = /from '|require\('/.test(text) ? entry.replaceAll('"', "'") : entry;
  return ESLINT_START.test(bare) ? bare.replace(ESLINT_START, (start) => start + quoted) : undefined;
}

function biomeText(text: string, paths: string[], packageJson: string): string | undefined {
  let config: { $schema?: string; extends?: unknown; files?: Record<string, string[]> };
  try {
    config = parse(text.replace(/^\ufeff/, "")) as typeof config;
  } catch {
    return undefined;
  }
  const old = /schemas\/1\./.test(config.$schema ?? "") || /"@biomejs\/biome": *"\D?1\./.test(packageJson);
  const [key, prefix, base] = old ? ["ignore", "", []] : ["includes", "!", ["**"]];
  const current = config.files?.[key];
  // A list of our own would replace the one that an extended configuration brings.
  if (!current && (config.extends || paths.length === 0)) return paths.length ? undefined : text;
  const kept = (current ?? base).filter((entry) =>
    paths.length > 0 || !EVER_IGNORED.includes(entry.slice(prefix.length))
  );
  const list = [...new Set([...kept, ...paths.map((path) => prefix + path)])];
  if (list.join() === current?.join()) return text;
  if (list.join() !== base.join()) return setJson(text, ["files", key], list);
  return setJson(text, Object.keys(config.files!).length > 1 ? ["files", key] : ["files"], undefined);
}

const BY_HAND: [file: RegExp, line: string, when?: RegExp][] = [
  [/^deno\.jsonc?$/, '"exclude": ["harness"]'],
  [/^\.?dprint\.jsonc?$/, '"excludes": ["harness"]'],
  [/^\.ox(?:lint|fmt)rc\.jsonc?$/, '"ignorePatterns": ["harness"]'],
  [/^\.pre-commit-config\.ya?ml$/, "exclude: ^harness/"],
  [/^package\.json$/, '"standard": { "ignore": ["harness"] }', /"standard": *"/],
];

/** `paths` are relative to `root`. With `compiled` false, the install has `.ts` files that a compiler would pick up. */
export function toolIgnores(root: string, paths: string[], compiled = true): ToolIgnores {
  const result: ToolIgnores = { edits: new Map(), advice: [] };
  const names = entriesOf(root).map(({ name }) => name);
  const packageJson = peek(join(root, "package.json")) ?? "";
  const edit = (name: string, change: (text: string) => string | undefined, line = ""): void => {
    const before = usersText(join(root, name));
    const after = change(before);
    if (after === undefined && paths.length) result.advice.push(`${name}: add ${line}`);
    if (after !== undefined && after !== before) result.edits.set(name, after);
  };
  const marked = (text: string): string => withMarkedLines(text, paths.map((path) => `/${path}`));
  if (names.some((name) => /^\.?prettier/.test(name)) || packageJson.includes('"prettier"')) {
    edit(".prettierignore", marked);
  }
  const flat = names.find((name) => /^eslint\.config\.[cm]?[jt]s$/.test(name));
  if (flat) edit(flat, (text) => eslintText(text, paths), '{ ignores: ["harness/**"] } as an entry of its own');
  else if (names.some((name) => /^\.eslint(?:rc|ignore)/.test(name)) || packageJson.includes('"eslintConfig"')) {
    edit(".eslintignore", marked);
  }
  const biome = names.find((name) => /^biome\.jsonc?$/.test(name));
  if (biome) edit(biome, (text) => biomeText(text, paths, packageJson), '"!harness" to files.includes');
  const compiler: typeof BY_HAND[number] = [
    /^[jt]sconfig\.json$/,
    '"harness" to "exclude"',
    compiled ? /"allowJs": *true/ : /^/,
  ];
  for (const [file, line, when = /^/] of paths.length ? [...BY_HAND, compiler] : []) {
    for (const name of names.filter((each) => file.test(each))) {
      const text = peek(join(root, name)) ?? "";
      if (when.test(text) && !text.includes("harness")) result.advice.push(`${name}: add ${line}`);
    }
  }
  return result;
}
