// A team's own guard, taken in by the release, across the upgrade.
import { test } from "vitest";
import { succeeds } from "../install/support.ts";
import { commit, write } from "../support/projects.ts";
import { bin, describeReleases, releasedProject, sourceOf, upgrade } from "./releases.ts";
import { expectTeamGuard, TEAM_GUARD } from "./team_guard.ts";

describeReleases((release) => {
  test.concurrent.each([["built", []], ["source", ["--source"]]])(
    "a team's guard still denies in the %s form",
    async (_, options) => {
      const [root, source] = [await releasedProject(release), await sourceOf(release)];
      if (options.length) succeeds(await bin(source, ["install", root, ...options]));
      write(root, TEAM_GUARD);
      succeeds(await bin(source, ["build_local", root]));
      commit(root);
      await upgrade(root, ...options);
      expectTeamGuard(root);
    },
  );
});
