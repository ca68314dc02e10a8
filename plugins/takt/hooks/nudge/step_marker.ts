/**
 * Writes a step's marker when the step has ended and its evidence is there.
 * An agent ends when it stops, and a command when its own exit status is 0. The host tells only when a skill has loaded,
 * so a skill ends with the first call after which its evidence is there, or without a file when the turn ends.
 */
import { renameSync } from "node:fs";
import { riegelVerb } from "#kit/engine/riegel_calls.ts";
import { lackOfRun, wholeTree } from "#kit/evidence/ask_runs.ts";
import { LEDGER } from "#kit/evidence/ledger.ts";
import { folderOf, resultOf, runEffects, runsAmong, unseenBy } from "#kit/evidence/record_runs.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { entriesOf, exists, removeFile } from "#kit/fs/files.ts";
import { type Call, nudge, runIfMain, type Verdict, warn } from "#kit/hook.ts";
import { join } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { DECLARATION, type Declaration, type Step } from "../../lib/declaration.ts";
import { declarationsFor, type FoundDeclaration, isDisabled, treeOf } from "../../lib/find_declarations.ts";
import { Inputs } from "../../lib/freshness.ts";
import { howToEarn, ignoreTakt, removeMarker, writeMarker } from "../../lib/markers.ts";
import { matchesName } from "../../lib/matching.ts";
import { begin, readStart, shortfall, startFile, STARTS, sweepStarts } from "../../lib/open_steps.ts";

const effect = (run: () => void): Verdict => ({ effects: [{ run }] });

/** What a shell call that has ended says of a step's command: why it has not earned the marker, or what it has not seen. */
function commandEnd(
  call: Call,
  declared: FoundDeclaration,
  step: Step,
): { lack?: string; hasFailed?: boolean; unseen?: string[] } {
  const runs = runsAmong(call, step.commands).filter((run) => isInside(folderOf(run), treeOf(declared, call.cwd)));
  const passed = runs.findLast((run) => resultOf(call, run) === "passed");
  if (passed) return { unseen: unseenBy(call, passed) };
  if (runs.some((run) => resultOf(call, run) === "failed")) return { lack: "it has failed", hasFailed: true };
  const top = call.project.repository?.top;
  // `verify` and `run` start commands themselves, and write to the ledger how they ended.
  if (top && (!runs.length || runs.some(({ parent }) => parent && riegelVerb(parent)?.verb === "run"))) {
    return { lack: lackOfRun(call, step, { inputs: wholeTree(top) }) };
  }
  return { lack: "its own exit status is not known" };
}

function judgeStep(call: Call, declared: FoundDeclaration, declaration: Declaration, step: Step): Verdict | undefined {
  const { event, dispatch, agentType } = call;
  const isSkill = dispatch?.kind === "skill";
  const needsNoFile = step.evidence.kind === "success";
  const fileOf = (owner: string): string => startFile(declaration, step, `${call.session} ${owner}`);
  const [ofSkill, ofAgent, ofCall] = ["skill", `agent ${call.agentId}`, `call ${call.id}`].map(fileOf);
  const start = (file: string, by: string): Verdict =>
    effect(() => begin(declaration, step, file, by, treeOf(declared, call.cwd)));
  const finish = (file: string, tell = false, end: ReturnType<typeof commandEnd> = {}): Verdict | undefined => {
    const begun = readStart(file);
    if (!begun) return;
    const lack = end.lack ?? shortfall(declaration, step, file, begun);
    if (!lack) {
      return effect(() => {
        writeMarker(declaration, step.place, { by: begun.by, tree: begun.tree }, { unseen: end.unseen });
        removeFile(file);
      });
    }
    const said = tell
      ? warn(
        printable(`${begun.by} has ended without earning ${step.marker}: ${lack}`),
        printable(howToEarn(step, call)),
      )
      : undefined;
    const close = (): void => (removeFile(file), end.hasFailed ? removeMarker(step.place) : undefined);
    return file === ofCall && !isSkill ? { ...said, ...effect(close) } : said;
  };
  const answer = { lack: needsNoFile && !call.turnEnd.lastMessage?.trim() ? "it gave no answer" : undefined };
  const named = (name: string | undefined, asTyped = false): name is string =>
    !!name && matchesName(step.after, name, asTyped);
  const skill = dispatch?.fullName ?? dispatch?.name;

  if (event === "SubagentStart") return named(agentType) ? start(ofAgent, agentType) : undefined;
  if (event === "SubagentStop") return finish(ofAgent, true, answer);
  if (event === "Stop") return call.turnEnd.waitsFor === "agents" ? undefined : finish(ofSkill, false, answer);
  if (event === "UserPromptExpansion") return named(skill) ? start(ofSkill, skill) : undefined;
  if (event === "PreToolUse") {
    // A forked skill has done its work before PostToolUse, so the evidence is noted now.
    const verifies = needsNoFile && call.shell.runs.some((run) => riegelVerb(run)?.verb === "verify");
    const by = isSkill
      ? named(skill, true) && skill
      : step.commands.find((each) => verifies || runsAmong(call, [each]).length);
    return by ? start(ofCall, by) : undefined;
  }
  if (!isSkill && exists(ofCall)) {
    const tell = event === "PostToolUse" && runsAmong(call, step.commands).length > 0;
    return finish(ofCall, tell, commandEnd(call, declared, step));
  }
  if (event === "PostToolUse" && exists(ofCall)) {
    // The bare name has turned out to be another plugin's skill.
    if (!named(skill, !dispatch?.fullName)) return effect(() => removeFile(ofCall));
    return (needsNoFile ? undefined : finish(ofCall)) ?? effect(() => renameSync(ofCall, ofSkill));
  }
  // A wildcard such as `design:*` cannot be matched before the host has told the full name.
  if (event === "PostToolUse" && isSkill && named(skill)) return start(ofSkill, skill);
  return needsNoFile ? undefined : finish(ofSkill);
}

function judgeDeclared(call: Call, declared: FoundDeclaration): (Verdict | undefined)[] {
  const { root, declaration, problem } = declared;
  const unignored = exists(join(root, ".takt")) && !exists(join(root, ".takt/.gitignore"));
  const upkeep = unignored ? effect(() => ignoreTakt(root)) : undefined;
  if (call.event === "SessionStart") return [upkeep, effect(() => sweepStarts(root)), { notice: problem }];
  if (!declaration) return [upkeep];
  const { beats, steps } = declaration;
  // Before a call can change the inputs or their times, they are noted for what was made where no hook saw it.
  const unpinned = (call.event === "PreToolUse" ? beats : []).map((beat) =>
    new Inputs(declaration, beat, treeOf(declared, call.cwd))
  )
    .filter(({ needsPin }) => needsPin);
  return [
    upkeep,
    ...unpinned.map((inputs) => effect(() => inputs.pin())),
    ...steps.map((step) => judgeStep(call, declared, declaration, step)),
    call.tool ? { effects: runEffects(call, steps.flatMap(({ commands }) => commands)) } : undefined,
  ];
}

export const hook = nudge({
  purpose: "Writes a takt step's marker when the step has ended and its evidence is there.",
  on: {
    SessionStart: ["*"],
    UserPromptExpansion: ["*"],
    PreToolUse: ["skill", "shell", "write"],
    PostToolUse: ["*"],
    PostToolUseFailure: ["shell"],
    SubagentStart: ["*"],
    SubagentStop: ["*"],
    Stop: ["*"],
  },
  records: LEDGER,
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
