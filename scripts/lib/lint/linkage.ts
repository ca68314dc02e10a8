/** How plugins refer to each other, and whether anything stands behind it. */
import { unknownName } from "#kit/util/did_you_mean.ts";
import { basename } from "#kit/util/path.ts";
import { idsOf } from "./ids.ts";
import type { Plugin, ReportFinding } from "./plugins.ts";

export interface Link {
  file: string;
  line: number;
  id: string;
  kind: "ordering" | "dispatch" | "optional" | "prose";
}

const SCRIPT = /\.(?:[cm]?[jt]s|py|sh|bash|rb)$/;
const NOT_LIVE =
  /(?:^|[/_.-])(?:(?:self)?tests?|fixtures?|examples?|evals?|spec)(?:[/_.-]|$)|^lib\/(?:kit\.js|packages\/)/i;
const ID = /(?<![\w.:@$-])(?<!\w\/)(?<!run )([a-z][\w-]*):([a-z][\w-]*[a-z\d](?::[a-z][\w-]*)?)(?![\w:*<${/-]|\.\w)/g;
const DISPATCH =
  /\b(?:agent_?type|subagent_type|skill|agent)\b\W{0,5}$|\b(?:start|dispatch|invoke|launch|spawn|call|run|use|delegate to)\b[^.]{0,30}$/i;
const NOT_MEANT =
  /\b(?:e\.g|examples?|such as|typos?|misspel|wrong|never|not|former|renamed|deprecated|legacy|old)\b|deny|reject|forbid|block|invalid/i;

function kindOf(line: string, at: number): Link["kind"] {
  if (/\b(?:optional(?:ly)?|if\b.{0,60}\b(?:installed|available|present|enabled))\b/i.test(line)) return "optional";
  if (/\b(?:must|requires?|only|always)\b[^.]*\b(?:before|after|first)\b|\bprerequisite/i.test(line)) return "ordering";
  return DISPATCH.test(line.slice(0, at)) ? "dispatch" : "prose";
}

/** Each mention of one of these plugins' ids. `isMeant` is false in examples and lists of what is wrong. */
function mentionsIn(plugin: Plugin, all: Plugin[]): (Link & { owner: Plugin; isMeant: boolean })[] {
  const files = [
    ...plugin.definitions,
    "README.md",
    ...plugin.files.filter((file) => SCRIPT.test(file) && !NOT_LIVE.test(file)),
  ];
  return files.flatMap((file) => {
    const lines = plugin.text(file).split("\n");
    let isFenced = false;
    return lines.flatMap((text, index) => {
      if (/^\s*```/.test(text)) isFenced = !isFenced;
      return [...text.matchAll(ID)].flatMap(({ 0: id, 1: name, index: at }) => {
        const owner = all.find((each) => each.name === name);
        const kind = kindOf(text, at);
        const isWrittenAsId = SCRIPT.test(file) || isFenced
          ? /(?:agent_?type|subagent_type|skill)\W{1,5}$/i.test(text.slice(0, at)) || text[at - 1] === "/"
          : /[`/]/.test(text[at - 1]) || kind === "dispatch";
        const context = SCRIPT.test(file) ? lines.slice(Math.max(0, index - 2), index + 1).join(" ") : text;
        return owner
          ? [{ file, line: index + 1, id, kind, owner, isMeant: isWrittenAsId && !NOT_MEANT.test(context) }]
          : [];
      });
    });
  });
}

const nameIn = (id: string): string => id.slice(id.indexOf(":") + 1);

/** The living references to other plugins. */
export function linksOf(plugin: Plugin, all: Plugin[]): Link[] {
  return mentionsIn(plugin, all).filter(({ owner, id }) => owner !== plugin && idsOf(owner).has(nameIn(id))).map((
    { file, line, id, kind },
  ) => ({ file, line, id, kind }));
}

export function check(plugin: Plugin, report: ReportFinding, all: Plugin[]): void {
  const code = plugin.files.filter((file) => (SCRIPT.test(file) || file.endsWith(".json")) && !NOT_LIVE.test(file));
  for (const { file, line, id, kind, owner, isMeant } of mentionsIn(plugin, all)) {
    const exists = all.some((each) => each.name === owner.name && idsOf(each).has(nameIn(id)));
    if (!exists && isMeant) {
      report("dead-id", file, line, `${id}: ${unknownName("skill or agent", nameIn(id), [...idsOf(owner)])}`);
    }
    // To a reader of prose, a rule that code enforces looks just like one that nothing does.
    if (
      exists && kind === "ordering" && owner !== plugin && !code.some((each) => plugin.text(each).includes(owner.name))
    ) {
      report(
        "unenforced-order",
        file,
        line,
        `no script or beat of ${plugin.name} mentions ${owner.name}, so this order is only prose`,
        "warning",
      );
    }
  }
  const readers = [
    ...code,
    ...plugin.files.filter((file) => /\.(?:md|ya?ml)$/.test(file) && !/README|CHANGELOG/i.test(file)),
  ];
  for (const file of code.filter((each) => SCRIPT.test(each) && /^hooks\/[^/]+$|guard[^/]*$/.test(each))) {
    const stem = basename(file).replace(SCRIPT, "");
    // Riegel's build registers whatever lies in a tier's folder.
    const isRegistered = stem === "__init__" || /^hooks\/(?:compliance|nudge|telemetry)\/[^/]+\.ts$/.test(file);
    if (!isRegistered && !readers.some((other) => other !== file && plugin.text(other).includes(stem))) {
      report("unused-guard", file, 1, "no hook registers it, and no skill or script calls it", "warning");
    }
  }
}
