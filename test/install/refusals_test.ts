import { Buffer } from "node:buffer";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installedProject, read, riegel, write } from "../support/projects.ts";
import { repositoryWith, snapshot } from "./support.ts";

function expectRefusal(root, cause) {
  const before = snapshot(root);
  const { status, stdout, stderr } = riegel(["install", root]);
  expect(stderr).toMatch(cause);
  expect(stderr).toMatch(/^install: .* Nothing was changed\.\n$/);
  expect([status, stdout]).toEqual([1, ""]);
  expect(snapshot(root)).toEqual(before);
}

test.each([
  ["someone else's harness/", { "harness/bench.py": "" }, /harness exists and is not Riegel's/],
  ["a file called harness", { "harness": "" }, /harness exists and is not Riegel's/],
  ["settings with a comment", { ".claude/settings.json": "{ // note\n}" }, /settings\.json: .*comments/],
  ["cut local settings", { ".claude/settings.local.json": '{"a":' }, /settings\.local\.json: not valid JSON/],
  ["a wrongly typed key", { ".claude/settings.json": '{"hooks": []}' }, /settings\.json: hooks/],
  ["Latin-1 settings", { ".claude/settings.json": Buffer.from('{"a":"é"}', "latin1") }, /not UTF-8/],
  ["a file called .claude", { ".claude": "" }, /\.claude is not a folder/],
])("%s", (_, files, cause) => expectRefusal(repositoryWith(files), cause));

test("an install by a newer Riegel", () => {
  const root = installedProject();
  write(root, { "harness/manifest.json": read(root, "harness/manifest.json").replace('"version": 1', '"version": 2') });
  expectRefusal(root, /newer Riegel/);
});

test("a link among the settings, which an upgrade would turn into a copy", () => {
  const root = installedProject();
  symlinkSync("../../README.md", join(root, "harness/data/notes.md"));
  expectRefusal(root, /notes\.md is a link/);
});
