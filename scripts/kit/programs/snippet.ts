/** Finds the literal paths that an interpreter's one-liner reads, writes and deletes, and the commands that it runs. */
import { type Does, isKnown, TooComplex, UNKNOWN } from "../shell/types.ts";
import { type Bindings, joined, pathCall, tokenize, type Value } from "./snippet_tokens.ts";

export interface SnippetContext {
  hashComments: boolean;
  backticks?: boolean;
  /** The arguments after the code. */
  argv: string[];
  env: Record<string, string>;
}

const MAX_DEPTH = 200;
const MAX_VALUE_LENGTH = 2 ** 20;

const WRITES = /^(?:(?:write|append)(?:Text)?File|createWriteStream|truncate|outputFile|writeJson|file_put_contents)$/;
const READS = /^(?:read(?:Text)?File|createReadStream|file_get_contents|readfile|readJson|dotenv_values)$/;
const DELETES = /^(?:unlink|rm|rmdir|remove|rm_f|rmtree|rm_rf|rm_r|remove_tree|rimraf|emptyDir)$/;
const COPIES = /^(?:copyFile|copyfile|copy2?|copytree|cp|cp_r|symlink)$/;
const MOVES = /^(?:rename|move|mv)$/;
const RUNS = /^(?:system|popen|exec|execFile|spawn|shell_exec|passthru|getoutput|check_call|check_output|Popen)$/;
/** Perl calls these without brackets too. */
const BARE_CALLS = /^(?:open|unlink|rename|system|exec|truncate|rmtree|remove_tree|rm_rf)$/;

const CLAUSES = /^(?:or|and|if|unless)$/;

interface Invocation {
  name: string;
  /** The name before the dot, such as `os`. */
  owner: string;
  /** The value before the dot. */
  receiver: Value;
  args: Value[];
  /** Whether the word `recursive` is among the arguments. */
  recursive: boolean;
}

function reportOpen({ receiver, args }: Invocation, content: string, does: Does): void {
  const words = args.map(joined);
  // Perl: open(HANDLE, ">", path) or open(HANDLE, ">path").
  const perl = /^\s*\+?([<>]+)\s*(.*)/s.exec(words[1] ?? "");
  const isMethod = isKnown(joined(receiver)) && /^[rwaxbt+]*$/.test(words[0] ?? "");
  const path = perl ? words[2] ?? perl[2] : isMethod ? joined(receiver) : words[0];
  const modes = perl ? [perl[1]] : words.slice(isMethod ? 0 : 1);
  if (modes.some((mode) => /^(?:[rbt]*[wax+][bt+]*|>+)$/.test(mode))) does.write(path ?? "", { content });
  else does.read(path ?? "");
}

function report(call: Invocation, content: string, does: Does): void {
  const { owner, args } = call;
  const name = call.name.replace(/Sync$/, "");
  const own = joined(call.receiver);
  const [first = "", second = ""] = args.map(joined);
  const ofClass = /^(?:File|IO|Bun)$/.test(owner);
  const relocate = (from: string, to: string): void => {
    does.remove(from, { tree: true, moved: true });
    does.write(to);
  };
  if (name === "open" || name === "fopen" || (name === "new" && ofClass)) reportOpen(call, content, does);
  else if (WRITES.test(name) || (ofClass && /write$/.test(name))) does.write(first, { content });
  else if (READS.test(name) || (ofClass && /^(?:read|readlines|file)$/.test(name))) does.read(first);
  else if (/^write_(?:text|bytes)$/.test(name)) does.write(own, { content });
  else if (/^read_(?:text|bytes)$/.test(name)) does.read(own);
  else if (isKnown(own) && /^(?:unlink|rmdir)$/.test(name)) does.remove(own);
  else if (isKnown(own) && /^(?:rename|replace)$/.test(name) && args.length === 1) relocate(own, first);
  else if (name === "remove" && !/^(?:os|Deno|fs|fse|FileUtils)$/.test(owner)) return;
  else if (DELETES.test(name) || (ofClass && name === "delete")) {
    does.remove(first, { tree: call.recursive || /tree|_rf?$|rimraf|emptyDir/.test(name) });
  } else if (COPIES.test(name) && args.length > 1) does.run(["cp", "-r", "--", first, second]);
  else if ((MOVES.test(name) || (name === "replace" && owner === "os")) && args.length > 1) {
    does.run(["mv", "--", first, second]);
  } else if (RUNS.test(name) || (/^(?:run|call)$/.test(name) && /^(?:subprocess|sp|)$/.test(owner))) {
    const words = args.flat();
    if (Array.isArray(args[0]) || Array.isArray(args[1]) || (name === "system" && words.length > 1)) {
      does.run(
        words.slice(
          0,
          Array.isArray(args[0]) ? args[0].length : Array.isArray(args[1]) ? args[1].length + 1 : undefined,
        ),
      );
    } else if (first !== UNKNOWN) does.script(first);
  }
}

export function readSnippet(code: string, context: SnippetContext, does: Does): void {
  const tokens = tokenize(code, context.hashComments, context.backticks ?? false);
  const bindings: Bindings = { variables: new Map(), home: does.home, env: context.env, argv: context.argv };
  let at = 0, depth = 0;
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

  const invoke = (name: string, owner: string, receiver: Value, closers: string): Value => {
    const start = at;
    const args = list(closers);
    const recursive = DELETES.test(name.replace(/Sync$/, "")) &&
      tokens.slice(start, at).some(({ text }) => text === "recursive");
    report({ name, owner, receiver, args, recursive }, code, does);
    return pathCall(name, receiver, args, bindings);
  };

  const variable = (name: string): Value =>
    name === "HOME" ? bindings.home : Object.hasOwn(bindings.env, name) ? bindings.env[name] : UNKNOWN;

  const term = (): Value => {
    const token = tokens[at++];
    let value: Value = UNKNOWN, name = "", owner = "";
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
        const index = Number(tokens[start]?.text) - (name === "argv" ? 1 : 0);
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
