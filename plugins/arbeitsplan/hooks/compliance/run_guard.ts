/** Holds an open arbeitsplan run to its bounds. It goes by its own ledger, and trusts no skill to keep one. */
import { ask, type Call, compliance, deny, firstOf, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { basename } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { below, lineageOf, noteStart, noteStop, pluginOf, signatureOf, targetOf } from "../../lib/run/dispatch.ts";
import { entries, entryOf, logDelegation, taking, units } from "../../lib/run/ledger.ts";
import { isCallOf, readScope, type RunScope, SCOPE_FILE, untimedLapse } from "../../lib/run/scope.ts";
import { judgeChanges, judgeReads, TREE_RULES } from "../../lib/run/writes.ts";

const DISPATCH_CYCLE: Rule = {
  id: "dispatch-cycle",
  purpose: "Refuses a dispatch to a plugin that is already in the chain of delegations.",
  stops: [{ scenario: "cycle" }],
  passes: [{ scenario: "one plugin twice in turn" }],
};
const DISPATCH_DEPTH: Rule = {
  id: "dispatch-depth",
  purpose: "Refuses a delegation past the greatest depth.",
  stops: [{ scenario: "depth" }],
  passes: [{ scenario: "depth 2" }],
};
const REPEATED_DISPATCH: Rule = {
  id: "repeated-dispatch",
  purpose: "Refuses a dispatch that was made already in this phase.",
  stops: [{ scenario: "repeat" }],
  passes: [{ scenario: "one call judged twice" }],
};
const DISPATCH_BUDGET: Rule = {
  id: "dispatch-budget",
  purpose: "Refuses dispatches, and the calls of agents that start, once the run's budget is spent.",
  stops: [{ scenario: "budget" }, { scenario: "an agent past the budget" }],
  passes: [{ scenario: "status with no budget" }],
};
const EARLY_DELEGATE: Rule = {
  id: "early-delegate",
  purpose: "Refuses a delegate's skill until the run has reached its beat.",
  stops: [{ scenario: "a delegate before its beat" }],
  passes: [{ scenario: "another skill than the delegate" }],
};
const WALL_CLOCK: Rule = {
  id: "wall-clock",
  purpose: "Refuses dispatches and agents' work past the run's time limit.",
  stops: [{ scenario: "clock" }],
  passes: [{ scenario: "a crashed run" }],
};
const AGENT_STEERS_RUN: Rule = {
  id: "agent-steers-run",
  purpose: "Refuses a subagent's open, next, land or abort.",
  stops: [{ scenario: "a candidate landing" }],
  passes: ["node /p/scripts/arbeitsplan.js next"],
};
const ABORT_RUN: Rule = {
  id: "abort-run",
  purpose: "Asks before a run is aborted within its time.",
  stops: ["harness/riegel arbeitsplan abort"],
  passes: [{ scenario: "aborting a broken run" }],
};
const UNKNOWN_BOUNDS: Rule = {
  id: "unknown-bounds",
  purpose: "Refuses writes and dispatches while the open run's scope cannot be read.",
  stops: [{ scenario: "a broken scope" }],
  passes: [{ scenario: "aborting a broken run" }],
};

const MAX_DEPTH = 2;
/** These steer the run, and must work when nothing is left of its budget. */
const OWN_SKILLS = /^(?:arbeitsplan:)?arbeitsplan-(?:run|status|land)$/;
const VERBS = ["open", "next", "land", "abort"];
const END_IT = "Land what is accepted or abort the run; the arbeitsplan-status skill shows how.";

const isDispatch = ({ dispatch }: Call): boolean =>
  !!dispatch && !(dispatch.kind === "skill" && OWN_SKILLS.test(targetOf(dispatch)));

function judgeDispatch(call: Call, scope: RunScope): Verdict | undefined {
  const by = call.id ?? `unnamed-${Math.random()}`;
  const dispatch = call.dispatch!;
  const signature = signatureOf(dispatch, scope);
  const earlier = entryOf(scope, "dispatch", signature);
  if (earlier?.by === by) return;
  const target = printable(excerpt(targetOf(dispatch), 100));
  const lineage = lineageOf(call, scope);
  const { chain, depth, parent } = lineage;
  const [source, plugin] = [chain.at(-1)!, pluginOf(target, chain)];
  const delegates = plugin !== source;
  const repeated = `This dispatch of ${target} was made already in this phase`;
  const spent = `Run ${scope.runId} has spent its budget of ${scope.dispatches} dispatches`;
  const isSpent = entries(scope, "budget").filter((unit) => unit.by !== by).length >= scope.dispatches;
  const held = scope.heldSkills?.find(({ skill }) => dispatch.kind === "skill" && isCallOf(skill, target));
  const objection = firstOf([
    held &&
    deny(`${target} waits for ${held.until} in run ${scope.runId}`, "Call it when the run lists it.", EARLY_DELEGATE),
    delegates && chain.includes(plugin) &&
    deny(
      `${target} would close a cycle: ${[...chain, plugin].join(" → ")}`,
      "Return your result instead.",
      DISPATCH_CYCLE,
    ),
    depth > MAX_DEPTH && (delegates || !!call.agentId) &&
    deny(`${target} would run at depth ${depth}, and the cap is ${MAX_DEPTH}`, "Do the work yourself.", DISPATCH_DEPTH),
    earlier && deny(repeated, "Use its result, or ask for something else.", REPEATED_DISPATCH),
    isSpent && deny(spent, END_IT, DISPATCH_BUDGET),
  ]);

  const delegation = delegates ? { id: signature.slice(0, 12), parent, depth, source, target: plugin } : undefined;
  const entry = {
    by,
    phase: scope.phase,
    session: call.session,
    target,
    lineage: below({ ...lineage, parent: delegation?.id ?? parent }, target),
    delegation,
  };
  const first = taking(scope, "dispatch", [signature], entry, repeated);
  // A workflow is paid for agent by agent, as they start.
  const payment = dispatch.kind === "workflow" || isSpent ? [] : [taking(scope, "budget", units(scope), entry, spent)];
  const log = (): void => delegation && first.made() ? logDelegation(scope, delegation, "in_progress") : undefined;
  // A denial carries out no effect. Where a rule is tuned down, the dispatch goes ahead and is counted.
  return { ...objection, effects: [...earlier ? [] : [first], ...payment, { run: log }] };
}

function judgeSteering(call: Call, isLate: boolean): Verdict | undefined {
  const verb = call.shell.runs.flatMap(({ path, args }) => {
    const isOurs = /^arbeitsplan(?:\.[jt]s)?$/.test(basename(path));
    return isOurs || (basename(path) === "riegel" && args[0] === "arbeitsplan") ? args : [];
  }).find((word) => VERBS.includes(word));
  if (verb && call.agentId) {
    return deny(`arbeitsplan ${verb} is for the main conversation`, "Report to it instead.", AGENT_STEERS_RUN);
  }
  if (verb === "abort" && !isLate) {
    return ask("arbeitsplan abort ends the run and lifts its bounds", "The user decides.", ABORT_RUN);
  }
}

function judgeCall(call: Call, scope: RunScope): Verdict[] {
  const agent = call.agentId;
  const isLate = Date.now() > scope.deadline;
  const late = deny(
    `Run ${scope.runId} is past its wall-clock limit`,
    agent ? "Stop, and report." : END_IT,
    WALL_CLOCK,
  );
  if (Date.now() > scope.lapses) {
    // The run has most likely crashed. It still binds the sessions that made it, and nobody else.
    const tookPart = (): boolean => entries(scope, "budget").some(({ session }) => session === call.session);
    return (isDispatch(call) || (agent && call.changes.length > 0)) && tookPart() ? [late] : [];
  }
  const stop = firstOf([
    !!agent && !!entryOf(scope, "agents", agent)?.overBudget &&
    deny(`This agent started after run ${scope.runId} had spent its budget`, "Stop, and report.", DISPATCH_BUDGET),
    isLate && (isDispatch(call) || (!!agent && call.kind !== "read")) && late,
  ]);
  const verdicts =
    (isDispatch(call)
      ? [judgeDispatch(call, scope)]
      : [judgeSteering(call, isLate), judgeReads(call, scope), ...judgeChanges(call, scope)])
      .filter((verdict) => verdict !== undefined);
  return stop ? [firstOf([stop, ...verdicts])!] : verdicts;
}

export const hook = compliance({
  purpose: "Holds an open arbeitsplan run to its budget, time, depth and write scope.",
  rules: [
    DISPATCH_CYCLE,
    DISPATCH_DEPTH,
    REPEATED_DISPATCH,
    DISPATCH_BUDGET,
    EARLY_DELEGATE,
    WALL_CLOCK,
    AGENT_STEERS_RUN,
    ABORT_RUN,
    UNKNOWN_BOUNDS,
    ...TREE_RULES,
  ],
  on: {
    PreToolUse: ["shell", "write", "read", "agent", "skill", "workflow"],
    SubagentStart: ["*"],
    SubagentStop: ["*"],
  },
  liveWhen: [SCOPE_FILE],
  judge(call) {
    const root = call.holderOf(SCOPE_FILE);
    if (!root) return;
    const acts = (): boolean => isDispatch(call) || call.changes.length > 0;
    if (call.env.ARBEITSPLAN_DISABLE_GUARD === "1") {
      const fields = { hook: "run_guard", note: "ARBEITSPLAN_DISABLE_GUARD=1" };
      return acts() ? { effects: [{ run: () => call.trace("gate_env_override", fields) }] } : undefined;
    }
    try {
      const scope = readScope(root);
      if (!scope) return;
      if (call.event === "PreToolUse") return judgeCall(call, scope);
      const agent = call.agentId;
      if (!agent || Date.now() > scope.lapses) return;
      const run = (): void => call.event === "SubagentStart" ? noteStart(call, scope, agent) : noteStop(scope, agent);
      return { effects: [{ run }] };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!acts() || Date.now() > untimedLapse(root)) return;
      return deny(
        `The open run's bounds are unknown (${messageOf(error)})`,
        `${END_IT} The user can also start ${call.host.title} with ARBEITSPLAN_DISABLE_GUARD=1.`,
        UNKNOWN_BOUNDS,
      );
    }
  },
});

runIfMain(import.meta, hook);
