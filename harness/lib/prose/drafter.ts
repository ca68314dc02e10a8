/**
 * Drafts rules from plain sentences, with no model. A form must fit a whole clause, so a sentence with a condition that
 * it does not know is left to a reader.
 */
import { escapeRegExp } from "#kit/util/text.ts";
import type { Rule, Step } from "../rules/rules.ts";
import type { Classed } from "./coverage.ts";
import { scopeOf } from "./instruction_files.ts";
import { momentIn } from "./sentences.ts";
import { commandIn, isCode, isPath, sampleOf, TERMS, termsIn } from "./terms.ts";

type Draft = Omit<Rule, "action" | "message">;
/** `scope` is the folder that the sentence's file is about, with a slash, or "". */
type Form = [clause: string, draft: (parts: Record<string, string>, scope: string) => Draft[]];

const raw = String.raw;
const NEVER = raw`(?:(?:you )?(?:must |should )?(?:never|not)|do not(?: ever)?|don't(?: ever)?|avoid)`;
const ALWAYS = raw`(?:(?:you )?(?:must |should )?(?:always )?(?:(?:make sure|be sure|remember) to )?)`;
const BRANCHES = raw`(?:the )?\x60?(?<branch>main|master|develop|dev|trunk)\x60?(?: branch)?`;
const MOMENT = raw`(?:before|prior to) (?<moment>[\w ,/'-]+?)`;
const PLACES =
  raw`(?:the |any |anything |code |generated )*(?:files? |code )?(?:(?:in|under|inside) (?:the )?)?(?<paths>${TERMS})(?: (?:files?|folders?|director(?:y|ies)))?`;
const BY_HAND = raw`(?: (?:directly|manually|by hand))?`;
const EDITS = raw`(?:manually |directly )?(?:hand-)?(?:edit|modify|change|touch)(?:ing)?(?: or \w+)?`;
const PURPOSE = raw`(?: (?:to|and) (?:ensure|verify|check|make sure|catch|fix|regenerate|format|update|confirm)\b.*)?`;
const UNLESS_ASKED =
  /,? (?:unless|without|until) (?:\w+ ){0,4}?(?:ask|request|instruct|told|permission|approval|confirm)\w*(?: (?:to|for it|so|first|by the user|to do so))?$/i;
const CODE_FILES = "*.{js,jsx,mjs,cjs,ts,tsx,py,rb,go,rs,java,kt,swift,cs,php}";
const STOP: Step = { stop: "Done." };
const MOMENTS = [
  [/commit/i, "commit", "git commit -m 'Change'"],
  [/push/i, "push", "git push"],
  [/\bPRs?\b|pull request|merge request|submit/i, "pr", "gh pr create --title 'Change' --body 'Why'"],
  [/finish|complet|\bdone\b|finaliz|hand(?:ing)? (?:off|back|over)|ending/i, "stop", STOP],
] as const;

const idOf = (...words: string[]): string => words.join(" ").toLowerCase().match(/[a-z\d]+/g)!.slice(0, 6).join("-");
const one = <T>(items: T[]): T | T[] => items.length === 1 ? items[0] : items;

function pathsIn(text: string, scope: string): string[] {
  const terms = termsIn(text);
  const placed = (term: string): string =>
    term.startsWith(scope) ? term : scope + (/^[^/]*\*[^/]*$/.test(term) ? "**/" : "") + term.replace(/^\.?\//, "");
  return terms.every(isPath) ? terms.map(placed) : [];
}

function bans({ banned, wanted = "", verb = "" }: Record<string, string>, scope: string): Draft[] {
  const instead = termsIn(wanted).map((term) => commandIn(term)).find(Boolean);
  return termsIn(banned).flatMap((term): Draft[] => {
    const words = commandIn(term, /^run/i.test(verb));
    if (!words) {
      const [path, call] = [`${scope}sample.ts`, `${term[0] === "." ? "value" : ""}${term.replace(/\(\)$/, "(1)")}`];
      const content = `${term[0] === "." ? "" : "(?<![\\w.])"}${escapeRegExp(term.replace(/\)$/, ""))}${
        /\w$/.test(term) ? "\\b" : ""
      }`;
      const examples = { must_match: [{ path, content: call }], must_not_match: [{ path, content: `// ${call}` }] };
      return isCode(term)
        ? [{ id: idOf("no", term), path: `${scope && `${scope}**/`}${CODE_FILES}`, content, in: "code", ...examples }]
        : [];
    }
    const [program, ...rest] = words;
    const firstOption = (rest.findIndex((word) => word[0] === "-" || /[./*]/.test(word)) + 1 || rest.length + 1) - 1;
    const takesOperand = /^\S+ <[^>]*>$/.test(term);
    const [line, args] = [words.join(" ") + (takesOperand ? " sample" : ""), rest.slice(firstOption)];
    // With `uv run pytest` wanted, a bare `pytest` is what is banned.
    const via = instead && instead.indexOf(program) > 0
      ? instead.slice(0, instead.indexOf(program)).join(" ")
      : undefined;
    if (instead && words.every((word, at) => instead[at] === word)) return [];
    return [{
      id: idOf("no", ...words),
      program,
      ...firstOption > 0 && { verb: rest.slice(0, firstOption).join(" ") },
      ...args.length > 0 && { args },
      ...takesOperand && { operands: "some" as const },
      ...via && { unless_via: via },
      ...scope && { folder: scope },
      must_match: [scope ? `cd ${scope} && ${line}` : line],
      must_not_match: [instead?.join(" ") ?? `echo ${line}`],
    }];
  });
}

function closed({ paths }: Record<string, string>, scope: string): Draft[] {
  const found = pathsIn(paths, scope);
  const must_match = found.map((pattern) => ({ path: sampleOf(pattern) }));
  return found.length
    ? [{ id: idOf("no edits", found[0]), path: one(found), must_match, must_not_match: [{ read: must_match[0].path }] }]
    : [];
}

function due({ commands, moment = "finishing", paths }: Record<string, string>, scope: string): Draft[] {
  const ran = termsIn(commands).flatMap((term) => term.split(" && ")).map((term) =>
    commandIn(term, true)?.join(" ") ?? ""
  );
  const moments = MOMENTS.filter(([words]) => words.test(moment));
  const changed = paths ? pathsIn(paths, scope) : scope ? [scope] : undefined;
  if (ran.includes("") || ran.some((each) => each.startsWith("cd ")) || !moments.length || changed?.length === 0) {
    return [];
  }
  const isChoice = / or /.test(commands);
  const [edit, last] = [{ path: sampleOf(changed?.[0] ?? "sample.txt"), content: "changed" }, moments[0][2]];
  return [{
    id: idOf(ran[0], "before", moments[0][1]),
    ...changed && { changed: one(changed) },
    needs: { ran: isChoice ? [ran] : one(ran) },
    before: one(moments.map(([, name]) => name)),
    must_match: [[edit, last], [...ran, edit, last]],
    must_not_match: [[edit, ...ran, last]],
  }];
}

/** The types of commit that a sentence lists in full, as a pattern. */
function typesIn(sentence: string): string {
  const types = termsIn(sentence).map((term) => term.replace(/:$/, "")).filter((term) => /^[a-z]+$/.test(term));
  const isWhole = types.length > 2 && types.includes("fix") && !/e\.g|etc|such as|like|\.\.\./i.test(sentence);
  return isWhole ? `(?:${types.join("|")})` : "[a-z]+";
}

const AFTER_ANY = raw`after (?:making |any |all |every |each |your |code )*(?:changes?|edits?)`;
const AFTER_PATHS = raw`(?:after|when(?:ever)?|if) (?:you )?(?:chang|edit|modif|updat|touch)\w+ ${PLACES}`;
const RUN = raw`${ALWAYS}(?:re-?)?run:? (?<commands>${TERMS})`;
const WANTED =
  raw`${ALWAYS}(?:only )?(?<verb>use|run|prefer) (?:only )?(?<wanted>${TERMS})(?: exclusively| only)?(?: (?:for|as|to) [\w -]+?)?`;

const FORMS: Form[] = [
  [
    raw`${WANTED},? \(?(?:and )?(?:never|not|instead of|rather than|over)(?: use| run)? (?:bare |plain |raw )?(?<banned>${TERMS})(?: directly)?\)?(?: (?:for|to) [\w -]+)?`,
    bans,
  ],
  [
    raw`${NEVER} (?<verb>use|using|run|running|call|calling|invoke) (?:bare |plain |raw )?(?<banned>${TERMS})(?: directly)?(?: in this (?:repo|repository|project))?(?:,? \(?(?:always )?use (?<wanted>${TERMS})(?: instead)?\)?)?`,
    bans,
  ],
  [raw`${NEVER} ${EDITS} ${PLACES}${BY_HAND}`, closed],
  [
    raw`${PLACES} (?:is|are) (?:auto-?)?generated[\w ]*,? (?:and |so )?(?:(?:must|should) (?:not|never) be (?:edited|modified)|${NEVER} ${EDITS}(?: it| them)?)${BY_HAND}`,
    closed,
  ],
  [
    raw`${NEVER} ${EDITS} existing ${PLACES.replace("(?:the ", "(?:migrations |the ")}`,
    (parts, scope) =>
      closed(parts, scope).map((draft) => {
        const write = draft.must_match![0] as { path: string };
        return {
          ...draft,
          file: "existing",
          must_match: [[{ given: { [write.path]: "old" } }, write]],
          must_not_match: [write],
        };
      }),
  ],
  [raw`${RUN}(?: locally)? ${MOMENT}${PURPOSE}`, due],
  [raw`${MOMENT}[,:] ${RUN}${PURPOSE}`, due],
  [raw`(?<commands>${TERMS}) (?:must|should) (?:all |both )?(?:pass|succeed|be run) ${MOMENT}`, due],
  [raw`(?:ensure|make sure)(?: that)? (?<commands>${TERMS}) pass(?:es)? ${MOMENT}`, due],
  ...[AFTER_ANY, AFTER_PATHS].flatMap((
    after,
  ): Form[] => [[raw`${RUN} ${after}${PURPOSE}`, due], [raw`${after}[,:]? ${RUN}${PURPOSE}`, due]]),
  [
    raw`${ALWAYS}read (?<page>\x60[^\x60]+\x60) before (?:editing|changing|modifying|touching|working (?:on|in)) ${PLACES}`,
    ({ page, paths }, scope) => {
      const [[read], found] = [pathsIn(page, scope), pathsIn(paths, scope)];
      const write = { path: sampleOf(found[0] ?? "") };
      return read && found.length
        ? [{
          id: idOf("read", read),
          path: one(found),
          needs: { read },
          must_match: [write],
          must_not_match: [[{ read }, write]],
        }]
        : [];
    },
  ],
  [
    raw`${NEVER} (?<stages>(?:commit|push)(?: or (?:commit|push))?) (?:directly |straight )?(?:to|on) ${BRANCHES}(?: directly)?`,
    ({ stages, branch }) => {
      const moments = MOMENTS.filter(([words]) => words.test(stages));
      const step = moments[0][2];
      return [{
        id: idOf("no", stages, branch),
        before: one(moments.map(([, name]) => name)),
        branch,
        must_match: [[{ branch }, step]],
        must_not_match: [step],
      }];
    },
  ],
  [raw`${NEVER} (?<stages>(?:commit|push)(?: or (?:commit|push))?)(?: changes| code| anything)?`, ({ stages }) => {
    const moments = MOMENTS.filter(([words]) => words.test(stages));
    return [{
      id: idOf("no", stages),
      before: one(moments.map(([, name]) => name)),
      must_match: [moments[0][2]],
      must_not_match: ["git status"],
    }];
  }],
  [raw`${NEVER} (?:work|develop|make changes) (?:directly )?(?:on|in) ${BRANCHES}(?: directly)?`, ({ branch }) => [{
    id: idOf("no work on", branch),
    path: "**",
    branch,
    must_match: [[{ branch }, { path: "sample.txt" }]],
    must_not_match: [{ path: "sample.txt" }],
  }]],
  [raw`${ALWAYS}sign[- ]off (?:on )?(?:all |every |your )?commits?(?: (?:with|using) ${TERMS})?`, () => [{
    id: "sign-off",
    program: "git",
    verb: "commit",
    unless_args: ["-s", "--signoff", "--no-edit"],
    must_match: ["git commit -m 'Fix it'"],
    must_not_match: ["git commit -s -m 'Fix it'"],
  }]],
  [raw`${NEVER} force[- ]push(?:ing)?`, () => [{
    id: "no-force-push",
    program: "git",
    verb: "push",
    args: [["-f", "--force", "--force-with-lease", "+*"]],
    must_match: ["git push -f"],
    must_not_match: ["git push"],
  }]],
  [
    raw`(?:(?:all )?commits?(?: messages?)?(?: and PR titles)?:? )?${ALWAYS}(?:use|follow)s? (?:the )?conventional commits?(?: (?:format|style|standard|convention|spec(?:ification)?|messages?))*(?: for (?:all )?commit(?:s| messages)(?: and PR titles)?)?(?:[:,] .*)?`,
    ({ whole }) => [{
      id: "conventional-commits",
      text: {
        of: /PR title/i.test(whole) ? ["commit", "pr_title"] : "commit",
        must: raw`^(?:${typesIn(whole)}(?:\(.+\))?!?: |Merge |Revert |(?:fixup|squash|amend)! )`,
      },
      must_match: ["git commit -m 'Fixed it'"],
      must_not_match: ["git commit -m 'fix(api): handle null'"],
    }],
  ],
  [raw`(?:${NEVER} (?:add|include|use)|no) [^.]*co-authored-by[^.]*`, () => [{
    id: "no-co-authored-by",
    text: { of: "commit", must_not: "(?i)^Co-Authored-By:" },
    must_match: ["git commit -m 'Fix it' -m 'Co-Authored-By: Agent <agent@example.com>'"],
    must_not_match: ["git commit -m 'Fix it'"],
  }]],
];

/** The sentence whole, and each of its clauses, without emphasis, links, asides and a label before it. */
function clausesOf(sentence: string): string[] {
  const plain = sentence.replace(/`[^`]*`|\*\*|__|[^\p{ASCII}\p{L}’–—]/gu, (part) => part[0] === "`" ? part : "")
    .replaceAll("’", "'")
    .replace(/\[([^\]]+)\]\([^)]*\)/g, "$1").replace(
      / \((?!not\b|never\b|use\b|unless\b|except\b|if\b|only\b)(?:[^()`]|`[^`]*`)*\)/gi,
      "",
    ).trim().replace(/[.!]$/, "");
  const whole = plain.replace(/^(?:important|critical|note|warning|rule|package manager|please):? */i, "");
  const parts = whole.split(/(?:; | [-–—]+ |—)(?=(?:[^`]*`[^`]*`)*[^`]*$)/);
  const hasCondition = parts.length > 1 && /\b(?:unless|except|if|when|only|but)\b/i.test(parts.slice(1).join(" "));
  return parts.length === 1 || hasCondition ? [whole] : [parts.join(", "), ...parts];
}

/** An item such as "Run `make lint`" takes its moment from a lead such as "Before committing:". */
function inContext({ text, lead, kind }: Classed): string[] {
  const [clauses, [opening]] = [kind === "code" ? [`\`${text}\``] : clausesOf(text), clausesOf(lead)];
  const moment = /^after [^,:]+/i.exec(opening)?.[0] ?? momentIn(opening);
  const run = moment && new RegExp(raw`^(?:${ALWAYS}run:? )?(${TERMS})${PURPOSE}$`, "i").exec(clauses.at(-1)!)?.[1];
  return run ? [`${moment}, run ${run}`] : /^(?:if|when|for)\b/i.test(opening) ? [] : clauses;
}

export function draftsFor(sentence: Classed): Rule[] {
  const { file, text } = sentence;
  const scope = scopeOf(file) && `${scopeOf(file)}/`;
  for (const clause of inContext(sentence)) {
    const action = UNLESS_ASKED.test(clause) ? "ask" : /^prefer\b/i.test(clause) ? "warn" : "deny";
    const whole = clause.replace(UNLESS_ASKED, "");
    for (const [form, draft] of FORMS) {
      const match = new RegExp(`^(?:${form})$`, "i").exec(whole);
      // A subfolder's file makes no rule for the whole repository.
      const drafts = (match ? draft({ ...match.groups, whole }, scope) : [])
        .filter(({ path, changed, folder }) =>
          [path, changed, folder].flat().some((each) => (each ?? "").startsWith(scope))
        );
      if (drafts.length) {
        return drafts.map(({ id, ...rest }) => ({
          id,
          action,
          message: text,
          cites: { file, sentence: text },
          ...rest,
        }));
      }
    }
  }
  return [];
}
