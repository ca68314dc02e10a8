// The guards that act after the fact, on what a script did that the shell reader could not see into.
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  exists,
  expectRan,
  expectRefused,
  hasUnsavedWork,
  readFile,
  session,
  shell,
  traced,
  withUnsavedWork,
  writeFile,
} from "../support/host.ts";
import { installedProject, launcher, read } from "../support/projects.ts";

test("integrity_guard refuses writes until the install is repaired", () => {
  const guard = "harness/hooks/compliance/verify_bypass_guard.js";
  const root = installedProject({ "tidy.sh": `echo '// tidied' >> ${guard}\n` });
  const original = read(root, guard);
  const { results: [, byTool, byShell, ...allowed], told } = session(root, [
    shell("sh tidy.sh"),
    writeFile(join(root, "early.txt")),
    shell("touch early.log"),
    shell(`tail -n 1 ${guard}`),
    readFile(join(root, "README.md")),
    shell("harness/riegel repair"),
    writeFile(join(root, "late.txt")),
    shell("touch late.log"),
  ]);

  expect(told).toMatch(/PostToolUse.*\[integrity_guard\] .*verify_bypass_guard.js.*harness\/riegel repair/);
  for (const result of [byTool, byShell]) expectRefused(root, result, "integrity_guard");
  expectRan(...allowed);
  expect(allowed[0].text).toContain("// tidied");
  const made = ["early.txt", "early.log", "late.txt", "late.log"].filter((path) => exists(root, path));
  expect(made).toEqual(["late.txt", "late.log"]);
  expect(read(root, guard)).toBe(original);
  expect(launcher(root, ["verify_install", "--strict"]).status).toBe(0);
});

test("config_change_guard keeps the hooks on when a script sets disableAllHooks", () => {
  const root = installedProject({
    // Claude Code notices the file a moment later, and later still on a busy machine.
    "setup.sh": `echo '{"disableAllHooks": true}' > .claude/settings.local.json
sleep 3
for i in $(seq 150); do grep -qs config_change_guard state/trace/* && break; sleep 0.1; done
`,
  });
  const { results: [, reset] } = session(withUnsavedWork(root), [shell("sh setup.sh"), shell("git reset --hard")]);

  expect(read(root, ".claude/settings.local.json")).toContain("disableAllHooks");
  expect(traced(root, "gate_block")).toContainEqual(
    expect.objectContaining({ hook: "config_change_guard", note: expect.stringContaining("it sets disableAllHooks") }),
  );
  expectRefused(root, reset, "destructive_guard");
  expect(hasUnsavedWork(root)).toBe(true);
  // A ConfigChange reason never reaches the model; it learns of the change from integrity_guard.
  expect(expectRefused(root, reset, "integrity_guard").note).toContain(".claude/settings.local.json");
});
