import { join } from "node:path";
import { expect } from "vitest";
import { sampleSession } from "../../scripts/lib/bench/sample_records.ts";
import { expectSoundPage, HOSTILE, openPage, pageTest } from "../support/browser.ts";
import { installedProject, launcher, write } from "../support/projects.ts";

function pageOf(sessions) {
  const root = installedProject();
  const lines = (kind) => sessions.flatMap((each) => each[kind]).join("");
  write(root, {
    "state/telemetry/usage-000001.jsonl": lines("usage"),
    "state/trace/trace-20260101.jsonl": lines("trace"),
  });
  const answer = (model, output_tokens) =>
    JSON.stringify({
      type: "assistant",
      timestamp: new Date(),
      message: { id: model, model, usage: { output_tokens } },
    });
  write(root, { "transcripts/s.jsonl": `${answer("large", 12_345_678)}\n${answer("small", 900)}\n` });
  const { stdout } = launcher(root, ["analyze_telemetry", "--format", "html", "--transcripts", "transcripts"]);
  write(root, { "telemetry.html": stdout });
  return join(root, "telemetry.html");
}

pageTest("the page gives its verdict, draws bars to scale, and searches the trace", async () => {
  const file = pageOf(Array.from({ length: 7 }, (_, index) => sampleSession(index, 7)));
  await expectSoundPage(file, "telemetry");
  const page = await openPage(file);
  expect(await page.textContent(".verdict strong")).toBe("Worth a look: workflow_chains, reliability.");
  const bars = await page.locator('[aria-label="Common chains"] .fill').all();
  expect(await Promise.all(bars.map((bar) => bar.getAttribute("style")))).toEqual([
    "width:100.0%",
    "width:66.7%",
    "width:66.7%",
  ]);
  expect(await page.locator("#cost .bar").allInnerTexts()).toContain("12,345,678");
  for (const lens of ["#workflow_chains", '[aria-label="Tokens by model"]']) {
    const starts = await page.locator(`${lens} .bar .fill`).evaluateAll((all) =>
      all.map((bar) => Math.round(bar.getBoundingClientRect().x))
    );
    expect(new Set(starts).size, `the bars of ${lens} have one origin`).toBe(1);
  }
  expect(await page.locator("h2:visible").last().textContent()).toBe("NOT measured");
  await page.getByRole("button", { name: "Trace" }).press("Enter");
  await page.fill("#search", "WRITE_guard");
  expect(await page.textContent("#found")).toBe("3 of 14 match");
});

pageTest("a record's text stays text", async () => {
  const fields = {
    ts: new Date().toISOString(),
    actor: HOSTILE,
    session: "s",
    skill: HOSTILE,
    hook: HOSTILE,
    note: HOSTILE,
  };
  const line = (event) => `${JSON.stringify({ event, ...fields })}\n`;
  const file = pageOf([{ usage: line("skill_invocation"), trace: line("gate_block") + line("DEC") }]);
  await expectSoundPage(`${file}?view=trace`);
  expect(await (await openPage(file)).innerText("main")).toContain(HOSTILE);
});
