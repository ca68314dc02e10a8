/** PowerShell's common cmdlets, each as the shell command that does the same to files. */
import { once } from "../../util/lazy.ts";

/** The reader's table has this program as one whose doings cannot be known. */
export const UNREADABLE = "pwsh";

export interface Word {
  /** Literal text, and expansions in bash's syntax. */
  parts: (string | { bash: string })[];
  /** It starts without a quote, so it can be a command's or a parameter's name. */
  isBare: boolean;
  /** A comma follows it. */
  listGoesOn?: boolean;
}

/** Undefined when a part of it is an expansion. */
export function textOf({ parts }: Word): string | undefined {
  return parts.every((part) => typeof part === "string") ? parts.join("") : undefined;
}

const quoted = (text: string): string => /^[\w./:@%+-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** A cmdlet expands wildcards in a path even when it is quoted; another program's argument must be bare for that. */
export function bashOf({ parts, isBare }: Word, role?: "path" | "argument"): string {
  const expands = role === "path" || (role === "argument" && isBare);
  return parts.map((part, index) => {
    if (typeof part !== "string") return `"${part.bash}"`;
    if (!expands) return quoted(part);
    const text = role === "path" ? part.replaceAll("\\", "/") : part;
    return text.split(index === 0 ? /(^~(?:\/|$)|[*?])/ : /([*?])/).map((it, at) => at % 2 ? it : quoted(it)).join("");
  }).join("") || "''";
}

interface Given {
  has(name: string): boolean;
  /** The values of a parameter, as shell words. */
  text(name: string): string;
  paths(name?: string): string;
  /** The first value of a parameter, if it is literal. */
  literal(name: string): string | undefined;
}

/** Its positional parameters, and after `|` other ones that take a value. Undefined stands for "cannot be read". */
type Cmdlet = [parameters: string, say: (given: Given) => string | undefined];

const SWITCHES = (
  "recurse force whatif confirm append nonewline raw passthru verbose debug noclobber file directory hidden name wait " +
  "casesensitive simplematch quiet list notmatch allmatches container asbytestream usebasicparsing nonewwindow"
).split(" ");
const SAME_AS: Record<string, string> = { literalpath: "path", lp: "path", filepath: "path", ea: "erroraction" };

const line = (...words: (string | false | undefined)[]): string => words.filter(Boolean).join(" ");
/** Without a path, a cmdlet takes its files from the pipe. */
const onPaths = (given: Given, program: string): string =>
  given.has("path") ? `${program} -- ${given.paths()}` : `xargs ${program} --`;
const printed = (given: Given, name: string): string => given.has(name) ? `printf '%s\\n' ${given.text(name)}` : "cat";
const writing = (name: string, appends?: boolean) => (given: Given): string =>
  `${printed(given, name)} | tee ${appends || given.has("append") ? "-a " : ""}-- ${given.paths()} >/dev/null`;
const placing = (program: string) => (given: Given): string => {
  const [verb, target] = [line(program, given.has("recurse") && "-r", "--"), given.paths("destination") || "."];
  return given.has("path") ? `${verb} ${given.paths()} ${target}` : `xargs -I{} ${verb} {} ${target}`;
};
const isEnvironment = (given: Given): boolean => /^env:/i.test(given.literal("path") ?? "");
const variables = (given: Given): string =>
  line("printenv", /^env:[\\/]?(\w+)$/i.exec(given.literal("path") ?? "")?.[1]);

function listing(given: Given): string | undefined {
  if (isEnvironment(given)) return variables(given);
  if (given.has("exclude")) return undefined;
  const names = given.has("filter") ? given.text("filter") : given.text("include");
  if (names.includes(" ")) return undefined;
  if (/[*?]/.test(given.literal("path") ?? "") && !given.has("recurse") && !names) return `ls -d ${given.paths()}`;
  return line(
    `find ${given.paths() || "."} -mindepth 1`,
    !given.has("recurse") && "-maxdepth 1",
    given.has("file") && "-type f",
    given.has("directory") && "-type d",
    names && `-iname ${names}`,
  );
}

function removing(given: Given): string | undefined {
  if (isEnvironment(given)) return ":";
  if (!["filter", "include"].some(given.has)) return onPaths(given, given.has("recurse") ? "rm -r" : "rm");
  const files = listing(given);
  return files && `${files} | xargs rm -r --`;
}

function making(given: Given): string {
  const path = [given.paths(), given.paths("name")].filter(Boolean).join("/");
  const type = given.literal("itemtype") ?? given.literal("type") ?? "";
  const value = given.text("value") || given.text("target");
  if (/^d/i.test(type)) return `mkdir -p -- ${path}`;
  if (/^[shj]/i.test(type)) return `ln -s -- ${value} ${path}`;
  return value || given.has("force") ? `printf %s ${value} > ${path}` : `touch -- ${path}`;
}

const CMDLETS = once((): Record<string, Cmdlet> => ({
  "remove-item ri del erase rd rm rmdir": ["path | filter include", removing],
  "copy-item cpi copy cp": ["path destination", placing("cp")],
  "move-item mi move mv": ["path destination", placing("mv")],
  "rename-item rni ren": [
    "path newname",
    (given) => `mv -- ${given.paths()} "$(dirname -- ${given.paths()})"/${given.paths("newname")}`,
  ],
  "new-item ni": ["path | name itemtype type value target", making],
  "md mkdir": ["path", (given) => `mkdir -p -- ${given.paths()}`],
  "set-content": ["path value", writing("value")],
  "add-content ac": ["path value", writing("value", true)],
  "clear-content clc": ["path", (given) => onPaths(given, "truncate -s 0")],
  "out-file tee-object tee": ["path | inputobject", writing("inputobject")],
  "get-content gc type cat": ["path", (given) => isEnvironment(given) ? variables(given) : onPaths(given, "cat")],
  "select-string sls": [
    "pattern path",
    (given) => line(given.has("quiet") ? "grep -iqE -e" : "grep -iE -e", given.text("pattern"), "--", given.paths()),
  ],
  "get-childitem gci dir ls": ["path filter | include exclude", listing],
  "get-item gi resolve-path": ["path", (given) => isEnvironment(given) ? variables(given) : `ls -d ${given.paths()}`],
  "set-location sl cd chdir": ["path", (given) => `cd ${given.paths()}`],
  "push-location pushd": ["path", (given) => `pushd ${given.paths() || "."}`],
  "pop-location popd": ["", () => "popd"],
  "get-location gl pwd": ["", () => "pwd"],
  "join-path": ["path childpath", (given) => `echo ${given.paths()}/${given.paths("childpath")}`],
  "write-output write-host write echo": ["inputobject", (given) => printed(given, "inputobject")],
  "invoke-expression iex": [
    "command",
    (given) => `${UNREADABLE} -Command ${given.text("command") || "-"}`,
  ],
  "invoke-webrequest iwr invoke-restmethod irm": [
    "uri | outfile",
    (given) => line("curl", given.text("uri"), given.has("outfile") && `-o ${given.paths("outfile")}`),
  ],
  "out-string out-host format-table ft format-list fl sort-object": ["", () => "cat"],
  "select-object select measure-object measure convertfrom-json convertto-json": ["", () => "tr"],
  "out-null test-path start-sleep get-date get-command get-process": ["", () => ":"],
  "exit return throw": ["", () => "exit"],
}));

/** On Linux and macOS these names are the system's programs, so only a spelled-out parameter means the cmdlet. */
const ALSO_PROGRAMS = /^(?:rm|rmdir|cp|mv|cat|ls|tee|mkdir)$/;

function bind(parameters: string, words: Word[]): Given {
  const [positional, others = []] = parameters.split("|").map((names) => names.split(" ").filter(Boolean));
  const valued = [...positional, ...others];
  const bound = new Map<string, Word[]>();
  const operands: Word[][] = [];
  const rest = [...words];
  const list = (): Word[] => rest.splice(0, rest.findIndex((word) => !word.listGoesOn) + 1 || rest.length);
  while (rest.length) {
    const [first, ...more] = rest[0].parts;
    const found = rest[0].isBare && typeof first === "string" && /^-([a-z]+)(:?)(.*)/is.exec(first);
    if (!found) {
      operands.push(list());
      continue;
    }
    const [word, typed] = [rest.shift()!, found[1].toLowerCase()];
    const known = [...typed.length < 3 ? SWITCHES.slice(0, 2) : [], ...valued, ...Object.keys(SAME_AS), ...SWITCHES];
    const full = known.includes(typed) ? typed : known.find((name) => name.startsWith(typed)) ?? typed;
    const name = SAME_AS[full] ?? full;
    if (found[2] && (found[3] || more.length)) rest.unshift({ ...word, parts: [found[3], ...more], isBare: false });
    const isSwitch = SWITCHES.includes(name) && !valued.includes(name);
    const values = isSwitch && !found[2] ? [] : list();
    if (!isSwitch || !values[0] || textOf(values[0]) !== "false") bound.set(name, values);
  }
  for (const name of positional.filter((each) => !bound.has(each))) {
    if (operands.length) bound.set(name, name === "inputobject" ? operands.splice(0).flat() : operands.shift()!);
  }
  const all = (name: string, role?: "path"): string => (bound.get(name) ?? []).map((it) => bashOf(it, role)).join(" ");
  return {
    has: (name) => bound.has(name),
    text: (name) => all(name),
    paths: (name = "path") => all(name, "path"),
    literal: (name) => bound.get(name)?.[0] && textOf(bound.get(name)![0]),
  };
}

/** Undefined when `name` is none of them. */
export function cmdletAsBash(name: string, words: Word[]): string | undefined {
  const lower = name.toLowerCase();
  const entry = Object.entries(CMDLETS()).find(([names]) => names.split(" ").includes(lower))?.[1];
  const isSpelledOut = (word: Word): boolean => /^-(?:[A-Z][a-z]{3}|recurse|force)/.test(textOf(word) ?? "");
  if (!entry || (ALSO_PROGRAMS.test(lower) && !words.some(isSpelledOut))) return undefined;
  const given = bind(entry[0], words);
  const said = given.has("whatif") ? ":" : entry[1](given) ?? UNREADABLE;
  // A command in a parameter that we have no use for runs all the same.
  const dropped = words.flatMap(({ parts }) => parts).flatMap((part) =>
    typeof part !== "string" && part.bash.startsWith("$( ") && !said.includes(part.bash) ? [`"${part.bash}"`] : []
  );
  return dropped.length ? `{ : ${dropped.join(" ")}; ${said}; }` : said;
}
