/** Splits a one-liner in Python, JavaScript, Perl, Ruby or PHP into tokens, and works out expressions that are paths. */
import { UNKNOWN } from "../model.ts";

export interface Token {
  kind: "string" | "command" | "name" | "mark";
  text: string;
}

/** An unclosed string runs to the end of its line, or of the code: searching again from each quote would be quadratic. */
const STRING = String.raw`[rbfu]{0,2}(?:"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|` +
  String.raw`"(?:\\[^]|[^"\\\n])*"?|'(?:\\[^]|[^'\\\n])*'?)|\x60(?:\\[^]|[^\x60\\])*\x60?`;

export function tokenize(code: string, hashComments: boolean, backticks: boolean): Token[] {
  const comment = hashComments ? "#.*" : String.raw`//.*|/\*[^]*?(?:\*/|$)`;
  const tokens: Token[] = [];
  for (
    const [text, skipped, quoted, name] of code.matchAll(new RegExp(`(${comment})|(${STRING})|([\\w$]+)|\\S|\\n`, "g"))
  ) {
    if (skipped) continue;
    if (!quoted) {
      tokens.push({ kind: name ? "name" : "mark", text });
      continue;
    }
    const [opening, prefix, quote] = /^([rbfu]*)("""|'''|.)/.exec(text)!;
    const body = text.slice(opening.length, -quote.length);
    const holes = prefix.includes("f") ? /\{[^{}]*\}/g : /[$#]\{[^{}]*\}/g;
    const plain = body.replace(holes, UNKNOWN).replace(/\\([^])/g, (_, letter) => letter === "n" ? "\n" : letter);
    tokens.push({ kind: quote === "`" && backticks ? "command" : "string", text: plain });
  }
  return tokens;
}

/** The strings that the code passes first to a `replace` or `sub`. */
export function searchedFor(tokens: Token[]): string {
  return tokens.filter(({ kind }, at) => kind === "string" && /^(?:replace(?:All)?|g?sub)$/.test(tokens[at - 2]?.text))
    .map(({ text }) => text).join("\n");
}

/** A path, or a list of words. */
export type Value = string | string[];

export interface Bindings {
  variables: Map<string, Value>;
  home: string;
  env: Record<string, string>;
  argv: string[];
}

export const joined = (value: Value | undefined): string => Array.isArray(value) ? UNKNOWN : value ?? UNKNOWN;

/** The result of calling `name`, for the few functions that only build paths. */
export function pathCall(name: string, receiver: Value, args: Value[], { home }: Bindings): Value {
  const parts = args.map(joined);
  const first = parts[0] ?? joined(receiver);
  if (/^(?:home|homedir)$/.test(name)) return home;
  if (/^(?:cwd|getcwd|pwd)$/.test(name)) return ".";
  if (/^(?:tmpdir|gettempdir|mkdtemp|mkdtempSync)$/.test(name)) return `/tmp/${UNKNOWN}`;
  if (/^(?:expanduser|expand_path)$/.test(name)) return first.replace(/^~(?=\/|$)/, home);
  if (/^(?:str|String|abspath|realpath|absolute|normpath|file)$/.test(name)) return first;
  if (name === "joinpath") return [joined(receiver), ...parts].join("/");
  if (/^(?:Path|Pathname|join|resolve)$/.test(name)) return parts.length ? parts.join("/") : first;
  if (/^(?:r?glob|iterdir)$/.test(name) && joined(receiver) !== UNKNOWN) return [`${joined(receiver)}/${UNKNOWN}`];
  if (name === "require" && first.endsWith("child_process")) return first;
  if (name === "split" && args.length <= 1) {
    // `shlex.split` is given the text, and a string's own `split` the separator.
    return joined(receiver) === UNKNOWN ? first.split(" ") : joined(receiver).split(parts[0] ?? " ");
  }
  return UNKNOWN;
}
