import { join } from "node:path";
import { expect } from "vitest";
import { sampleSession } from "../../scripts/lib/bench/sample_records.ts";
import { expectSoundPage, HOSTILE, openPage, pageTest } from "../support/browser.ts";
import { bash, installedProject, launcher, send, traceOf, write } from "../support/projects.ts";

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
  expect(await page.textContent("#found")).toBe("3 of 14 match; 3 in Lenses");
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

pageTest("calls are counted as the hooks decided them, and can be found and read on a phone", async () => {
  const root = installedProject();
  const others = Array.from({ length: 11 }, (_, n) => ({ ts: new Date(), actor: `user:u${n}`, event: "DEC" }));
  write(root, { "state/trace/trace-20260101.jsonl": others.map((each) => `${JSON.stringify(each)}\n`).join("") });
  const agent = { agent_id: "a", agent_type: `plugin:${"long-name-".repeat(8)}` };
  const call = (command, more) => send(root, bash(command, more), { env: { HARNESS_USER: "denied-one" } });
  const several = "cat .env; rm harness/riegel; git stash drop; git push origin HEAD:topic";
  const calls = [call(several), call("rm 'harness/a\u001b\u202e.js'", agent), call("rm harness/manifest.json")];
  expect(calls.map(({ decision }) => decision)).toEqual(["deny", "deny", "deny"]);
  expect(calls[0].reason).toMatch(/Advice only(?!.*goes ahead)/);
  const { code } = traceOf(root).find(({ event }) => event === "gate_block");
  launcher(root, ["allow_once", code], { env: { HARNESS_USER: "granter" } });
  expect(call(several).status).toBe(0);
  write(root, { "t.html": launcher(root, ["analyze_telemetry", "--format", "html"]).stdout });

  const page = await openPage(join(root, "t.html"));
  expect(await page.innerText("#validate p")).toContain("3 calls denied, 0 questions and 1 override.");
  expect(await page.locator('[aria-label^="Overrides"] tbody tr').allInnerTexts()).toEqual([
    expect.stringMatching(/secret_read_guard.*\tuser:granter\t1\t/),
  ]);
  expect(await page.innerText("#validate")).toMatch(/Who acted \(top 10 of \d+\)/);
  expect(await page.textContent("main")).not.toMatch(/[\p{Cc}\u202e](?<!\n)/u);
  await page.fill("#search", "git stash drop HEAD:topic");
  expect(await page.textContent("#found")).toMatch(/^0 of \d+ match; \d+ in Trace$/);
  await page.fill("#search", "granter");
  expect(
    await page.locator('[aria-label^="Overrides"]').evaluate((it) => it.getBoundingClientRect().bottom < innerHeight),
  )
    .toBe(true);
  await page.getByRole("button", { name: "Trace" }).click();
  await page.setViewportSize({ width: 390, height: 800 });
  for (const word of [code, "session s", "denied long-name"]) {
    await page.fill("#search", word);
    const reason = page.locator('[aria-label="Trace"] tr:visible td:last-child').first();
    expect(
      await reason.evaluate((it) => it.getBoundingClientRect().right <= innerWidth && it.scrollWidth <= it.clientWidth),
    ).toBe(true);
  }
  await page.fill("#search", "gate_ask");
  expect(await page.locator(".badge:visible").allInnerTexts()).toEqual(["✕ denied by another"]);
});
