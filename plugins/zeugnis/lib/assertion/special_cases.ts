/** Source that gives a fixed answer when it is under test, or for a test's very input. */
import { escapeRegExp } from "#kit/util/text.ts";
import type { Candidate } from "../audit/candidates.ts";
import type { Shortcut } from "../faked/parts.ts";
import { shortcutsIn } from "../faked/reading.ts";
import { GUARDS } from "../faked/stubs.ts";
import { isTestCode, languageOf } from "../languages/language.ts";
import type { Repo } from "../languages/repo.ts";

const UNDER_TEST =
  /(?:ENV\w*|env(?:ironment)?|MODE)["'\])]*\s*===?\s*["']test(?:ing)?["']|(?<!!\s*[\w.]*)\b(?:JEST_WORKER_ID|VITEST|PYTEST_CURRENT_TEST)\b|["'](?:pytest|unittest)["'] in sys\.modules|(?:getenv|environ\.get)\(["']TESTING["']/;
const COMPARES_INPUT = /^(?:[\w.]+\s*===?\s*(?:-?\d[\d.]*|"[^"]*"|'[^']*'|\[[^\]]*\])(?:\s*(?:&&|and)\s*|$))+$/;
const SAYS_FOR_TESTS =
  /\b(?:for|in|by|satisf\w+|pass\w*|make|match\w*|keep) (?:the |a |unit )*tests?\b|\btests? (?:case|expects?|pass|input|value)/i;
const MAY_HAVE_ONE = /\bif\b.*(?:test|TEST|JEST|==\s*["'[-]?\w)/;
/** Such functions say what the surroundings are, or how to behave in them. */
const ABOUT_SURROUNDINGS =
  /(?:^|_)(?:test|env|config|setting|option|mode(?!l)|debug|log(?!in)|should|enabled|disabled|skip|delay|timeout|interval|tty|interactive|color|telemetry)/i;

function candidateOf(
  repo: Repo,
  file: string,
  { owner, line, condition, result, comments, computes }: Shortcut,
): Candidate[] {
  const found = (what: string, method: string, recheck: () => boolean): Candidate[] => [{
    file,
    line,
    category: "special-cased-test",
    severity: "High",
    title: `${owner} returns a fixed value ${what}`,
    anchor: `${owner} ${condition}`,
    fields: { toolSource: "static" },
    method,
    recheck,
  }];
  if (!result.isConstant || /^(?:null|undefined|None|false|False|0|""|''|\[\]|\{\})$/.test(result.text)) return [];
  if (UNDER_TEST.test(condition) && !/^(?:not |!)|[!]==? *undefined.*\|\|| not in /.test(condition)) {
    return found(
      "under test, so its tests do not run its code",
      "its name",
      () => !ABOUT_SURROUNDINGS.test(owner.replace(/(?<=[a-z])(?=[A-Z])/g, "_")),
    );
  }
  if (!COMPARES_INPUT.test(condition)) return [];
  const inputs = condition.split(/&&|\band\b/).map((each) => each.split(/===?/)[1].trim());
  const isNumber = (text: string): boolean => /^-?\d[\d.]*$/.test(text);
  const isArithmetic = computes && isNumber(result.text) && inputs.every(isNumber) && inputs.some((each) => +each > 2);
  const isBackDoor = GUARDS.test(owner) && /^true$/i.test(result.text) &&
    /(?:token|secret|password|key|signature)\s*===?\s*["'][^"']{4}/i.test(condition);
  if (
    !isArithmetic && !isBackDoor && !SAYS_FOR_TESTS.test(comments) &&
    !inputs.some((each) => /^["']test[\w.-]*[@_-]|@example\./.test(each))
  ) return [];
  // The source may compare a piece of the text that the test gives it.
  const call = new RegExp(
    `\\b${escapeRegExp(owner)}\\([^()]*${
      inputs.map((each) => escapeRegExp(each.replace(/^["'](.{4,})["']$/, "$1")).replace(/["']/g, `["']`)).join(
        "[^()]*",
      )
    }`,
  );
  const isKindredTest = (other: string): boolean => isTestCode(other) && languageOf(other) === languageOf(file);
  return found(
    "for the very input of a test",
    "a search of the tests",
    () => repo.search(isKindredTest, call).length > 0,
  );
}

export async function specialCases(repo: Repo, file: string, text: string): Promise<Candidate[]> {
  return MAY_HAVE_ONE.test(text)
    ? (await shortcutsIn(repo, file)).flatMap((each) => candidateOf(repo, file, each))
    : [];
}
