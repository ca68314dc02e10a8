import assert from "node:assert/strict";
import { selftest } from "#kit/testing/selftest.ts";
import { regionsOf } from "./regions.ts";

/** `C`, `S` and `K` each mark a place in code, in a string and in a comment. */
const CASES: [file: string, text: string][] = [
  ["a.ts", "C('S\\'S', \"S // S\") // K 'K\nC /* K\nK */ C"],
  ["a.ts", "`S ${C + `S ${C} S`} S \\${S}` C"],
  ["a.ts", "x = /['S]\\/S/; C; a = b / C / d; 'S'"],
  ["a.TSX", '<p>it\'s C</p>\n<a href="S">{/* K */}</a>'],
  ["a.py", "C # K 'K\n'''S\n# S''' C f\"S {C['S']} {{S}}\" r'S'"],
  ["a.rs", "fn f<'a>(x: &'a C) { '\"'; C; r#\"S \" S\"#; C } // K"],
  ["a.go", "C(`S\nS`, '\"', C) // K"],
  ["a.rb", 'C "S #{C} S" # K'],
  ["a.sh", "echo $#C a#C 'S' # K"],
  ["a.yml", "a: it's C # K\nb: 'S'"],
  ["a.sql", "C 'S''S' -- K"],
  ["a.html", '<a b="S">it\'s C <!-- K -->'],
  ["a.txt", "'C' // C # C"],
  ["a.js", "C /* K, never closed"],
];
const MARKS: Record<string, string> = { C: "code", S: "string", K: "comment" };

selftest(
  import.meta,
  Object.fromEntries(CASES.map(([file, text]) => [`${file}: ${text}`, () => {
    const regions = regionsOf(file, text);
    for (const { 0: mark, index } of text.matchAll(/[CSK]/g)) assert.equal(regions[index], MARKS[mark], `at ${index}`);
  }])),
);
