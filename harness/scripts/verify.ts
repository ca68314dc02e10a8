/** Runs the project's checks, and writes a receipt that is bound to the content that they ran on. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { peek } from "#kit/fs/files.ts";
import { actorOf } from "#kit/project/actor.ts";
import { sweep } from "#kit/project/records.ts";
import { readSettings } from "#kit/project/settings.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { receipts, writeArtifact } from "../lib/gate/artifacts.ts";
import { checkSettings } from "../lib/gate/check_settings.ts";
import { checksOf, runChecks } from "../lib/gate/checks.ts";
import { differences, hashOf, someOf, workTreeContent } from "../lib/gate/content_hash.ts";
import { checksFault } from "../lib/gate/evidence.ts";
import { gateContextOf, planFor } from "../lib/gate/gate_input.ts";
import { PLAN_OPTION } from "../lib/gate/verdict_options.ts";

export const script = command({
  summary: "Runs the project's checks, and writes the receipt that a push needs.",
  options: { ...PLAN_OPTION, ...JSON_OPTION, ...ROOT_OPTION },
  async run(context): Promise<number> {
    const { project } = gateContextOf(context);
    const { root, repository: { top } } = project;
    const { plan, folder } = planFor(context, project);
    const due = checksOf(readSettings(root, checkSettings).value.checks, (path) => peek(join(root, path), 2 ** 26));
    const tested = workTreeContent(top);
    const checks = await runChecks(due, root, context.env, context.err);
    const { changed, added } = differences(tested, workTreeContent(top));
    if (changed.length) {
      throw new Refusal(
        `${
          someOf(changed)
        } changed while the checks ran, so no receipt was written. Run it again; if a check rewrites a file each time, take that file out of git.`,
      );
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
    receipts.replace(project, receipt.content_hash, receipt);
    sweep(project, receipts);
    const { verdict: status, content_hash } = receipt;
    appendTrace(project, { actor, event: "receipt_written", target: path, status, content_hash, note: fault });
    if (added.length) {
      context.err(`note: the checks made ${someOf(added)}, which the receipt does not cover. Have git ignore them.\n`);
    }
    context.report({ ...receipt, path }, [
      fault ? `verify BLOCKED: ${fault}. See ${path}` : `verify PASS. Commit ${path} with your work.`,
    ]);
    return fault ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
