/** Finds the literal paths that an interpreter's one-liner reads, writes and deletes, and the commands that it runs. */
import { type RunRecorder, TooComplex, UNKNOWN } from "../model.ts";
import { type Effects, type Invocation, reportCall } from "./snippet_calls.ts";
import { type Bindings, joined, pathCall, searchedFor, tokenize, type Value } from "./snippet_tokens.ts";

export interface SnippetContext {
  hashComments: boolean;
  backticks?: boolean;
  /** The arguments after the code. */
  argv: string[];
  env: Record<string, string>;
}

const MAX_HEAD = 40;
const MAX_DEPTH = 200;
const MAX_VALUE_LENGTH = 2 ** 20;

const MAX_CALLS = 200_000;
const MAX_MENTIONS = 200;

/** Perl calls these without brackets too. */
const BARE_CALLS = /^(?:open|unlink|rename|system|exec|truncate|rmtree|remove_tree|rm_rf)$/;

const CLAUSES = /^(?:or|and|if|unless)$/;

/** Stands before and after the number of a variable whose values are not known yet: a loop variable or a parameter. */
const OPEN = "\uf8fe";
const SLOT = /\uf8fe(\d+)\uf8fe/;

/** A loop variable's values, or the calls that use a parameter and are reported once its value is known. */
type Slot = { values: string[] } | { waiting: Invocation[] };

function filledIn(call: Invocation, slot: string, value: string): Invocation {
  const fill = (each: Value): Value =>
    Array.isArray(each) ? each.map((word) => word.replaceAll(slot, value)) : each.replaceAll(slot, value);
  return { ...call, receiver: fill(call.receiver), args: call.args.map(fill) };
}

export function readSnippet(code: string, context: SnippetContext, does: RunRecorder): void {
  const tokens = tokenize(code, context.hashComments, context.backticks ?? false);
  const bindings: Bindings = { variables: new Map(), home: does.home, env: context.env, argv: context.argv };
  // Any text in the code may be written to a file, except the strings that it searches for and replaces.
  const effects: Effects = {
    does,
    cwd: ".",
    written: { content: code, displaced: searchedFor(tokens), inexact: true },
  };
  const slots: Slot[] = [];
  const parameters = new Map<string, number[]>();
  let at = 0, depth = 0, calls = 0;
  const bind = (name: string, slot: Slot): number => {
    bindings.variables.set(name, OPEN + slots.length + OPEN);
    return slots.push(slot) - 1;
  };

  const report = (call: Invocation): void => {
    if (++calls > MAX_CALLS) throw new TooComplex("the code in it makes too many calls");
    const found = SLOT.exec([call.receiver, ...call.args].flat().join());
    const slot = found ? slots[Number(found[1])] : undefined;
    if (slot && "values" in slot) return slot.values.forEach((value) => report(filledIn(call, found![0], value)));
    if (slot) return void slot.waiting.push(call);
    const own = call.owner === undefined ? parameters.get(call.name) : undefined;
    if (!own) return reportCall(call, effects);
    // The function is removed while its call is followed, so that recursion ends.
    parameters.delete(call.name);
    for (const waiting of own.flatMap((index) => (slots[index] as { waiting: Invocation[] }).waiting)) {
      report(
        own.reduce((each, index, place) => filledIn(each, OPEN + index + OPEN, joined(call.args[place])), waiting),
      );
    }
    parameters.set(call.name, own);
  };

  const mark = (offset = 0): string => tokens[at + offset]?.kind === "mark" ? tokens[at + offset].text : "";
  const take = (text: string): boolean => mark() === text && ++at > 0;

  /** Comma-separated expressions up to a closing mark. One that we cannot follow to its end is unknown. */
  const list = (closers: string): Value[] => {
    const items: Value[] = [];
    let fresh = true;
    while (at < tokens.length && !(mark() && closers.includes(mark()))) {
      if (take("\n")) continue;
      // In Perl, `open F, ">", $path or die` ends at the `or`.
      if (closers.includes(";") && (mark() === "|" || (tokens[at].kind === "name" && CLAUSES.test(tokens[at].text)))) {
        break;
      }
      if (take(",")) fresh = true;
      else {
        const value = expression();
        if (fresh) items.push(value);
        else items[items.length - 1] = UNKNOWN;
        fresh = false;
      }
    }
    at++;
    return items;
  };

  const invoke = (name: string, owner: string | undefined, receiver: Value, closers: string): Value => {
    const start = at;
    const args = list(closers);
    const mentions = tokens.slice(Math.max(start, at - MAX_MENTIONS), at).map(({ text }) => text);
    report({ name, owner, receiver, args, mentions });
    return pathCall(name, receiver, args, bindings);
  };

  /** Reads the head of a function or a loop, if one starts here, and binds its variables. */
  const declaration = (): boolean => {
    if (!/^(?:def|function|for|const|let)$/.test(tokens[at]?.text)) return false;
    const head = tokens.slice(at, at + MAX_HEAD).map(({ kind, text }) => kind === "string" ? '""' : text);
    const text = head.join(" ");
    const defined = /^(?:def|function) (\w+) \( ([^()]*)\)|^(?:const|let) (\w+) = (?:async )?\( ([^()]*)\) = >/.exec(
      text,
    );
    const loop = /^for (?:\( (?:const |let |var )?)?([\w ,]+?) (?:in|of) /.exec(text);
    if (defined) {
      const names = (defined[2] ?? defined[4]).split(",").map((each) => each.trim().split(" ")[0]);
      parameters.set(defined[1] ?? defined[3], names.map((name) => bind(name, { waiting: [] })));
      at += defined[0].split(" ").length;
    } else if (loop) {
      at += loop[0].trim().split(" ").length;
      const items = expression();
      const names = loop[1].split(" , ");
      for (const name of names) bind(name, { values: names.length === 1 && Array.isArray(items) ? items : [UNKNOWN] });
    }
    return !!(defined || loop);
  };

  const variable = (name: string): Value =>
    name === "HOME" ? bindings.home : Object.hasOwn(bindings.env, name) ? bindings.env[name] : UNKNOWN;

  const term = (): Value => {
    const token = tokens[at++];
    let value: Value = UNKNOWN, name = "", owner = tokens[at - 2]?.text === "." ? "" : undefined;
    if (token?.kind === "string") value = token.text;
    else if (token?.kind === "command") does.script(token.text);
    else if (token?.kind === "name") [name, value] = [token.text, bindings.variables.get(token.text) ?? UNKNOWN];
    else if (token?.text === "(") value = list(")").at(-1) ?? UNKNOWN;
    else if (token?.text === "[") value = list("]").map(joined);
    else if (token?.text === "{") statements("}");
    if (token?.kind === "mark" && !"([".includes(token.text)) return UNKNOWN;
    let receiver: Value = UNKNOWN;
    while (true) {
      if (name && take("(")) [value, name] = [invoke(name, owner, receiver, ")"), ""];
      else if (context.backticks && BARE_CALLS.test(name) && tokens[at] && !mark()) {
        return invoke(name, owner, receiver, ";\n}");
      } else if (mark() === "." && tokens[at + 1]?.kind === "name") {
        [owner, receiver, name] = [name, value, tokens[at + 1].text];
        value = owner === "env" ? variable(name) : UNKNOWN;
        at += 2;
      } else if (take("[")) {
        const start = at;
        const key = joined(list("]")[0]);
        const index = Number(tokens[start]?.text) - (/^\$?argv$/.test(name) ? 1 : 0);
        value = /^env(?:iron)?$/i.test(name)
          ? variable(key)
          : /^\$?argv$/i.test(name)
          ? bindings.argv[index] ?? UNKNOWN
          : UNKNOWN;
        name = "";
      } else return value;
    }
  };

  const expression = (): Value => {
    if (depth > MAX_DEPTH) throw new TooComplex("the code in it is nested too deeply");
    depth++;
    if (declaration()) {
      depth--;
      return UNKNOWN;
    }
    const assigned = tokens[at]?.kind === "name" && mark(1) === "=" && mark(2) !== "=" && mark(2) !== ">";
    const name = assigned ? tokens[(at += 2) - 2].text : undefined;
    let value = term();
    while (mark() === "+" || mark() === "/") {
      const glue = tokens[at++].text === "/" ? "/" : "";
      value = (joined(value) + glue + joined(term())).slice(0, MAX_VALUE_LENGTH);
    }
    if (name) bindings.variables.set(name, value);
    depth--;
    return value;
  };

  const statements = (closer: string): void => {
    while (at < tokens.length && !take(closer)) expression();
  };
  statements("\0");
}
