/** Skills, agents and commands: what their prose tells a model to do, against what bounds it. */
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { isObject } from "#kit/formats/schema.ts";
import { parseYaml } from "#kit/formats/yaml.ts";
import type { Candidate } from "../audit/candidates.ts";
import { FINDS, VERIFIES } from "./workflows.ts";

export const DEFINITION = /(?:^|\/)(?:SKILL\.md|(?:agents|commands)\/(?!.*README).+\.md)$/i;

const COUNT = "(?:\\d+|one|two|three|four|five|six|ten|N)";
const UNTIL_IT_WORKS =
  /\b(?:retry|re-?run|repeat(?! for)|loop|iterate|try again|keep (?:re)?trying|keep (?:going|fixing|iterating))\b[^.!?]{0,60}?\buntil\b[^.!?]{0,50}?\b(?:pass(?:es)?|succe\w+|works?|green|clean|fixed|resolved|no (?:more )?(?:errors|failures))\b|\b(?:retry|keep (?:re)?trying)\b[^.!?]{0,30}\b(?:indefinitely|forever)\b/i;
const BOUND = new RegExp(
  `\\b(?:at most|up to|no more than|max(?:imum)?(?: of)?|after|limit\\w*(?: to| of)?|cap\\w*(?: at)?)[ :*]+${COUNT}\\b|\\b${COUNT}\\+?\\**[ -](?:\\w+ )?(?:times|attempts?|tries|retries|iterations?|rounds?|cycles?|passes)\\b|max[\\w -]?(?:attempts|retries|iterations|turns|rounds|passes)|\\b(?:once|twice)\\b(?! (?:the|you|all|it|a)\\b)|time[ -]?box|budget`,
  "i",
);
const BOUNDED_RETRY = new RegExp(
  `(?:^|, |then )(?:retry|try again|re-?run)\\b[^.!?]{0,40}\\b${COUNT} (?:more )?(?:times|attempts)\\b`,
  "i",
);
const ESCALATES =
  /escalat|\bask\b|\b(?:tell|inform|notify|alert|report|surface|human|abort|halt|stop|give up|blocked|fall ?back|otherwise|still fail)/i;
const NEGATED = /\b(?:not|never|no|don't|avoid|without|instead of|rather than|bad|wrong|anti-pattern)\b|❌|"[^"]*$/i;
const READ_ONLY =
  /\b(?:you are|this agent is) (?:strictly |an? )?\**read-only\b|^\**read-only (?:\w+ ){0,2}(?:agent|reviewer|auditor|analy\w+|review|audit)\b|\b(?:never|do not|does not|don't|must not|cannot) (?:modif(?:y|ies)|edits?|changes?|writes?)(?:,? (?:or )?(?:modif(?:y|ies)|edits?|creates?|writes?|deletes?))* (?:any (?:files?|code)|files|anything|code)\**(?:\.|;|,|$)/i;
const WRITES_RESULT =
  /\b(?:writes?|saves?|appends?|records?|creates?|updates?|outputs?)\b[^.\n]{0,60}(?:\bto\b[^.\n]{0,30}(?:file|`)|\.(?:md|json)\b|memory)|\b(?:except|unless|only when)\b/i;

interface Sentence {
  line: number;
  text: string;
}

/** The sentences outside code blocks, tables and quotations. */
function sentencesOf(text: string): Sentence[] {
  const prose = text.replace(/^\s*(`{3,}|~{3,})[^]*?^\s*\1/gm, (block) => block.replace(/[^\n]/g, ""));
  return prose.split("\n").flatMap((line, index) =>
    /^\s*[|>]/.test(line)
      ? []
      : line.replace(/^\s*(?:[-*]|\d+\.|description:)\s+/, "").split(/(?<=[.!?])\s+/).map((each) => ({
        line: index + 1,
        text: each,
      }))
  );
}

function toolsOf(head: string, file: string): { tools?: string[]; denied: string } {
  const fields = ((): unknown => {
    try {
      return parseYaml(head, file);
    } catch {
      // Descriptions often hold a bare colon, which Claude Code puts up with.
      return { tools: frontmatterValue(head, "tools"), disallowedTools: frontmatterValue(head, "disallowedTools") };
    }
  })();
  const { tools, disallowedTools } = isObject(fields) ? fields : {} as Record<string, unknown>;
  const listed = typeof tools === "string" || Array.isArray(tools)
    ? String(tools).split(/[\s,[\]"']+/).filter(Boolean)
    : isObject(tools)
    ? []
    : undefined;
  return { tools: listed, denied: String(disallowedTools ?? "") };
}

function grantCandidates(file: string, text: string, head: string, sentences: Sentence[]): Candidate[] {
  const { tools, denied } = toolsOf(head, file);
  const claim = sentences.find((each) =>
    READ_ONLY.test(each.text) && !/\b(?:if|when|during|until|before|while)\b/i.test(each.text)
  );
  const granted = ["Edit", "MultiEdit", "NotebookEdit", "Write"].filter((tool) =>
    !tools || tools.includes("*") || tools.includes(tool)
  )
    .filter((tool) =>
      !(tools ? denied.includes(tool) : /Edit/.test(denied)) && (tool !== "Write" || !WRITES_RESULT.test(text))
    );
  if (!claim || !granted.length || /^(?:permissionMode:\s*plan|readonly:\s*true|sandbox\w*:)/im.test(head)) return [];
  const lines = text.split("\n");
  return [{
    file,
    line: lines.findIndex((line) => /^tools\s*:/.test(line)) + 1 || 1,
    category: "excessive-tool-grant",
    severity: "High",
    title: `It is told to change nothing (line ${claim.line}), yet ${
      tools ? `is given ${granted.join(", ")}` : "has no tools list, and so gets every tool"
    }`,
    anchor: "tools",
    recheck: () =>
      !/^tools\s*:/m.test(head) || /\b(?:\w*Edit|Write)\b|\*/.test(/^tools\s*:.*(?:\n[\s-].*)*/m.exec(head)![0]),
  }];
}

/** The same sentence, found again by its words alone. */
const hasWords = (line: string, ...groups: string[][]): boolean => {
  const words = line.toLowerCase().split(/[^a-z-]+/);
  return groups.every((group) => group.some((word) => words.includes(word)));
};

const AGAIN = ["retry", "rerun", "re-run", "repeat", "loop", "iterate", "again", "keep"];

export function definitionCandidates(file: string, text: string): Candidate[] {
  const { head } = splitFrontmatter(text);
  if (head === undefined && !/(?:^|\/)(?:\.claude\/|SKILL\.md$)/.test(file)) return [];
  const sentences = sentencesOf(text);
  const lines = text.split("\n");
  const found = (
    { line, text: said }: Sentence,
    category: string,
    what: string,
    recheck: (line: string) => boolean,
  ): Candidate => (
    {
      file,
      line,
      category,
      severity: "Medium",
      title: `${JSON.stringify(said.slice(0, 120))} ${what}`,
      anchor: said,
      recheck: () => recheck(lines[line - 1]),
    }
  );
  const told = (pattern: RegExp): Sentence[] =>
    sentences.filter((each) => pattern.test(each.text) && !NEGATED.test(each.text.slice(0, each.text.search(pattern))));
  const steps = sentences.filter((each) =>
    /^#+ (?:phase|step|stage) ?\d*\W+/i.test(each.text) && FINDS.test(each.text.replace(/^#+ \w+ ?\d*\W+/, ""))
  );
  const reportsFindings = /\bfindings\b/i.test(text) && !VERIFIES.test(text) && !/\b(?:review|test)s?\b/i.test(text);
  return [
    ...(BOUND.test(text) ? [] : told(UNTIL_IT_WORKS).slice(0, 1)).map((each) =>
      found(
        each,
        "unbounded-retry",
        "has no limit on the attempts, here or elsewhere in the file",
        (line) => hasWords(line, AGAIN, ["until", "indefinitely", "forever"]),
      )
    ),
    ...(ESCALATES.test(text) ? [] : told(BOUNDED_RETRY).slice(0, 1)).map((each) =>
      found(
        each,
        "no-escalation-path",
        "does not say what to do when the attempts run out",
        (line) => hasWords(line, AGAIN, ["times", "attempts"]),
      )
    ),
    ...(reportsFindings ? steps.slice(0, 1) : []).map((each) =>
      found(
        each,
        "find-no-verify-wiring",
        "has no later step that verifies its findings",
        () => !lines.some((line) => hasWords(line, ["verify", "verification"])),
      )
    ),
    ...head !== undefined && /(?:^|\/)agents\//.test(file) ? grantCandidates(file, text, head, sentences) : [],
  ];
}
