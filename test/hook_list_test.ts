// docs/all-hooks.md is what the code says. `npm run docs` writes it anew.
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { listHooks, unitsOf } from "../scripts/kit/engine/registry.ts";
import { mdTable } from "../scripts/kit/report/markdown.ts";
import { installedProject, launcher, REPO } from "./support/projects.ts";

const INTRODUCTION = `# All hooks

An index, written from the code by \`npm run docs\`. The details are under [The guards](hooks.md), [Nudges](nudges.md) and
[Telemetry](telemetry.md). \`harness/riegel hooks\` lists a project's own, with the modes in force.`;

test("docs/all-hooks.md is current; if not, run npm run docs", async () => {
  const { hooks } = JSON.parse(launcher(installedProject(), ["hooks", "--json"]).stdout);
  const rows = listHooks(unitsOf(join(REPO, "harness"))).map(({ name, tier, path }) => {
    const { events, purpose } = hooks.find((hook) => hook.name === name);
    const plugin = /^plugins\/([^/]+)/.exec(relative(REPO, path))?.[1];
    return [plugin ? `${name} (${plugin})` : name, tier, events.join(", "), purpose];
  });
  expect(rows).toHaveLength(hooks.length);
  await expect(`${INTRODUCTION}\n\n${mdTable(["hook", "tier", "events", "purpose"], rows)}\n`)
    .toMatchFileSnapshot("../docs/all-hooks.md");
});
