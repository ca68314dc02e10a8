// docs/all-hooks.md and docs/all-rules.md are what the code says. `npm run docs` writes them anew.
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

const RULES_INTRODUCTION = `# All rules

Every built-in rule, written from the code by \`npm run docs\`. A denial names its rule's id, and
[\`harness-hooks.jsonc\`](settings.md#harness-hooksjsonc) tunes a rule by that id. \`harness/riegel hooks --rules\` lists them
with any mode that is set. Each example is judged by its guard's selftest. One in italics is the name of a case there,
which needs more set-up than a command.`;

test("docs/all-rules.md is current; if not, run npm run docs", async () => {
  const { hooks } = JSON.parse(launcher(installedProject(), ["hooks", "--json"]).stdout);
  const { rules } = JSON.parse(launcher(installedProject(), ["hooks", "--rules", "--json"]).stdout);
  const cell = (text) => text.replaceAll("|", "\\|");
  const plain = (text) => text.replace(/[\\`*_<>[\]$]/g, "\\$&");
  const shown = (examples) =>
    examples.map((each) => each.scenario ? `*${plain(each.scenario)}*` : `\`${each}\``).join(", ");
  // rule_guard's rules are the project's own.
  const guards = hooks.filter(({ tier, name }) => tier === "compliance" && name !== "rule_guard");
  const sections = guards.map(({ name }) => {
    const own = rules.filter(({ hook }) => hook === name);
    expect(own.length, `${name} has no rules`).toBeGreaterThan(0);
    const rows = own.map((
      { id, purpose, stops, passes },
    ) => [`\`${id}\``, plain(purpose), shown(stops), shown(passes)]);
    const table = [["rule", "purpose", "stops", "passes"], Array(4).fill("---"), ...rows];
    return `## ${name}\n\n${table.map((row) => `| ${row.map(cell).join(" | ")} |\n`).join("")}`;
  });
  const ids = rules.map(({ id }) => id);
  expect(ids.filter((id, index) => !/^[a-z]+(?:-[a-z]+)*$/.test(id) || ids.indexOf(id) !== index)).toEqual([]);
  await expect([`${RULES_INTRODUCTION}\n`, ...sections].join("\n")).toMatchFileSnapshot("../docs/all-rules.md");
});
