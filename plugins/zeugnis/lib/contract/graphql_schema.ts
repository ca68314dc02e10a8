/** Finds the object types of GraphQL's schema language, in a file of its own or in strings of code. */
import type * as Language from "graphql/language/index.js";
import { messageOf } from "#kit/util/errors.ts";
import { lineAt } from "#kit/util/text.ts";
import type { Repo } from "../languages/repo.ts";
import type { SourceLine } from "./drift.ts";
import { isCode } from "./services.ts";

export interface Field extends SourceLine {
  parameters: string[];
}

export interface ObjectType extends SourceLine {
  name: string;
  fields: Map<string, Field>;
  /** Whether it may have other fields: code splices more into it, or it does not parse. */
  isOpen: boolean;
}

/** Each type is parsed by itself, so that a splice or a mistake in one hides no other. */
const TYPE_START = /(?<=(?:^|[`"'}])[ \t]*(?:extend )?)type[ \t]+(\w+)(?:\s+(?:implements|@)[^{}=]{0,300})?\s*\{/gm;

export const MAY_HOLD_SCHEMA = /\btype (?:Query|Mutation|Subscription)\b[^=\n]{0,80}\{|gql[`(]|#graphql/;

/** Undoes the escapes of string literals and joins those that are added up. Every line keeps its number. */
function unquoted(code: string): string {
  return code.replace(/\\[nrt]/g, " ").replace(/\\(["'`])/g, "$1").replace(/["'`](\s*)\+(\s*)["'`]/g, "$1$2");
}

/** The length of the `{...}` that the lexer starts at, or undefined if it holds a template's `${`. */
function bodyLength(lexer: Language.Lexer): number | undefined {
  for (let depth = 0;;) {
    const { kind, end } = lexer.advance();
    if (kind === "$") return undefined;
    depth += kind === "{" ? 1 : kind === "}" ? -1 : 0;
    if (depth === 0 || kind === "<EOF>") return end;
  }
}

export async function typesIn(repo: Repo, file: string): Promise<ObjectType[]> {
  const written = repo.text(file) ?? "";
  const text = isCode(file) ? unquoted(written) : written;
  const types: ObjectType[] = [];
  let [counted, line, readUpTo] = [0, 1, 0];
  for (const { 0: head, 1: name, index } of text.matchAll(TYPE_START)) {
    if (index < readUpTo) continue;
    const { Lexer, parse, Source } = await import("graphql/language/index.js");
    line += lineAt(text.slice(counted, index), Infinity) - 1;
    counted = index;
    const type: ObjectType = { file, line, name, fields: new Map(), isOpen: true };
    types.push(type);
    const start = index + head.length - 1;
    const lexer = new Lexer(new Source(text.slice(start)));
    try {
      const length = bodyLength(lexer);
      if (length === undefined) continue;
      const [definition] = parse(`type ${name} ${text.slice(start, start + length)}`).definitions;
      const linesBefore = line + lineAt(head, Infinity) - 2;
      for (const field of (definition as Language.ObjectTypeDefinitionNode).fields!) {
        const parameters = field.arguments!.map((argument) => argument.name.value);
        type.fields.set(field.name.value, { file, line: linesBefore + field.name.loc!.startToken.line, parameters });
      }
      type.isOpen = false;
    } catch (error) {
      repo.unchecked(file, `the GraphQL type ${name} does not parse: ${messageOf(error)}`);
    } finally {
      readUpTo = start + lexer.token.end;
    }
  }
  return types;
}
