/** Starts a plan, shows how one stands, or marks it completed. */
import { command, type Context, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { createExclusive, readText, replaceFile } from "#kit/fs/files.ts";
import { currentBranch } from "#kit/git/repository.ts";
import { actorOf } from "#kit/project/actor.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { TRUNKS } from "../lib/gate/change.ts";
import { gateContextOf, gateInputOf, planFor, usualContent } from "../lib/gate/gate_input.ts";
import { type Plan, planHashes } from "../lib/gate/plans.ts";
import { approvalFault } from "../lib/gate/verdicts/approvals.ts";
import { PLAN_OPTION } from "../lib/gate/verdicts/options.ts";

const MAX_SLUG_LENGTH = 50;
const SECTIONS = ["Goal", "Approach", "Out of scope", "Acceptance", "Phases"];

function start(context: Context): void {
  const title = context.operands.slice(1).join(" ").replace(/\s+/g, " ").trim();
  const slug = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, MAX_SLUG_LENGTH).replace(/^-|-$/g, "");
  if (!slug) throw new UsageError("a new plan needs a title");
  const { project } = gateContextOf(context);
  const name = `${new Date().toISOString().slice(2, 16).replace(/[-:]/g, "").replace("T", "-")}-${slug}`;
  const branch = currentBranch(project.repository);
  const head = [
    "version: 1",
    "status: in_progress",
    `author: ${JSON.stringify(actorOf(project, context.env))}`,
    // A plan that is drafted on a trunk will be carried out on a branch that does not exist yet.
    ...branch && !TRUNKS.includes(branch) ? [`branch: ${JSON.stringify(branch)}`] : [],
  ];
  const path = `plans/${name}/plan.md`;
  const text = `---\n${head.join("\n")}\n---\n\n# ${title}\n${SECTIONS.map((section) => `\n## ${section}\n`).join("")}`;
  if (!createExclusive(join(project.root, path), text)) throw new Refusal(`${path} exists already`);
  context.report({ name, path }, [`Fill in ${path}.`]);
}

function chosen(context: Context): { plan: Plan } & ReturnType<typeof gateContextOf> {
  if (context.operands.length > 1) throw new UsageError("too many arguments; name a plan with --plan");
  const gate = gateContextOf(context);
  const { plan } = planFor(context, gate.project);
  if (!plan) throw new Refusal(`no plan is in progress; ${gate.riegel("plan new <title>")} starts one`);
  return { ...gate, plan };
}

function show(context: Context): number {
  const { plan, ...gate } = chosen(context);
  const input = gateInputOf(gate, usualContent("pr", gate.project.repository.top));
  const { files } = input;
  const why = approvalFault(input, plan);
  const hashes = planHashes(files, plan.name);
  const line = `plans/${plan.name}/plan.md, ${plan.status}, ${hashes.plan_hash}: ${why ?? "approved"}`;
  context.report({ ...plan, ...hashes, approved: !why, why }, [printable(line)]);
  return why ? 1 : 0;
}

function complete(context: Context): void {
  const { plan, project } = chosen(context);
  const path = `plans/${plan.name}/plan.md`;
  const text = readText(join(project.root, path))!;
  if (plan.status === "unknown") throw new Refusal(`${path} has no status in its frontmatter`);
  const branch = currentBranch(project.repository);
  // The branch keeps a completed plan active until it is merged.
  const lines = [
    "status: completed",
    ...branch && !plan.branch && !TRUNKS.includes(branch) ? [`branch: ${JSON.stringify(branch)}`] : [],
  ];
  replaceFile(
    join(project.root, path),
    text.replace(/^["']?status["']?[ \t]*:.*/im, () => lines.join(text.includes("\r\n") ? "\r\n" : "\n")),
  );
  context.report({ name: plan.name, path }, [`${path} is completed.`]);
}

const VERBS: Record<string, (context: Context) => number | void> = { new: start, show, complete };

export const script = command({
  summary: "Starts a plan (new <title>), says whether it stands approved (show), or marks it done (complete).",
  operands: "<verb> [title...]",
  options: { ...PLAN_OPTION, ...JSON_OPTION, ...ROOT_OPTION },
  run(context): number | void {
    const [verb] = context.operands;
    if (!Object.hasOwn(VERBS, verb)) throw new UsageError(unknownName("verb", verb, Object.keys(VERBS)));
    return VERBS[verb](context);
  },
});

runScriptIfMain(import.meta, script);
