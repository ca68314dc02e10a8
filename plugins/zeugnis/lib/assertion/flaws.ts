/** The flaws that a test can have, each with its re-check on the test's plain text. */
import type { Candidate } from "../audit/audit.ts";
import type { Severity } from "../findings/findings.ts";
import { afterBracket, blanked } from "../languages/plain_code.ts";

export interface Flaw {
  category: keyof typeof CATEGORIES;
  line: number;
  /** Where the faulty code lies in the file. */
  start: number;
  end: number;
  what: string;
}

export interface Test {
  name: string;
  start: number;
  end: number;
  flaws: Flaw[];
}

/** Names that promise a check, in any language. */
export const CHECKING_NAME =
  /^_*(?:assert|expect|(?:should|must|verify|check|ensure|validate|confirm|fail|compare|test)(?![a-z]))|(?:_(?=[a-z])|[a-z](?=[A-Z]))(?:[Aa]ssert|[Ee]xpect|[Ss]napshot|[Ee]qual|(?:[Vv]erify|[Cc]hecks?|[Tt]ests?)(?![a-z]))/;

/** Code in a string, for the program under test to run, may hold the assertions. */
export const QUOTED_CHECK = /(?:`|"""|''')[^]*\b(?:assert[ .(]|expect\()[^]*(?:`|"""|''')/;

/** A test that says this means that getting to its end is the check. */
export const MEANT_AS_SMOKE =
  /(?:no|not|n'?t|never|without)[\s_]+(?:\w+[\s_]+){0,2}(?:throw|rais|crash|error|exception|fail|hang|block|panic|blow|leak|warn|deadlock|reject)|smoke|no[\s_-]?op\b|no assert/i;

/** The test's blanked text before, of and after the flaw; `own` is the flaw as it is written. */
type Look = (text: { before: string; here: string; after: string; own: string }) => boolean;

const ASSERTS = /\b(?:expect|assert|should)|\bfail\s*\(/i;

const CATEGORIES = {
  "no-assertion": [
    "Medium",
    ({ here }) => !/\b(?:expect|assert\w*)\s*[.(]|^\s*(?:assert|raise|throw)\b|\.should\b|\braises\s*\(/m.test(here),
  ],
  "missing-matcher": ["High", ({ here }) => {
    const open = here.search(/(?<=\bexpect(?:\.soft)?(?:<.*>)?)\(/);
    return open < 0
      ? !/^assert\b/.test(here) && /[=!<>]=|[<>]| (?:is|in) |\.assert\w+$/.test(here)
      : !here.slice(afterBracket(here, open)).includes("(");
  }],
  "unawaited-assertion": [
    "High",
    ({ before, here }) =>
      /\.\s*(?:rejects|resolves|doesNotReject)\b|assertRejects/.test(here) && !/\b(?:await|return)\s*$/.test(before) &&
      !/^await\b/.test(here),
  ],
  tautology: ["High", ({ here, own }) => {
    const operands =
      here.replace(/^(?:await\s+)?(?:expect|assert\w*|self)\b|\.\s*(?:to|assert|be\b|equal|strict|deep|ok|is)\w*/g, " ")
        .match(/[A-Za-z_$][\w$]*/g) ?? [];
    const names = operands.filter((name) => !/^(?:true|false|null|undefined|None|not|is|in)$/i.test(name));
    return names.every((name) => names.indexOf(name) !== names.lastIndexOf(name)) ||
      /(?:\|\||\bor)\s*true\b|^assert\s*\([^]*,|\.(?:not_)?called_\w+\(|(?:\.length|\blen\()[^]*(?:>=|OrEqual\(|,)\s*0\b/i
        .test(own);
  }],
  "swallowed-assertion": [
    "High",
    ({ before, here, after }) =>
      ASSERTS.test(here) &&
      (/\bsuppress\s*\(/.test(before) ||
        (/\btry\s*[{:]|\.then\s*\(/.test(before) && /\b(?:catch|except)\b/.test(after))),
  ],
  "unreachable-assertion": [
    "High",
    ({ before, here }) =>
      ASSERTS.test(here) &&
      /\b(?:return|throw|raise|raises|assertRaises\w*)\b|\bif\s*\(?\s*(?:false|0)\b/i.test(before),
  ],
  "mock-echo": [
    "High",
    ({ before, here }) =>
      ASSERTS.test(here) && /mock(?:Return|Resolved|Implementation)|\bfn\s*\(|return_value/.test(before),
  ],
} satisfies Record<string, [Severity, Look]>;

export function candidatesOf(file: string, text: string, { name, start, end, flaws }: Test): Candidate[] {
  // One return or one catch is one defect, however many assertions it silences.
  const isRepeat = ({ category }: Flaw, index: number): boolean =>
    /^(?:swallowed|unreachable)/.test(category) && flaws.findIndex((other) => other.category === category) < index;
  return flaws.filter((flaw, index) => !isRepeat(flaw, index)).map((flaw) => ({
    file,
    line: flaw.line,
    category: flaw.category,
    severity: CATEGORIES[flaw.category][0],
    title: `${JSON.stringify(name.slice(0, 80))} ${flaw.what}`,
    anchor: flaw.category === "no-assertion" ? name : `${name}\0${text.slice(flaw.start, flaw.end)}`,
    fields: { toolSource: "static" },
    recheck(): boolean | undefined {
      const plain = blanked(text.slice(start, end), file);
      const [from, to] = [flaw.start - start, flaw.end - start];
      const parts = {
        before: plain.slice(0, from),
        here: plain.slice(from, to),
        after: plain.slice(to),
        own: text.slice(flaw.start, flaw.end),
      };
      return CATEGORIES[flaw.category][1](parts);
    },
  }));
}
