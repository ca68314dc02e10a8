import { expect } from "vitest";
import { summarySchema } from "../../plugins/zeugnis/lib/mutation/formats.ts";
import { validate } from "../../scripts/kit/formats/schema.ts";
import { expectSoundPage, HOSTILE, openPage, pageTest } from "../support/browser.ts";
import { builtPlugin, read, REPO, run, tempFolder, write } from "../support/projects.ts";

function pageOf(summary, hasLedger = true) {
  const root = tempFolder();
  write(root, {
    ...hasLedger && { "analysis/zeugnis/ledger.json": read(REPO, "test/fixtures/zeugnis/ledger.json") },
    "analysis/zeugnis/mutation_harden_summary.json": JSON.stringify(summary),
  });
  return run("node", [`${builtPlugin("zeugnis")}/scripts/build_burndown_html.js`, root]).stdout.trim();
}

pageTest("a module's link opens what was killed, what lives and what is equivalent", async () => {
  const file = pageOf(validate(summarySchema, JSON.parse(read(REPO, "test/fixtures/zeugnis/mutation_summary.json"))));
  const address = `${file}?view=mutation#module-src-prices.ts`;
  await expectSoundPage(`${file}?view=mutation`, "mutation");
  const page = await openPage(address);
  expect(await page.locator(".verdict strong:visible").allTextContents()).toEqual([
    "Incomplete. The score went from 83.3% to 88.8%, with 2 proven kills.",
  ]);
  expect(await page.innerText("#drawer")).toMatch(
    /proven test: 2[^]*total > FREE_FROM[^]*Still alive: 1[^]*Math\.floor/,
  );
  expect(await page.innerText("#drawer")).toMatch(/equivalent: 1[^]*count >= 0[^]*adds nothing/);
  expect(await page.locator(".track .badge").allTextContents()).toEqual([
    "▲ 100% hides 6 untested mutants",
    "✕ incomplete",
  ]);
  expect(await page.innerText("main")).toMatch(/time box[^]*survived the re-measure/);
  await page.fill("#search", "coupons");
  expect(await page.locator(".track:visible").count()).toBe(1);
  await page.getByRole("button", { name: "Ledger" }).click();
  expect(await page.locator(".verdict:visible").innerText()).toContain("Stalled");
});

pageTest("a summary that lists its mutants only at the top opens too, and its text stays text", async () => {
  const module = "src/runner/conditions.py";
  const counts = { killed: 5, survived: 0, noTests: 72, score: 1 };
  const file = pageOf({
    schema: "zeugnis/mutation-harden-summary/1",
    runId: HOSTILE,
    tool: { name: "mutmut", version: "3.6.0" },
    complete: false,
    shards: [{ shard: "runner", complete: false }],
    modules: [
      { shard: "runner", module, before: counts, after: counts, unreached: 72 },
      { shard: HOSTILE, module: HOSTILE, before: { notChecked: 3 }, after: null, unreached: 0 },
    ],
    lanes: [{ lane: HOSTILE, budget: 4 }],
    kills: [{ mutantId: "runner.conditions.x_holds__mutmut_1", diff: `-a\n+${HOSTILE}` }],
    equivalents: [{ mutantId: "e", module, reason: "the same for every input" }],
    rejected: [{ mutantId: HOSTILE, reason: HOSTILE }],
    unreached: 72,
  });
  await expectSoundPage(`${file}?view=mutation`);
  const drawer = await (await openPage(`${file}#module-src-runner-conditions.py`)).innerText("#drawer");
  for (const words of ["100% hides 72 untested mutants", HOSTILE, "every input"]) expect(drawer).toContain(words);
});

pageTest("a run alone opens its view; a module opens at its top, whole, and with its address", async () => {
  const diff = '-const token = user.token + 1\n+const password = "hunter22"';
  const alive = Array.from({ length: 40 }, (_, id) => ({ id, diff }));
  const modules = ["a.ts", "b.ts"].map((module) => ({ module, before: { noTests: 40 }, alive }));
  const page = await openPage(pageOf({ complete: true, modules }, false));
  expect(await page.innerText(".verdict:visible")).toContain("In 2 modules, no mutant was tested at all");
  await page.fill("#search", "untested");
  await page.click('[id="module-a.ts"]');
  await page.locator("#drawer").evaluate((drawer) => drawer.scrollTop = 500);
  await page.click('[id="module-b.ts"]');
  expect([await page.locator("#drawer").evaluate(({ scrollTop }) => scrollTop), page.url()]).toEqual([
    0,
    expect.stringMatching(/#module-b.ts$/),
  ]);
  expect(await page.innerText("#drawer")).toContain(diff.replace("hunter22", "[masked]"));
  await page.getByRole("button", { name: "Ledger" }).click();
  await page.fill("#search", "nothing has this");
  await page.getByRole("button", { name: "Mutation" }).click();
  expect(await page.locator(".track:visible").count()).toBe(2);
});
