/** Programs that copy, move, link, make and delete files. */
import { entriesOf, statOf } from "../../fs/files.ts";
import { basename, dirname, join } from "../../util/path.ts";
import { type AccessDetail, isKnown, type Program, type ProgramTable, type RunRecorder, UNKNOWN } from "../model.ts";
import { type Options, parseOptions } from "../options.ts";

const COPY_VALUED = "-t --target-directory -S --suffix";

/** Pairs each source with the path that it is copied or moved to. */
function placements(options: Options, does: RunRecorder): [source: string, target: string][] {
  const folder = options.value("-t", "--target-directory");
  const sources = folder === undefined ? options.operands.slice(0, -1) : options.operands;
  const last = folder ?? options.operands.at(-1) ?? "";
  const into = folder !== undefined ||
    (!options.has("-T", "--no-target-directory") && (sources.length > 1 || last.endsWith("/") || does.isFolder(last)));
  const name = (source: string): string => options.has("--parents") ? source : basename(source);
  return sources.map((source) => [source, into ? `${last}/${does.selection(source) ? UNKNOWN : name(source)}` : last]);
}

/** What a copy of `source` does to its target. A folder overwrites only the entries that it has itself. */
export function copyDetail(source: string, recursive: boolean, does: RunRecorder): AccessDetail {
  const from = does.resolve(source);
  const found = isKnown(from) ? statOf(from) : undefined;
  if (!recursive || found?.isFile()) return { content: does.written(source), replaces: true };
  if (!found) return { blind: true };
  return { pick: (relative, isFolder) => !isFolder && statOf(join(from, relative), false) !== undefined };
}

const cp: Program = ({ args }, does) => {
  const options = parseOptions(args, COPY_VALUED);
  const tree = options.has("-r", "-R", "-a", "--recursive", "--archive");
  for (const [source, target] of placements(options, does)) {
    does.read(source, { tree, copiedTo: does.resolve(target) });
    if (options.has("-n", "--no-clobber") && statOf(does.resolve(target))?.isFile()) continue;
    does.write(target, copyDetail(source, tree, does));
  }
};

/** macOS's copier. It merges a folder's entries into the target, and with `-c` and `-x` packs and unpacks. */
const ditto: Program = ({ args }, does) => {
  const options = parseOptions(args, "--arch --bom --zlibCompressionLevel");
  const last = options.operands.at(-1) ?? "";
  for (const source of options.operands.slice(0, -1)) {
    const into = !options.has("-c", "-x") && !does.isFolder(source) && does.isFolder(last);
    const target = into ? `${last}/${basename(source)}` : last;
    does.read(source, { tree: does.isFolder(source), copiedTo: does.resolve(target) });
    does.write(target, options.has("-x") ? { blind: true } : copyDetail(source, !options.has("-c"), does));
  }
};

const install: Program = ({ args }, does) => {
  const options = parseOptions(args, `${COPY_VALUED} -m --mode -o --owner -g --group`);
  if (options.has("-d", "--directory")) return options.operands.forEach((path) => does.write(path, { metadata: true }));
  for (const [source, target] of placements(options, does)) {
    does.read(source, { copiedTo: does.resolve(target) });
    does.write(target, copyDetail(source, false, does));
  }
};

export function move(options: Options, does: RunRecorder): void {
  for (const [source, target] of placements(options, does)) {
    if (options.has("-n", "--no-clobber") && statOf(does.resolve(target))) continue;
    const detail = copyDetail(source, does.isFolder(source), does);
    does.remove(source, { tree: true, moved: true });
    does.write(target, { ...detail, keepsLink: true });
  }
}

const ln: Program = ({ args }, does) => {
  const options = parseOptions(args.map((arg) => arg.replace(/^(-[a-z]*)n([a-z]*)$/, "$1T$2")), COPY_VALUED);
  if (options.operands.length === 1 && !options.has("-t", "--target-directory")) options.operands.push(".");
  if (options.has("-T") && /^\.$|\/$/.test(options.operands.at(-1) ?? "")) options.given.length = 0;
  for (const [source, target] of placements(options, does)) {
    does.write(target, { keepsLink: true });
    const besideLink = options.has("-s", "--symbolic") && !options.has("-r", "--relative") && source[0] !== "/";
    does.link(target, besideLink ? `${dirname(target)}/${source}` : source);
  }
};

const rm: Program = ({ args }, does) => {
  const options = parseOptions(args);
  const tree = options.has("-r", "-R") || options.abbreviates("--recursive", 3);
  if (!options.has("--help")) options.operands.forEach((path) => does.remove(path, { tree }));
};

const rmdir: Program = ({ args }, does) => {
  for (const path of parseOptions(args).operands) {
    if (!does.selection(path) && entriesOf(does.resolve(path)).length === 0) does.remove(path);
  }
};

/** The first operand is a mode or an owner. A mode such as `-x` looks like an option, so it is taken out first. */
const changeMode: Program = ({ args }, does) => {
  const options = parseOptions(args.map((arg) => /^-[rwxXsti]+$/.test(arg) ? `a${arg}` : arg));
  const tree = options.has("-R", "--recursive");
  const [mode, ...paths] = options.has("--reference") ? ["", ...options.operands] : options.operands;
  // Adding a permission to read or run takes nothing away.
  if (!/^[ugoa]*\+[rxX]+$/.test(mode ?? "")) paths.forEach((path) => does.write(path, { tree, metadata: true }));
};

function changesOperands(valued: string, detail: AccessDetail = {}): Program {
  return ({ args }, does) => parseOptions(args, valued).operands.forEach((path) => does.write(path, detail));
}

function deletesOperands(detail: AccessDetail): Program {
  return ({ args }, does) => parseOptions(args).operands.forEach((path) => does.remove(path, detail));
}

const mkdir: Program = ({ args }, does) => {
  const missing = parseOptions(args, "-m --mode").operands.filter((path) => !does.isFolder(path));
  for (const path of missing) does.write(path, { metadata: true });
};

const dd: Program = ({ args, stdin }, does) => {
  const operand = (key: string): string | undefined => args.findLast((arg) => arg.startsWith(key))?.slice(key.length);
  const home = (path: string): string => path.replace(/^~(?=\/)/, does.home);
  const [input, output] = [operand("if="), operand("of=")];
  if (input) does.read(home(input), { copiedTo: output && does.resolve(home(output)) });
  if (output) does.write(home(output), { content: input ? undefined : stdin });
};

const tee: Program = ({ args, stdin }, does) => {
  const options = parseOptions(args);
  for (const path of options.operands) does.write(path, { content: stdin, replaces: !options.has("-a", "--append") });
  return stdin;
};

/** Perl's `rename` and util-linux's both move their file operands. */
const rename: Program = ({ args }, does) => {
  const options = parseOptions(args);
  if (options.has("-n", "--no-act", "--dry-run")) return;
  const files = options.operands.slice(/^[sy]\W/.test(options.operands[0] ?? "") ? 1 : 2);
  for (const path of files) does.remove(path, { tree: true, moved: true });
};

/** With `--overwrite`, these scaffolders empty their folder first, all but `.git`. */
const scaffold: Program = ({ args }, does) => {
  const options = parseOptions(args, "-t --template");
  does.opaque();
  if (!options.has("--overwrite", "--force") || options.operands.length === 0) return;
  does.remove(options.operands[0], { pick: (name) => name !== "" && !/^\.git(?:\/|$)/.test(name) });
};

const keygen: Program = ({ args }, does) => {
  const options = parseOptions(args, "-t -b -C -N -P -f -a -m -E -F -R");
  does.opaque();
  const makesKey = options.given.every(([name]) => /^-[tbCNfamqo]$/.test(name));
  if (makesKey) { for (const path of options.values("-f")) does.write(path); }
};

export const FILES: ProgramTable = {
  "ssh-keygen": keygen,
  cp,
  ditto,
  install,
  mv: ({ args }, does) => move(parseOptions(args, COPY_VALUED), does),
  "ln link": ln,
  rm,
  rmdir,
  mkdir,
  dd,
  rename,
  "tee sponge": tee,
  "chmod chown chgrp chattr chflags": changeMode,
  touch: changesOperands("-d --date -r --reference -t", { metadata: true }),
  truncate: changesOperands("-s --size -r --reference"),
  shred: changesOperands("-n --iterations -s --size"),
  fallocate: changesOperands("-l --length -o --offset"),
  mkfifo: changesOperands("-m"),
  "create-vite create-vue create-vite-extra": scaffold,
  unlink: deletesOperands({}),
  "rimraf del-cli srm": deletesOperands({ tree: true }),
  "trash trash-put": deletesOperands({ tree: true, moved: true }),
};
