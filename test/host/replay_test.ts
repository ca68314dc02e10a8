import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectRan, readFile, session, shell, subagent } from "../support/host.ts";
import { hostHome } from "../support/host_process.ts";
import { newRepository, riegel, tempFolder, write } from "../support/projects.ts";

test("replay finds what an unguarded project's real sessions did, and touches nothing", () => {
  const parent = tempFolder();
  const [root, sibling] = ["my app", "my app-web"].map((name) => newRepository(join(parent, name)));
  const home = hostHome();
  write(root, { ".env": "A=1\n" });
  const agents = { HELPER: [shell("git commit --allow-empty --no-verify -m x")] };
  expectRan(
    ...session(root, [shell("ls"), readFile(join(root, ".env")), subagent("general-purpose", "HELPER")], {
      home,
      agents,
    }).results,
  );
  for (const cwd of [join(root, "src"), sibling]) session(cwd, [shell("git reset --hard")], { home });
  const before = readdirSync(root, { recursive: true });
  const { calls, sessions, groups, problems } = JSON.parse(
    riegel(["replay", root, "--json"], { env: { HOME: home } }).stdout,
  );
  expect({ calls, sessions, problems }).toEqual({ calls: 5, sessions: 2, problems: [] });
  expect(groups.map(({ hook, count }) => `${hook} ${count}`).sort()).toEqual([
    "destructive_guard 1",
    "secret_read_guard 1",
    "verify_bypass_guard 1",
  ]);
  expect(readdirSync(root, { recursive: true })).toEqual(before);
});
