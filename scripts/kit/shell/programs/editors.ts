/** Programs that change files in place: stream editors, editors, formatters and patch. */
import { peek } from "../../fs/files.ts";
import { isKnown, type Program, type ProgramTable, type RunRecorder } from "../model.ts";
import { parseOptions } from "../options.ts";
import { hidesValues } from "./redactions.ts";
import { inPlaceEdit } from "./substitutions.ts";

const sed: Program = ({ args }, does) => {
  // BSD's -i takes its suffix as a word of its own.
  const words = args.filter((arg, index) => !(/^-[a-zA-Z]*i$/.test(args[index - 1] ?? "") && /^(?:\.\w+)?$/.test(arg)));
  const options = parseOptions(words, "-e --expression -f --file -l -i? -I?");
  const inline = !options.has("-e", "--expression", "-f", "--file");
  const script = (inline ? options.operands.slice(0, 1) : options.values("-e", "--expression")).join("\n");
  const inPlace = options.has("-i", "-I") || options.abbreviates("--in-place", 3);
  const edit = inPlace &&
    inPlaceEdit(script, words.length < args.length ? !args.includes("") : !!options.value("-i", "-I", "--in-place"));
  for (const path of options.operands.slice(inline ? 1 : 0)) {
    if (edit) does.write(path, edit);
    else does.read(path, hidesValues({ program: "sed", args }) ? { namesOnly: true } : {});
  }
  for (const [, path] of script.matchAll(/(?:^|[;{\d$]|[/|#][gpiI]{0,3}) {0,3}[wW] +([^\s;]+)$/gm)) does.write(path);
};

const awk: Program = ({ args }, does) => {
  const options = parseOptions(args, "-F -v -f --file -i --include -e --source");
  const inline = !options.has("-f", "--file", "-e", "--source");
  const source = (inline ? options.operands.slice(0, 1) : options.values("-e", "--source")).join("\n");
  const inPlace = options.values("-i", "--include").includes("inplace");
  for (const path of options.operands.slice(inline ? 1 : 0).filter((operand) => !/^\w+=/.test(operand))) {
    if (inPlace) does.write(path, { content: source, inexact: true });
    else does.read(path, hidesValues({ program: "awk", args }) ? { namesOnly: true } : {});
  }
  const variables = new Map(options.values("-v").map((pair) => pair.split(/=(.*)/s, 2) as [string, string]));
  const strings: string[] = [];
  const code = source.replace(/"((?:\\.|[^"\\])*)"/g, (_, text) => `"${strings.push(text) - 1}"`);
  for (const [, index, name] of code.matchAll(/\bprintf?\b[^;{}>\n]{0,500}>>? *(?:"(\d+)"|(\w+)) *(?=[;}\n]|$)/g)) {
    does.write(strings[Number(index)] ?? variables.get(name) ?? "");
  }
  for (const [, index] of code.matchAll(/\bsystem *\( *"(\d+)" *\)/g)) does.script(strings[Number(index)]);
  if (options.has("-f", "--file") || /system|\||>/.test(code.replace(/\|\||>=|> *\d/g, ""))) does.opaque();
};

/** It changes its file operands when given one of `flags`, or always when there are none; `unless` overrides both. */
function rewrites({ flags = "", unless = "", valued = "", verbs = "", skip = 0, ignores = false }): Program {
  return ({ args }, does) => {
    const options = parseOptions(args, valued);
    const listed = (names: string): boolean => options.has(...names.split(" "));
    const verb = verbs === "" || verbs.split(" ").includes(options.operands[0]);
    const writes = verb && (flags === "" || listed(flags)) && !listed(unless);
    does.opaque();
    // Folders are not reported as written, nor is a search's result if `ignores` is set: formatters honour
    // their ignore files, which the installer fills.
    const files = options.operands.slice(verbs ? 1 : skip).filter((path) =>
      !does.isFolder(path) && !(ignores && does.selection(path))
    );
    if (writes) files.forEach((path) => does.write(path));
  };
}

const yq: Program = ({ args }, does) => {
  const options = parseOptions(args, "-o --output-format -p --input-format -I --indent");
  const operands = options.operands.slice(/^(?:e|ea|eval|eval-all)$/.test(options.operands[0] ?? "") ? 1 : 0);
  for (const path of operands.slice(operands.length > 1 ? 1 : 0)) {
    if (options.has("-i", "--inplace", "--in-place")) does.write(path, { content: operands[0], inexact: true });
    else does.read(path);
  }
};

/** An editor driven by commands changes its files only if one of them saves. */
const lineEditor: Program = ({ args, stdin }, does) => {
  const options = parseOptions(args, "-c --cmd -u -S -p");
  const typed = options.operands.filter((operand) => operand[0] === "+");
  const commands = [...options.values("-c", "--cmd"), ...typed, stdin ?? ""].join("\n");
  const saves = commands === "" || !isKnown(commands) ||
    /(?:^|\|)[+: ]*(?:w|wq|x|write|update)a?!?(?= |\||$)/m.test(commands);
  for (const path of options.operands.filter((operand) => operand[0] !== "+" && operand !== "-")) {
    if (saves && !options.has("-R")) does.write(path, { content: commands, inexact: true });
    else does.read(path);
  }
};

/** Reports the files that a unified diff changes, each with the lines that it adds there. */
export function applyDiff(diff: string | undefined, strip: number, folder: string, does: RunRecorder): void {
  if (diff === undefined || !isKnown(diff)) does.opaque("which files a patch changes");
  for (const part of (diff ?? "").split(/^(?=--- .*\r?\n\+\+\+ )/m)) {
    const names = /^--- ([^\t\r\n]+).*\r?\n\+\+\+ ([^\t\r\n]+)/.exec(part);
    if (!names) continue;
    const path = (names[2] === "/dev/null" ? names[1] : names[2]).split("/").slice(strip).join("/");
    const content = (part.match(/^\+(?!\+\+ ).*/gm) ?? []).map((line) => line.slice(1)).join("\n");
    does.write(`${folder}/${path}`, { content, inexact: true });
  }
}

export function fileText(path: string, does: RunRecorder): string | undefined {
  return does.written(path) ?? peek(does.resolve(path));
}

const patch: Program = ({ args, stdin }, does) => {
  const options = parseOptions(args, "-p --strip -i --input -d --directory -o --output -r -B -F -z");
  if (options.has("--dry-run", "--check", "-C")) return;
  const target = options.value("-o", "--output") ?? options.operands[0];
  if (target !== undefined) return does.write(target);
  const input = options.value("-i", "--input");
  const strip = Number(options.value("-p", "--strip") ?? 0);
  applyDiff(input ? fileText(input, does) : stdin, strip, options.value("-d", "--directory") ?? ".", does);
};

export const EDITORS: ProgramTable = {
  sed,
  "awk mawk nawk": awk,
  yq,
  patch,
  "ed ex vi vim nvim nano emacs": lineEditor,
  "dos2unix unix2dos rustfmt sudoedit": rewrites({ unless: "--check -i --info -n" }),
  "black isort": rewrites({ unless: "--check --diff --check-only", valued: "--config -l" }),
  sd: rewrites({ skip: 2, unless: "-p --preview", valued: "-f -n" }),
  prettier: rewrites({ ignores: true, flags: "--write -w", valued: "--config --ignore-path --parser --plugin" }),
  "eslint stylelint markdownlint": rewrites({
    ignores: true,
    flags: "--fix",
    valued: "-c --config --ignore-pattern --ext",
  }),
  biome: rewrites({ ignores: true, verbs: "format check lint", flags: "--write --fix --apply" }),
  "ruff dprint": rewrites({ verbs: "format fmt", unless: "--check --diff", valued: "--config -c --exclude" }),
  "gofmt goimports shfmt": rewrites({ flags: "-w" }),
  "clang-format autopep8 yapf": rewrites({ flags: "-i --in-place" }),
};
