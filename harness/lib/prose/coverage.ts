/** Which sentences of the instruction files the rules enforce, and which citations no longer hold. */
import { join } from "#kit/util/path.ts";
import type { RuleSettings } from "../rules/rules.ts";
import { instructionFiles, instructionsIn } from "./instruction_files.ts";
import { cited, keyOf, momentIn, type Sentence, sentencesIn } from "./sentences.ts";

export const CLASSES = ["enforced", "linter", "judgement", "unclassed"] as const;

export interface Classed extends Sentence {
  file: string;
  class: typeof CLASSES[number];
  rules: string[];
}

export interface Stale {
  file: string;
  sentence: string;
  /** Undefined for a sentence that is only classed. */
  rule?: string;
  /** The sentence that it has most likely become. */
  now?: { line: number; text: string };
}

const MIN_SHARED_WORDS = 0.5;

const isStep = ({ kind, text, lead }: Sentence): boolean => kind === "code" && text[0] !== "#" && !!momentIn(lead);

function likeliest(citation: string, sentences: Sentence[]): Sentence | undefined {
  const wordsOf = (text: string): Set<string> => new Set(keyOf(text).toLowerCase().match(/[\p{L}\d]+/gu));
  const own = wordsOf(citation);
  const shareOf = ({ text }: Sentence): number => [...wordsOf(text)].filter((word) => own.has(word)).length / own.size;
  return sentences.filter((each) => shareOf(each) >= MIN_SHARED_WORDS).sort((a, b) => shareOf(b) - shareOf(a))[0];
}

export function coverageOf(
  root: string,
  { rules = [], sentences = [] }: RuleSettings,
): { sentences: Classed[]; stale: Stale[] } {
  const citations = [
    ...rules.flatMap(({ cites, id }) => cites ? [{ ...cites, as: "enforced" as const, rule: id }] : []),
    ...sentences.map(({ left_to, ...citation }) => ({ ...citation, as: left_to, rule: undefined })),
  ].map((citation) => ({ ...citation, file: join(citation.file.trim()) }));
  const texts = new Map(
    [...instructionFiles(root), ...citations.map(({ file }) => file)].map((
      file,
    ) => [file, instructionsIn(root, file) ?? ""]),
  );
  // CLAUDE.md is often a link to AGENTS.md, or a copy of it.
  const firstWith = (file: string): string =>
    [...texts].find(([, text]) => text && text === texts.get(file))?.[0] ?? file;
  const byFile = new Map(
    [...texts].filter(([file]) => firstWith(file) === file).map((
      [file, text],
    ) => [file, sentencesIn(text).map((each): Classed => ({ ...each, file, class: "unclassed", rules: [] }))]),
  );
  const stale = citations.flatMap(({ file, sentence, as, rule }): Stale[] => {
    const all = byFile.get(firstWith(file))!;
    const quoted = cited(sentence, all) as Classed[];
    for (const each of quoted) {
      if (each.class !== "enforced") each.class = as;
      if (rule) each.rules.push(rule);
    }
    const now = quoted.length ? undefined : likeliest(sentence, all);
    return quoted.length ? [] : [{ file, sentence, rule, now: now && { line: now.line, text: now.text } }];
  });
  return {
    sentences: [...byFile.values()].flat().filter((each) =>
      each.kind === "prose" || isStep(each) || each.class !== "unclassed"
    ),
    stale,
  };
}

export function staleLine({ file, sentence, rule, now }: Stale): string {
  const who = rule ? `rule "${rule}" cites` : '"sentences" lists';
  return `${who} a sentence that is not in ${file}: ${sentence}${now ? ` | line ${now.line} says: ${now.text}` : ""}`;
}
