/** `find` and `fd`. Their expressions become tests that guards apply to the paths they care about; nothing is walked. */
import { entriesOf, statOf } from "../../fs/files.ts";
import { matcher } from "../../globs/shell_patterns.ts";
import { basename, join } from "../../util/path.ts";
import {
  isKnown,
  MAX_NESTING,
  type Picker,
  type Program,
  type ProgramTable,
  type RunRecorder,
  TooComplex,
} from "../model.ts";
import { parseOptions } from "../options.ts";

interface FoundFile {
  /** The entry's path, as find prints it. */
  typed: string;
  path: string;
  isFolder: boolean;
  /** The actions that the expression has reached for this entry. */
  reached: Set<string[]>;
}

type Test = (entry: FoundFile) => boolean;

const PRUNE = ["-prune"];
const RUNS = ["-exec", "-execdir", "-ok", "-okdir"];
const NO_VALUE =
  /^-(?:depth|d|xdev|mount|follow|daystart|noleaf|true|readable|writable|executable|nouser|nogroup|quit)$/;
const SIZE_UNITS: Record<string, number> = { c: 1, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

function compare(value: string, actual: number): boolean {
  const wanted = Math.abs(parseFloat(value));
  return value[0] === "+" ? actual > wanted : value[0] === "-" ? actual < wanted : actual === wanted;
}

const isEmpty: Test = ({ path, isFolder }) => isFolder ? entriesOf(path).length === 0 : statOf(path)?.size === 0;

/** Undefined for a test that we do not evaluate. */
function valuedTest(name: string, value: string): Test | undefined {
  // An unknown name is taken to match nothing. integrity_guard checks afterwards what was changed.
  if (!isKnown(value)) return () => false;
  if (/^-i?(?:name|path|wholename)$/.test(name)) {
    const matches = matcher(value, name[1] === "i");
    return ({ typed }) => matches(/^-i?name/.test(name) ? basename(typed) : typed);
  }
  if (/^-i?regex$/.test(name)) {
    const ending = /[\w.]*$/.exec(value.replaceAll("\\.", ".").replace(/\$$/, ""))![0];
    const choices = /\(([\w|\\]+)\)\$?$/.exec(value)?.[1].replaceAll("\\", "").split("|") ?? [ending];
    return ({ typed }) => choices.some((choice) => typed.endsWith(choice));
  }
  if (/^-x?type$/.test(name)) return ({ isFolder }) => value.includes(isFolder ? "d" : "f");
  const age = (path: string, unit: number): number => Math.floor((Date.now() - (statOf(path)?.mtimeMs ?? 0)) / unit);
  if (/^-[mca](?:time|min)$/.test(name)) {
    return ({ path }) => compare(value, age(path, name.endsWith("min") ? 6e4 : 864e5));
  }
  const unit = SIZE_UNITS[value.at(-1) ?? ""] ?? 512;
  if (name === "-size") return ({ path }) => compare(value, Math.ceil((statOf(path)?.size ?? 0) / unit));
}

function parseExpression(words: string[]): { test: Test; actions: string[][]; depths: Record<string, number> } {
  const actions: string[][] = [];
  const depths = { "-mindepth": 0, "-maxdepth": Infinity };
  let at = 0;
  const reach = (action: string[]): Test => (entry) => !!entry.reached.add(action);
  const primary = (negated: boolean, level: number): Test => {
    if (level > MAX_NESTING) throw new TooComplex(`find's expression is nested more than ${MAX_NESTING} levels deep`);
    const word = words[at++] ?? "";
    if (word === "!" || word === "-not") {
      const inner = primary(!negated, level + 1);
      return (entry) => !inner(entry);
    }
    if (word === "(") {
      const inner = either(negated, level + 1);
      at++;
      return inner;
    }
    if (word === "-prune") return reach(PRUNE);
    if (word === "-empty") return isEmpty;
    if (word === "-false") return () => false;
    if (RUNS.includes(word) || /^-(?:delete|f?print[0f]?|f?ls)$/.test(word)) {
      const start = at - 1;
      if (RUNS.includes(word)) {
        while (at < words.length && words[at] !== ";" && !(words[at] === "+" && words[at - 1] === "{}")) {
          at++;
        }
      } else at += +word.startsWith("-f") + +word.endsWith("printf");
      actions.push(words.slice(start, RUNS.includes(word) ? at++ : at));
      return reach(actions[actions.length - 1]);
    }
    if (NO_VALUE.test(word)) return () => !negated;
    const value = words[at++] ?? "";
    if (word === "-mindepth" || word === "-maxdepth") depths[word] = Number(value);
    return valuedTest(word, value) ?? (() => !negated);
  };
  const either = (negated: boolean, level: number): Test => {
    const choices: Test[][] = [[]];
    while (at < words.length && words[at] !== ")") {
      if (/^-(?:a|and|o|or)$/.test(words[at])) { if (words[at++][1] === "o") choices.push([]); }
      else choices[choices.length - 1].push(primary(negated, level));
    }
    return (entry) => choices.some((all) => all.every((test) => test(entry)));
  };
  return { test: either(false, 0), actions, depths };
}

function runFor(argv: string[], found: string, does: RunRecorder): string {
  return does.run(argv.map((arg) => arg.replaceAll("{}", found)), { stdin: null });
}

const find: Program = ({ args }, does) => {
  const words = args.filter((arg, index) => index > 1 || !/^-[HLPEx]$/.test(arg));
  const cut = words.findIndex((word) => /^(?:-|\($|!$)/.test(word));
  const roots = cut < 0 ? words : words.slice(0, cut);
  const { test, actions, depths } = parseExpression(cut < 0 ? [] : words.slice(cut));
  const picker = (root: string, action: string[] | undefined): Picker => (relative, isFolder) => {
    const names = relative === "" ? [] : relative.split("/");
    if (names.length < depths["-mindepth"] || names.length > depths["-maxdepth"]) return false;
    for (let depth = depths["-mindepth"];; depth++) {
      const part = names.slice(0, depth).join("/");
      const last = depth === names.length;
      const typed = part ? `${root.replace(/\/$/, "")}/${part}` : root;
      const entry: FoundFile = {
        typed,
        path: join(does.resolve(root), part),
        isFolder: isFolder || !last,
        reached: new Set(),
      };
      const passed = test(entry);
      if (last && action?.[0] === "-delete" && isFolder && !isEmpty(entry)) return false;
      if (last) return action ? entry.reached.has(action) : passed;
      if (entry.reached.has(PRUNE)) return false;
    }
  };
  let output = "";
  for (const root of roots.length ? roots : ["."]) {
    for (const action of actions.length ? actions : [undefined]) {
      const found = does.select(root, picker(root, action));
      const [name, ...rest] = action ?? ["-print"];
      if (name === "-delete") does.remove(found);
      else if (RUNS.includes(name)) output += runFor(rest, found, does);
      else if (name.startsWith("-f")) does.write(rest[0] ?? "");
      else output += `${found}\n`;
    }
  }
  return output;
};

const fd: Program = ({ args }, does) => {
  const cut = args.findIndex((arg) => ["-x", "--exec", "-X", "--exec-batch"].includes(arg));
  const options = parseOptions(
    cut < 0 ? args : args.slice(0, cut),
    "-e --extension -t --type -E --exclude -d --max-depth",
  );
  const [pattern = "", ...roots] = options.operands;
  const loose = pattern.replace(/\\\.|\.\*?/g, (token) => token === "." ? "?" : token[1]);
  const named = matcher(options.has("-g", "--glob") ? pattern : `*${loose}*`.replace(/^\*\^|\$\*$/g, ""), true);
  const extensions = options.values("-e", "--extension");
  const excluded = options.values("-E", "--exclude").map((glob) => matcher(glob));
  const hidden = options.has("-H", "--hidden", "-u");
  const pick: Picker = (relative, isFolder) =>
    relative !== "" && named(basename(relative)) &&
    !relative.split("/").some((name) => (!hidden && name[0] === ".") || excluded.some((matches) => matches(name))) &&
    (options.value("-t", "--type")?.[0] ?? (isFolder ? "d" : "f")) === (isFolder ? "d" : "f") &&
    (extensions.length === 0 || extensions.some((extension) => relative.endsWith(`.${extension}`)));
  const argv = args.slice(cut + 1).filter((arg) => arg !== ";");
  return (roots.length ? roots : ["."]).map((root) => does.select(root, pick)).map((found) =>
    cut < 0 ? `${found}\n` : runFor(argv.some((arg) => arg.includes("{")) ? argv : [...argv, "{}"], found, does)
  ).join("");
};

export const FIND: ProgramTable = { find, "fd fdfind": fd };
