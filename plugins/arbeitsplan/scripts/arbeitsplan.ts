/** Takes a spec through its phases to a landed commit. Skills call it, so it prints JSON. */
import { command, type Context, runScriptIfMain } from "#kit/cli/command.ts";
import { readDocument } from "#kit/formats/json_documents.ts";
import { entriesOf, exists, removeFile, statOf } from "#kit/fs/files.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { join, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { delegatesOf, demandDelegates, owedDelegates } from "../lib/run/delegates.ts";
import { type Ending, endRun, land, passedOver, spendingOf } from "../lib/run/end.ts";
import { git } from "../lib/run/git.ts";
import { hideRunFiles, openRun, rootAround } from "../lib/run/open.ts";
import type { Means } from "../lib/run/patterns/behaviour.ts";
import { advance, unfinishedAgents } from "../lib/run/phases.ts";
import { isRunId, readScope, RUNS, type RunScope, SCOPE_FILE } from "../lib/run/scope.ts";
import { Halt, landable, loadRun, locked, phaseOf, type Run } from "../lib/run/state.ts";
import { faultsOf, strictly } from "../lib/spec/faults.ts";
import { invalid, readSpec } from "../lib/spec/spec.ts";

const MODELS = ["haiku", "sonnet", "opus"];
const MAX_FILES_SHOWN = 20;

type StepResult = Ending | Record<string, unknown>;

function meansOf({ env, cwd, flag, value, err }: Context): Means {
  const claude = value("claude") || "claude";
  const say = (line: string): void => err(`${printable(line)}\n`);
  return { env, hurries: flag("no-wait"), claude: claude.includes("/") ? resolve(cwd, claude) : claude, say };
}

function openOne(root: string): [Run, RunScope] {
  const scope = readScope(root);
  if (!scope) throw new Refusal("no run is open");
  const run = loadRun(root, scope.runId);
  if (!run) throw new Refusal(`${SCOPE_FILE} was not written by this script, which can only show or abort that run`);
  return [run, scope];
}

/** The open run, once the delegates that are due have been called. Without the guard, no call can be seen. */
function stepping(root: string, { env, values }: Context): [Run, RunScope] {
  const [run, scope] = openOne(root);
  if (env.ARBEITSPLAN_DISABLE_GUARD !== "1") demandDelegates(run, scope, values("without"));
  return [run, scope];
}

function standing(root: string): StepResult {
  const scope = readScope(root)!;
  const run = loadRun(root, scope.runId);
  const minutesLeft = Math.max(0, Math.ceil((scope.deadline - Date.now()) / 60_000));
  const bounds = { runId: scope.runId, phase: scope.phase, ...spendingOf(scope), minutesLeft };
  if (!run) return bounds;
  const phase = phaseOf(run);
  const model = MODELS.find((name) => name === phase?.modelTier);
  const accepted = landable(run).map(({ id }) => id);
  return {
    ...bounds,
    backend: run.spec.backend.kind,
    workFolder: run.workFolder,
    closed: run.closed,
    candidates: run.candidates.map(({ id, status, why, verdict, reasons, split }) => ({
      id,
      status,
      why,
      verdict,
      reasons,
      split,
    })),
    accepted,
    passedOver: phase ? [] : passedOver(run, landable(run)[0]),
    findings: run.findings,
    delegates: delegatesOf(run, scope),
    running: unfinishedAgents(scope),
    dispatches: run.seats.map(({ id, agentType = phase!.agentType, prompt }) => ({
      label: id,
      agentType,
      model,
      prompt,
    })),
    then: phase || !accepted.length ? "next" : "land",
  };
}

function lastResult(root: string): unknown {
  const results = entriesOf(join(root, RUNS)).map(({ name }) => join(root, RUNS, name, "run.json")).filter(exists);
  const [newest] = results.sort((a, b) => statOf(b)!.mtimeMs - statOf(a)!.mtimeMs);
  return newest ? readDocument(newest) : null;
}

const VERBS: Record<string, (root: string, context: Context) => StepResult | Promise<StepResult>> = {
  async open(root, context) {
    const { operands: [, named], cwd, flag, value } = context;
    if (exists(join(root, SCOPE_FILE))) throw new Refusal("a run is open already. Land it or abort it first.");
    const byId = join(root, RUNS, named, "workflow.json");
    const file = isRunId(named) && exists(byId) ? byId : resolve(cwd, named);
    const spec = readSpec(file);
    const { errors, warnings } = strictly(faultsOf(spec, root), flag("strict"));
    if (errors.length) throw invalid(file, errors);
    const opening = { probes: !flag("no-probe"), isStrict: flag("strict"), from: value("from") };
    const [{ carried = [], halts, prefix }, probe] = await openRun(root, spec, meansOf(context), opening);
    const others = carried.length
      ? ["-uall", "--", ":/", ...carried.map((file) => `:(top,exclude,literal)${prefix}${file}`)]
      : [];
    const uncommitted = git(root, ["status", "--short", ...others]).split("\n").filter(Boolean).slice(
      0,
      MAX_FILES_SHOWN,
    );
    const found = { warnings: [...warnings, ...probe.warnings], probe: probe.checks, carried };
    return { ...found, reopenedAfter: halts?.at(-1), ...standing(root), unseenByCandidates: uncommitted };
  },
  async next(root, context) {
    const [run, scope] = stepping(root, context);
    const running = context.flag("no-wait") ? [] : unfinishedAgents(scope);
    if (running.length) {
      throw new Refusal(`still at work: ${running.join(", ")}. Wait for them; if they have died, add --no-wait.`);
    }
    try {
      await advance(run, scope, meansOf(context));
    } catch (error) {
      if (error instanceof Halt) return endRun(run, scope, { outcome: "halted", why: error.message });
      throw error;
    }
    const goesOn = phaseOf(run) || run.candidates.length || owedDelegates(run, scope).length;
    return goesOn ? standing(root) : endRun(run, scope, { outcome: "finished" });
  },
  land: (root, context) => land(...stepping(root, context), context.env, context.operands[1], context.value("message")),
  status: (root) => exists(join(root, SCOPE_FILE)) ? standing(root) : { open: false, last: lastResult(root) },
  abort(root) {
    if (!exists(join(root, SCOPE_FILE))) throw new Refusal("no run is open");
    try {
      return endRun(...openOne(root), { outcome: "aborted" });
    } catch (error) {
      // Whatever state the run's files are in, the repository must come free.
      removeFile(join(root, SCOPE_FILE));
      return { outcome: "aborted", leftovers: [`git worktree list shows any worktrees: ${messageOf(error)}`] };
    }
  },
};

export const script = command({
  summary: "Runs a spec: open <spec or run id> (also one that has halted), next, land [candidate], status, abort.",
  operands: "<verb> [name]",
  options: {
    "--no-probe": "open: do not first run the checks on a clean checkout",
    "--strict": "open: refuse a spec or a probe that gives a warning",
    "--from <phase>": "open: where a halted run starts again",
    "--no-wait": "next: close the step although some of its agents or a matrix's cells gave no result",
    "--claude <program>": "next: the Claude Code that a matrix runs; by default claude on the PATH",
    "--without <skill>": "next, land: go on without this delegate; may be repeated",
    "--message <text>": "land: the commit's subject",
  },
  async run(context): Promise<number> {
    const [verb, name] = context.operands;
    if (!Object.hasOwn(VERBS, verb)) throw new UsageError(unknownName("verb", verb, Object.keys(VERBS)));
    if (verb === "open" && !name) throw new UsageError("open needs a workflow.json or its run id");
    if (name && verb !== "open" && verb !== "land") throw new UsageError(`${verb} takes no name`);
    const root = rootAround(context.cwd);
    if (!root) throw new Refusal(`${context.cwd} is not in a git repository`);
    const step = (): StepResult | Promise<StepResult> => VERBS[verb](root, context);
    const writes = verb === "open" || (verb !== "status" && exists(join(root, SCOPE_FILE)));
    if (writes) hideRunFiles(root);
    const report = await (writes ? locked(root, step) : step());
    context.print(JSON.stringify(report, null, 2));
    return report.outcome === "halted" ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
