import assert from "node:assert/strict";
import { type Cases, selftest } from "../testing/selftest.ts";
import { parseOptions } from "./options.ts";

const VALUED = "-t --to -i?";

/** The options as `name=value`, the operands, and how many of those stand before a `--`. */
const READINGS: [args: string, reading: string, stopAtOperand?: boolean][] = [
  ["-rft out a", "-r -f -t=out | a | "],
  ["-tout -i a -i.bak", "-t=out -i= -i=.bak | a | "],
  ["--to out --k=l=m --all - b", "--to=out --k=l=m --all | - b | "],
  ["a -- -r b", " | a -r b | 1"],
  ["-r a -f", "-r | a -f | ", true],
  ["-r -- a -f", "-r | a -f | 0", true],
];

const cases: Cases = {
  "values are found under any of an option's names, and the last one wins"(): void {
    const options = parseOptions(["-ta", "-r", "--to", "b", "-ic", "-td", "-t"], VALUED);
    assert.deepEqual(options.values("-t", "--to", "-r"), ["a", "b", "d"]);
    assert.equal(options.value("-t", "--to"), "d");
  },
  "a long option may be cut short, but only so far": () =>
    assert.deepEqual(
      ["--hard", "--ha", "--h", "--harder"].map((arg) => parseOptions(["-q", arg]).abbreviates("--hard", 4)),
      [true, true, false, false],
    ),
};
for (const [args, reading, stopAtOperand] of READINGS) {
  cases[args] = () => {
    const { given, operands, dashes } = parseOptions(args.split(" "), VALUED, stopAtOperand);
    const options = given.map(([name, value]) => value === undefined ? name : `${name}=${value}`);
    assert.equal([options.join(" "), operands.join(" "), dashes].join(" | "), reading);
  };
}

selftest(import.meta, cases);
