/**
 * The one shell of all HTML reports: a self-contained file that can make no request. Charts are drawn when it is built.
 *
 * - A button with `${opens("x")}` shows `panels.x` in the drawer. With an `id`, a link to it does too.
 *   With `data-open-first`, a wide page starts that way.
 * - With `search`, elements marked `data-searchable` are narrowed by their text, and a `data-search-group` without a
 *   hit is hidden. Hits in other views are counted beside the box. A word that is the attribute's value on some
 *   elements finds those alone.
 * - An element marked `data-scroll-end` starts scrolled to its right end.
 * - With more than one view, the header switches between them, and so does `?view=<id>`.
 *
 * ```ts
 * page({ title: "Beats", views: [{ id: "all", label: "All", body: verdict("good", "Two beats compile.") }] });
 * ```
 */
import { crypto } from "../util/lazy.ts";
import { Markup, markup, type Part } from "./html.ts";
import { PAGE_SCRIPT } from "./page_script.ts";
import { PAGE_STYLE } from "./page_style.ts";

export { Markup, markup, type Part };

/** Each is a class that sets `--tone`. */
export type Tone = "good" | "warn" | "bad" | "none";
export type Series = "series-1" | "series-2" | "series-3" | "series-4";

export interface Page {
  title: string;
  views: { id: string; label: string; body: Part }[];
  panels?: Record<string, Part>;
  /** The label of the search box. */
  search?: string;
  /** The page's own rules. */
  style?: string;
}

/** Colour is never the only signal. */
const SIGNS: Record<Tone, string> = { good: "✓", warn: "▲", bad: "✕", none: "○" };

export const badge = (tone: Tone, text: string): Markup =>
  markup`<span class="badge ${tone}"><span aria-hidden="true">${SIGNS[tone]}</span> ${text}</span>`;

/** It comes first in a view. */
export const verdict = (tone: Tone, words: string, ...more: Part[]): Markup =>
  markup`<div class="verdict ${tone}"><strong>${words}</strong>${
    more.filter(Boolean).map((line) => markup`<p>${line}</p>`)
  }</div>`;

export const card = (heading: string, ...body: Part[]): Markup =>
  markup`<section class="card"><h2>${heading}</h2>${body}</section>`;

export const tiles = (figures: [label: string, value: Part][]): Markup =>
  markup`<dl class="tiles">${
    figures.map(([label, value]) => markup`<div><dt>${label}</dt><dd>${value}</dd></div>`)
  }</dl>`;

/** The sample of a bar with the classes `fill` and this tone. */
export const swatch = (tone: Tone | Series, text: string): Markup => markup`<span class="fill ${tone}"></span>${text}`;

export const legend = (entries: Part[]): Markup =>
  markup`<ul class="legend" aria-label="Legend">${entries.map((entry) => markup`<li>${entry}</li>`)}</ul>`;

export const opens = (panel: string): Markup =>
  markup`data-opens="${panel}" aria-expanded="false" aria-controls="drawer"`;

/** Its rows are searchable. */
export function table(label: string, heads: string[], rows: Part[][]): Markup {
  const body = rows.map((cells) => markup`<tr data-searchable>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`);
  const head = markup`<thead><tr>${heads.map((text) => markup`<th>${text}</th>`)}</tr></thead>`;
  return markup`<div class="scroll" role="group" aria-label="${label}" tabindex="0"><table>${head}<tbody>${body}</tbody></table></div>`;
}

export function page({ title, views, panels = {}, search, style = "" }: Page): string {
  const hash = crypto().createHash("sha256").update(PAGE_SCRIPT).digest("base64");
  const switches = views.map(({ id, label }) => markup`<button type="button" data-view="${id}">${label}</button> `);
  const box = search &&
    markup`<span id="found" class="soft" role="status"></span><input id="search" type="search" aria-label="${search}" placeholder="${search}">`;
  const bodies = views.map(({ id, body }) => views.length > 1 ? markup`<div data-view-of="${id}">${body}</div>` : body);
  const drawer = Object.entries(panels).map(([id, body]) => markup`<div data-panel="${id}" hidden>${body}</div>`);
  return [
    markup`<!doctype html><html lang="en"><head><meta charset="utf-8">`,
    markup`<meta name="viewport" content="width=device-width, initial-scale=1"><title>${title}</title>`,
    markup`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">`,
    new Markup(`<style>${PAGE_STYLE}${style}</style></head><body>`),
    markup`<header><h1>${title}</h1>${
      views.length > 1 && markup`<nav aria-label="Views">${switches}</nav>`
    }${box}</header>`,
    markup`<div class="frame"><main>${bodies}</main>`,
    markup`<aside id="drawer" aria-label="Details" aria-live="polite" hidden><button type="button" id="close">Close</button>${drawer}</aside></div>`,
    new Markup(`<script>${PAGE_SCRIPT}</script></body></html>`),
  ].map(({ text }) => `${text}\n`).join("");
}
