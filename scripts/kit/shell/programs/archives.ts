/** Programs that pack, unpack and compress. */
import type { Program, ProgramTable, RunRecorder } from "../model.ts";
import { parseOptions } from "../options.ts";

function unpack(folder: string, members: string[], does: RunRecorder): void {
  does.opaque("which files an archive holds");
  for (const member of members.length ? members : ["."]) does.write(`${folder}/${member}`, { blind: true });
}

const tar: Program = ({ args: [first = "", ...rest] }, does) => {
  const args = first[0] === "-" ? [first, ...rest] : [];
  if (first[0] !== "-") {
    // In `tar czf out dir`, each letter that needs a value takes the next word.
    for (const letter of first) args.push(`-${letter}`, ..."fCTXb".includes(letter) ? rest.splice(0, 1) : []);
    for (const word of rest) args.push(word);
  }
  const options = parseOptions(args, "-f --file -C --directory -T --files-from -X -b -I --exclude --strip-components");
  const folder = options.value("-C", "--directory") ?? ".";
  if (options.has("-x", "--extract", "--get")) {
    if (!options.has("-O", "--to-stdout")) unpack(folder, options.operands, does);
  } else if (options.has("-c", "--create", "-r", "--append", "-u", "--update")) {
    for (const archive of options.values("-f", "--file")) does.write(archive);
    for (const operand of options.operands) {
      const path = operand[0] === "/" || folder === "." ? operand : `${folder}/${operand}`;
      does.read(path, { tree: true });
      if (options.has("--remove-files")) does.remove(path, { tree: true, moved: true });
    }
  }
};

const unzip: Program = ({ args }, does) => {
  const options = parseOptions(args, "-d -x -P");
  if (options.has("-l", "-p", "-t", "-v", "-Z", "-c")) return;
  const members = options.operands.slice(1).map((name) => options.has("-j") ? name.replace(/.*\//, "") : name);
  unpack(options.value("-d") ?? ".", members, does);
};

const zip: Program = ({ args }, does) => {
  const options = parseOptions(args.includes("-x") ? args.slice(0, args.indexOf("-x")) : args, "-P -i");
  const [archive = "", ...paths] = options.operands;
  does.write(archive);
  for (const path of paths) {
    does.read(path, { tree: options.has("-r") });
    if (options.has("-m", "--move")) does.remove(path, { tree: true, moved: true });
  }
};

/** These replace each operand by its packed or unpacked form. */
const compress: Program = ({ program, args }, does) => {
  const options = parseOptions(args, "-S --suffix -T -o");
  const unpacks = program.includes("un") || options.has("-d", "--decompress");
  if (options.has("-t", "--test", "-l", "--list")) return;
  for (const path of options.operands) {
    if (options.has("-c", "--stdout")) {
      does.read(path);
      continue;
    }
    const keeps = options.has("-k", "--keep") || (program.endsWith("zstd") && !options.has("--rm"));
    if (!keeps) does.remove(path, { tree: options.has("-r", "--recursive"), moved: true });
    if (unpacks) does.write(options.value("-o") ?? path.replace(/\.(?:gz|bz2|xz|zst|lzma)$/, ""));
  }
};

export const ARCHIVES: ProgramTable = {
  "tar bsdtar": tar,
  unzip,
  zip,
  "gzip gunzip pigz bzip2 bunzip2 xz unxz lzma zstd unzstd": compress,
};
