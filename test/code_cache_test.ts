import { readdirSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, installedProject, launcher, read, send, write } from "./support/projects.ts";

const KIT = "harness/lib/kit.js";
const RESET = bash("git reset --hard");

function warmed() {
  const root = installedProject();
  send(root, RESET);
  const folder = join(root, ".git/riegel-cache");
  return { root, folder, file: join(folder, readdirSync(folder).find((name) => name.startsWith("PreToolUse-shell"))) };
}

test("the cache is made once and then used", () => {
  const { root, file } = warmed();
  const { ino, mtimeMs } = statSync(file);
  expect(send(root, RESET).reason).toContain("[destructive_guard]");
  expect(statSync(file)).toMatchObject({ ino, mtimeMs });
});

test("what runs is the installed file, even after an edit that keeps its size and time", () => {
  const { root } = warmed();
  const { atime, mtime } = statSync(join(root, KIT));
  write(root, { [KIT]: read(root, KIT).replaceAll("would discard", "WOULD DISCARD") });
  utimesSync(join(root, KIT), atime, mtime);
  expect(send(root, RESET).reason).toContain("WOULD DISCARD");
});

test.each([0, 100, 400_000])("a cache cut to %i bytes is made anew", (size) => {
  const { root, file } = warmed();
  truncateSync(file, size);
  expect(send(root, RESET).reason).toContain("[destructive_guard]");
  expect(statSync(file).size).toBeGreaterThan(size);
});

test.each(["verify_install", "repair"])("%s drops the cache, which no manifest covers", (verb) => {
  const { root, file } = warmed();
  expect(launcher(root, [verb]).status).toBe(0);
  expect(statSync(file, { throwIfNoEntry: false })).toBeUndefined();
});
