/** Holds an open arbeitsplan run to its bounds. It goes by its own ledger, and trusts no skill to keep one. */
import { ask, type Call, compliance, deny, runIfMain, type Verdict } from "#kit/hook.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { basename } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import {
  agentOf,
  below,
  lineageOf,
  noteStart,
  noteStop,
  pluginOf,
  signatureOf,
  targetOf,
} from "../../lib/run/dispatch.ts";
import { entries, entryOf, logDelegation, taking, units } from "../../lib/run/ledger.ts";
import { readScope, type RunScope, SCOPE_FILE, untimedLapse } from "../../lib/run/scope.ts";
import { judgeChanges, judgeReads } from "../../lib/run/writes.ts";

const MAX_DEPTH = 2;
const DISPATCHERS = ["Agent", "Task", "Skill", "Workflow"];
/** These steer the run, and must work when nothing is left of its budget. */
const OWN_SKILLS = /^(?:arbeitsplan:)?arbeitsplan-(?:run|status|land)$/;
const VERBS = ["open", "next", "land", "abort"];
const END_IT = "Land what is accepted or abort the run; the arbeitsplan-status skill shows how.";
const WAY_OUT = "The user can also start Claude Code with ARBEITSPLAN_DISABLE_GUARD=1.";

const isDispatch = (call: Call): boolean =>
  DISPATCHERS.includes(call.tool) && !(call.tool === "Skill" && OWN_SKILLS.test(targetOf(call)));

function judgeDispatch(call: Call, scope: RunScope): Verdict | undefined {
  const by = call.payload.tool_use_id ?? `unnamed-${Math.random()}`;
  const signature = signatureOf(call, scope);
  const earlier = entryOf(scope, "dispatch", signature);
  if (earlier?.by === by) return;
  const target = printable(excerpt(targetOf(call), 100));
  const lineage = lineageOf(call, scope);
  const { chain, depth, parent } = lineage;
  const [source, plugin] = [chain.at(-1)!, pluginOf(target, chain)];
  const delegates = plugin !== source;
  if (delegates && chain.includes(plugin)) {
    return deny(`${target} would close a cycle: ${[...chain, plugin].join(" → ")}`, "Return your result instead.");
  }
  if (depth > MAX_DEPTH && (delegates || agentOf(call))) {
    return deny(`${target} would run at depth ${depth}, and the cap is ${MAX_DEPTH}`, "Do the work yourself.");
  }
  const repeated = `This dispatch of ${target} was made already in this phase`;
  if (earlier) return deny(repeated, "Use its result, or ask for something else.");
  const spent = `Run ${scope.runId} has spent its budget of ${scope.dispatches} dispatches`;
  if (entries(scope, "budget").filter((unit) => unit.by !== by).length >= scope.dispatches) return deny(spent, END_IT);

  const delegation = delegates ? { id: signature.slice(0, 12), parent, depth, source, target: plugin } : undefined;
  const entry = {
    by,
    phase: scope.phase,
    session: call.payload.session_id,
    target,
    lineage: below({ ...lineage, parent: delegation?.id ?? parent }, target),
    delegation,
  };
  const first = taking(scope, "dispatch", [signature], entry, repeated);
  // A workflow is paid for agent by agent, as they start.
  const payment = call.tool === "Workflow" ? [] : [taking(scope, "budget", units(scope), entry, spent)];
  const log = (): void => delegation && first.made() ? logDelegation(scope, delegation, "in_progress") : undefined;
  return { effects: [first, ...payment, { run: log }] };
}

function judgeSteering(call: Call, isLate: boolean): Verdict | undefined {
  const verb = call.shell.runs.flatMap(({ path, args }) => {
    const isOurs = /^arbeitsplan(?:\.[jt]s)?$/.test(basename(path));
    return isOurs || (basename(path) === "riegel" && args[0] === "arbeitsplan") ? args : [];
  }).find((word) => VERBS.includes(word));
  if (verb && agentOf(call)) return deny(`arbeitsplan ${verb} is for the main conversation`, "Report to it instead.");
  if (verb === "abort" && !isLate) {
    return ask("arbeitsplan abort ends the run and lifts its bounds", "The user decides.");
  }
}

function judgeCall(call: Call, scope: RunScope): Verdict[] {
  const agent = agentOf(call);
  const isLate = Date.now() > scope.deadline;
  const late = deny(`Run ${scope.runId} is past its wall-clock limit`, agent ? "Stop, and report." : END_IT);
  if (Date.now() > scope.lapses) {
    // The run has most likely crashed. It still binds the sessions that made it, and nobody else.
    const tookPart = (): boolean => entries(scope, "budget").some(({ session }) => session === call.payload.session_id);
    return (isDispatch(call) || (agent && call.changes.length > 0)) && tookPart() ? [late] : [];
  }
  if (agent && entryOf(scope, "agents", agent)?.overBudget) {
    return [deny(`This agent started after run ${scope.runId} had spent its budget`, "Stop, and report.")];
  }
  if (isLate && (isDispatch(call) || (agent && call.kind !== "read"))) return [late];
  const verdicts = isDispatch(call)
    ? [judgeDispatch(call, scope)]
    : [judgeSteering(call, isLate), judgeReads(call, scope), ...judgeChanges(call, scope)];
  return verdicts.filter((verdict) => verdict !== undefined);
}

export const hook = compliance({
  purpose: "Holds an open arbeitsplan run to its budget, time, depth and write scope.",
  on: {
    PreToolUse: ["shell", "write", "read", ...DISPATCHERS],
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
      const agent = agentOf(call);
      if (!agent || Date.now() > scope.lapses) return;
      const run = (): void => call.event === "SubagentStart" ? noteStart(call, scope, agent) : noteStop(scope, agent);
      return { effects: [{ run }] };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!acts() || Date.now() > untimedLapse(root)) return;
      return deny(`The open run's bounds are unknown (${messageOf(error)})`, `${END_IT} ${WAY_OUT}`);
    }
  },
});

runIfMain(import.meta, hook);
