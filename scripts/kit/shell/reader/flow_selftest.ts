import assert from "node:assert/strict";
import { selftest } from "../../testing/selftest.ts";
import { read } from "../../testing/shell_cases.ts";
import type { Source } from "../model.ts";

/** For the run of `x`: what starts it, what feeds it, what its words come from, and whether its output is taken. */
const FLOWS = {
  "x": "",
  "a | b | x": "fed b",
  "x | a": "captured",
  "x > f": "captured",
  "x 2> f": "",
  "x > /dev/stderr": "",
  "v=$(x)": "captured",
  "x < /f": "fed /f",
  "x < <(a)": "fed a",
  'x <<< "$K"': "fed $K",
  'x "$K" "${J:-1}" "${#L}" "${M:+set}" "${N:0:4}"': "from $K,$J",
  'v=$(a); w="$v"; x "$w"': "from a",
  'for v in $(a); do x "$v"; done': "from a",
  'a | while read v; do x "$v"; done': "fed a from a",
  "a | sudo x": "in sudo fed a",
  "a | xargs x": "in xargs from a",
  'sudo x "$(a)"': "in sudo from a",
};

const names = (sources: Source[] = []): string =>
  sources.map((each) => "program" in each ? each.program : "file" in each ? each.file : `$${each.variable}`).join();

selftest(
  import.meta,
  Object.fromEntries(
    Object.entries(FLOWS).map(([command, expected]) => [command, () => {
      const { parent, fedBy, builtFrom, isCaptured } = read(command).runs.find(({ program }) => program === "x")!;
      const parts = { in: parent?.program, fed: names(fedBy), from: names(builtFrom) };
      const said = Object.entries(parts).flatMap(([name, value]) => value ? [name, value] : []);
      assert.equal([...said, ...isCaptured ? ["captured"] : []].join(" "), expected);
    }]),
  ),
);
