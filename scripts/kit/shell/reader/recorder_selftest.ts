import assert from "node:assert/strict";
import { type Cases, selftest } from "../../testing/selftest.ts";
import { type Shell, TooComplex } from "../model.ts";
import { readShell } from "./read_shell.ts";
import { newScope } from "./scope.ts";
import { Walker } from "./walk.ts";

/** Reads a command as the end of one that has done much of the work allowed, which is quicker than doing that work. */
function readAfter(work: number, command: string): Shell {
  const walker = new Walker({}, {});
  walker.charge(work);
  walker.read(command, newScope("/", {}, ["bash"]));
  return walker.report.shell;
}

const NEARLY_ALL = 16_000_000 - 25_000;
const TOO_MUCH = new TooComplex("it has too many commands or arguments, once expanded");
const many = (count: number, each: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => each(index)).join(" ");
const LONG = `v=${"k".repeat(7000)};`;

const COSTLY = {
  "text": `# ${"k".repeat(30_000)}`,
  "commands": many(20, () => "ls;"),
  "assignments": many(100, () => "k=1;"),
  "git": "git status",
  "selections": "find",
  "arguments": `ls ${many(80, () => "k")}`,
  "braces": "k=({1..9}{1..9})",
  "expansions": `${LONG} k=$v$v$v`,
  "pipes": `${LONG} echo $v | cat | cat`,
  "written text": `${LONG} echo $v > a > b`,
  "deep paths": `rm ${"k/".repeat(1300)}`,
  "a long folder": `cd ${"k".repeat(5000)}; rm a b c d e`,
  "listings": `k=(${many(90, () => "/gone/*")})`,
  "variables in subshells": `${many(30, (index) => `k${index}=`)}; ${many(45, () => "([[ k ]]);")}`,
};

const read = (command: string): Shell => readShell(command, { cwd: "/", env: {} });

const cases: Cases = {
  "a little work still fits": () => assert.equal(readAfter(NEARLY_ALL, `${LONG} ls a > b`).runs.length, 1),
  "a loop is cut short when work runs low"(): void {
    const { runs, unknown } = readAfter(4_000_000, "for k in a b c; do ls $k; done");
    assert.deepEqual([runs.length, runs[0].args, unknown], [2, ["a"], ["the later rounds of a long loop"]]);
  },
  "xargs and parallel are cut short after 500 items": () =>
    assert.deepEqual(
      [500, 600].map((count) => read(`echo ${many(count, String)} | xargs -n1 ls`).runs.at(-1)!.args[0]),
      ["499", "\uffff"],
    ),
  "levels that follow each other do not add up": () => assert.equal(read(many(70, () => "(ls);")).runs.length, 70),
  "the reader's own marks cannot be typed, and a NUL is dropped": () =>
    assert.deepEqual(read("ls a\uffff \ufdd012\ufdd0 \ufdd0k b\0c").runs[0].args, [
      "a\ufffd",
      "\ufffd",
      "\ufffdk",
      "bc",
    ]),
};
for (const [name, command] of Object.entries(COSTLY)) {
  cases[`${name} count as work`] = () => assert.throws(() => readAfter(NEARLY_ALL, command), TOO_MUCH);
}

const REFUSED = {
  "it is longer than 1 MB": "k".repeat(1_000_001),
  "it is nested more than 64 levels deep": `${"sudo ".repeat(65)}ls`,
  "a word has more than 64 brace groups": `ls ${"{a,b}".repeat(65)}`,
  "find's expression is nested more than 64 levels deep": `find ${"! \\( ".repeat(33)}`,
  "it is nested too deeply to parse": `${"{ ".repeat(1000)}ls${"; }".repeat(1000)}`,
};
for (const [why, command] of Object.entries(REFUSED)) {
  cases[why] = () => assert.throws(() => read(command), new TooComplex(why));
}

selftest(import.meta, cases);
