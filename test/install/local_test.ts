import { expect, test } from "vitest";
import {
  bash,
  builtPlugin,
  installedProject,
  read,
  REPO,
  riegel,
  run,
  send,
  tempFolder,
  write,
} from "../support/projects.ts";
import { commandsOf } from "../support/skills.ts";
import { install, succeeds, verify } from "./support.ts";

const [GUARD, SELFTEST] = [...read(REPO, "docs/own-guards.md").matchAll(/^```ts\n([^]*?)^```/gm)].map(([, text]) =>
  text
);

test("the manual's guard is compiled by a human, survives an upgrade, and an edit is never blessed by one", () => {
  const root = installedProject();
  const isRefused = () =>
    send(root, bash("git push --tags")).reason.includes("[no_tags] git push --tags would start a release");
  write(root, { "harness/local/no_tags.ts": GUARD, "harness/local/no_tags_selftest.ts": SELFTEST });
  install(root);
  expect([isRefused(), verify(root).stdout.includes("added: harness/local/no_tags.ts")]).toEqual([false, true]);
  succeeds(riegel(["build_local", root]));
  expect([isRefused(), verify(root).status]).toEqual([true, 0]);
  expect(read(root, "harness/hooks/compliance/no_tags.js").length).toBeLessThan(3000);
  install(root, "--plugins", "none");
  expect([isRefused(), verify(root).status]).toEqual([true, 0]);
  write(root, { "harness/local/no_tags.ts": GUARD.replace('"push"', '"pull"') });
  expect(riegel(["install", root]).stderr).toContain("no_tags.ts has changed since it was compiled");
  expect(riegel(["build_local", root]).stderr).toContain("its selftest does not pass");
  expect(isRefused()).toBe(true);
});

test("the rule skill's draft passes its check, and one that fails its examples does not", () => {
  const draft = /```json\n([^]*?)```/.exec(read(REPO, "plugins/rig/skills/rule/SKILL.md"))[1];
  const [root, home] = [installedProject(), tempFolder()];
  const content = [{ type: "tool_use", id: "1", name: "Bash", input: { command: "rm db/migrations/1.sql" } }];
  write(home, {
    [`.claude/projects/${root.replace(/[^a-zA-Z0-9]/g, "-")}/s.jsonl`]: `${
      JSON.stringify({ type: "assistant", cwd: root, message: { content } })
    }\n`,
  });
  const check = (text) => {
    write(root, { "rules.draft.jsonc": text });
    return run("sh", ["-c", commandsOf("rig", "rule", builtPlugin("rig"))[0]], {
      cwd: root,
      env: { HOME: home },
    });
  };
  expect(check(draft).stdout).toMatch(/no-migration-edits[^]*rm db\/migrations\/1.sql/);
  expect(check(draft.replace('"db/migrations"', '"db"'))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("matches its must_not_match example"),
  });
});
