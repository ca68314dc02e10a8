/** Takes a spec through its phases to a landed commit. Skills call it, so it prints JSON. */
import { command, type Context, runScriptIfMain } from "#kit/cli/command.ts";
import { readDocument } from "#kit/formats/json_documents.ts";
import { entriesOf, exists, removeFile, statOf } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { foldersAround, projectAt } from "#kit/project/project.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { join, resolve } from "#kit/util/path.ts";
import { type Ending, endRun, land, spendingOf } from "../lib/run/end.ts";
import { git } from "../lib/run/git.ts";
import { advance, Halt, hideRunFiles, openRun, phaseOf, unfinishedAgents } from "../lib/run/phases.ts";
import { isRunId, readScope, RUNS, type RunScope, SCOPE_FILE } from "../lib/run/scope.ts";
import { landable, loadRun, locked, type Run } from "../lib/run/state.ts";
import { readSpec } from "../lib/spec/spec.ts";

const MODELS = ["haiku", "sonnet", "opus"];
const MAX_FILES_SHOWN = 20;

type StepResult = Ending | Record<string, unknown>;

function rootAround(cwd: string): string {
  const project = projectAt(realPath(cwd));
  if (!project.repository) throw new Refusal(`${cwd} is not in a git repository`);
  const holder = (path: string): string | undefined => foldersAround(project).find((each) => exists(join(each, path)));
  const own = holder(RUNS);
  return holder(SCOPE_FILE) ?? (own?.startsWith(project.repository.top) ? own : project.repository.top);
}

function openOne(root: string): [Run, RunScope] {
  const scope = readScope(root);
  if (!scope) throw new Refusal("no run is open");
  const run = loadRun(root, scope.runId);
  if (!run) throw new Refusal(`${SCOPE_FILE} was not written by this script, which can only show or abort that run`);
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
    candidates: run.candidates.map(({ id, status, why, verdict, reasons }) => ({ id, status, why, verdict, reasons })),
    accepted,
    running: unfinishedAgents(scope),
    dispatches: run.seats.map(({ id, prompt }) => ({ label: id, agentType: phase!.agentType, model, prompt })),
    then: phase || !accepted.length ? "next" : "land",
  };
}

function lastResult(root: string): unknown {
  const results = entriesOf(join(root, RUNS)).map(({ name }) => join(root, RUNS, name, "run.json")).filter(exists);
  const [newest] = results.sort((a, b) => statOf(b)!.mtimeMs - statOf(a)!.mtimeMs);
  return newest ? readDocument(newest) : null;
}

const VERBS: Record<string, (root: string, context: Context) => StepResult | Promise<StepResult>> = {
  open(root, { operands: [, named], cwd, env }) {
    if (exists(join(root, SCOPE_FILE))) throw new Refusal("a run is open already. Land it or abort it first.");
    const byId = join(root, RUNS, named, "workflow.json");
    openRun(root, readSpec(isRunId(named) && exists(byId) ? byId : resolve(cwd, named)), env);
    const uncommitted = git(root, ["status", "--short"]).split("\n").filter(Boolean).slice(0, MAX_FILES_SHOWN);
    return { ...standing(root), unseenByCandidates: uncommitted };
  },
  async next(root, { env, flag }) {
    const [run, scope] = openOne(root);
    const running = flag("no-wait") ? [] : unfinishedAgents(scope);
    if (running.length) {
      throw new Refusal(`still at work: ${running.join(", ")}. Wait for them; if they have died, add --no-wait.`);
    }
    try {
      await advance(run, scope, env);
    } catch (error) {
      if (error instanceof Halt) return endRun(run, scope, { outcome: "halted", why: error.message });
      throw error;
    }
    return phaseOf(run) || run.candidates.length ? standing(root) : endRun(run, scope, { outcome: "finished" });
  },
  land: (root, { operands, env, value }) => land(...openOne(root), env, operands[1], value("message")),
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
  summary: "Runs a spec: open <spec or run id>, next, land [candidate], status, abort.",
  operands: "<verb> [name]",
  options: {
    "--no-wait": "next: close the phase although some of its agents never reported their end",
    "--message <text>": "land: the commit's subject",
  },
  async run(context): Promise<number> {
    const [verb, name] = context.operands;
    if (!Object.hasOwn(VERBS, verb)) throw new UsageError(unknownName("verb", verb, Object.keys(VERBS)));
    if (verb === "open" && !name) throw new UsageError("open needs a workflow.json or its run id");
    if (name && verb !== "open" && verb !== "land") throw new UsageError(`${verb} takes no name`);
    const root = rootAround(context.cwd);
    const step = (): StepResult | Promise<StepResult> => VERBS[verb](root, context);
    const writes = verb === "open" || (verb !== "status" && exists(join(root, SCOPE_FILE)));
    if (writes) hideRunFiles(root);
    const report = await (writes ? locked(root, step) : step());
    context.print(JSON.stringify(report, null, 2));
    return report.outcome === "halted" ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
