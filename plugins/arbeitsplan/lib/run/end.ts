/** The ways in which a run ends. Each cleans up, and writes `run.json` last: where that is, the rest is complete. */
import { spawnSync } from "node:child_process";
import { removeFile, replaceFile } from "#kit/fs/files.ts";
import { type Environment, findUp } from "#kit/fs/real_path.ts";
import { git as tryGit } from "#kit/git/process.ts";
import { installs } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join, resolve } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import { builds } from "../spec/fit.ts";
import { withCarriedStaged } from "./carry.ts";
import { checkCommit, keep } from "./checks.ts";
import { delegatesOf } from "./delegates.ts";
import { changedFiles, git, inCheckout, prepareWorkFolder, removeWorkFolder, replayed, treeOf } from "./git.ts";
import { entries } from "./ledger.ts";
import { giveUpAgents } from "./phases.ts";
import { type RunScope, SCOPE_FILE } from "./scope.ts";
import { asJson, type Candidate, folderOf, landable, phaseOf, type Run, saveRun } from "./state.ts";

const MAX_SUBJECT_LENGTH = 72;

export interface Ending {
  outcome: "landed" | "halted" | "aborted" | "finished";
  why?: string;
  candidate?: string;
  commit?: string;
  /** Candidates of later phases than the one that landed, and why each did not. */
  passedOver?: string[];
}

/** A later phase's candidate was meant to take the place of `chosen`, so it is not left behind in silence. */
export function passedOver(run: Run, chosen: Candidate | undefined): string[] {
  const order = ({ phase }: Candidate): number => run.spec.phases.findIndex(({ id }) => id === phase);
  return run.candidates.filter((each) => chosen && order(each) > order(chosen)).map((
    { id, status, why, verdict, reasons },
  ) =>
    `${id}: ${
      status === "passed" ? [verdict ?? "no referee has judged it", ...reasons ?? []].join(": ") : `${status}: ${why}`
    }`
  );
}

export function spendingOf(scope: RunScope): Record<string, number> {
  const agents = entries(scope, "agents");
  return {
    spent: entries(scope, "budget").length,
    budget: scope.dispatches,
    unannounced: agents.filter((agent) => agent.unannounced).length,
    overBudget: agents.filter((agent) => agent.overBudget).length,
  };
}

export function endRun(run: Run, scope: RunScope, ending: Ending): Ending {
  const leftovers: string[] = [];
  try {
    if (builds(phaseOf(run))) run.seats.forEach((seat) => keep(run, seat));
    removeWorkFolder(run.root, run.workFolder);
  } catch (error) {
    // Work that could not be saved stays where it is, and the repository is released all the same.
    leftovers.push(`${run.workFolder} is left in place: ${messageOf(error)}`);
  }
  const { spec: { runId }, openedAt, start, closed: phases, candidates } = run;
  const times = { openedAt, endedAt: new Date().toISOString() };
  const dispatches = spendingOf(scope);
  const { carried, findings, halts, earlierRounds } = run;
  const more = { carried, findings, halts, earlierRounds, delegates: run.spec.delegates && delegatesOf(run, scope) };
  const result = { version: 1, runId, ...ending, ...times, start, dispatches, phases, candidates, ...more, leftovers };
  giveUpAgents(scope);
  removeFile(join(run.root, SCOPE_FILE));
  saveRun(run);
  replaceFile(join(folderOf(run), "run.json"), asJson(result));
  return result;
}

/** The candidate's very change on a branch that has moved on, if that touched none of its files and the checks hold. */
async function carriedOver(run: Run, { id, commit }: Candidate, head: string, env: Environment): Promise<string> {
  const moved = replayed(run, commit, head);
  const kept = `Its patch is ${join(folderOf(run), "candidates", `${id}.patch`)}.`;
  if (typeof moved !== "string") {
    throw new Refusal(`since the run opened, commits have changed what ${id} changes: ${moved.join(", ")}. ${kept}`);
  }
  const bad = (await checkCommit(run, moved, env)).find(({ result }) => result !== "passed");
  if (bad) throw new Refusal(`on top of the new commits, ${bad.id} is ${bad.result}: ${bad.detail}\n${kept}`);
  return moved;
}

/** No hook sees the commit that a script makes, so an installed rig is asked whether this branch may take one. */
function assertBranchIsOpen(root: string, env: Environment): void {
  const home = installs.away ?? findUp(root, isInstalledAt) ?? installs.user;
  if (!home || env.RIEGEL_DISABLE === "1") return;
  const words = [layoutAt(home).launcher, "explain", "--json", "git commit"];
  const { status, stdout, stderr } = spawnSync("/bin/sh", words, { cwd: root, env, encoding: "utf8" });
  if (status !== 0) throw new Refusal(`whether this branch is protected is unknown: ${stderr}`);
  const hooks: { name: string; verdict: string; reasons: string[] }[] = JSON.parse(stdout || "{}").hooks ?? [];
  const objection = hooks.find(({ name, verdict }) => name === "protected_ref_guard" && verdict === "deny");
  if (objection) throw new Refusal(`nothing has landed. ${objection.reasons.join(" ")}`);
}

/** A real commit, so that the user's identity, signature and git hooks apply. It is made away from the user's index. */
function commitFor(run: Run, content: string, head: string, message: string): Promise<string> {
  const hooks = resolve(run.root, git(run.root, ["rev-parse", "--git-path", "hooks"]));
  return inCheckout(run, content, (cwd) => {
    git(cwd, ["reset", "-q", "--soft", head]);
    git(cwd, ["-c", `core.hooksPath=${hooks}`, "commit", "-q", "-F", "-"], {}, message);
    const commit = git(cwd, ["rev-parse", "HEAD"]);
    if (treeOf(run, commit) !== treeOf(run, content)) {
      const files = changedFiles(run, content, commit).join(", ");
      throw new Refusal(`a commit hook rewrote ${files}, so it is no longer what was checked. Nothing has landed.`);
    }
    return commit;
  });
}

export async function land(
  run: Run,
  scope: RunScope,
  env: Environment,
  wanted?: string,
  subject?: string,
): Promise<Ending> {
  const { root, spec, landing } = run;
  if (landing && tryGit(root, ["merge-base", "--is-ancestor", landing.commit, "HEAD"]) !== undefined) {
    return endRun(run, scope, { outcome: "landed", ...landing });
  }
  if (phaseOf(run)) throw new Refusal(`phase ${phaseOf(run)!.id} is still open, so nothing can land yet`);
  const accepted = landable(run);
  const candidate = accepted.find(({ id }) => id === (wanted ?? id));
  if (!candidate) {
    const ids = accepted.map(({ id }) => id).join(", ") || "none";
    throw new Refusal(`${wanted ?? "the run"} has no accepted change. Accepted: ${ids}.`);
  }
  assertBranchIsOpen(root, env);
  prepareWorkFolder(run);
  const head = git(root, ["rev-parse", "HEAD"]);
  const content = head === run.start ? candidate.commit : await carriedOver(run, candidate, head, env);
  const statement = excerpt(spec.problem.statement.trim(), 4000);
  const title = subject ?? statement.split("\n")[0].slice(0, MAX_SUBJECT_LENGTH);
  const body = title === statement ? [] : [statement];
  const message = [title, ...body, `Arbeitsplan-Run: ${spec.runId} ${candidate.id}\n`].join("\n\n");
  const commit = await commitFor(run, content, head, message);
  run.landing = { candidate: candidate.id, commit };
  saveRun(run);
  try {
    const merge = ["merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit];
    withCarriedStaged(run, commit, () => git(root, merge));
  } catch (error) {
    throw new Refusal(
      `nothing has landed, and your files are as they were. Land again once this is out of the way:\n${
        messageOf(error)
      }`,
    );
  }
  return endRun(run, scope, { outcome: "landed", ...run.landing, passedOver: passedOver(run, candidate) });
}
