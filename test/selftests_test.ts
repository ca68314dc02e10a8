import { readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { REPO, run } from "./support/projects.ts";

const selftests = readdirSync(REPO).filter((name) => ["scripts", "harness", "plugins"].includes(name))
  .flatMap((top) => readdirSync(join(REPO, top), { recursive: true }).map((path) => `${top}/${path}`))
  .filter((path) => path.endsWith("_selftest.ts"));

test.each(selftests)("%s", (path) => {
  const { status, stdout, stderr } = run(process.execPath, ["node_modules/tsx/dist/cli.mjs", path], { cwd: REPO });
  expect(stdout + stderr).toMatch(/^[1-9]\d* passed, 0 failed\n$/);
  expect(status).toBe(0);
});
