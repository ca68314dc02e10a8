import assert from "node:assert/strict";
import { selftest } from "../../testing/selftest.ts";
import { read } from "../../testing/shell_cases.ts";
import type { Successes } from "../model.ts";

const names = (list?: Successes): string =>
  list ? names(list.earlier) + (/^[a-z]$/.test(list.run.program) ? list.run.program : "") : "";

/** A command, what has succeeded if it exits with 0, and what has when `z` starts. */
const CASES: [command: string, ifZero: string, beforeZ?: string][] = [
  ["a", "a"],
  ["a && b && z", "abz", "ab"],
  ["a; z", "z", ""],
  ["a\nz", "z", ""],
  ["a && b; z", "z", ""],
  ["a | b", "b"],
  ["a | b && z", "bz", "b"],
  ["a && b | z", "az", "a"],
  ["set -euo pipefail; a | b && z", "abz", "ab"],
  ["set -o pipefail; set +o pipefail; a | b", "b"],
  ["(set -o pipefail); a | b", "b"],
  ["a || true", ""],
  ["a || b && z", "z", ""],
  ["a || z", "", ""],
  ["a || exit 1; z", "az", "a"],
  ["a || exit; z", "az", "a"],
  ["a || { echo no; exit 2; }; z", "az", "a"],
  ["a || { echo no; exit; }; z", "", ""],
  ["a || exit 0; z", "", ""],
  ["(a || exit 1); z", "z", ""],
  ["exit 0; a", ""],
  ["a &", ""],
  ["a & wait", ""],
  ["! a", ""],
  ["! a && z", "z", ""],
  ["a; echo $?", ""],
  ["a; X=1", ""],
  ["echo $(a) && z", "z", ""],
  ["(cd src && a) && z", "az", "a"],
  ["{ a; b; } > log 2>&1", "b"],
  ["time a", "a"],
  ["timeout 5 env X=1 a", "a"],
  ["bash -c 'a && b' && z", "abz", "ab"],
  ["bash -c 'a; exit 0'", ""],
  ["if a; then z; fi", "", "a"],
  ["if a; then b; else z; fi", "", ""],
  ["if a; then b; elif c; then z; fi", "", "c"],
  ["for x in 1 2; do a; done", ""],
  ["f() { a; }; f && z", "az", "a"],
  ["f() { a || return 0; }; f", ""],
  ["trap 'exit 0' EXIT; a", ""],
  ["trap 'rm x' EXIT; a", "a"],
  ["find . -exec a {} \\;", ""],
  ["ls | xargs a", ""],
];

selftest(
  import.meta,
  Object.fromEntries(CASES.map(([command, ifZero, beforeZ]) => [command, () => {
    const { successes, runs } = read(command);
    const z = runs.find(({ program }) => program === "z");
    assert.deepEqual([names(successes), z && names(z.after)], [ifZero, beforeZ]);
  }])),
);
