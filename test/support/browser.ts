// Opens a report in Chromium, and checks what every page must get right.
import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { REPO } from "./projects.ts";

const executablePath = process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(":").map((folder) => join(folder, name))
  ).find(existsSync);

export const pageTest = test.skipIf(!executablePath && !process.env.RIEGEL_NEED_BROWSER);

/** Text that must stay text. */
export const HOSTILE = `</script><img src=x onerror="document.title='ran'">"'&`;

let browser;
afterAll(async () => (await browser)?.close());

/** `address` is a file's path, perhaps with a query. `page.troubles` collects errors, and requests for anything else. */
export async function openPage(address, options = {}) {
  browser ??= chromium.launch({ executablePath });
  const page = await (await browser).newPage({ viewport: { width: 1200, height: 800 }, ...options });
  const [, file, query] = /^([^?#]*)(.*)$/.exec(address);
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => request.url().includes(basename(file)) || troubles.push(request.url()));
  await page.goto(pathToFileURL(file).href + query);
  return Object.assign(page, { troubles });
}

/**
 * Light and wide, then dark at a phone's width, each with the drawer shut and open: no finding of axe-core, no sideways
 * scrolling, no error, and the verdict first. `picture` names it in docs/pictures/.
 */
export async function expectSoundPage(address, picture) {
  for (const [colorScheme, width] of [["light", 1200], ["dark", 360]]) {
    const page = await openPage(address, { colorScheme, viewport: { width, height: 800 }, reducedMotion: "reduce" });
    await page.evaluate(readFileSync(join(REPO, "node_modules/axe-core/axe.min.js"), "utf8"));
    const check = async () => {
      const { violations } = await page.evaluate("axe.run()");
      expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
    };
    await check();
    expect(await page.locator("main :is(.verdict, .card, .tiles):visible").first().getAttribute("class")).toContain(
      "verdict",
    );
    const opener = page.locator("main [data-opens]:visible").first();
    const opens = await opener.count() > 0 && !await page.isVisible("#drawer");
    if (opens) await opener.press("Enter").then(check);
    if (picture && process.env.RIEGEL_PICTURES && (width > 360 || process.env.RIEGEL_PICTURES !== "docs/pictures")) {
      await page.screenshot({
        path: resolve(REPO, process.env.RIEGEL_PICTURES, `${picture}${width > 360 ? "" : "-narrow"}.png`),
      });
    }
    if (opens) {
      expect(await page.locator("#drawer [data-panel]:visible").count()).toBe(1);
      await page.keyboard.press("Escape");
      expect(await page.isVisible("#drawer")).toBe(false);
    }
    expect([await page.locator("img").count(), page.troubles]).toEqual([0, []]);
    await page.close();
  }
}
