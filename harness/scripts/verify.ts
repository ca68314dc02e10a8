/** Runs the project's checks, and writes a receipt that is bound to the content that they ran on. */
import { actorOf } from "#kit/actor.ts";
import { Refusal } from "#kit/errors.ts";
import { peek } from "#kit/files.ts";
import { join } from "#kit/path.ts";
import { sweep } from "#kit/records.ts";
import { command, JSON_OPTION, ROOT_OPTION, runIfMain } from "#kit/script.ts";
import { readSettings } from "#kit/settings.ts";
import { appendTrace } from "#kit/trace.ts";
import { receipts, writeArtifact } from "../lib/artifacts.ts";
import { checkSettings } from "../lib/check_settings.ts";
import { checksOf, runChecks } from "../lib/checks.ts";
import { differences, hashOf, someOf, workTreeContent } from "../lib/content.ts";
import { checksFault } from "../lib/evidence.ts";
import { planFor, settingOf } from "../lib/matter.ts";
import { PLAN_OPTION } from "../lib/verdict_options.ts";

const KEPT_MS = 90 * 86_400_000;
const MAX_KEPT = 1000;

export const script = command({
  summary: "Runs the project's checks, and writes the receipt that a push needs.",
  options: { ...PLAN_OPTION, ...JSON_OPTION, ...ROOT_OPTION },
  async run(context): Promise<number> {
    const { project } = settingOf(context);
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
    sweep(project, "receipts", KEPT_MS, MAX_KEPT);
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

runIfMain(import.meta, script);
