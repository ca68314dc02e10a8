import { expect, test } from "vitest";
import { builtPlugin, newRepository, run } from "./support/projects.ts";
import { commandsOf } from "./support/skills.ts";

test("the skills' commands take a project from nothing to a current adept", () => {
  const cwd = newRepository();
  const outputs = ["init", "workpad", "project", "curator", "adepts"].flatMap((skill) =>
    commandsOf("spire", skill, builtPlugin("spire"))
  ).map((command) => {
    const { status, stdout, stderr } = run("sh", ["-ec", command], { cwd });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  });
  expect(outputs.at(-1)).toMatch(/^app: How the app starts \| status active .* sessions 1 \| drift 0\n$/);
});
