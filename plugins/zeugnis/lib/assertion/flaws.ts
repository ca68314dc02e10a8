/** The flaws that a test can have. The second method looks for an innocent explanation in the test's words and its file. */
import type { Candidate, Edit } from "../audit/candidates.ts";
import type { Severity } from "../findings/findings.ts";
import { afterBracket, blanked, commentsIn } from "../languages/plain_code.ts";

export interface Flaw {
  category: keyof typeof CATEGORIES;
  line: number;
  /** Where the faulty code lies in the file. */
  start: number;
  end: number;
  what: string;
  fix?: Edit[];
}

export interface Test {
  name: string;
  start: number;
  end: number;
  flaws: Flaw[];
  /** Beside its flaws it has an assertion that can fail. */
  isPartlySound?: boolean;
  /** It is a group of tests, and is not counted as one. */
  isGroup?: boolean;
}

/** Names that promise a check, in any language. */
export const CHECKING_NAME =
  /^_*(?:assert|assume|expect|(?:should|must|verify|check|ensure|validate|confirm|fail|compare|test)(?![a-z]))|(?:_(?=[a-z])|[a-z](?=[A-Z]))(?:[Aa]ssert|[Ee]xpect|[Ss]napshot|[Ee]qual|(?:[Vv]erify|[Cc]hecks?|[Tt]ests?)(?![a-z]))/;

/** A call that checks by its very name. */
export const SAYS_CHECK = /(?:[aA]ssert|[eE]xpect|[vV]erify|\bcheck|waitFor|(?:get|find)(?:All)?By|raises)\w*\(/;

/** Code in a string, for the program under test to run, may hold the assertions. */
export const QUOTED_CHECK = /(?:`|"""|''')[^]*\b(?:assert[ .(]|expect\()[^]*(?:`|"""|''')/;

/** A flag exists whether it is true or false. */
export const SAYS_BOOLEAN =
  /^_*(?:is|has|can|should|supports)[A-Z_]|^(?:success|ok|valid|passed|allowed)$|(?:_(?:required|enabled|called)|[a-z](?:Required|Enabled|Called))$/;

/**
 * Whether a name is a flag's: by what a file's assertions hold it to, a boolean or something else, and where there is
 * none by its sound.
 */
export function flagsAmong(uses: [name: string, isBoolean: boolean][]): (name: string) => boolean {
  const known = new Map(uses.toSorted(([, a], [, b]) => +b - +a));
  return (name) => name !== "?" && (known.get(name) ?? SAYS_BOOLEAN.test(name));
}

export const WHAT = {
  silent: "asserts nothing",
  tautology: "has an assertion that is true whatever the code does",
  skipped: "is skipped, and no reason is given",
  conditional: "asserts only under a condition, so it passes when that is false",
  onlyInHandler: "asserts only in its error handler, so it passes when nothing is thrown",
  ownValue: "asserts only on values that it has written itself",
  mocked: "asserts on what it has replaced with a mock",
  exists: "checks that a value exists which always does",
};

/** A test that says this means that getting to its end is the check. */
const MEANT_AS_SMOKE =
  /(?:\b(?:no|not|never|without|(?:do|does|wo|should)nt)|n't)\s+(?:\w+\s+){0,3}(?:throw|rais|crash|err|exception|fail|hang|block|panic|blow|leak|warn|deadlock|reject|break|segfault)|without (?:issue|problem)|completes? successfully|smoke|\brace|concurren|issues\/\d|\b(?:can|may) be \w+ed\b|\bno.?op\b|no assert|nothing to (?:assert|check)|graceful|\bsafe(?:ly)?\b|(?:get|got|reach\w*) (?:here|this)|\bbench/i;
/** So does one that is only about something being accepted. */
const MEANT_AS_ACCEPTED =
  /\b(?:accept|allow|permit|tolerat|ignor|support|boot|import|compil|instantiat|construct|valid|succe|idempot|surviv|swallow|suppress|race|concurren|regress|issue|bug|cover|pickl|edge case)|\b(?:still|can|able|ok|okay|works?|pass(?:es)?|twice|multiple times|empty|none|nil|null|missing|no|not|without|init|repr|str|interface)\b/i;
const OUTCOME =
  /\b(?:should|must|correctly|(?:return|calculate|compute|equal|save|store|add|create|update|set|delete|remove|send|call|reject|throw|write|contain|include|emit|show|display|filter|sort|parse|convert|format|produce|generate|log|increment|applie|clear|retrie|detect)s)\b/i;
const SKIP_NOTICE = /\bskip|disabled|not (?:available|supported|configured|installed)|\brequires?\b/i;

interface Seen {
  /** The test's blanked text before, of and after the flaw. */
  before: string;
  here: string;
  after: string;
  /** The flaw as it is written. */
  own: string;
  /** The test's name, comments and docstring, as words. */
  notes: string;
  /** The comments in it and just above it. */
  comments: string;
  /** The comment on the flaw's own line. */
  remark?: string;
  whole: string;
  definitions: Definitions;
}

/** The text of each function or class of this name in the project. */
type Definitions = (name: string) => string[];

/** Whether a call may be of one of the project's that are there for their effect. */
const isProcedure = (bodies: string[]): boolean =>
  bodies.length > 1 || bodies.some((body) => /^\s*class /.test(body) || !/\breturn [^\s;]|^.*-> (?!None)/.test(body));

const ASSERTS = /\b(?:expect|assert|should|require\.)|\bfail\s*\(|\bt\.(?:Error|Fatal)/i;
const COUNTS_ASSERTIONS = /\bexpect\.(?:assertions|hasAssertions)\(|\b(?:t\w?|test|assert)\.plan\(|requireAssertions/;

/** Whether it takes a result and never looks at it, or only prints it. */
function dropsResult({ here, own }: Seen, title: string): boolean {
  // A name in a string's placeholder is read.
  const code = own.replace(/\{\w+|[^]/g, (part, at) => part.length > 1 ? part : here[at]);
  const isAboutMaking = /creat|init|construct|instan|\bnew\b|accept|allow|valid/i.test(title);
  const unprinted = code.replace(/^.*\b(?:print(?:ln)?!?|console\.\w+|Logf?|Print\w*)\(.*/gm, "");
  return [
    ...unprinted.matchAll(
      /(?:^|[{;]|\b(?:const|let|var)(?: mut)?)[ \t]*([\w, {}[\]]+?) :?= (?!.*(?:[mM]ock|spyOn|\.fn\())(?=(new |(?:\w+\.)*[A-Z]\w*(?:\(|::new))?)/gm,
    ),
  ]
    .flatMap(([, names, made]) => made && isAboutMaking ? [] : names.match(/\b(?!(?:for|if|switch|else)\b)\w+/g) ?? [])
    .some((name) =>
      /^_\w/.test(name)
        ? false
        : name === "_"
        ? /_ = [^(\n]*$/m.test(unprinted)
        : unprinted.split(new RegExp(`(?<!\\.)\\b${name}\\b`)).length === 2
    );
}

/** Whether it ends in a call of a guard, which returns nothing and may throw, so that getting through it is the check. */
function endsInGuard({ here, definitions }: Seen): boolean {
  const last = [...here.matchAll(/^\s*(?:await )?(?:\w+\.)*(\w+)\(/gm)].find(({ index, 0: head }) =>
    /^[\s;}]*$/.test(here.slice(afterBracket(here, index + head.length - 1)))
  );
  return !!last && definitions(last[1]).some((body) => isProcedure([body]) && /\b(?:raise|throw)\b/.test(body));
}

/** Whether the test or what it calls raises a plain `Exception`, so that there is no narrower one to expect. */
function raisesPlainly({ before, here, after, definitions }: Seen): boolean {
  const called = `${here}${after.split(/\n\s*/, 3).join()}`.match(/\w+(?=[(,)])/g) ?? [];
  return /(?:side_effect\s*=\s*|raise )(?:Base)?Exception\b/.test(
    [before, after, ...called.flatMap(definitions)].join(),
  );
}

function assertsNothing(seen: Seen): boolean {
  const { here, notes, whole, definitions } = seen;
  const [title] = notes.split("\n");
  const summary = /"""\s*(.*)/.exec(notes)?.[1] ?? "";
  const hasOwnRunner = /^(?:async )?function (?:test|it)\(|^(?:const|let) (?:test|it) = (?:async )?\(/m.test(whole);
  if (/\b(?:expect|assert\w*)\s*[.(!]|^\s*(?:assert|raise|throw)\b|\.should\b|\braises\s*\(/m.test(here)) return false;
  const isEmpty = /^(?:(?:async )?\(\) =>)?[\s"{}]*(?:pass\s*)?$/.test(here) && !/import|fixture|compil/i.test(notes);
  if (
    (MEANT_AS_SMOKE.test(notes) && !isEmpty) || /^(?:skip|set ?up|clean ?up|tear ?down)|scratch/i.test(title) ||
    (hasOwnRunner && /\breturn\b *[^\s;]/.test(here))
  ) {
    return false;
  }
  if (isEmpty) return !SKIP_NOTICE.test(title);
  // Naming a member fails where there is none.
  if (/^\s*\w+(?:\.\w+)+\n\s*\w+(?:\.\w+|\(\))+$/m.test(here) && !/^\s*\w+(?:\.\w+)*\([^)]/m.test(here)) return false;
  // A class that the test defines is checked by whatever builds it.
  if (/^\s+class \w/m.test(here)) return false;
  if (dropsResult(seen, title)) return !/\b(?:import|compil|pickl|repr\b|str\b)|string$/i.test(title);
  if (endsInGuard(seen) && !OUTCOME.test(title.replace(/\b(?:should|must)\b/, ""))) return false;
  if (/\b(?:works?|succe\w+|accepted|allowed|possible)\b/i.test(summary)) return false;
  if (MEANT_AS_ACCEPTED.test(title) || SKIP_NOTICE.test(title)) return false;
  const [, awaits, owners = "", last] =
    /(await )?((?:[\w$]+\.)*)([\w$]+)\(/.exec(here.split("\n").findLast((line) => /\w\(/.test(line)) ?? "") ?? [];
  // Where a call gives nothing back, getting through it may be all that there is to see.
  return OUTCOME.test(title) || !/\w\(/.test(here) ||
    (!!last && !awaits && /^(?:(?:self|this|t|fmt|console)\.)?$/.test(owners) &&
      !/^(?:hash|repr|str|len|list|iter|next)$/.test(last) && !isProcedure(definitions(last)));
}

function isAlwaysTrue({ before, here, after, own, notes, remark }: Seen): boolean {
  const isStandIn = /^\W*\w+(?:\.\w+)?!?[ (](?:t, )?true\b/i.test(own);
  if (isStandIn && (MEANT_AS_SMOKE.test(notes) || SKIP_NOTICE.test(notes.split("\n")[0]))) return false;
  // Beside real assertions it only marks a place that is to be reached.
  const isMark = isStandIn || MEANT_AS_SMOKE.test(remark ?? "");
  if (isMark && /\b(?:expect|assert\w*)\b[ .(]/.test((before + after).replaceAll(here, ""))) return false;
  if (isStandIn && /^[^\n]*\s*\}?\s*(?:except|catch)\b.*\s*.*\bfail\(/.test(after)) return false;
  if (/__eq__|reflexiv|\bequality\b|\bidentity\b/i.test(notes) && !isStandIn && !/\bor\b|\|\||>=|OrEqual/.test(own)) {
    return false;
  }
  const operands = here.replace(
    /^(?:await\s+)?(?:(?:assert|require)\.\w+\(t\b|(?:expect|(?:debug_)?assert\w*|self|if)\b)|\.\s*(?:to|assert|be\b|equal|strict|deep|ok|is)\w*/g,
    " ",
  ).match(/[A-Za-z_$][\w$]*/g) ?? [];
  const names = operands.filter((name) => !/^(?:true|false|null|nil|undefined|None|not|is|in|or)$/i.test(name));
  return names.every((name) => names.indexOf(name) !== names.lastIndexOf(name)) ||
    /(?:\|\||\bor)\s*true\b|^assert\s*\([^]*,|\.(?:not_)?called_\w+\(|(?:\.length|\blen\()[^]*(?:>=|<|OrEqual\(|,)\s*0\b/i
      .test(own);
}

/** The condition is about the surroundings, or the assertion only rules something out that cannot be there without it. */
function isMeantToBeOptional(before: string, here: string, notes: string): boolean {
  const condition = before.match(/\bif\b.*/g)?.join();
  return !!condition && !/\b(?:catch|except)\b/.test(before) &&
    (/exists(?:Sync)?\(|is_?(?:file|dir)\(|platform|version|environ|\benv\b/i.test(condition) ||
      / not in |NotIn\(|\.not\.to(?:Contain|Match|HaveProperty)/.test(here) ||
      /(?:might|may) be (?:down|offline)|(?:if|when|unless) .{0,30}\b(?:online|reachable|supported|available)/i.test(
        notes,
      ));
}

/** Each with its severity where the test has nothing else that could fail, and where it has. */
const CATEGORIES = {
  "no-assertion": ["Medium", "Medium", assertsNothing],
  "missing-matcher": ["High", "Medium", ({ here }) => {
    const open = here.search(/(?<=\bexpect(?:\.soft)?(?:<.*>)?)\(/);
    return open < 0
      ? !/^assert\b/.test(here) && /[=!<>]=|[<>]| (?:is|in) |\.assert\w+$|^matches!/.test(here)
      : !here.slice(afterBracket(here, open)).includes("(");
  }],
  "unawaited-assertion": [
    "High",
    "Medium",
    ({ before, here }) =>
      /\.\s*(?:rejects|resolves|doesNotReject)\b|assertRejects/.test(here) && !/\b(?:await|return)\s*$/.test(before) &&
      !/^await\b/.test(here),
  ],
  tautology: ["High", "Low", isAlwaysTrue],
  "swallowed-assertion": [
    "High",
    "Medium",
    ({ before, here, after }) =>
      ASSERTS.test(here) && !(/fail\(/.test(here) && /\bfinally\W*(?:assert|expect)/.test(after)) &&
      !(/^.*\s*except\b.*\s*.*\bskip\w*\(/.test(after) && ASSERTS.test(after)) &&
      (/\bsuppress\s*\(/.test(before) ||
        (/\btry\s*[{:]|\.then\s*\(/.test(before) && /\b(?:catch|except)\b/.test(after))),
  ],
  "unreachable-assertion": [
    "High",
    "Medium",
    ({ before, here, comments }) =>
      ASSERTS.test(here) && !/PT012|raises-with-multiple/.test(comments) &&
      /\b(?:return|throw|raise|raises|assertRaises\w*)\b|\bif\s*\(?\s*(?:false|0)\b/i.test(before),
  ],
  "mock-echo": [
    "High",
    "Low",
    ({ before, here }) =>
      ASSERTS.test(here) && /mock(?:Return|Resolved|Implementation)|\bfn\s*\(|return_value/.test(before),
  ],
  "mocked-subject": [
    "High",
    "Low",
    ({ before, notes, whole }) =>
      /mock|patch|setattr/i.test(whole) && !/(?:mock|patch|inject|replace|overrid)e?able/i.test(notes) &&
      !/\bwraps\s*=|[aA]ctual\b.*\(|unmock|mockRestore/.test(before),
  ],
  "own-value": [
    "Medium",
    "Low",
    ({ notes, whole }) =>
      !/polyfill|sanity|pollut|proto|\bshim/i.test(notes) && !/^import ["'][^"']*(?:fill|shim)/m.test(whole),
  ],
  "always-exists": [
    "Medium",
    "Low",
    ({ here, notes }) => /Defined|Undefined|Null|None|Truthy|exist|ok\b|Nil/.test(here) && !MEANT_AS_SMOKE.test(notes),
  ],
  "conditional-assertion": [
    "Medium",
    "Medium",
    ({ before, here, after, notes, whole }) =>
      !COUNTS_ASSERTIONS.test(before + after) && !/(?:before|after)Each\([^]{0,80}hasAssertions/.test(whole) &&
      ASSERTS.test(here) && !MEANT_AS_SMOKE.test(notes) && !/\bif\b/i.test(notes.split("\n")[0]) &&
      !isMeantToBeOptional(before, here, notes) && !/\bdone\(/.test(after) && !/\beither\b/i.test(notes),
  ],
  "broad-exception": [
    "Low",
    "Low",
    (seen) => {
      // Where an assertion comes next, the error is only on the way to it, unless the title is about the error.
      const isIncidental = ASSERTS.test(seen.after.split(/\n\s*/, 6).join("\n")) &&
        !/rais|reject|refus|invalid|throw|requir|propagat/i.test(seen.notes.split("\n")[0]);
      return !isIncidental && !/noqa|B017/.test(seen.comments) && !raisesPlainly(seen);
    },
  ],
  "shadowed-test": [
    "High",
    "High",
    ({ own, whole }) => whole.split(new RegExp(`\\b${/\w+ \w+/.exec(own.replace(/^async /, ""))![0]}\\b`)).length > 2,
  ],
  "focused-test": ["High", "High", ({ comments }) => !/no-(?:only|focused)/.test(comments)],
  "skipped-test": [
    "Low",
    "Low",
    ({ remark, comments, notes }) =>
      !remark && !/\b(?:fix|fail|broken|disabl|ignored|omit|removed|only|\w+n't work)/i.test(comments) &&
      !/#\d|https?:|\b(?:todo|deprecated|because|until|flaky|manual|slow|needs?|requires?|skip\w*|not (?:yet|impl|supp))/i
        .test(
          notes,
        ),
  ],
} satisfies Record<string, [Severity, Severity, (seen: Seen) => boolean]>;

/** These say nothing about what the test would notice. */
const ABOUT_RUNNING = /^(?:shadowed|focused|skipped)-test$|^broad-exception$/;
/** A habit of a whole file is mended in one go. */
const ONE_A_FILE = /^(?:skipped-test|broad-exception|own-value|conditional-assertion)$/;
/** So is any other flaw that a file has this often. */
const HABIT = 4;

function seenOf(file: string, whole: string, { name, start, end }: Test, flaw: Flaw): Omit<Seen, "definitions"> {
  const written = whole.slice(start, end);
  const plain = blanked(written, file);
  const [from, to] = [flaw.start - start, flaw.end - start];
  const above =
    /(?:^[ \t]*(?:\/[/*]|\*|#(?!\[)).*\n)*\n?[ \t]*$(?![^])/m.exec(whole.slice(Math.max(start - 400, 0), start))?.[0] ??
      "";
  const inside = commentsIn(
    flaw.category === "skipped-test"
      ? written.split("\n", 3 + (written.match(/^\s*#\[/gm)?.length ?? 0) * 2).join("\n")
      : written,
    file,
  );
  const comments = [above, ...inside].join("\n");
  const words = name.replace(/^\w*Test\w*\.|^test_\w+\./, "").replace(/([a-z\d])([A-Z])|_/g, "$1 $2");
  const notes = [words, comments, ...flaw.category === "skipped-test" ? [] : written.match(/"""[^]*?"""/) ?? []].join(
    "\n",
  );
  const own = whole.slice(flaw.start, flaw.end);
  const [remark] = commentsIn(whole.slice(flaw.start, whole.indexOf("\n", flaw.start) >>> 0), file);
  return {
    before: plain.slice(0, from),
    here: plain.slice(from, to),
    after: plain.slice(to),
    own,
    notes,
    comments,
    remark,
    whole,
  };
}

export function candidatesOf(
  file: string,
  text: string,
  test: Test,
  definitions: Definitions = () => [],
): Candidate[] {
  const { name, flaws, isPartlySound } = test;
  // One return, catch or mock is one defect, however many assertions it silences.
  const isRepeat = ({ category }: Flaw, index: number): boolean =>
    !/^(?:missing|unawaited)/.test(category) && flaws.findIndex((other) => other.category === category) < index;
  return flaws.filter((flaw, index) => !isRepeat(flaw, index)).map((flaw) => {
    const { category, line, fix } = flaw;
    const [alone, beside, holds] = CATEGORIES[category];
    const isOfWhole = category === "no-assertion" || /-test$/.test(category);
    const calls = [...new Set(blanked(text.slice(test.start, test.end), file).match(/[\w$]+(?=\()/g))];
    return {
      file,
      line,
      category,
      severity: isPartlySound ? beside : alone,
      title: `${JSON.stringify(name.slice(0, 80))} ${flaw.what}`,
      anchor: isOfWhole ? name : `${name}\0${text.slice(flaw.start, flaw.end)}`,
      cause: ONE_A_FILE.test(category) ? file : undefined,
      fields: { toolSource: "static" },
      fix,
      method: "the test's words and text",
      recheck: () => holds({ ...seenOf(file, text, test, flaw), definitions }),
      trial: isPartlySound || ABOUT_RUNNING.test(category) || category === "conditional-assertion" ||
          category === "unawaited-assertion"
        ? undefined
        : { kind: "test", name, calls },
    };
  });
}

export const withHabits = (candidates: Candidate[]): Candidate[] =>
  candidates.map((each) =>
    candidates.filter(({ category, severity }) => category === each.category && severity === each.severity).length <
        HABIT
      ? each
      : { ...each, cause: each.cause ?? `${each.file} ${each.severity}` }
  );
