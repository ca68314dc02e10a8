/** Programs that read files and print what is in them. */
import { peek } from "../../fs/files.ts";
import { matcher, namedBy } from "../../globs/shell_patterns.ts";
import { basename, join } from "../../util/path.ts";
import {
  isKnown,
  type Picker,
  type Program,
  type ProgramTable,
  type Run,
  type RunRecorder,
  UNKNOWN,
} from "../model.ts";
import { type Options, parseOptions } from "../options.ts";
import { hidesValues } from "./redactions.ts";

/** `passes`: its output is some of its input's lines, so a list of files stays one. `output`: options that name a file. */
function reader(valued = "", { passes = false, output = [] as string[] } = {}): Program {
  return ({ args, stdin }, does) => {
    const options = parseOptions(args, `${valued} ${output.join(" ")}`);
    for (const path of options.operands) does.read(path);
    for (const path of options.values(...output)) does.write(path);
    return passes && options.operands.length === 0 ? stdin : undefined;
  };
}

const cat: Program = ({ args, stdin }, does) => {
  const { operands } = parseOptions(args);
  return (operands.length ? operands : ["-"]).map((path) => {
    does.read(path);
    return (path === "-" ? stdin : does.written(path)) ?? UNKNOWN;
  }).join("");
};

/** The second operand, if there is one, is the output. */
function filterTo(valued: string): Program {
  return ({ args, stdin }, does) => {
    const [input, output] = parseOptions(args, valued).operands;
    if (input) does.read(input);
    if (output) does.write(output);
    return input ? undefined : stdin;
  };
}

/** Whether a text has a line that the patterns match; undefined when they cannot be read safely. */
function lineTest(patterns: string[], options: Options, program: string): ((text: string) => boolean) | undefined {
  const swap = (pattern: string): string =>
    pattern.replace(/\\?[|+?(){}]/g, (token) => token.length > 1 ? token[1] : `\\${token}`);
  const escape = (pattern: string): string => pattern.replace(/[^\w\s]/g, "\\$&");
  const basic = program === "grep" && !options.has("-E", "--extended-regexp", "-P", "--perl-regexp");
  const convert = program === "fgrep" || options.has("-F", "--fixed-strings") ? escape : basic ? swap : String;
  const source = patterns.map((pattern) => convert(pattern)).join("|");
  // A repeated group or several open repeats can make a regex take minutes.
  if (!isKnown(source) || /\)[*+{]|\[:|(?:[*+].*){3}/.test(source)) return undefined;
  try {
    const regex = new RegExp(
      options.has("-w", "--word-regexp") ? `\\b(?:${source})\\b` : source,
      options.has("-i", "--ignore-case") ? "im" : "m",
    );
    return (text) => regex.test(text);
  } catch {
    return undefined;
  }
}

/** The files below `root` that pass a search's filters. */
function openedFiles(root: string, options: Options, hidden: boolean): Picker {
  const globs = options.values("-g", "--glob");
  const included = [
    ...options.values("--include"),
    ...globs.filter((glob) => glob[0] !== "!"),
    ...options.values("-t", "--type").map((type) => `*.${type}`),
  ].map((glob) => matcher(basename(glob)));
  const excluded = [...options.values("--exclude", "--exclude-dir"), ...globs.filter((glob) => glob[0] === "!")]
    .map((glob) => matcher(glob.replace(/^!?(?:\.\/|\*\*\/)?|\/\**$/g, "")));
  return (relative, isFolder) => {
    const names = relative.split("/");
    if (isFolder || (!hidden && names.some((name) => name[0] === "."))) return false;
    if (excluded.some((matches) => names.some(matches))) return false;
    return !included.length || included.some((matches) => matches(basename(join(root, relative))));
  };
}

/** Applies grep to a piped list, narrowing any selection in it. */
function narrowed(input: string, keeps: (line: string) => boolean, cwd: string, does: RunRecorder): string {
  return input.split("\n").filter(Boolean).flatMap((line) => {
    const found = does.selection(line);
    if (!found) return !isKnown(line) || keeps(line) ? [line] : [];
    const typed = found.root.startsWith(cwd) ? `.${found.root.slice(cwd.length)}` : found.root;
    const kept = (path: string): boolean => keeps(path) && keeps(path.replace(/^\.\//, ""));
    return does.select(found.root, (name, isFolder) => kept(`${typed}/${name}`) && found.pick(name, isFolder));
  }).map((line) => `${line}\n`).join("");
}

const GREP_VALUED = "-e --regexp -f --file -m --max-count -A -B -C --context -d --include --exclude --exclude-dir";

const CONTEXT = /^(?:-[ABC\d]|--(?:after-|before-)?context)$/;
const showsContext = ({ given }: Options): boolean => given.some(([name]) => CONTEXT.test(name));

/** What a grep lets through of its input. Without `keeps`, that cannot be worked out. */
export function lineFilterOf(
  { program, args }: Run,
): { patterns: string[]; keeps?: (line: string) => boolean; hasContext: boolean } {
  const options = parseOptions(args, GREP_VALUED);
  const patterns = options.has("-e", "--regexp") ? options.values("-e", "--regexp") : options.operands.slice(0, 1);
  const isSilent = options.has("-q", "--quiet", "-c", "--count", "-l");
  const test = options.has("-f", "--file") ? undefined : lineTest(patterns, options, program);
  const keeps = isSilent ? () => false : test && ((line: string) => test(line) !== options.has("-v", "--invert-match"));
  return { patterns, keeps, hasContext: showsContext(options) };
}

export const grep: Program = ({ program, args, stdin, cwd }, does) => {
  const classic = program.endsWith("grep");
  const options = parseOptions(
    args,
    classic ? GREP_VALUED : `${GREP_VALUED} -g --glob -t --type -T -r --replace -j -M`,
  );
  const inline = !options.has("-e", "--regexp", "-f", "--file", "--files");
  const patterns = inline ? options.operands.slice(0, 1) : options.values("-e", "--regexp");
  const paths = options.operands.slice(inline ? 1 : 0);
  const tree = !classic || options.has("-r", "-R", "--recursive");
  const names = options.has("-l", "--files-with-matches", "--files");
  const test = options.has("-f", "--file") ? undefined : lineTest(patterns, options, program);
  const unrestricted = options.given.filter(([name]) => name === "-u" || name === "--unrestricted").length;
  const hidden = classic || options.has("--hidden", "-.") || unrestricted > 1;
  if (!names && !options.has("-q", "--quiet", "-c", "--count", "-L")) {
    const globs = options.values("--include", "-g", "--glob").filter((glob) => glob[0] !== "!");
    const searchesHere = globs.length > 0 || (tree && (classic || stdin === undefined));
    for (const path of paths.length || !searchesHere ? paths : ["."]) {
      const search = test && {
        opens: (relative: string): boolean => openedFiles(does.resolve(path), options, hidden)(relative, false),
        matches: (line: string): boolean => test(line) !== options.has("-v", "--invert-match"),
        hasContext: showsContext(options),
        skipsIgnored: !classic && !unrestricted && !options.has("--no-ignore", "--no-ignore-vcs"),
      };
      does.read(path, { tree, pick: namedBy(globs), search, namesOnly: hidesValues({ program, args }) });
    }
  }
  if (!test) return;
  if (names) {
    return (paths.length || !tree ? paths : ["."]).map((path) => {
      const { root, pick } = does.selection(path) ?? { root: does.resolve(path), pick: () => true };
      const opens = openedFiles(root, options, hidden);
      const holds: Picker = (name, isFolder) => opens(name, isFolder) && test(peek(join(root, name)) ?? "");
      return `${does.select(root, (name, isFolder) => pick(name, isFolder) && holds(name, isFolder))}\n`;
    }).join("");
  }
  if (paths.length || stdin === undefined || options.has("-o", "-c", "-n")) return;
  return narrowed(stdin, (line) => test(line) !== options.has("-v", "--invert-match"), cwd, does);
};

const jq: Program = ({ args }, does) => {
  const paired = ["--arg", "--argjson", "--slurpfile", "--rawfile"];
  const rest = args.filter((_, index) => ![0, 1, 2].some((back) => paired.includes(args[index - back])));
  const options = parseOptions(rest, "-f --from-file -L --indent");
  for (const path of options.operands.slice(options.has("-f", "--from-file") ? 0 : 1)) does.read(path);
};

const openssl: Program = ({ args }, does) => {
  const after = (flag: string): string[] => args.filter((_, index) => args[index - 1] === flag);
  for (const path of [...after("-out"), ...after("-keyout")]) does.write(path);
  const prints = !["-out", "-noout", "-pubout"].some((flag) => args.includes(flag));
  if (prints && ["rsa", "pkey", "ec", "base64", "enc"].includes(args[0])) {
    after("-in").forEach((path) => does.read(path));
  }
};

const CUT_VALUED = "-d --delimiter -f --fields -c -b";

export const TEXT: ProgramTable = {
  cat,
  jq,
  openssl,
  "grep egrep fgrep zgrep rg ag ack": grep,
  "head tail": reader("-n --lines -c --bytes", { passes: true }),
  sort: reader("-k --key -t --field-separator -S -T", { passes: true, output: ["-o", "--output"] }),
  shuf: reader("-n -i", { output: ["-o", "--output"] }),
  iconv: reader("-f -t", { output: ["-o", "--output"] }),
  base64: reader("-w --wrap -b", { output: ["-o", "--output"] }),
  uniq: filterTo("-f -s -w"),
  xxd: filterTo("-c -g -l -s -o"),
  cut: (run, does) => {
    const detail = hidesValues(run) ? { namesOnly: true } : {};
    for (const path of parseOptions(run.args, CUT_VALUED).operands) does.read(path, detail);
  },
  paste: reader("-d"),
  "less more bat batcat nl tac rev od hexdump strings fold fmt column expand pr comm join zcat base32": reader(),
  "diff sdiff colordiff": reader("-U -C -x --exclude -I --label"),
};
