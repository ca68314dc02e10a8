import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { editFile, expectRan, readFile, session, shell, writeFile } from "../support/host.ts";
import { installedProject, read, tempFolder, write } from "../support/projects.ts";

/** A session in which `node` logs the event that it is started for. */
function counted(root, calls) {
  const folder = tempFolder();
  write(folder, { starts: "", "bin/node": `#!/bin/sh\necho "$2" >>${folder}/starts\nexec ${process.execPath} "$@"\n` });
  chmodSync(join(folder, "bin/node"), 0o755);
  const { results } = session(root, calls, { folder });
  return { results, starts: read(folder, "starts").split("\n").filter((event) => event.includes("ToolUse")) };
}

test("an ordinary call of any tool starts Node once, and its output is not stored", () => {
  const root = installedProject();
  write(root, { "build.sh": "echo out-$((6 * 7))-put\n" });
  const calls = [
    shell("git status --short"),
    shell("sh build.sh"),
    readFile(join(root, "src/app.ts")),
    editFile(join(root, "src/app.ts"), "export {};", "export const size = 1;"),
    writeFile(join(root, "src/size.ts"), "export const size = 2;\n"),
  ];
  const { results, starts } = counted(root, calls);
  expectRan(...results);
  expect(results[1].text).toContain("out-42-put");
  expect(starts).toEqual(calls.map(() => "PreToolUse"));
  const records = readdirSync(join(root, ".git/riegel"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile()).map((entry) => readFileSync(join(entry.path, entry.name), "utf8")).join("");
  expect(records).toContain("src/size.ts");
  expect(records).not.toContain("out-42-put");
});

test("Node also judges the end of a call that fails or changes a guarded file", () => {
  const root = installedProject({ "loosen.sh": "echo '{}' > harness/data/rules.jsonc\n" });
  expect(counted(root, [shell("false"), shell("sh loosen.sh")]).starts)
    .toEqual(["PreToolUse", "PostToolUseFailure", "PreToolUse", "PostToolUse"]);
});
