/**
 * HTML in which users' text stays text: every value is escaped unless it is markup made here.
 *
 * ```ts
 * String(markup`<li>${["a<b"].map((item) => markup`<b>${item}</b>`)}</li>`).includes("a<b"); // false
 * ```
 */

export class Markup {
  constructor(readonly text: string) {}
}

/** False, null and undefined leave nothing. */
export type Part = Markup | string | number | false | null | undefined | Part[];

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join("");
  return part === false ? "" : String(part ?? "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Not called `html`: the formatter would reflow templates with that tag, and white space matters in them. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.map((text, index) => text + render(parts[index])).join(""));
}
