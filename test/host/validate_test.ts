// Claude Code's own validator accepts everything that the build ships.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claude } from "../support/host_process.ts";
import { builtPlugin, read, REPO, tempFolder, write } from "../support/projects.ts";

const validate = (folder) => claude(["plugin", "validate", "--strict", folder]);

test.each([
  ["the marketplace", join(builtPlugin("."), "..")],
  ...readdirSync(join(REPO, "plugins")).map((name) => [name, builtPlugin(name)]),
])("claude plugin validate --strict accepts %s", (_, folder) => {
  const { status, stdout, stderr } = validate(folder);
  expect(status, stdout + stderr).toBe(0);
});

test("it refuses a plugin that draws only a warning", () => {
  const folder = tempFolder();
  cpSync(builtPlugin("takt"), folder, { recursive: true });
  const manifest = ".claude-plugin/plugin.json";
  write(folder, { [manifest]: JSON.stringify({ ...JSON.parse(read(folder, manifest)), description: undefined }) });
  const { status, stdout, stderr } = validate(folder);
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining("description")]);
});
