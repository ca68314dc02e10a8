import { join } from "node:path";
import { expect } from "vitest";
import { sampleSpec } from "../../plugins/arbeitsplan/lib/spec/sample.ts";
import { expectSoundPage, HOSTILE, openPage, pageTest } from "../support/browser.ts";
import { installedProject, launcher, REPO } from "../support/projects.ts";

pageTest("the beat graph shows producers, consumers and why something is refused", async () => {
  const root = installedProject({ "w.json": JSON.stringify(sampleSpec()) });
  launcher(root, [
    "emit_beats",
    "w.json",
    "--plugins",
    join(REPO, "test/fixtures/beats"),
    "--html",
    "graph.html",
    "--write",
  ]);
  await expectSoundPage(join(root, "graph.html"), "beat-graph");
  const page = await openPage(join(root, "graph.html"));
  expect(await page.textContent(".verdict strong")).toBe("2 of 5 orderings compile into beats.");
  await page.getByRole("button", { name: "build:screens refused" }).press("Space");
  expect(await page.innerText("#drawer")).toContain("It happens in conversation");
  await page.fill("#search", "REFEREE");
  expect(await page.textContent("#found")).toBe("2 of 5 match");
});

pageTest("a plugin's text stays text, and our own plugins' files compile", async () => {
  const produces = [{ marker: "m", after: HOSTILE, meaning: HOSTILE, evidence: { kind: "none", why: HOSTILE } }];
  const root = installedProject({
    "plugins/x/.claude-plugin/beats.json": JSON.stringify({ $schema: "arbeitsplan/beats/2", plugin: "x", produces }),
  });
  expect(launcher(root, ["emit_beats", "--repo-only", "--html", "graph.html"])).toMatchObject({
    status: 0,
    stderr: "",
  });
  await expectSoundPage(join(root, "graph.html"));
  expect(await (await openPage(join(root, "graph.html"))).innerText("main")).toContain(HOSTILE);
});
