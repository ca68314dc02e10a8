/** Looks a program up in the tables, one for each family. A program that is in none of them is opaque. */
import { once } from "../lazy.ts";
import type { Program } from "../shell/types.ts";
import { ARCHIVES } from "./archives.ts";
import { DISKS } from "./disks.ts";
import { EDITORS } from "./editors.ts";
import { FILES } from "./files.ts";
import { FIND } from "./find.ts";
import { GIT } from "./git.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { PRINTERS } from "./printers.ts";
import { TEXT } from "./text.ts";
import { TRANSFERS } from "./transfers.ts";
import { WRAPPERS } from "./wrappers.ts";

const programs = once(() => {
  const byName = new Map<string, Program>();
  const families = [ARCHIVES, DISKS, EDITORS, FILES, FIND, GIT, INTERPRETERS, PRINTERS, TEXT, TRANSFERS, WRAPPERS];
  for (const family of families) {
    for (const names in family) for (const name of names.split(" ")) byName.set(name, family[names]);
  }
  return byName;
});

/** `python3.12` is python, `mkfs.ext4` is mkfs, and Homebrew's `gsed` is sed. */
export function familyName(program: string): string {
  return program.replace(/^(python|pypy|perl|ruby|php|pip)[\d.]+$|^(mkfs|newfs)[._].+$/, "$1$2")
    .replace(/^g(sed|awk|cp|mv|rm|ln|find|xargs|tar|timeout|grep|dd|truncate|install|sort|tee)$/, "$1");
}

export function programNamed(program: string): Program | undefined {
  return programs().get(familyName(program));
}
