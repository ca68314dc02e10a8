import { readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { REPO, run } from "./support/projects.ts";

const PASSED = /^[1-9]\d* passed, 0 failed\n$/;
const tsx = (...args) => run(process.execPath, ["node_modules/tsx/dist/cli.mjs", ...args], { cwd: REPO });

describe.each(["scripts", "harness", ...readdirSync(join(REPO, "plugins")).map((name) => `plugins/${name}`)])(
  "%s",
  (unit) => {
    const selftests = readdirSync(join(REPO, unit), { recursive: true }).map((path) => `${unit}/${path}`).filter((
      path,
    ) => path.endsWith("_selftest.ts") && !(inject("quick") && /(?:^|\/)scripts\/[^/]+$/.test(path)));
    if (selftests.length === 0) return void test.skip("its scripts' selftests");
    let outputs;
    beforeAll(() => {
      const { stdout, stderr } = tsx("test/support/run_selftests.ts", ...selftests);
      expect(stderr).toBe("");
      outputs = JSON.parse(stdout.trim().split("\n").at(-1));
    }, 600_000);

    test.each(selftests)("%s", (path) => expect(outputs[path]).toMatch(PASSED));
  },
);

test("a selftest runs by itself under tsx", () => {
  expect(tsx("harness/hooks/compliance/rule_guard_selftest.ts")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(PASSED),
  });
});
