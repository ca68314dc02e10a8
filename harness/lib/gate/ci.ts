/** The gate for a pull request: its rules come from the base branch, and the checks are run, not taken on trust. */
import { appendFileSync } from "node:fs";
import type { Context } from "#kit/cli/command.ts";
import type { Stage } from "#kit/engine/shipping_stages.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { currentBranch } from "#kit/git/repository.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import type { SettingsFile } from "#kit/project/settings.ts";
import { mdTable, mdText } from "#kit/report/markdown.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { printable } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";
import { readArtifact } from "./artifacts.ts";
import { commitOf } from "./change.ts";
import { checkSettings } from "./check_settings.ts";
import { checksOf, runChecks } from "./checks.ts";
import { ciEvent } from "./ci_event.ts";
import { contentAt, differences, evidenceChanged, someOf, workTreeContent } from "./content_hash.ts";
import { checksFault, describeExemption, type Judgement, judgeStage } from "./evidence.ts";
import { baseGiven, type GateInput, gateInputOf, type GitProject } from "./gate_input.ts";
import { plansIn } from "./plans.ts";
import { ruleFor, stagePolicy, type StageRule } from "./policy.ts";
import { branchAt } from "./pull_requests.ts";
import { textAt } from "./verdicts/history.ts";

/** A merge queue names no branch, so it is taken from the verdicts that the entry brings. */
function queuedBranch(input: GateInput): Pick<GateInput, "branch" | "namedPlan"> {
  const { files, content } = input;
  const change = input.change();
  const folders = (change ? evidenceChanged(change.since, content) : []).map((path) => path.split("/").at(-3)!);
  const plan = plansIn(files).findLast(({ name }) => folders.includes(name));
  if (!plan) return { branch: folders.at(-1)?.replace(/^unplanned-/, "") ?? "merge-queue" };
  return { namedPlan: plan.name, branch: readArtifact(files, plan.name, "plan-approval")?.branch ?? plan.branch };
}

/** A pull request, under the base branch's settings. */
export interface Proposal {
  base: string;
  settings<T>(file: SettingsFile<T>): T;
  texts: { pr_title?: string; pr_body?: string; branch?: string };
}

/** `first` is called before any of the pull request's code has run. */
export async function judgeInCi(
  context: Context,
  project: GitProject,
  stage: Stage,
  first: (proposal: Proposal) => Promise<void>,
): Promise<Judgement & { rule: StageRule; input: GateInput }> {
  const { env } = context;
  const { root, repository } = project;
  const { onTopOf, title, body, ...event } = ciEvent(env);
  const named = baseGiven(context, project) ?? (event.base && `refs/remotes/origin/${event.base}`);
  if (!named) throw new UsageError("--base is missing, and this is no pull request's run");
  const base = commitOf(root, named);
  if (!base || (onTopOf && !commitOf(root, onTopOf))) {
    throw new Refusal(
      `git does not have the base ${printable(base ? onTopOf! : named)}; fetch it (actions/checkout: fetch-depth: 0)`,
    );
  }
  const inBase = (path: string): string | undefined => textAt(root, base, path);
  const settings = <T>(file: SettingsFile<T>): T => {
    try {
      return file.parse(inBase(`${LAYOUT.settings}/${file.name}`) ?? "");
    } catch (error) {
      throw new Refusal(`${printable(named)}: ${LAYOUT.settings}/${file.name}: ${messageOf(error)}`);
    }
  };
  const content = contentAt(repository.top, "HEAD");
  if (!content) throw new Refusal("there is no commit to judge");
  const rule = ruleFor(settings(stagePolicy), stage);
  const gate = { project, env, settings, riegel: (args: string): string => `${LAYOUT.launcher} ${args}` };
  const branch = context.value("branch") ?? event.branch ?? currentBranch(repository) ??
    branchAt(repository.top, "HEAD");
  const input = gateInputOf(gate, content, { ...event, branch, base: onTopOf ?? named, inCi: true });
  if (event.isQueued) Object.assign(input, queuedBranch(input));
  await first({
    base: onTopOf ?? base,
    settings,
    texts: { pr_title: title, pr_body: body, branch: context.value("branch") ?? event.branch },
  });
  // The verdicts are judged first: the checks run the pull request's code, which could write anything.
  const { gaps: found, exemptions } = judgeStage(rule, input);
  const gaps = found.filter(({ evidence }) => evidence !== "verification");
  if (gaps.length < found.length) {
    const { changed } = differences(content, workTreeContent(repository.top));
    if (changed.length) {
      throw new Refusal(
        `the work tree differs from HEAD in ${someOf(changed)}, so the checks would test other content`,
      );
    }
    const why = checksFault(await runChecks(checksOf(settings(checkSettings).checks, inBase), root, env, context.err));
    const remedy = `Fix that; \`${LAYOUT.launcher} verify\` runs the same checks`;
    if (why) gaps.unshift({ evidence: "verification", why, remedy });
  }
  return { gaps, exemptions, rule, input };
}

/** Adds to the job's summary on GitHub. */
export function writeSummary(
  env: Environment,
  head: string,
  { gaps, exemptions }: Judgement,
  notes: string[] = [],
): void {
  if (!env.GITHUB_STEP_SUMMARY) return;
  const rows = gaps.map(({ evidence, why, remedy }) => [evidence, why, remedy.replaceAll("`", "")]);
  const parts = [
    `### Riegel: ${mdText(head)}`,
    ...rows.length ? [mdTable(["missing", "why", "what to do"], rows)] : [],
    ...notes.map((note) => mdText(note)),
    ...exemptions.map((each) => `Exemption: ${mdText(describeExemption(each))}.`),
  ];
  appendFileSync(env.GITHUB_STEP_SUMMARY, mask(`\n${parts.join("\n\n")}\n`));
}
