import { expect } from "vitest";
import { expectSoundPage, HOSTILE, openPage, pageTest } from "../support/browser.ts";
import { installedProject, launcher } from "../support/projects.ts";

function pageOf(raw_task, rows, overrule) {
  const branches = rows.map(([name, feasibility, impact, risk, biggest_blocker, description]) => ({
    name,
    feasibility,
    impact,
    risk,
    biggest_blocker,
    description,
  }));
  const root = installedProject({
    ".zirkel/runs/r/state.json": JSON.stringify({
      run_id: "r",
      raw_task,
      phase: "Explore",
      explore_ran: true,
      explore: { branches, overrule },
    }),
  });
  return launcher(root, ["build_branch_comparison_html", ".", "--run-id", "r"]).stdout.trim();
}

pageTest("the page names the winner and its margin, and each branch opens in the drawer", async () => {
  const file = pageOf("Make the daily reports faster", [
    ["Add an index", 9, 3, 2],
    [
      "Cache each report",
      6,
      9,
      4,
      "Cached reports must expire when an order changes.",
      "Keep each finished report until its data changes.",
    ],
    ["Move to a column store", 7, 4, 7],
    ["Build them at night", 8, 2, 3],
  ]);
  await expectSoundPage(file, "branch-comparison");
  const page = await openPage(file);
  expect((await page.innerText("main")).match(/(?<=Total )\d+/g)).toEqual(["19", "18", "14", "13"]);
  expect(await page.innerText(".verdict")).toMatch(
    /"Cache each report" wins .* by 1 point\.\s+That is close.*must expire/,
  );
  expect(await page.innerText("#drawer")).toContain("Keep each finished report");
  await page.getByRole("button", { name: "Add an index" }).press("Enter");
  expect(await page.innerText("#drawer")).toContain("5 points behind");
});

pageTest("a branch's text stays text", () => expectSoundPage(pageOf(HOSTILE, [[HOSTILE, 1, 1, 1, HOSTILE, HOSTILE]])));

pageTest("a tie without a blocker reads well, and an overrule shows with its reason", async () => {
  const rows = [["A", 5, 5, 5], ["B", 5, 5, 5]];
  expect(await (await openPage(pageOf("t", rows))).innerText(".verdict")).toContain("compare the two");
  const file = pageOf("t", rows, { branch: "B", reason: HOSTILE });
  await expectSoundPage(file);
  const page = await openPage(file);
  expect(await page.innerText(".verdict")).toMatch(/The user chose "B" over the winner/);
  for (const part of [".verdict", "#drawer"]) expect(await page.innerText(part)).toContain(HOSTILE);
});
