/** For the selftest: a mutation tool whose word is written down beforehand, so that it can be as wrong as a case needs. */
import { readFileSync } from "node:fs";
import { exists, readText } from "#kit/fs/files.ts";
import { join } from "#kit/util/path.ts";
import type { Adapter, Status } from "../mutation/adapter.ts";
import { diffOf } from "../mutation/edits.ts";

/** Mutates each line `name=yes` of a `.toy` file. It runs `tests/tool`, which prints lines `<name> <status> [doubt]`. */
export const toy: Adapter = {
  name: "toy",
  mutates: (file) => file.endsWith(".toy"),
  locate: () => "1",
  configure: () => {},
  hasRun: (copy) => exists(join(copy, "said")),
  command: () => ({ argv: ["sh", "-c", "sh tests/tool > said"] }),
  outputs: () => ["said"],
  testCommand: (_, tests) => ({
    argv: ["sh", "-c", `for test in ${tests.join(" ") || "tests/*.sh"}; do sh $test || exit; done`],
  }),
  read(copy, { files }) {
    const said = readText(join(copy, "said"))?.split("\n").map((line) => line.split(" "));
    return said && {
      unmeasured: [],
      mutants: files.flatMap((file) => {
        const source = readFileSync(join(copy, file), "utf8");
        return [...source.matchAll(/^(\w+)=yes/gm)].map(({ 0: text, 1: id, index: start }) => {
          const [, status = "notChecked", suspect] = said.findLast(([name]) => name === id) ?? [];
          const edit = { start, end: start + text.length, replacement: `${id}=no` };
          const line = source.slice(0, start).split("\n").length;
          return { id, file, line, kind: "Toy", status: status as Status, suspect, edit, diff: diffOf(source, edit) };
        });
      }),
    };
  },
};
