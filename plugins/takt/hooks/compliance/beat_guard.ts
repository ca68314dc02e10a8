/** Denies what a beat of `.claude/takt.local.md` gates, until the beat's `require` is there and counts. */
import { type Call, compliance, deny, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { once } from "#kit/util/lazy.ts";
import { join } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { obstacleAt } from "../../lib/call_order.ts";
import { DECLARATION } from "../../lib/declaration.ts";
import { declarationsFor, type FoundDeclaration, isDisabled, scriptLine, treeOf } from "../../lib/find_declarations.ts";
import { obstacle, remedy } from "../../lib/markers.ts";
import { gatedIn } from "../../lib/matching.ts";

const UNMET_BEAT: Rule = {
  id: "unmet-beat",
  purpose: "Refuses what a beat gates until its requirement is there and counts.",
  stops: [{ scenario: "a gated write" }, "npm publish"],
  passes: [{ scenario: "this run's marker" }],
};
const BROKEN_DECLARATION: Rule = {
  id: "broken-declaration",
  purpose: "Allows only reading and mending while the declaration cannot be read.",
  stops: [{ scenario: "broken JSON" }],
  passes: [{ scenario: "mending" }, { scenario: "looking while broken" }],
};

const STARTERS = ["node", "npx", "tsx"];

function onlyLooks({ shell, changes }: Call): boolean {
  const isOurs = (word: string): boolean => /(?:^|\/)(?:takt|validate_beats)(?:\.[jt]s)?$/.test(word);
  return changes.length === 0 &&
    shell.runs.every(({ effect, program, args }) =>
      effect === "none" || isOurs(program) || ([...STARTERS, "riegel"].includes(program) && args.some(isOurs))
    );
}

/** Nobody knows what a broken declaration gates. Reading stays possible, and so does mending it. */
function whileBroken(call: Call, { root, problem }: FoundDeclaration): Verdict[] {
  const mends = call.kind === "write" && call.changes.every(({ path }) => path === join(root, DECLARATION));
  const acts = call.kind === "shell"
    ? !onlyLooks(call)
    : call.kind === "write" || call.kind === "mcp" || !!call.dispatch;
  if (mends || !acts) return [];
  const instead = "Until it is mended, only reading passes. Mend that line with a file tool, or the user can start " +
    `${call.host.title} with TAKT_DISABLE_GUARD=1.`;
  return [deny(problem!, instead, BROKEN_DECLARATION)];
}

function judgeDeclared(call: Call, declared: FoundDeclaration): Verdict[] {
  const { declaration } = declared;
  if (!declaration) return whileBroken(call, declared);
  return declaration.beats.flatMap((beat) => {
    const tree = treeOf(declared, call.cwd);
    const standing = once(() => obstacle(declaration, beat, tree));
    const { what, why } = gatedIn(call, declared, declaration, beat)
      .map(({ what, at }) => ({ what, why: obstacleAt(call, declaration, beat, tree, at, standing) })).find(({ why }) =>
        why
      ) ?? {};
    if (!why) return [];
    const reason = excerpt(beat.reason, 400).replace(/[^.!?]$/, "$&.");
    const instead = remedy(declaration, beat, scriptLine(call, import.meta, "takt", "mark", beat.require), call);
    const late = call.event === "PostToolUse" ? "Do not follow this skill yet." : "";
    return deny(
      printable(`${what} waits for the beat "${beat.id}": ${why}`),
      printable([reason, late, instead].filter(Boolean).join(" ")),
      UNMET_BEAT,
    );
  });
}

export const hook = compliance({
  purpose: "Denies a write, a command or a dispatch until what its beat requires is there.",
  rules: [UNMET_BEAT, BROKEN_DECLARATION],
  // Which plugin a bare skill name belongs to is told only once the skill has loaded.
  on: { PreToolUse: ["*"], UserPromptExpansion: ["*"], PostToolUse: ["skill"] },
  liveWhen: [DECLARATION],
  needsEnd: ({ dispatch }) => !dispatch?.name?.includes(":"),
  judge(call) {
    if (isDisabled(call)) return;
    if (call.event === "PostToolUse" && call.dispatch?.name?.includes(":")) return;
    return declarationsFor(call).flatMap((declared) => judgeDeclared(call, declared));
  },
});

runIfMain(import.meta, hook);
