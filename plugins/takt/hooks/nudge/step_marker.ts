/**
 * Writes a step's marker when the step has ended and its evidence is there.
 * An agent ends when it stops, and a command when it succeeds. The host tells only when a skill has loaded, so a
 * skill ends with the first call after which its evidence is there.
 */
import { renameSync } from "node:fs";
import { entriesOf, exists, removeFile } from "#kit/fs/files.ts";
import { type Call, nudge, runIfMain, type Verdict, warn } from "#kit/hook.ts";
import { join } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { DECLARATION, type Declaration, type Step } from "../../lib/declaration.ts";
import { declarationsFor, type FoundDeclaration, isDisabled, treeOf } from "../../lib/find_declarations.ts";
import { ignoreTakt, writeMarker } from "../../lib/markers.ts";
import { commandAmong, matchesName } from "../../lib/matching.ts";
import { begin, readStart, shortfall, startFile, STARTS, sweepStarts } from "../../lib/open_steps.ts";

const effect = (run: () => void): Verdict => ({ effects: [{ run }] });

function judgeStep(call: Call, declared: FoundDeclaration, declaration: Declaration, step: Step): Verdict | undefined {
  const { event, dispatch, agentType } = call;
  const isSkill = dispatch?.kind === "skill";
  const fileOf = (owner: string): string => startFile(declaration, step, `${call.session} ${owner}`);
  const [ofSkill, ofAgent, ofCall] = ["skill", `agent ${call.agentId}`, `call ${call.id}`].map(fileOf);
  const start = (file: string, by: string): Verdict =>
    effect(() => begin(declaration, step, file, by, treeOf(declared, call.cwd)));
  const finish = (file: string, tell = false): Verdict | undefined => {
    const begun = readStart(file);
    if (!begun) return;
    const lack = shortfall(declaration, step, file, begun);
    if (lack) {
      return tell ? warn(printable(`${begun.by} has ended without earning ${step.marker}: ${lack}`), "") : undefined;
    }
    return effect(() => {
      writeMarker(declaration, step.place, { by: begun.by, tree: begun.tree });
      removeFile(file);
    });
  };
  const named = (name: string | undefined, asTyped = false): name is string =>
    !!name && matchesName(step.after, name, asTyped);
  const skill = dispatch?.fullName ?? dispatch?.name;

  if (event === "SubagentStart") return named(agentType) ? start(ofAgent, agentType) : undefined;
  if (event === "SubagentStop") return finish(ofAgent, true);
  if (event === "UserPromptExpansion") return named(skill) ? start(ofSkill, skill) : undefined;
  if (event === "PreToolUse") {
    // A forked skill has done its work before PostToolUse, so the evidence is noted now.
    const by = isSkill ? named(skill, true) && skill : commandAmong(step.commands, call);
    return by ? start(ofCall, by) : undefined;
  }
  if (event === "PostToolUse" && exists(ofCall)) {
    if (!isSkill) return finish(ofCall, true);
    // The bare name has turned out to be another plugin's skill.
    if (!named(skill, !dispatch?.fullName)) return effect(() => removeFile(ofCall));
    return finish(ofCall) ?? effect(() => renameSync(ofCall, ofSkill));
  }
  // A wildcard such as `design:*` cannot be matched before the host has told the full name.
  if (event === "PostToolUse" && isSkill && named(skill)) return start(ofSkill, skill);
  return finish(ofSkill);
}

function judgeDeclared(call: Call, declared: FoundDeclaration): (Verdict | undefined)[] {
  const { root, declaration, problem } = declared;
  const unignored = exists(join(root, ".takt")) && !exists(join(root, ".takt/.gitignore"));
  const upkeep = unignored ? effect(() => ignoreTakt(root)) : undefined;
  if (call.event === "SessionStart") return [upkeep, effect(() => sweepStarts(root)), { notice: problem }];
  return [upkeep, ...declaration?.steps.map((step) => judgeStep(call, declared, declaration, step)) ?? []];
}

export const hook = nudge({
  purpose: "Writes a takt step's marker when the step has ended and its evidence is there.",
  on: {
    SessionStart: ["*"],
    UserPromptExpansion: ["*"],
    PreToolUse: ["skill", "shell"],
    PostToolUse: ["*"],
    PostToolUseFailure: ["shell"],
    SubagentStart: ["*"],
    SubagentStop: ["*"],
  },
  liveWhen: [DECLARATION],
  // It is asked after this call's own start has been noted.
  needsEnd: (call) =>
    call.dispatch?.kind === "skill" ||
    declarationsFor(call).some(({ root }) => entriesOf(join(root, STARTS)).length > 0),
  judge(call) {
    const note = "TAKT_DISABLE_GUARD=1";
    const wayOut = call.event === "SessionStart" && isDisabled(call)
      ? effect(() => call.trace("gate_env_override", { hook: "beat_guard", note }))
      : undefined;
    return [wayOut, ...declarationsFor(call).flatMap((declared) => judgeDeclared(call, declared))].filter((each) =>
      each !== undefined
    );
  },
});

runIfMain(import.meta, hook);
