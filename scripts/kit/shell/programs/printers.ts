/** Programs that change nothing and show no file's content. Where their output can be worked out, it is. */
import { entriesOf } from "../../fs/files.ts";
import { basename, dirname } from "../../util/path.ts";
import { isKnown, MKTEMP, type Program, type ProgramTable, UNKNOWN } from "../model.ts";
import { parseOptions } from "../options.ts";

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "0": "\n", "\\": "\\" };
const MAX_PRINTED = 2 ** 21;

/** A NUL becomes a newline, which separates items just as well for the programs that read them. */
function unescape(text: string): string {
  return text.replace(/\\([ntr0\\])/g, (_, letter) => ESCAPES[letter]);
}

const echo: Program = ({ args }) => {
  const count = [...args, ""].findIndex((arg) => !/^-[neE]+$/.test(arg));
  const flags = args.slice(0, count).join("");
  const text = args.slice(count).join(" ");
  return (flags.includes("e") ? unescape(text) : text) + (flags.includes("n") ? "" : "\n");
};

const printf: Program = ({ args }) => {
  if (args[0] === "-v") return "";
  const [format = "", ...values] = args[0] === "--" ? args.slice(1) : args;
  let output = "", used = 0;
  do {
    output += unescape(format).replace(/%[-+ #\d.]*([a-z%])/gi, (_, kind) => kind === "%" ? "%" : values[used++] ?? "");
  } while (used > 0 && used < values.length && output.length < MAX_PRINTED);
  return used > 0 && used < values.length ? output + UNKNOWN : output;
};

const mktemp: Program = ({ args }, does) => {
  const options = parseOptions(args, "-p --suffix");
  const [template] = options.operands;
  const beside = template !== undefined && !options.has("-t", "--tmpdir") ? dirname(template) : "/tmp";
  const path = does.resolve(`${options.value("-p", "--tmpdir") ?? beside}/${MKTEMP}`);
  does.write(path, { metadata: true });
  return `${path}\n`;
};

const ls: Program = ({ args }, does) => {
  const options = parseOptions(args);
  const [folder = ".", ...others] = options.operands;
  if (options.given.some(([name]) => !/^-[1dAtr]$/.test(name))) return;
  if (others.length || options.has("-d") || !does.isFolder(folder)) return `${options.operands.join("\n")}\n`;
  const names = entriesOf(does.resolve(folder)).map(({ name }) => name);
  return names.filter((name) => options.has("-A") || name[0] !== ".").map((name) => `${name}\n`).join("");
};

function ofPath(change: (path: string) => string): Program {
  return ({ args }) => {
    const { operands } = parseOptions(args);
    return operands.length === 1 && isKnown(operands[0]) ? `${change(operands[0])}\n` : undefined;
  };
}

export const PRINTERS: ProgramTable = {
  echo,
  printf,
  mktemp,
  ls,
  pwd: ({ cwd }) => `${cwd}\n`,
  dirname: ofPath(dirname),
  basename: ofPath(basename),
  which: ofPath((name) => name),
  "realpath readlink": (run, does) => ofPath(does.resolve)(run, does),
  ": true false test [ sleep wait trap break continue": () => "",
  [
    "stat file wc du df date whoami id uname hostname ps pgrep type hash printenv seq expr cmp tree nproc free uptime " +
    "lsof tr yes tput clear cksum md5 md5sum sha1sum sha256sum sha512sum shasum lsblk blkid lsattr getfacl jobs umask"
  ]: () => {},
};
