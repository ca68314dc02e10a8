/** Reads the object types of GraphQL's schema language, from a file of its own or from strings in code. */
import { lineAt } from "#kit/util/text.ts";
import type { SourceLine } from "./drift.ts";

export interface Field extends SourceLine {
  parameters: string[];
}

export interface ObjectType extends SourceLine {
  name: string;
  fields: Map<string, Field>;
  /** Whether code splices more into it. */
  isOpen: boolean;
}

const TYPE = /(?<=(?:^|[`"'}])[ \t]*(?:extend )?)type[ \t]+(\w+)(?:\s+(?:implements|@)[^{}=]{0,300})?\s*\{/gm;

export const MAY_HOLD_SCHEMA = /\btype (?:Query|Mutation|Subscription)\b[^=\n]{0,80}\{|gql[`(]|#graphql/;

export function typesIn(file: string, text: string): ObjectType[] {
  let [counted, line] = [0, 1];
  const lineOf = (offset: number): number => {
    line += lineAt(text.slice(counted, offset), Infinity) - 1;
    counted = Math.max(counted, offset);
    return line;
  };
  const types: ObjectType[] = [];
  for (const match of text.matchAll(TYPE)) {
    if (match.index < counted) continue;
    const type: ObjectType = { file, line: lineOf(match.index), name: match[1], fields: new Map(), isOpen: false };
    const tokens = /"""[^]*?"""|"(?:[^"\\\n]|\\.)*"|#.*|\$\{|@?\w+(?=\s*([:(]))|[(){}]/g;
    tokens.lastIndex = match.index + match[0].length;
    let field: Field | undefined;
    for (let depth = 0, inDirective = false, token; depth >= 0 && (token = tokens.exec(text));) {
      const [word] = token;
      if (word === "${") type.isOpen = true;
      if (/^\$?[({]$/.test(word)) depth++;
      else if (word === ")" || word === "}") depth--;
      else if (token[1] && depth === 0) {
        inDirective = word[0] === "@";
        if (!inDirective) type.fields.set(word, field = { file, line: lineOf(token.index), parameters: [] });
      } else if (token[1] === ":" && depth === 1 && !inDirective) field?.parameters.push(word);
    }
    lineOf(tokens.lastIndex || text.length);
    types.push(type);
  }
  return types;
}
