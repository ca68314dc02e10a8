// The recorded run of mutmut 3.6.0 on test/fixtures/mutmut/sample.
import { join } from "node:path";
import { read, REPO } from "./projects.ts";

const FIXTURES = join(REPO, "test/fixtures/mutmut");
export const PRICES = "src/shop/prices.py";
export const TESTS = "tests/test_prices.py";

export const SAMPLE = Object.fromEntries(
  [PRICES, TESTS, "src/shop/__init__.py"].map((file) => [file, read(FIXTURES, `sample/${file}`)]),
);

/** What `mutmut show` printed: each key's status, and the lines of its function's diff. */
export const SHOWN = read(FIXTURES, "recorded/show.txt").split(/^# (?=shop\.)/m).slice(1).map((part) => {
  const [head, , , , ...lines] = part.trimEnd().split("\n");
  const [id, status] = head.split(": ");
  return { id, status, lines };
});

/** The files of `mutants/`. The generated module is rebuilt from the diffs, with only its numbered functions. */
export function recordedOutput() {
  const generated = SHOWN.map(({ id, lines }) => {
    const name = id.split(".").at(-1);
    const indent = name.includes("ǁ") ? "    " : "";
    const side = (other, as) =>
      lines.filter((line) => line[0] !== other).map((line) => `${indent}${line.slice(1)}\n`).join("")
        .replace(/def \w+/, `def ${as}`);
    return (indent && "class Basket:\n") + (name.endsWith("_1") ? side("+", name.replace(/1$/, "orig")) : "") +
      side("-", name);
  });
  return {
    [`mutants/${PRICES}`]: generated.join("\n"),
    [`mutants/${PRICES}.meta`]: read(FIXTURES, "recorded/prices.py.meta"),
    "mutants/mutmut-stats.json": read(FIXTURES, "recorded/mutmut-stats.json"),
  };
}
