// A damaged install blocks. Left to itself, Claude Code runs the tool when a hook crashes or says nothing.
import { expect, test } from "vitest";
import { exists, expectRan, expectRefused, session, shell, traced } from "../support/host.ts";
import { installedProject, launcher, write } from "../support/projects.ts";

const GARBAGE = "this is ( not JavaScript\n";
const TOUCH = shell("touch made");

test.each([
  ["a corrupted dispatcher", "harness/hooks/dispatch.js", GARBAGE],
  ["an emptied dispatcher", "harness/hooks/dispatch.js", ""],
  ["a corrupted kit", "harness/lib/kit.js", GARBAGE],
  ["an emptied kit", "harness/lib/kit.js", ""],
])("%s blocks, with a remedy that works", (_, path, text) => {
  const root = installedProject();
  write(root, { [path]: text });
  const { results: [blocked] } = session(root, [TOUCH]);

  expect(blocked.failed).toBe(true);
  // The host also quotes the registered line, which holds the same words.
  expect(blocked.text).toMatch(/(?<!echo ")Riegel's hooks could not run\..*harness\/riegel repair.*RIEGEL_DISABLE=1/);
  expect(exists(root, "made")).toBe(false);

  expect(launcher(root, ["repair"])).toMatchObject({ status: 0 });
  expectRan(...session(root, [TOUCH]).results);
});

test.each([["corrupted", GARBAGE], ["emptied", ""]])("one %s guard blocks, and the agent can repair it", (_, text) => {
  const root = installedProject();
  write(root, { "harness/hooks/compliance/destructive_guard.js": text });
  const { results: [blocked, ...later] } = session(root, [TOUCH, shell("harness/riegel repair"), shell("touch late")]);

  expect(expectRefused(root, blocked, "destructive_guard").note).toMatch(/This guard failed.*harness\/riegel repair/);
  expect(traced(root, "hook_failure")).toContainEqual(expect.objectContaining({ hook: "destructive_guard" }));
  expect(exists(root, "made")).toBe(false);
  expectRan(...later);
  expect(exists(root, "late")).toBe(true);
});

test("a dispatcher that cannot run is traced as a hook failure", () => {
  const root = installedProject();
  write(root, { "harness/hooks/dispatch.js": GARBAGE });
  session(root, [TOUCH]);

  expect(traced(root, "hook_failure")).not.toHaveLength(0);
});
