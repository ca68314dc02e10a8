/** Speaks of an untouched page that names a file or a definition which the session has removed, or a call whose parameters it has changed. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { join } from "#kit/util/path.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { isCode, isTest, linesOf } from "../../lib/nudges/edit_diff.ts";

const CAUSE = "stale docs";
const MAX_NAMES = 200;
const DEFINITION =
  /^(?:export (?:default )?(?:async )?(?:function\*?|class|const|interface|type)|(?:async )?def|class|func|pub (?:async )?(?:fn|struct|enum)) +([A-Za-z]\w{3,})(?:<.*?>)?(\([^)]*\))?/;
const PAGES = ["*.md", "*.mdx", "*.rst", "*.adoc"];
/** Pages that tell of the past, and instruction files, which have a nudge of their own. */
const EXEMPT =
  /change|history|news|release|migrat|upgrad|(?:^|\/)(?:plans|specs|adrs?|decisions|blog)\/|(?:CLAUDE|AGENTS)\.md$/i;

const parameterNames = (list = ""): string[] => [...list.matchAll(/[(,] *\**(\w+)/g)].map(([, name]) => name);

function definitions(lines: string[]): Map<string, string | undefined> {
  return new Map(
    lines.map((line) => DEFINITION.exec(line)).filter((found) => !!found).map(([, name, list]) => [name, list]),
  );
}

export const hook = nudge({
  purpose: "Says so when the docs name code that the session has removed or changed.",
  on: { Stop: ["*"] },
  async judge(call) {
    const changes = await changesFor(call, CAUSE);
    const code = changes.filter(({ name }) => isCode(name) && !isTest(name));
    const now = definitions(code.flatMap(({ after }) => linesOf(after)));
    // A parameter added at the end leaves the documented calls as they are.
    const altered = [...definitions(code.flatMap(({ removed }) => removed))].filter(([name, list]) =>
      !now.has(name) ||
      (now.get(name) && parameterNames(list).some((each, index) => each !== parameterNames(now.get(name))[index]))
    ).map(([name]) => name);
    const deleted = code.filter(({ name, after }) => after === undefined && name.includes("/")).map(({ name }) => name);
    const words = [...deleted, ...altered].slice(0, MAX_NAMES);
    if (!words.length) return;
    const { mentions, topOf } = await import("../../lib/nudges/session_diff.ts");
    const top = topOf(code[0]);
    const hits = mentions(top, words, PAGES).filter(({ file }) =>
      !EXEMPT.test(file) && !`/${file}`.includes(`/${LAYOUT.code}/`) && !changes.some(({ name }) => name === file)
    );
    for (const word of words) {
      const isPath = deleted.includes(word);
      const named = isPath
        ? undefined
        : new RegExp(now.has(word) ? `\\b${word}\\([^)]` : `\`(?:[\\w.]+\\.)?${word}[\`(]|\\b${word}\\(`);
      const hit = hits.find(({ line }) => named ? named.test(line) : line.includes(word));
      if (!hit) continue;
      const others = isPath
        ? []
        : mentions(top, [word], ["."]).filter(({ file }) => isCode(file) && !code.some(({ name }) => name === file));
      if (definitions(others.map(({ line }) => line.trim())).has(word)) continue;
      return nudgeOnce(
        call,
        CAUSE,
        `${call.show(join(top, hit.file))} names ${word}, which this session has ${
          now.has(word) ? "given other parameters" : "removed or renamed"
        }. Bring the page up to date.`,
      );
    }
  },
});

runIfMain(import.meta, hook);
