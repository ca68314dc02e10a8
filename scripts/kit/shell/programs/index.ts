/** Looks a program up in the tables, one for each family. A program that is in none of them is opaque. */
import { statOf } from "../../fs/files.ts";
import { isKnown, type Program } from "../model.ts";
import { ARCHIVES } from "./archives.ts";
import { DISKS } from "./disks.ts";
import { EDITORS } from "./editors.ts";
import { FILES } from "./files.ts";
import { FIND } from "./find.ts";
import { GIT } from "./git.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { PRINTERS } from "./printers.ts";
import { REMOTE } from "./remote.ts";
import { TEXT } from "./text.ts";
import { TRANSFERS } from "./transfers.ts";
import { WRAPPERS } from "./wrappers.ts";

const FAMILIES = [
  PRINTERS,
  GIT,
  TEXT,
  WRAPPERS,
  FILES,
  INTERPRETERS,
  EDITORS,
  FIND,
  ARCHIVES,
  TRANSFERS,
  REMOTE,
  DISKS,
];

/** Searching the keys is quicker than building an index, for the few programs that one command has. */
function listed(name: string): Program | undefined {
  if (name.includes(" ")) return undefined;
  for (const family of FAMILIES) {
    for (const names in family) if (names.includes(name) && ` ${names} `.includes(` ${name} `)) return family[names];
  }
}

/** `python3.12` is python, `mkfs.ext4` is mkfs, and Homebrew's `gsed` is sed. */
function familyName(program: string): string {
  return program.replace(/^(python|pypy|perl|ruby|php|pip)[\d.]+$|^(mkfs|newfs)[._].+$/, "$1$2")
    .replace(/^g(sed|awk|cp|mv|rm|ln|find|xargs|tar|timeout|grep|dd|truncate|install|sort|tee)$/, "$1");
}

const OUTPUT_OPTION = /^(?:-o|--?out(?:put)?(?:-?file)?)$/i;

/** For a program in no table, we assume only that it writes an existing file that an output option names. */
const unlisted: Program = ({ program, args }, does) => {
  does.opaque(isKnown(program) ? undefined : "which program runs");
  args.forEach((arg, index) => {
    if (arg[0] !== "-") return;
    const [name, path = args[index + 1] ?? ""] = arg.split("=");
    if (OUTPUT_OPTION.test(name) && statOf(does.resolve(path))?.isFile()) does.write(path);
  });
};

export function programNamed(program: string): Program {
  return listed(program) ?? listed(familyName(program)) ?? unlisted;
}
