/** Reads SQL with a tokenizer, and finds the statements that destroy data. Strings and comments hold no statements. */
import { isKnown } from "#kit/activity.ts";

export interface SqlLoss {
  rule: "sql-drop" | "sql-all-rows";
  /** Such as "drop the table users". */
  what: string;
  /** The tables or databases that it names. */
  objects: string[];
}

/** An unclosed comment or string runs to the end, so that no text is searched twice. */
const tokenPattern = (isMysql: boolean): RegExp =>
  new RegExp(
    String.raw`(--[^\n]*|/\*(?!!)[^]*?(?:\*/|$)|/\*!\d*|\*/${isMysql ? "|#[^\\n]*" : ""})|` +
      String.raw`(\$\w*\$)[^]*?(?:\2|$)|` +
      String.raw`${
        isMysql ? "" : "[Ee]"
      }'(?:[^'\\]+|\\[^]|'')*'?|'[^']*(?:''[^']*)*'?|"[^"]*"?|\x60[^\x60]*\x60?|\[[\w ]+\]|` +
      String.raw`\\[a-zA-Z][^\n;]*|\\\.|(?<=^|\n)\.[a-z][^\n]*|[\p{L}\d_#$@\uffff\ufffe]+|\S`,
    "gu",
  );
const CONTAINERS = /^(?:TABLE|DATABASE|SCHEMA|KEYSPACE|DATASET|CATALOG|COLLECTION|OWNED)$/;
/** After `ALTER TABLE t DROP`, these take no data along. */
const NO_COLUMN = /^(?:CONSTRAINT|INDEX|KEY|PRIMARY|FOREIGN|CHECK|DEFAULT|NOT|IDENTITY|EXPRESSION|PROJECTION)$/;
const FILLER = /^(?:IF|NOT|EXISTS|TABLE|ONLY|FROM|BY|LOW_PRIORITY|QUICK|IGNORE|OR|REPLACE|COLUMN)$/;
const ALWAYS =
  /^(?:\( )*(?:TRUE|1|(\S+) = \1|ID > 0|ID IS NOT NULL)(?: \))*(?: RETURNING .*)?$|(?:^| )OR (?:TRUE|1 = 1)$/;
const MAX_NESTING = 8;

function statementsOf(sql: string, isMysql: boolean): string[][] {
  const statements: string[][] = [[]];
  // The rows of a dump's COPY are data, up to a line of their own.
  const code = sql.replace(/(?<=\bFROM stdin;)\r?\n[^]*?(?:^\\\.|(?![^]))/gim, "\n");
  for (const [token, comment] of code.matchAll(tokenPattern(isMysql))) {
    if (comment) continue;
    if (token === ";" || token === "GO" || token[0] === "\\" || /^\.[a-z]/.test(token)) statements.push([]);
    else statements.at(-1)!.push(token);
  }
  return statements.filter((tokens) => tokens.length > 0);
}

/** The list of names that starts at `from`, such as `a.b, "c"`. */
function namesAt(tokens: string[], from: number): string[] {
  let at = from;
  while (FILLER.test(tokens[at]?.toUpperCase() ?? "")) at++;
  const names = [""];
  for (; at < tokens.length; at += 2) {
    names[names.length - 1] += tokens[at].replace(/^["`[]|["`\]]$/g, "");
    if (tokens[at + 1] === ",") names.push("");
    else if (tokens[at + 1] === ".") names[names.length - 1] += ".";
    else break;
  }
  return names.filter(Boolean);
}

/** The words of the clause that starts at `from`, up to its closing bracket, and which of them stand outside brackets. */
function clauseAt(words: string[], from: number): { all: string[]; where: number } {
  let depth = 0, where = -1, at = from;
  for (; at < words.length; at++) {
    if (words[at] === "(") depth++;
    else if (words[at] === ")" && --depth < 0) break;
    else if (words[at] === "WHERE" && depth === 0 && where < 0) where = at - from;
  }
  return { all: words.slice(from, at), where };
}

function lossAt(tokens: string[], words: string[], at: number): SqlLoss | undefined {
  const [verb, next = ""] = [words[at], words[at + 1]];
  const loss = (rule: SqlLoss["rule"], what: string, from: number): SqlLoss | undefined => {
    const objects = namesAt(tokens, from);
    return objects.length ? { rule, what: `${what} ${objects.join(", ")}`, objects } : undefined;
  };
  if (verb === "DROP" && CONTAINERS.test(next)) {
    return loss("sql-drop", next === "OWNED" ? "drop all that belongs to" : `drop the ${next.toLowerCase()}`, at + 2);
  }
  if (verb === "DROP" && /^(?:USER|ROLE)$/.test(next)) return loss("sql-drop", "drop the account", at + 2);
  if (verb === "DROP" && /^(?:TYPE|DOMAIN|EXTENSION)$/.test(next) && words.includes("CASCADE")) {
    return loss("sql-drop", "drop all that depends on", at + 2);
  }
  if (verb === "CREATE" && words.slice(at + 1, at + 4).join(" ") === "OR REPLACE TABLE") {
    return loss("sql-drop", "replace the table", at + 4);
  }
  if (verb === "TRUNCATE" && next !== "(") return loss("sql-all-rows", "delete every row of", at + 1);
  if (verb === "ALTER" && next === "TABLE") {
    const drop = words.findIndex((word, index) => word === "DROP" && !NO_COLUMN.test(words[index + 1] ?? "KEY"));
    const part = words[drop + 1] === "PARTITION" ? "a partition" : `the column ${namesAt(tokens, drop + 1)[0]}`;
    return drop < 0 ? undefined : loss("sql-drop", `drop ${part} of`, at + 2);
  }
  if (verb !== "DELETE" && verb !== "UPDATE") return undefined;
  const { all, where } = clauseAt(words, at);
  if (verb === "UPDATE" && !all.includes("SET")) return undefined;
  // A join picks rows too, and a last word that cannot be known may be the condition.
  const isPicked = where < 0
    ? all.includes("JOIN") || (all.length > 3 && !isKnown(all.at(-1)!) && /^[\w"`']/.test(all.at(-2)!))
    : !ALWAYS.test(all.slice(where + 1).join(" "));
  return isPicked
    ? undefined
    : loss("sql-all-rows", `${verb === "DELETE" ? "delete" : "overwrite"} every row of`, at + 1);
}

/** Where statements start within one: behind `EXPLAIN ANALYZE`, in and after a `WITH`, and in a block. */
function startsIn(words: string[]): number[] {
  if (words[0] === "EXPLAIN" && !words.includes("ANALYZE")) return [];
  if (!/^(?:WITH|EXPLAIN|BEGIN|IF|FOR|DECLARE)$/.test(words[0])) return [0];
  const opens = /^(?:[()]|ANALYZE|VERBOSE|BEGIN|THEN|ELSE|LOOP|NULL|TRAN|TRANSACTION)$/;
  return [...words.keys()].filter((at) => at > 0 && opens.test(words[at - 1]));
}

/** What the same text has created, and what it rolls back, is no loss. */
export function sqlLosses(sql: string, isMysql = false, depth = 0): SqlLoss[] {
  let losses: SqlLoss[] = [];
  const made = new Set<string>();
  let begun: number | undefined;
  for (const tokens of statementsOf(sql, isMysql)) {
    const words = tokens.map((token) => token.toUpperCase());
    const head = words.slice(0, 6).join(" ");
    const created =
      /^CREATE (?:OR REPLACE )?(?:(?:GLOBAL |LOCAL )?TEMP(?:ORARY)? |UNLOGGED )?(?:TABLE|DATABASE|SCHEMA) /.exec(head);
    const found = startsIn(words).flatMap((at) => lossAt(tokens, words, at) ?? []);
    losses.push(
      ...found.filter(({ objects }) => !objects.every((name) => made.has(name.toLowerCase()) || name[0] === "#")),
    );
    if (created && (!head.includes(" IF NOT") || head.includes(" TEMP"))) {
      made.add(namesAt(tokens, created[0].split(" ").length - 1)[0]?.toLowerCase());
    }
    // A table that is rebuilt under a new name has had its rows copied.
    if (
      words[0] === "INSERT" && words.includes("SELECT") && !words.includes("WHERE") &&
      made.has(namesAt(tokens, 2)[0]?.toLowerCase())
    ) {
      made.add(namesAt(tokens, words.lastIndexOf("FROM"))[0]?.toLowerCase());
    }
    const body = words[0] === "DO" && depth < MAX_NESTING && tokens.find((token) => token[0] === "$");
    if (body) losses.push(...sqlLosses(body.replace(/^\$\w*\$|\$\w*\$$/g, ""), isMysql, depth + 1));
    if (/^(?:BEGIN(?: TRANSACTION| WORK)?|START TRANSACTION)$/.test(head)) begun = losses.length;
    else if (words[0] === "COMMIT" || words[0] === "END") begun = undefined;
    else if (head === "ROLLBACK" && begun !== undefined) {
      // MySQL commits by itself before it drops or truncates.
      const undone = losses.slice(begun).filter(() => !isMysql || !/\b(?:drop|truncate)\b/i.test(sql));
      losses = losses.filter((loss) => !undone.includes(loss));
    }
  }
  return losses;
}
