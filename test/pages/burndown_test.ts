import { expect } from "vitest";
import { expectSoundPage, HOSTILE, openPage, pageTest } from "../support/browser.ts";
import { builtPlugin, read, REPO, run, tempFolder, write } from "../support/projects.ts";

function burndownOf(ledger, more) {
  const root = tempFolder();
  write(root, { "analysis/zeugnis/ledger.json": ledger, ...more });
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

const entry = (status, more) => ({ status, domain: "contract_drift", evidence: "a.py:1", ...more });
const passOf = (outcome, index) => ({
  passNumber: index + 1,
  domain: "contract_drift",
  closed: +(outcome === "fixed"),
  fixOrDraftOutcomes: 1,
  outcomes: [{ findingId: "a", outcome }],
});
const ledgerOf = (outcomes, findings) =>
  JSON.stringify({
    totalPasses: outcomes.length,
    passes: outcomes.map(passOf),
    findings,
    invocation: { after: 0, maxPasses: 5, maxReopens: 3 },
  });

pageTest("the verdict is the engine's, and the chart ends at the Closed tile", async () => {
  const drafted = await openPage(burndownOf(ledgerOf(["drafted"], { a: entry("open") })));
  expect(await drafted.textContent(".verdict strong")).toMatch(/^Continuing/);
  const page = await openPage(
    burndownOf(
      ledgerOf(["fixed", "fixed", "fixed"], { a: entry("closed"), b: entry("closed", { resolution: "Gone." }) }),
    ),
  );
  expect([await page.locator(".pass button").allTextContents(), await page.locator(".tiles dd").nth(1).textContent()])
    .toEqual([["0", "0", "1", "2"], "2"]);
});

pageTest("a status narrows the list, and a pass leads to its evidence by keyboard and on a phone", async () => {
  const page = await openPage(burndownOf(read(REPO, "test/fixtures/zeugnis/ledger.json")));
  await page.fill("#search", "open");
  expect(await page.textContent("#found")).toBe("2 of 9 match");
  await page.setViewportSize({ width: 390, height: 800 });
  await page.press("#pass-2", "Enter");
  expect(await page.locator("#drawer :focus").count()).toBe(1);
  await page.getByRole("link", { name: "contract-4" }).click();
  await page.locator("#drawer").waitFor({ state: "hidden" });
});

pageTest(
  "of fifty passes the newest is in view; findings count before any pass, beside a torn mutation summary",
  async () => {
    const long = await openPage(burndownOf(ledgerOf(Array(50).fill("drafted"), { a: entry("open") })));
    expect((await long.locator("#pass-50").boundingBox()).x).toBeLessThan(long.viewportSize().width);
    const findings = [{ severity: "Low", title: "t", evidence: "a.py:1", category: "stub" }];
    const page = await openPage(burndownOf(ledgerOf([], {}), {
      "analysis/zeugnis/contract_drift_summary.json": JSON.stringify({
        domain: "contract_drift",
        verificationRan: true,
        findings,
      }),
      "analysis/zeugnis/mutation_harden_summary.json": '{"modules": [',
    }));
    expect(await page.innerText("main")).toMatch(/confirmed 1 finding[^]*mutation summary cannot be read[^]*Open\s+1/);
  },
);
