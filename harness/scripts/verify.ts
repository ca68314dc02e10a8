/** Runs the project's checks, and writes a receipt that is bound to the content that they ran on. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { recordLine } from "#kit/evidence/record_runs.ts";
import { snapshotOf } from "#kit/evidence/snapshots.ts";
import { createExclusive, peek } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { sessionOf } from "#kit/hosts/hosts.ts";
import { actorOf } from "#kit/project/actor.ts";
import { launcherName } from "#kit/project/installs.ts";
import { sweep } from "#kit/project/records.ts";
import { readSettings } from "#kit/project/settings.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { isTrusted } from "#kit/project/trust.ts";
import { Refusal } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { dirname, join } from "#kit/util/path.ts";
import { receipts, writeArtifact } from "../lib/gate/artifacts.ts";
import { type Check, checkSettings } from "../lib/gate/check_settings.ts";
import { checksOf, runChecks } from "../lib/gate/checks.ts";
import { differences, hashOf, someOf, workTreeContent } from "../lib/gate/content_hash.ts";
import { checksFault, codeKey } from "../lib/gate/evidence.ts";
import { gateContextOf, planFor } from "../lib/gate/gate_input.ts";
import { earlierPass, idlePatterns, rememberResults } from "../lib/gate/passed_checks.ts";
import { stagePolicy } from "../lib/gate/policy.ts";
import { PLAN_OPTION } from "../lib/gate/verdicts/options.ts";

/** It hides itself too, so that no file of the project's has to change. */
const IGNORE = "/.gitignore\n/verification.json\n";

export const script = command({
  summary: "Runs the project's checks, and writes the receipt that a push needs.",
  options: { "--all": "also run the checks whose paths are unchanged", ...PLAN_OPTION, ...JSON_OPTION, ...ROOT_OPTION },
  async run(context): Promise<number> {
    const { project, settings } = gateContextOf(context);
    const { root, repository: { top } } = project;
    if (!isTrusted(project)) {
      throw new Refusal(
        `the checks are this project's own commands, and it is not trusted. The user can run: ${launcherName()} trust`,
      );
    }
    const { plan, folder } = planFor(context, project);
    const due = checksOf(readSettings(root, checkSettings).value.checks, (path) => peek(join(root, path), 2 ** 26));
    const tested = workTreeContent(top);
    for (const check of due) {
      const idle = someOf(idlePatterns(project, tested, check));
      if (idle) {
        context.err(`note: no file that git sees matches ${idle}, so ${someOf([check.name])} runs every time.\n`);
      }
    }
    const earlier = context.flag("all") ? undefined : (check: Check) => earlierPass(project, tested, check);
    const checks = await runChecks(due, root, context.env, context.err, earlier);
    const { changed, added } = differences(tested, workTreeContent(top));
    if (changed.length) {
      throw new Refusal(
        `${
          someOf(changed)
        } changed while the checks ran, so no receipt was written. Run it again; if a check rewrites a file each time, take that file out of git.`,
      );
    }
    const snapshot = once(() => snapshotOf(top, tested));
    const here = { project, cwd: root, env: context.env, session: sessionOf(context.env) };
    for (const [at, { status, reused }] of checks.entries()) {
      if (reused || (status !== "PASS" && status !== "FAIL")) continue;
      recordLine(here, due[at].run, +(status === "FAIL"), snapshot);
    }
    const fault = checksFault(checks);
    const actor = actorOf(project, context.env);
    const receipt = {
      schema: "verification/v1" as const,
      stage: "push",
      plan: plan?.name ?? null,
      actor,
      ts: new Date().toISOString(),
      content_hash: hashOf(tested),
      checks: checks.map((check) => ({ ...check })),
      verdict: fault ? "BLOCKED" : "PASS",
    };
    const path = writeArtifact(root, folder, "verification", receipt);
    if (settings(stagePolicy).ignore_receipts) createExclusive(join(root, dirname(path), ".gitignore"), IGNORE);
    for (const key of [receipt.content_hash, codeKey({ root, content: tested })]) {
      receipts.replace(project, key, receipt);
    }
    rememberResults(project, tested, due, checks);
    sweep(project, receipts);
    const { verdict: status, content_hash } = receipt;
    appendTrace(project, { actor, event: "receipt_written", target: path, status, content_hash, note: fault });
    if (added.length) {
      context.err(`note: the checks made ${someOf(added)}, which the receipt does not cover. Have git ignore them.\n`);
    }
    const isIgnored = git(root, ["check-ignore", "-q", "--", path]) !== undefined;
    const passed = isIgnored
      ? `verify PASS. The receipt is ${path}, which git ignores.`
      : `verify PASS. Commit ${path} with your work.`;
    context.report({ ...receipt, path }, [fault ? `verify BLOCKED: ${fault}. See ${path}` : passed]);
    return fault ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
