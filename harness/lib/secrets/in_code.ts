/** What a one-liner prints of the environment. */

const STRINGS = /f?("""|'''|["'`])((?:\\[^]|(?!\1)[^\\])*)\1/g;
const ENV = String.raw`(?:process\.env|Bun\.env|Deno\.env|(?:os\.)?environ|\$_ENV|\$_SERVER|[$%]?\bENV)\b`;
const NAMED = new RegExp(
  String.raw`(?:${ENV}(?:\.(?:get|fetch)\(|\[|\{)|(?:os\.)?getenv\()"?(\w+)"?(?:,[^()]*)?[)\]}]|${ENV}\.([A-Z]\w*)`,
  "g",
);
const ALL = new RegExp(
  String
    .raw`(?<!keys\(|len\(|list\(|sorted\(|\bin |os\.)${ENV}(?![[{]|\.(?!items|values|copy|to_h|toObject|inspect))|getenv\(\)|\.parsed\b`,
);
const PRINTS =
  /\b(?:console\.\w+|print(?:ln|f|_r)?|pprint|puts|pp?|echo|say|var_dump|std(?:out|err)\.write)\b ?\(?([^;\n]*)/g;
/** Uses of the value, which stands as `§`, that show only whether it is there or how it starts. */
const GLIMPSE =
  /(?:!|\b(?:typeof|if|not) |\b(?:bool|Boolean|len|strlen|isset|empty)\()§|§(?: or ""\)|\s*(?:\|\||\?\?) ?""\))?(?:\??\.(?:length|size|startsWith|startswith|nil\?|(?:slice|substring|substr)\(0, ?1?\d\))|\[0?:1?\d\]|\s*(?:[!=]=|is |\?(?![?.])))/g;
const USES = /\b(?:fetch|get|post|connect|Client|OpenAI|Anthropic)\(.*/;
const MAX_CODE = 20_000;

/** Of a string only a variable's name and the holes are kept, so that code which it quotes does not count. */
function withoutText(code: string): string {
  return code.slice(0, MAX_CODE).replace(STRINGS, (all, quote: string, body: string) => {
    if (/^\w*$/.test(body)) return `"${body}"`;
    const hole = all[0] === "f" ? /\{[^{}]*\}/g : quote === "`" ? /\$\{[^{}]*\}/g : /#\{[^{}]*\}|\$ENV\{\w+\}/g;
    const holes = (body.match(hole) ?? []).map((each) => each.replace(/^[$#]?\{(.*)\}$/, "$1").replaceAll("'", '"'));
    return ['""', ...holes].join("+");
  });
}

/**
 * A variable that the code prints and `isSecret` accepts, or "" if it prints them all. With `printsResult`, the last
 * statement's value is printed too, as by `node -p`.
 */
export function printedBy(
  code: string,
  printsResult: boolean,
  isSecret: (name: string) => boolean,
): string | undefined {
  let found: string | undefined;
  let text = withoutText(code).replace(NAMED, (_, key?: string, property?: string) => {
    const name = key ?? property!;
    return isSecret(name) ? (found ??= name, "§") : "0";
  });
  for (const [, alias] of [...text.matchAll(/\b(\w+) ?= ?§ *(?=[;\n]|$)/g)]) {
    text = text.replace(new RegExp(`(?<![."\\w])${alias}\\b(?! ?=[^=])`, "g"), "§");
  }
  const printed = [...text.matchAll(PRINTS)].map(([, rest]) => rest);
  if (printsResult) printed.push(text.trim().replace(/;$/, "").split(/[;\n]/).at(-1)!);
  if (printed.some((each) => each.replace(GLIMPSE, "").replace(USES, "").includes("§"))) return found;
  const value = /for \w+, ?(\w+) in (?:sorted\()?(?:os\.)?environ\.items\(\)/.exec(text)?.[1];
  const showsValue = (each: string): boolean =>
    new RegExp(`(?<!len\\()\\b${value}\\b(?!\\[)`).test(each.replace(/\bfor .*/, ""));
  return printed.some((each) => ALL.test(each) || (value && showsValue(each))) ? "" : undefined;
}
