import assert from "node:assert/strict";
import { selftest } from "../testing/selftest.ts";
import { type CommandPattern, matchCommand, type WordTest } from "./command_match.ts";

const exactly = (...words: string[]): WordTest[] => words.map((wanted) => (word) => word === wanted);
const PR_MERGE: CommandPattern = { program: exactly("gh")[0], leading: exactly("pr", "merge") };
const FORCED: CommandPattern = { required: exactly("-f", "-r"), forbidden: exactly("-n", "-i") };

/** The last column is the operands after the leading ones, or undefined for no match. */
const CASES: [CommandPattern, line: string, rest: string[] | undefined][] = [
  [PR_MERGE, "gh pr merge 7 --squash", ["7"]],
  [PR_MERGE, "gh --repo a/b pr --quiet merge", []],
  [PR_MERGE, "gh --repo=a/b issue pr merge", undefined],
  [PR_MERGE, "gh pr view merge", undefined],
  [PR_MERGE, "gh merge pr", undefined],
  [PR_MERGE, "gh pr", undefined],
  [PR_MERGE, "glab pr merge", undefined],
  [{ ...PR_MERGE, ends: true }, "gh pr merge --body text", []],
  [{ ...PR_MERGE, ends: true }, "gh pr merge 8", undefined],
  [FORCED, "rm -r a -f", ["a"]],
  [FORCED, "rm -f a", undefined],
  [FORCED, "rm -r -f -i a", undefined],
];

selftest(import.meta, {
  ...Object.fromEntries(CASES.map(([pattern, line, rest]) => [line, (): void => {
    const [program, ...args] = line.split(" ");
    assert.deepEqual(matchCommand(pattern, { program, args })?.rest, rest);
  }])),
  "another program's arguments are not read"(): void {
    assert.equal(matchCommand(PR_MERGE, { program: "ls", args: [] }, () => assert.fail("read")), undefined);
  },
});
