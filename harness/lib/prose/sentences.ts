/** Splits Markdown into the sentences that a rule can cite. */

export interface Sentence {
  /** As written, on one line and without its list mark. */
  text: string;
  line: number;
  /** The heading, or the line ending in a colon, that it stands under. */
  lead: string;
  /** A heading or a line of code can be cited. Code counts as a sentence only under a lead that names a moment. */
  kind: "prose" | "heading" | "code";
}

const ITEM = /^\s*(?:>\s*)*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/;
const FENCE = /^\s*(`{3,}|~{3,})/;
const SENTENCE_END = /(?<=[.!?。][*_")]{0,3})(?<!\b(?:e\.g|i\.e|etc|vs|cf)\.)\s+(?=[A-Z`*_["(])/g;

/** What stays the same when a sentence is wrapped anew, or its emphasis or last mark changes. */
export const keyOf = (text: string): string =>
  text.replace(ITEM, "").replace(/\*\*|__|`|(?<!\S)[*_](?=\w)|(?<=\w)[*_](?![\w/])/g, "").replace(/[‘’]/g, "'").replace(
    /[“”]/g,
    '"',
  )
    .replace(/\s+/g, " ").trim().replace(/[.!:]$/, "");

/** The moment that a heading or a lead names for what stands under it. */
export function momentIn(lead: string): string | undefined {
  if (/\b(?:if|when|optional)\b/i.test(lead.replace(/[,:].*/, ""))) return undefined;
  const stage = /^\W*pre-(commit|push) (?:gate|check|checks|checklist)\b/i.exec(lead)?.[1];
  return stage ? `before ${stage}` : /(?:^|\b(?:run|checks?|these|following) )(before [^,:]+)/i.exec(lead)?.[1];
}

function split(block: string, line: number, lead: string): Sentence[] {
  // A full stop inside a code span ends nothing.
  const masked = block.replace(/`[^`]*`/g, (span) => "`".repeat(span.length));
  const starts = [0, ...[...masked.matchAll(SENTENCE_END)].map((match) => match.index + match[0].length)];
  return starts.map((start, at): Sentence => ({
    text: block.slice(start, starts[at + 1]).replace(/\s+/g, " ").trim(),
    line: line + block.slice(0, start).split("\n").length - 1,
    lead,
    kind: "prose",
  })).filter(({ text }) => /\p{L}/u.test(text) && !/^@\S+$/.test(text));
}

export function sentencesIn(markdown: string): Sentence[] {
  const blank = (text: string): string => text.replace(/[^\n]/g, "");
  const lines = markdown.replace(/\r\n?/g, "\n").replace(/^---\n[^]*?\n---(?=\n|$)/, blank).replace(
    /<!--[^]*?-->/g,
    blank,
  ).split("\n");
  const found: Sentence[] = [];
  let [fence, heading, lead] = ["", "", ""];
  let block: { text: string; line: number; isItem: boolean } | undefined;
  const flush = (): void => {
    if (!block) return;
    const own = split(block.text, block.line, block.isItem ? lead : heading);
    found.push(...own);
    if (/:[*_]*$/.test(block.text.trim()) && own.length) lead = own.at(-1)!.text;
    else if (!block.isItem) lead = heading;
    block = undefined;
  };
  for (const [index, text] of lines.entries()) {
    const [line, mark, title] = [index + 1, FENCE.exec(text)?.[1], /^#{1,6}\s+(.*\S)/.exec(text)?.[1]];
    const isRow = /^\s*\|/.test(text);
    if (fence || mark || title || isRow || !text.trim() || ITEM.test(text)) flush();
    if (fence) {
      if (mark?.startsWith(fence)) fence = "";
      else if (text.trim()) found.push({ text: text.trim(), line, lead, kind: "code" });
    } else if (mark) fence = mark;
    else if (title) found.push({ text: heading = lead = title, line, lead: "", kind: "heading" });
    else if (isRow) {
      const isHead = /^[\s|:-]+$/.test(lines[index + 1] || "x");
      if (/\p{L}/u.test(text) && !isHead) {
        found.push({ text: text.trim().replace(/\s+/g, " "), line, lead: heading, kind: "prose" });
      }
    } else if (block) block.text += `\n${text.replace(/^\s*>\s?/, "")}`;
    else if (text.trim()) {
      block = { text: text.replace(ITEM, "").replace(/^\s*>\s?/, ""), line, isItem: ITEM.test(text) };
    }
  }
  flush();
  return found;
}

/** The sentences that a citation quotes: one whole, or several in a row. Empty where it quotes none. */
export function cited(citation: string, sentences: Sentence[]): Sentence[] {
  const wanted = keyOf(citation);
  return sentences.flatMap((_, start) => {
    for (let end = start + 1; end <= sentences.length; end++) {
      const key = keyOf(sentences.slice(start, end).map(({ text }) => text).join(" "));
      if (key === wanted) return sentences.slice(start, end);
      if (!wanted.startsWith(key)) break;
    }
    return [];
  });
}
