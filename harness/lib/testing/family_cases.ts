/** Cases that hold a guard's cheap index of programs to the tables behind it. */
import { bash, type Detailed } from "#kit/guard_cases.ts";
import type { Family } from "../packs/family.ts";

/** A command in that form, with the first or the last of each choice. */
function sampleOf(form: string, pick: (choices: string[]) => string): string {
  const words = form.trim().split(" ").filter((word) => word !== "$" && word[0] !== "!");
  return words.map((word) => pick(word.replace(/^\+/, "").split("|")).replaceAll("*", "x")).join(" ");
}

/** Every program with every form of its rows. A form that the index does not wake the guard for then fails. */
export function everyForm(family: Pick<Family[number], "programs" | "forms">[], except: RegExp = /^$/): Detailed[] {
  const commands = family.flatMap(({ programs, forms }) =>
    programs.split(" ").flatMap((program) =>
      (forms?.split(",") ?? []).flatMap((form) =>
        [0, -1].map((at) => `${program} ${sampleOf(form, (choices) => choices.at(at)!)}`.trim())
      )
    )
  );
  return [...new Set(commands)].filter((command) => !except.test(command)).map((command) => ({
    name: `the form ${command}`,
    call: bash(command),
  }));
}
