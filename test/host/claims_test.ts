// Claims in the real Claude Code: the session and the subagent that ran the script are the ones that the guard lets in.
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  exists,
  expectRan,
  expectRefused,
  expectSilent,
  session,
  shell,
  subagent,
  writeFile,
} from "../support/host.ts";
import { hostHome } from "../support/host_process.ts";
import { installedProject, launcher, read } from "../support/projects.ts";

const claimsIn = (root) => JSON.parse(launcher(root, ["claims", "list", "--json"]).stdout).claims;

test("two sessions collide on a reserved path", () => {
  const root = installedProject();
  const home = hostHome();
  const first = session(root, [
    shell("harness/riegel claims acquire T-1 --paths 'src/**'"),
    shell("echo first > src/app.ts"),
  ], { home });
  expectRan(...first.results);
  expectSilent(first);
  const [claim] = claimsIn(root);

  const { results: [byTool, byShell, release, overlapping, elsewhere] } = session(root, [
    writeFile(join(root, "src/new.ts")),
    shell("echo second > src/app.ts"),
    shell(`harness/riegel claims release T-1 --claim-id ${claim.claim_id}`),
    shell("node harness/scripts/claims.js acquire T-2 --paths src/app.ts"),
    writeFile(join(root, "docs/a.md")),
  ], { home });
  for (const result of [byTool, byShell, release]) {
    const { note } = expectRefused(root, result, "claim_guard");
    expect(note).toContain(`${claim.actor} (session ${first.init.session_id.slice(0, 8)})`);
    expect(note).toContain(claim.expires_ts.slice(0, 19));
  }
  expect(overlapping).toMatchObject({ failed: true, text: expect.stringContaining("src/app.ts overlaps src/**") });
  expectRan(elsewhere);
  expect([read(root, "src/app.ts"), exists(root, "src/new.ts")]).toEqual(["first\n", false]);

  expect(launcher(root, ["claims", "release", "T-1", "--claim-id", claim.claim_id]).status).toBe(0);
  expectRan(...session(root, [shell("echo third > src/app.ts")], { home }).results);
});

test("two subagents of one session collide too, and their main agent clears up", () => {
  const root = installedProject();
  const { results, agents } = session(root, [
    subagent("general-purpose", "ONE"),
    subagent("general-purpose", "TWO"),
    shell("harness/riegel claims release T-1"),
  ], {
    agents: {
      ONE: [shell("harness/riegel claims acquire T-1 --paths src"), shell("echo one > src/app.ts")],
      TWO: [shell("echo two > src/app.ts")],
    },
  });
  expectRan(...agents.ONE.results, ...results);
  expect(expectRefused(root, agents.TWO.results[0], "claim_guard").note).toContain("/agent:general-purpose (session");
  expect([read(root, "src/app.ts"), claimsIn(root)]).toEqual(["one\n", []]);
});
