/** Guards what beat_guard's verdicts rest on: the declaration, steps' markers and `FAILED-*` files. */
import { isKnown } from "#kit/activity.ts";
import { exists, peek } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { gitCalls } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import type { PathSet } from "#kit/globs/path_patterns.ts";
import { ask, type Call, compliance, deny, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import { type Change, changesIn, sweptBy } from "../../lib/changes.ts";
import { DECLARATION, type Declaration, parseDeclaration, stepOf } from "../../lib/declaration.ts";
import { failureFolders, isEvidence, isFailure } from "../../lib/evidence.ts";
import { declarationsFor, type FoundDeclaration, isDisabled } from "../../lib/find_declarations.ts";
import { loosening } from "../../lib/loosening.ts";
import { howToEarn } from "../../lib/markers.ts";
import { STARTS } from "../../lib/open_steps.ts";

const LOOSEN_DECLARATION: Rule = {
  id: "loosen-declaration",
  purpose: "Refuses to loosen, break or remove the declaration.",
  stops: [{ scenario: "dropping a beat" }, "rm -r .claude"],
  passes: [{ scenario: "adding a beat" }],
};
const FORGE_MARKER: Rule = {
  id: "forge-marker",
  purpose: "Refuses to write a marker that a step must earn, or to remove the failure that voids one.",
  stops: ["touch .takt/reviewed"],
  passes: ["touch .takt/tested"],
};
const SWITCH_TAKT_OFF: Rule = {
  id: "switch-takt-off",
  purpose: "Refuses a settings change that switches takt off.",
  stops: ['echo \'{"env":{"TAKT_DISABLE_GUARD":"1"}}\' > .claude/settings.local.json'],
  passes: ["echo '{}' > .claude/settings.local.json"],
};

const SWITCHES = [/"TAKT_DISABLE_GUARD"/, /"RIEGEL_DISABLE"/];
const ONLY_ADD = "You may add beats. Tell the user what else you would change there, and why.";

/** The whole file after the change, where that can be known. */
function resultOf(change: Change, file: string): string | undefined {
  const whole = change.replaces && realPath(change.path) === realPath(file) ? change.content : undefined;
  const text = change.result ? change.result() : whole;
  return text !== undefined && isKnown(text) ? text : undefined;
}

function judgeDeclaration(change: Change, file: string, declared: FoundDeclaration, call: Call): Verdict | undefined {
  if ((change.metadata && change.by !== "touch") || !touchedPath(change, { base: file }, call)) return;
  // Another work tree's copy matters only where it would newly take this one's place.
  if (file !== join(declared.root, DECLARATION) && (change.kind === "delete" || change.tree || change.pick)) return;
  if (change.kind === "delete") {
    return deny(`${change.by} would remove ${DECLARATION}, and every beat`, ONLY_ADD, LOOSEN_DECLARATION);
  }
  if (change.metadata && exists(file)) return;
  // Restoring a whole folder leaves an untracked or unchanged declaration as it is.
  const restores = change.by === "git" && change.path !== file;
  if (restores && git(declared.root, ["diff", "--quiet", "HEAD", "--", DECLARATION]) !== undefined) return;
  const text = resultOf(change, file);
  if (text === undefined) {
    const instead = "Leave that file out, or use a file tool with the exact text, so that it can be checked.";
    return deny(
      `${change.by} would change ${DECLARATION} in a way that cannot be foreseen`,
      instead,
      LOOSEN_DECLARATION,
    );
  }
  let next: Declaration;
  try {
    next = parseDeclaration(text, declared.root);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return deny(
      `This would leave the declaration broken: ${error.message}`,
      "Correct that and try again.",
      LOOSEN_DECLARATION,
    );
  }
  if (!declared.declaration) {
    return ask(
      `${DECLARATION} is broken, so this repair cannot be compared with it`,
      "Check that it keeps every beat.",
      LOOSEN_DECLARATION,
    );
  }
  const how = loosening(declared.declaration, next);
  if (how) return deny(`This change to ${DECLARATION} would ${how}`, ONLY_ADD, LOOSEN_DECLARATION);
}

function judgeMarkers(change: Change, declaration: Declaration, call: Call): Verdict | undefined {
  const { root, steps, beats } = declaration;
  const hits = (place: PathSet): string | undefined => touchedPath(change, place, call);
  const places = [...beats, ...steps].map(({ place }) => place);
  if (change.kind === "delete") {
    // Taking a marker away opens nothing, so a FAILED-* file may go together with it.
    const failure = places.filter((base) => exists(base) && !hits({ base }))
      .flatMap((place) => failureFolders(place, stepOf(declaration, place), root))
      .map((base) => hits({ base, matches: (path) => !path.includes("/") && isFailure(path) })).find(Boolean);
    const instead = "Run the step again: a marker that is newer counts.";
    return failure
      ? deny(`${change.by} would remove ${call.show(failure)}, which voids a marker`, instead, FORGE_MARKER)
      : undefined;
  }
  // A sweep over many files forges no marker.
  if (change.pick || (change.by === "git" && change.tree)) return;
  if (change.metadata && change.by !== "touch" && !places.includes(change.path)) return;
  if (hits({ base: join(root, STARTS) })) {
    return deny(
      `${change.by} would write in ${STARTS}, where takt notes the steps that have begun`,
      "Leave it alone.",
      FORGE_MARKER,
    );
  }
  for (const step of steps) {
    const instead = howToEarn(step);
    const hit = hits({ base: step.place });
    if (hit) {
      return deny(
        `${change.by} would write ${call.show(hit)}, a marker that only its step earns`,
        instead,
        FORGE_MARKER,
      );
    }
    if (change.by === "touch" && exists(change.path) && isEvidence(step, relative(root, change.path))) {
      return deny(`touch would make the old evidence ${call.show(change.path)} look new`, instead, FORGE_MARKER);
    }
  }
}

function judgeSwitches(change: Change, call: Call): Verdict | undefined {
  if (!call.host.offSwitches.isProjectFile(change.path) || change.kind !== "write") return;
  const [before, after] = [peek(change.path) ?? "", resultOf(change, change.path) ?? change.content ?? ""];
  if ([...SWITCHES, ...call.host.offSwitches.inText].some((pattern) => pattern.test(after) && !pattern.test(before))) {
    return deny(
      `This change to ${call.show(change.path)} would switch takt off`,
      "Leave that to the user.",
      SWITCH_TAKT_OFF,
    );
  }
}

function judgeDeclared(call: Call, declared: FoundDeclaration): (Verdict | undefined)[] {
  const { root, trees, declaration } = declared;
  const verb = sweptBy(call, join(root, DECLARATION));
  const instead = `Name the paths that you mean, or have git track it first: git add -f ${DECLARATION}`;
  return [
    verb ? deny(`git ${verb} would take ${DECLARATION} away, and every beat`, instead, LOOSEN_DECLARATION) : undefined,
    ...changesIn(call, trees).flatMap((change) => [
      ...trees.filter((tree) => tree === root || isInside(change.path, tree))
        .map((tree) => judgeDeclaration(change, join(tree, DECLARATION), declared, call)),
      declaration && judgeMarkers(change, declaration, call),
    ]),
  ];
}

export const hook = compliance({
  purpose: "Refuses to loosen a takt declaration, or to write a marker that a step must earn.",
  rules: [LOOSEN_DECLARATION, FORGE_MARKER, SWITCH_TAKT_OFF],
  on: { PreToolUse: ["shell", "write"] },
  liveWhen: [DECLARATION],
  judge(call) {
    if (isDisabled(call) || (call.changes.length === 0 && gitCalls(call.shell).length === 0)) return;
    return [
      ...call.changes.map((change) => judgeSwitches(change, call)),
      ...declarationsFor(call).flatMap((declared) => judgeDeclared(call, declared)),
    ].filter((verdict) => verdict !== undefined);
  },
});

runIfMain(import.meta, hook);
