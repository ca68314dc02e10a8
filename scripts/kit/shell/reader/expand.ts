/** Turns a word of the syntax tree into the arguments that a program would get. */
import { type HereDoc, parse, type ParsedScript, type SyntaxNode, type Word, type WordPart } from "unbash";
import { type Environment, homeFolder } from "../../fs/real_path.ts";
import { escapePattern, expandPattern, hasWildcard } from "../../globs/shell_patterns.ts";
import { isKnown, MARKS, UNKNOWN } from "../model.ts";
import { expandBraces } from "./braces.ts";
import { expandParameter, lookUp, yieldsValue } from "./parameters.ts";
import { COST } from "./recorder.ts";
import type { ShellScope } from "./scope.ts";

/** What expansion needs from the walker. */
export interface Expander {
  env: Environment;
  /** Notes that the word being expanded holds this variable's value. */
  uses(variable: string): void;
  /** Reads `$(...)`, and returns its output. */
  substitute(script: ParsedScript | undefined, scope: ShellScope): string;
  /** A file name from which `content` can be read, for `<(...)`. */
  pipeHolding(content: string): string;
  /** Reads the commands inside a node whose own value does not matter. */
  scan(node: SyntaxNode, scope: ShellScope): void;
  nested<T>(work: () => T): T;
  charge(characters: number): void;
}

/** `split` text came from an unquoted expansion; `glob` text keeps its wildcards; `break` separates `"$@"`'s items. */
type Piece = { text: string; role: "quoted" | "split" | "glob" | "break" };

function piecesOf(parts: readonly WordPart[], quoted: boolean, scope: ShellScope, expander: Expander): Piece[] {
  const expanded = (values: string[]): Piece[] =>
    values.flatMap((text, index): Piece[] => {
      expander.charge(text.length);
      const piece: Piece = { text, role: quoted ? "quoted" : "split" };
      return index ? [{ text: " ", role: "break" }, piece] : [piece];
    });
  return parts.flatMap((part): Piece[] => {
    switch (part.type) {
      case "Literal":
      case "SingleQuoted":
        return [{ text: part.value, role: "quoted" }];
      case "AnsiCQuoted":
        return [{ text: part.value.replace(MARKS, "\ufffd"), role: "quoted" }];
      case "DoubleQuoted":
      case "LocaleString":
        return part.parts.length ? piecesOf(part.parts, true, scope, expander) : [{ text: "", role: "quoted" }];
      case "Glob":
        return [{ text: part.value, role: "glob" }];
      case "SimpleExpansion":
        expander.uses(part.text.slice(1));
        return expanded(lookUp(part.text.slice(1), scope, expander.env));
      case "ParameterExpansion":
        if (yieldsValue(part)) expander.uses(part.parameter);
        return expanded(
          expander.nested(() => expandParameter(part, scope, expander.env, (word) => textOf(word, scope, expander))),
        );
      case "CommandExpansion":
        return expanded([expander.substitute(part.script, scope).trimEnd()]);
      case "ProcessSubstitution":
        return [{ text: expander.pipeHolding(expander.substitute(part.script, scope)), role: "quoted" }];
      case "BraceExpansion":
        expander.scan(part, scope);
        return [{ text: part.text, role: "quoted" }];
      default:
        expander.scan(part, scope);
        return [{ text: UNKNOWN, role: "quoted" }];
    }
  });
}

function wordPieces(word: Word, scope: ShellScope, expander: Expander): Piece[] {
  const pieces = word.parts
    ? piecesOf(word.parts, false, scope, expander)
    : [{ text: word.value, role: "quoted" as const }];
  const tilde = word.text[0] === "~" && /^~([\w.+-]*)(?=\/|$)/.exec(word.text);
  if (tilde && pieces.length) {
    const [text, user] = tilde;
    const variable = { "": "HOME", "+": "PWD", "-": "OLDPWD" }[user];
    const others = user === expander.env.USER ? homeFolder(expander.env) : user === "root" ? "/root" : `/home/${user}`;
    const folder = typeof variable === "string" ? lookUp(variable, scope, expander.env)[0] : others;
    pieces[0] = { text: folder + pieces[0].text.slice(text.length), role: "quoted" };
  }
  return pieces;
}

/** The word as one string: no splitting and no globbing, as on the right of an assignment. */
export function textOf(word: Word, scope: ShellScope, expander: Expander): string {
  return wordPieces(word, scope, expander).map(({ text }) => text).join("");
}

export function hereDocText({ body, delimiter, operator }: HereDoc, scope: ShellScope, expander: Expander): string {
  const plain = delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])|\\\n/g, "$1");
  const text = body.parts ? piecesOf(body.parts, true, scope, expander).map((piece) => piece.text).join("") : plain;
  return operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
}

function splitAndGlob(pieces: Piece[], scope: ShellScope, expander: Expander): string[] {
  const fields: { text: string; pattern: string }[] = [];
  let open = false;
  const add = (text: string, pattern: string): void => {
    if (!open) fields.push({ text: "", pattern: "" });
    open = true;
    fields[fields.length - 1].text += text;
    fields[fields.length - 1].pattern += pattern;
  };
  for (const { text, role } of pieces) {
    if (role === "break") open = false;
    else if (role !== "split") add(text, role === "glob" ? text : escapePattern(text));
    else {
      text.split(/[ \t\n]+/).forEach((chunk, index) => {
        if (index) open = false;
        if (chunk) add(chunk, chunk);
      });
    }
  }
  return fields.flatMap(({ text, pattern }) => {
    const expandable = hasWildcard(pattern) && isKnown(text) && (text[0] === "/" || isKnown(scope.cwd));
    const matches = expandable
      ? expandPattern(pattern, scope.cwd, scope.dotGlob, (count) => expander.charge((count + 10) * COST.folderEntry))
      : [];
    return matches.length ? matches : [text];
  });
}

function reparse(source: string): Word[] {
  const command = parse(`: ${source}`).commands[0]?.command;
  return command?.type === "Command" ? command.args.filter((arg) => arg.type === "Word") : [];
}

export function fieldsOf(word: Word, scope: ShellScope, expander: Expander): string[] {
  if (!word.parts) return [word.text[0] === "~" ? textOf(word, scope, expander) : word.value];
  const braced = word.parts.some(({ type }) => type === "BraceExpansion");
  const words = braced ? expandBraces(word.text).flatMap(reparse) : [word];
  expander.charge(braced ? words.length * (word.text.length + COST.word) : 0);
  return words.flatMap((each) => splitAndGlob(wordPieces(each, scope, expander), scope, expander));
}
