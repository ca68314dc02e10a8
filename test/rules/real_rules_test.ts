// Rules from twelve public repositories' instruction files, each with an action that breaks it and one that keeps it.
import { expect, test } from "vitest";
import { exampleProblems } from "../../harness/lib/rules/examples.ts";
import { ruleSettings } from "../../harness/lib/rules/rules.ts";
import { projectAt } from "../../scripts/kit/project/project.ts";
import { cleanEnv, newRepository, read, REPO } from "../support/projects.ts";

const rows = read(REPO, "test/fixtures/real_rules/rows.jsonl").trim().split("\n")
  .map((line, index) => ({ ...JSON.parse(line), line: index + 1 })).filter(({ breaks }) => breaks);
const { rules } = ruleSettings.parse(read(REPO, "test/fixtures/real_rules/rules.jsonc"));
const rulesFor = ({ line }) => rules.filter(({ id }) => id.split("-")[1] === String(line));

/** By line: these rest on an issue tracker, a clock, or on comparing one call with another. */
const NOT_STATED = [27, 66, 85, 218, 219];

test("settings state all rows but five, and the manual gives that share", () => {
  expect(rows.filter((row) => rulesFor(row).length === 0).map(({ line }) => line)).toEqual(NOT_STATED);
  expect(read(REPO, "docs/measurements.md")).toContain(`${rows.length - NOT_STATED.length} of ${rows.length}`);
});

test.for(rows.filter(({ line }) => !NOT_STATED.includes(line)))("$line: $rule", async (row) => {
  const project = projectAt(newRepository());
  for (const rule of rulesFor(row)) expect(await exampleProblems(rule, project, cleanEnv())).toEqual([]);
});
