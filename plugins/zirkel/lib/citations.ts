/** Opens what a claim cites. */
import { exists, readText } from "#kit/fs/files.ts";
import { messageOf } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { demand, type Folders, Violation } from "./check.ts";

const MAX_CITED_BYTES = 2 ** 24;
/** A quotation may begin or end this many lines outside the cited ones. */
const SLACK_LINES = 2;

const CITATION =
  /\(\s*(?:(https?:\/\/[^\s)]+)|(Prior knowledge\s*⚠)\uFE0F?|((?:[^()\n:]|\([\w.-]+\)(?=\/))+):(\d+)(?:\s*[-–]\s*(\d+))?)\s*\)/giu;

const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();

function linesOf(file: string, field: string, { root, cwd }: Folders): string[] {
  const path = [cwd, root].map((folder) => resolve(folder, file)).find(exists);
  demand(path, field, `the cited file ${JSON.stringify(file)} does not exist; cite a path from the project's root`);
  try {
    return readText(path, MAX_CITED_BYTES)!.replace(/\r?\n$/, "").split("\n");
  } catch (error) {
    throw new Violation([`${field}: the citation cannot be opened (${messageOf(error)}); cite a text file`]);
  }
}

/**
 * Returns the cited URLs, which are not checked. `quote` must stand at a cited place, and what `text` has in quotation
 * marks somewhere in a cited file.
 */
export function openCitations(text: string, quote: string | undefined, field: string, place: Folders): string[] {
  // A time of day looks like a citation, and is none.
  const found = [...text.matchAll(CITATION)].filter(([, , , file]) => file === undefined || /\p{L}/u.test(file));
  demand(found.length, field, "has no citation; give (file:line), (URL) or (Prior knowledge ⚠️), or refuse the claim");
  const sources = found.filter(([, , , file]) => file).map(([, , , file, first, last = first]) => {
    const lines = linesOf(file.trim().replaceAll("`", ""), field, place);
    demand(
      +first >= 1 && +first <= +last && +last <= lines.length,
      field,
      `${file} has no line ${last}; it has lines 1 to ${lines.length}`,
    );
    const end = +last + SLACK_LINES + (quote?.split("\n").length ?? 1) - 1;
    return {
      near: squeezed(lines.slice(Math.max(0, +first - 1 - SLACK_LINES), end).join(" ")),
      whole: squeezed(lines.join(" ")),
    };
  });
  const urls = found.flatMap(([, url]) => url ?? []);
  const quotations = [...text.matchAll(/["“]([^"“”]{4,})["”]/g)].map(([, words]) => words.replace(/[.,]$/, ""));
  for (const words of sources.length && !urls.length ? [...quotations, ...quote ? [quote] : []] : []) {
    const isThere = sources.some(({ near, whole }) => (words === quote ? near : whole).includes(squeezed(words)));
    demand(
      isThere,
      field,
      `the quotation ${
        JSON.stringify(words.slice(0, 80))
      } is not at the cited place; copy it from there, or drop the quotation marks`,
    );
  }
  return urls;
}
