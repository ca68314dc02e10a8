import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as bounds from "../plugins/zirkel/lib/bounds.ts";
import { builtPlugin, git, newRepository, read, REPO, run } from "./support/projects.ts";
import { commandsOf } from "./support/skills.ts";

const within = (folder) => readdirSync(join(REPO, "plugins/zirkel", folder));

test.each(within("skills"))("the commands of %s pass, from a subfolder, and leave git clean", (skill) => {
  const root = newRepository();
  const commands = commandsOf("zirkel", skill, builtPlugin("zirkel"));
  expect(commands).not.toEqual([]);
  let id = "draft";
  for (const command of commands) {
    const { status, stdout, stderr } = run("bash", ["-c", command.replace(/\bRUN\b/, id)], { cwd: join(root, "src") });
    expect(status, stdout + stderr).toBe(0);
    id = /"run_id":"([^"]+)"/.exec(stdout)?.[1] ?? id;
  }
  expect(git(root, "status", "--short")).toBe("");
});

test.each(within("workflows"))("the bounds of %s are the guard's", (file) => {
  const stated = [...read(REPO, `plugins/zirkel/workflows/${file}`).matchAll(/^const ([A-Z_]+) = ([^;]+);/gm)].filter((
    [, name],
  ) => name !== "POINTS");
  expect(stated).not.toEqual([]);
  for (const [, name, value] of stated) expect(JSON.parse(value.replace(/,\s*\]/, "]")), name).toEqual(bounds[name]);
});
