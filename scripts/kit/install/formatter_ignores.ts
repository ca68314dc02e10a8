/**
 * Keeps `harness/` away from the project's formatters and linters, which would otherwise change it and break the manifest.
 *
 * ```ts
 * const { edits, advice } = toolIgnores(root, ["harness", "state"]); // and [] undoes it
 * ```
 */
import { setJson, usersText } from "../formats/json_edit.ts";
import { parse } from "../formats/jsonc.ts";
import { entriesOf, peek } from "../fs/files.ts";
import { withMarkedLines } from "../fs/managed_block.ts";
import { LAYOUT, STATE } from "../project/layout.ts";
import { join } from "../util/path.ts";
import { codespellText, preCommitText } from "./checker_ignores.ts";

export interface ToolIgnores {
  /** New texts, by file name. "" removes the file. */
  edits: Map<string, string>;
  /** Lines that the user has to add by hand. */
  advice: string[];
}

/** Every path that an install may have asked a tool to ignore. */
const EVER_IGNORED = new RegExp(
  String
    .raw`^!?(?:${LAYOUT.code}|${STATE}|\.(?:claude|agents)/(?:riegel-state|skills/[\w-]+|settings(?:\.local)?\.json)|` +
    String.raw`\.(?:codex|cursor)/hooks\.json|\.gemini/settings\.json|\.(?:github|opencode)/\w+/riegel\.js(?:on)?)$`,
);
const ESLINT_GLOB = new RegExp(String.raw`["']${LAYOUT.code}/\*\*["']`);
/** It allows for the project's formatter having rewrapped the entry. */
const ESLINT_ENTRY = new RegExp(String.raw`\{\s*ignores:\s*\[\s*${ESLINT_GLOB.source},?\s*\],?\s*\}(?:,\s*)?`);
const ESLINT_LIST = String.raw` *(?:\[|(?:defineConfig|\w+\.config)\((?:\s*\[)?)(\s*)`;

function eslintText(text: string, paths: string[]): string | undefined {
  if (paths.length === 0) return text.replace(ESLINT_ENTRY, "");
  if (ESLINT_GLOB.test(text)) return text;
  const exported = String.raw`^(?:export default|module\.exports *=)`;
  const name = new RegExp(`${exported} *(\\w+);?\\s*$`, "m").exec(text)?.[1];
  const list = new RegExp((name ? `^(?:const|let|var) ${name} *=` : exported) + ESLINT_LIST, "m").exec(text);
  if (!list) return undefined;
  const at = list.index + list[0].length;
  const quote = text.split("'").length > text.split('"').length ? "'" : '"';
  const separator = /[\])]/.test(text[at]) ? "" : `,${list[1] || " "}`;
  return `${text.slice(0, at)}{ ignores: [${quote}${LAYOUT.code}/**${quote}] }${separator}${text.slice(at)}`;
}

function biomeText(text: string, paths: string[], packageJson: string): string | undefined {
  const config = parse(text.replace(/^\ufeff/, "")) as {
    $schema?: string;
    extends?: unknown;
    files?: Record<string, string[]>;
    formatter?: { lineWidth?: number };
  };
  const old = /schemas\/1\./.test(config.$schema ?? "") || /"@biomejs\/biome": *"\D?1\./.test(packageJson);
  const [key, prefix, base] = old ? ["ignore", "", []] : ["includes", "!", ["**"]];
  const current = config.files?.[key];
  // A list of our own would replace the one that an extended configuration brings.
  if (!current && (config.extends || paths.length === 0)) return paths.length ? undefined : text;
  // Riegel's entries begin with harness, so one such as "!state" before that is the project's own.
  const first = current?.indexOf(`${prefix}${LAYOUT.code}`) ?? -1;
  const kept = (current ?? base).filter((entry, index) =>
    paths.length > 0 || first < 0 || index < first || !EVER_IGNORED.test(entry)
  );
  const list = [...new Set([...kept, ...paths.map((path) => prefix + path)])];
  if (list.join() === current?.join()) return text;
  if (list.join() !== base.join()) return setJson(text, ["files", key], list, config.formatter?.lineWidth);
  return setJson(text, Object.keys(config.files!).length > 1 ? ["files", key] : ["files"], undefined);
}

/** oxfmt and oxlint. Riegel's entries begin with harness, as in Biome's list. */
function oxText(text: string, paths: string[]): string {
  const current = (parse(text.replace(/^\ufeff/, "")) as { ignorePatterns?: string[] }).ignorePatterns ?? [];
  const first = current.indexOf(`/${LAYOUT.code}`);
  const kept = current.filter((entry, index) => first < 0 || index < first || !EVER_IGNORED.test(entry.slice(1)));
  const list = [...kept, ...paths.map((path) => `/${path}`)];
  return list.join() === current.join() ? text : setJson(text, ["ignorePatterns"], list.length ? list : undefined);
}

const BY_HAND: [file: RegExp, line: string, when?: RegExp][] = [
  [/^deno\.jsonc?$/, `"exclude": ["${LAYOUT.code}"]`],
  [/^\.?dprint\.jsonc?$/, `"excludes": ["${LAYOUT.code}"]`],
  [/^package\.json$/, `"standard": { "ignore": ["${LAYOUT.code}"] }`, /"standard": *"/],
];

/** Whether each entry of a tsconfig.json's `include` starts with a plain name, and so cannot reach `harness/`. */
function includesOnlyOthers(text: string): boolean {
  const entries = /^[^/\n]*"include"\s*:\s*\[([^\]]*)\]/m.exec(text)?.[1].match(/"[^"]*"/g);
  return entries?.every((entry) => /^"(?:\.\/)?\.?\w[\w.-]*["/]/.test(entry)) ?? false;
}

/** `paths` are relative to `root`. With `compiled` false, the install has `.ts` files that a compiler would pick up. */
export function toolIgnores(root: string, paths: string[], compiled = true): ToolIgnores {
  const result: ToolIgnores = { edits: new Map(), advice: [] };
  const names = entriesOf(root).map(({ name }) => name);
  const packageJson = peek(join(root, "package.json")) ?? "";
  const edit = (name: string, change: (text: string) => string | undefined, line = `/${LAYOUT.code}`): void => {
    let before, after;
    try {
      before = usersText(join(root, name));
      after = change(before);
    } catch {
      // A file that cannot be read or understood is left to its owner.
    }
    if (after === undefined && paths.length) result.advice.push(`${name}: add ${line}`);
    if (after !== undefined && after !== before) result.edits.set(name, after);
  };
  const marked = (text: string): string => withMarkedLines(text, paths.map((path) => `/${path}`));
  const oxFiles = names.filter((name) => /^\.ox(?:lint|fmt)rc\.jsonc?$/.test(name));
  for (const name of oxFiles) edit(name, (text) => oxText(text, paths), `"ignorePatterns": ["${LAYOUT.code}"]`);
  // Without a JSON file of its own, oxfmt goes by Prettier's list.
  const usesPlainOxfmt = !oxFiles.some((name) => name.includes("fmt")) &&
    (/"oxfmt[" ]/.test(packageJson) || names.some((name) => name.startsWith("oxfmt.")));
  const preCommit = names.find((name) => /^\.pre-commit-config\.ya?ml$/.test(name));
  if (preCommit) edit(preCommit, (text) => preCommitText(text, paths.length > 0), `exclude: ^${LAYOUT.code}/`);
  const mentions = (name: string | undefined, sign: RegExp): boolean =>
    !!name && names.includes(name) && sign.test(peek(join(root, name)) ?? "");
  // Of its files, a later one in this list yields to an earlier one.
  const spelling =
    [".codespellrc", "setup.cfg", "pyproject.toml"].find((name) =>
      mentions(name, /^\ufeff?\[(?:tool\.)?codespell\]/m)
    ) ??
      ([preCommit, "pyproject.toml", "Makefile", "tox.ini"].some((name) => mentions(name, /codespell/))
        ? ".codespellrc"
        : undefined);
  if (spelling) {
    edit(
      spelling,
      (text) => codespellText(text, paths.length > 0, spelling.endsWith(".toml")),
      `${LAYOUT.code} to codespell's skip`,
    );
  }
  if (names.some((name) => /^\.?prettier/.test(name)) || /"prettier[" ]/.test(packageJson) || usesPlainOxfmt) {
    edit(".prettierignore", marked);
  }
  const flat = names.find((name) => /^eslint\.config\.[cm]?[jt]s$/.test(name));
  if (flat) edit(flat, (text) => eslintText(text, paths), `{ ignores: ["${LAYOUT.code}/**"] } as an entry of its own`);
  else if (names.some((name) => /^\.eslint(?:rc|ignore)/.test(name)) || packageJson.includes('"eslintConfig"')) {
    edit(".eslintignore", marked);
  }
  const biome = names.find((name) => /^biome\.jsonc?$/.test(name));
  if (biome) edit(biome, (text) => biomeText(text, paths, packageJson), `"!${LAYOUT.code}" to files.includes`);
  else if (paths.length && packageJson.includes('"@biomejs/biome"')) {
    result.advice.push(`biome.json: add "files": { "includes": ["**", "!${LAYOUT.code}"] }`);
  }
  const compiler: typeof BY_HAND[number] = [
    /^[jt]sconfig\.json$/,
    `"${LAYOUT.code}" to "exclude"`,
    compiled ? /"allowJs": *true/ : /^/,
  ];
  for (const [file, line, when = /^/] of paths.length ? [...BY_HAND, compiler] : []) {
    for (const name of names.filter((each) => file.test(each))) {
      const text = peek(join(root, name)) ?? "";
      if (file === compiler[0] && includesOnlyOthers(text)) continue;
      if (when.test(text) && !text.includes(LAYOUT.code)) result.advice.push(`${name}: add ${line}`);
    }
  }
  return result;
}
