/** Tells code from strings and comments, by a file's ending. In a file of an unknown kind, all is code. */
export type Region = "code" | "string" | "comment";

interface Syntax {
  comment: string[];
  string: string[];
  /** How a string that may hold code begins, and what opens such code in it. */
  holdsCode?: [string: RegExp, opens: RegExp];
}

const raw = String.raw;
const quoted = (mark: string): string => raw`${mark}(?:[^${mark}\\\n]|\\[^])*${mark}`;
const long = (mark: string): string => raw`${mark}(?:[^\\]|\\[^])*?(?:${mark}|(?![^]))`;
const [DOUBLE, SINGLE] = [quoted('"'), quoted("'")];
const SLASHES = [raw`//.*`, raw`/\*[^]*?(?:\*/|(?![^]))`];
const HASH = raw`(?<![^\s;])#.*`;
const MARKUP = raw`<!--[^]*?-->`;
const CHARACTER = raw`'(?:[^'\\\n]|\\[^'\n]*|\\')'`;
/** A slash starts a regular expression where no value comes before it. */
const REGEX = raw`/(?<=(?:^|[=(,:;!&|?{[]|=>|\breturn)[ \t]{0,40}/)(?![*/>])(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`;
/** A template may hold templates, here two deep. */
const TEMPLATE = [1, 2].reduce(
  (inner) => raw`\x60(?:[^\x60\\$]|\\[^]|\$(?!\{)|\$\{(?:[^{}\x60]|\{[^{}\x60]*\}|${inner})*\})*\x60`,
  long(raw`\x60`),
);
const SCRIPT: Syntax = {
  comment: SLASHES,
  string: [DOUBLE, SINGLE, TEMPLATE, REGEX],
  holdsCode: [/^`/, /(?<!\\)\$\{/g],
};

const SYNTAXES: Record<string, Syntax> = {
  "js jsx mjs cjs ts tsx mts cts": SCRIPT,
  "vue svelte astro": { ...SCRIPT, comment: [MARKUP, ...SLASHES] },
  "py pyi": {
    comment: ["#.*"],
    string: [raw`(?:\b[rRbBuUfF]{1,2})?(?:${[long('"""'), long("'''"), DOUBLE, SINGLE].join("|")})`],
    holdsCode: [/^r?f/i, /(?<!\{)\{(?!\{)/g],
  },
  "c h cc cpp cxx hpp m mm cs java scala proto zig json jsonc json5": {
    comment: SLASHES,
    string: [long('"""'), DOUBLE, CHARACTER],
  },
  "kt kts groovy gradle dart": {
    comment: SLASHES,
    string: [long('"""'), DOUBLE, SINGLE],
    holdsCode: [/^["']/, /(?<!\\)\$\{/g],
  },
  swift: { comment: SLASHES, string: [long('"""'), DOUBLE] },
  go: { comment: SLASHES, string: [DOUBLE, CHARACTER, raw`\x60[^\x60]*\x60`] },
  rs: { comment: SLASHES, string: [raw`\bb?r(?<hashes>#*)"[^]*?"\k<hashes>`, long('"'), CHARACTER] },
  php: { comment: [...SLASHES, raw`#(?!\[).*`], string: [long('"'), long("'")] },
  "rb rake gemspec ex exs cr": {
    comment: [raw`#(?!\{).*`, raw`^=begin[^]*?^=end`],
    string: [long('"""'), DOUBLE, SINGLE],
    holdsCode: [/^"/, /(?<!\\)#\{/g],
  },
  "sh bash zsh pl r yml yaml toml ini cfg conf mk cmake nix ps1 dockerfile makefile gemfile": {
    comment: [HASH],
    string: [long('"""'), DOUBLE, raw`(?<!\w)${SINGLE}`],
  },
  "tf hcl": { comment: [HASH, ...SLASHES], string: [DOUBLE], holdsCode: [/^"/, /(?<!\$)\$\{/g] },
  sql: { comment: ["--.*", SLASHES[1]], string: [raw`'[^']*'`] },
  lua: { comment: [raw`--\[\[[^]*?\]\]`, "--.*"], string: [DOUBLE, SINGLE] },
  "hs elm": { comment: [raw`\{-[^]*?-\}`, "--.*"], string: [DOUBLE] },
  css: { comment: [SLASHES[1]], string: [DOUBLE, SINGLE] },
  "scss less": { comment: [raw`(?<!:)//.*`, SLASHES[1]], string: [DOUBLE, SINGLE] },
  "html htm xml svg": { comment: [MARKUP], string: [raw`(?<==)(?:${DOUBLE}|${SINGLE})`] },
  "md mdx": { comment: [MARKUP], string: [] },
};

/** The index of the brace that closes the code which starts at `from`. */
function endOfCode(text: string, from: number): number {
  let at = from;
  for (let depth = 1; at < text.length; at++) if ((depth += +(text[at] === "{") - +(text[at] === "}")) === 0) break;
  return at;
}

function mark(text: string, syntax: Syntax, regions: Region[], offset: number): void {
  const token = new RegExp([`(${syntax.comment.join("|")})`, ...syntax.string].join("|"), "gm");
  const [holds, opens] = syntax.holdsCode ?? [];
  for (const { 0: found, 1: comment, index } of text.matchAll(token)) {
    const start = offset + index;
    regions.fill(comment === undefined ? "string" : "comment", start, start + found.length);
    let done = 0;
    for (const opening of comment === undefined && holds?.test(found) ? found.matchAll(opens!) : []) {
      const from = opening.index + opening[0].length;
      if (from < done) continue;
      done = endOfCode(found, from);
      regions.fill("code", start + from, start + done);
      mark(found.slice(from, done), syntax, regions, start + from);
    }
  }
}

/** The region of each character. */
export function regionsOf(path: string, text: string): Region[] {
  const ending = /[^./]*$/.exec(path)![0].toLowerCase();
  const syntax = Object.entries(SYNTAXES).find(([endings]) => endings.split(" ").includes(ending))?.[1];
  const regions = new Array<Region>(text.length + 1).fill("code");
  if (syntax) mark(text, syntax, regions, 0);
  return regions;
}
