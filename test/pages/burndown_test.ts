import { expect } from "vitest";
import { expectSoundPage, HOSTILE, openPage, pageTest } from "../support/browser.ts";
import { builtPlugin, read, REPO, run, tempFolder, write } from "../support/projects.ts";

function burndownOf(ledger) {
  const root = tempFolder();
  write(root, { "analysis/zeugnis/ledger.json": ledger });
  return run("node", [`${builtPlugin("zeugnis")}/scripts/build_burndown_html.js`, root]).stdout.trim();
}

pageTest("the burndown gives its verdict, and leads from a pass to a finding's evidence", async () => {
  const file = burndownOf(read(REPO, "test/fixtures/zeugnis/ledger.json"));
  await expectSoundPage(file, "burndown");
  const page = await openPage(file);
  expect(await page.textContent(".verdict strong")).toBe(
    "Stalled: the last pass closed nothing, and 3 findings remain.",
  );
  expect(await page.locator(".pass button").allTextContents()).toEqual(["2", "5", "5", "6", "6"]);
  await page.focus("#pass-2");
  expect(await page.locator(".tip:visible").allTextContents()).toEqual(["Pass 2, contract_drift: 3 closed, 5 in all"]);
  await page.keyboard.press("Space");
  await page.getByRole("link", { name: "contract-4" }).click();
  expect(await page.innerText("details[open]")).toContain("api/openapi.yaml:130");
  await page.fill("#search", "PRICING.py");
  expect(await page.textContent("#found")).toBe("2 of 9 match");
});

pageTest("a ledger's text stays text, and a long history still fits a phone", async () => {
  const passes = Array.from({ length: 30 }, (_, index) => (
    { passNumber: index + 1, domain: HOSTILE, closed: index % 2, fixOrDraftOutcomes: 1 }
  ));
  const findings = {
    [HOSTILE]: { status: "open", domain: HOSTILE, severity: HOSTILE, title: HOSTILE, evidence: HOSTILE },
  };
  const file = burndownOf(JSON.stringify({ totalPasses: 30, passes, findings }));
  await expectSoundPage(file);
  expect(await (await openPage(file)).innerText("main")).toContain(HOSTILE);
});
