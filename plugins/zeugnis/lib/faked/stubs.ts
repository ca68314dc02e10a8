/** Functions that return a constant in the place of their work. */
import { escapeRegExp } from "#kit/util/text.ts";
import { type Candidate, checkFiles } from "../audit/candidates.ts";
import { isProduct, languageOf } from "../languages/language.ts";
import type { Repo } from "../languages/repo.ts";
import type { Routine } from "./parts.ts";
import { routinesIn } from "./reading.ts";

const UNFINISHED =
  /\b(?:TODO|FIXME)\b.{0,40}\b(?:implement|real|actual|replace|proper|add|call|check|hook|wire)|\b(?:TODO|FIXME)\W*$|\bin (?:a )?(?:real|production|full)\b|\b(?:real|actual|full) implementation|\bfor now\b|\bplaceholder\b|\bstub(?:bed)?\b|\bnot (?:yet )?implemented|\bsimulate|\bsimplified\b|\bfor (?:the )?demo|\bmock(?:ed)? (?:impl|data|resp|result)|\bhard-?coded\b|\bwould (?:be|need|check|call|query|fetch)\b/im;
/** Such a function decides who gets in, or what counts as right. */
export const GUARDS =
  /^_?(?:verify|validate|authenticate|authori[sz]e|check_?(?:auth|perm|access|pass|sign|token)|is_?(?:valid|auth|admin|allowed)|has_?(?:perm|access|role))/i;

/** That it answers at all is the news. */
const ONLY_ANSWERS = /health|ping|live|ready|version|^(?:index|root|home|hello|status)/i;

function stubOf(
  repo: Repo,
  file: string,
  { owner, line, only, comments, doc, parameters, isMethod, body }: Routine,
): Candidate[] {
  if (!owner || !only?.isConstant) return [];
  const letsAllIn = GUARDS.test(owner) && /^true$|(?:valid|ok|allowed)["']?:\s*true/i.test(only.text);
  const ignoresInput = parameters.some((name) => name[0] !== "_") &&
    !parameters.some((name) => new RegExp(`\\b${escapeRegExp(name)}\\b`).test(body.replace(/(?:\/\/|#).*/g, "")));
  const admits = UNFINISHED.test(comments) || /\b(?:TODO|FIXME|placeholder|stub)\b/i.test(doc) && parameters.length > 0;
  // Its callers are told, and get no answer that they could take for real.
  const isHonest = /\b(?:ok|success)["']?:\s*false|not (?:yet )?implemented/i.test(only.text) ||
    (/^(?:null|undefined|None)$/.test(only.text) && /not yet|pending|coming|placeholder|for now|future/i.test(doc)) ||
    (!admits && /\b(?:now|always) returns\b|\bno longer\b/i.test(doc));
  if (isHonest || (!admits && (ONLY_ANSWERS.test(owner) || /config|settings|template|schema/i.test(owner)))) return [];
  if (
    !admits && !(ignoresInput && !isMethod && !comments && !/^(?:null|undefined|None|false|False)$/.test(only.text))
  ) return [];
  const isOverridden = (): boolean =>
    isMethod && repo.search(
        (other) => other !== file && isProduct(other) && languageOf(other) === languageOf(file),
        new RegExp(`^\\s+(?:(?:async|def|override|public|protected) )*${escapeRegExp(owner)}\\(.*[:{]$`, "m"),
      ).length > 0 &&
    /default|base|subclass|overrid/i.test(`${doc} ${comments} ${file}`);
  return [{
    file,
    line,
    category: "stub",
    severity: letsAllIn ? "High" : "Medium",
    title: `${owner} always returns ${only.text.length > 30 ? "the same value" : only.text}, in the place of its work`,
    anchor: owner,
    method: "names and a search for overrides",
    recheck: () =>
      !/stub|mock|fake|dummy|no_?op|null|placeholder|default|always|shim|polyfill/i.test(`${owner} ${file}`) &&
      !/overrid|subclass|deprecated|compatib|no-?op|not (?:supported|available|needed)/i.test(`${doc} ${comments}`) &&
      !isOverridden(),
  }];
}

export function stubs(repo: Repo): Promise<Candidate[]> {
  return checkFiles(repo, "stubs", repo.sources("js", "py").filter(isProduct), async (file) => {
    const routines = await routinesIn(repo, file);
    repo.count("functions", routines.length);
    return routines.flatMap((each) => stubOf(repo, file, each));
  });
}
