/** Plans: `plans/<name>/plan.md` with its phase files, which of them is active, and the hash that an approval binds. */
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { basename } from "#kit/util/path.ts";
import type { PlanFiles } from "./plan_files.ts";

const HASH_LENGTH = 12;
const PHASE_FILE = /^phase-.*\.md$/;

export interface Plan {
  name: string;
  /** In lower case, with `_` between words. */
  status: string;
  author?: string;
  branch?: string;
}

/** A plan that names no branch belongs to the one that it was approved for. */
function approvedBranch(files: PlanFiles, name: string): string | undefined {
  return /^ {2}"branch": "([^"\\]+)"/m.exec(files.read(`plans/${name}/artifacts/plan-approval.json`) ?? "")?.[1];
}

function planIn(files: PlanFiles, name: string): Plan | undefined {
  const text = files.read(`plans/${name}/plan.md`);
  if (text === undefined) return undefined;
  const { head } = splitFrontmatter(text);
  const status = (frontmatterValue(head, "status") ?? "unknown").toLowerCase().replace(/[\s-]+/g, "_");
  const branch = frontmatterValue(head, "branch") ?? approvedBranch(files, name);
  return { name, status, author: frontmatterValue(head, "author"), branch };
}

export function plansIn(files: PlanFiles): Plan[] {
  return files.namesIn("plans").flatMap((name) => planIn(files, name) ?? []);
}

/** Takes a plan's name, its folder or its plan.md. */
function namedPlan(files: PlanFiles, written: string): Plan {
  const name = basename(written.trim().replace(/\/plan\.md$/, ""));
  const plan = files.namesIn("plans").includes(name) ? planIn(files, name) : undefined;
  if (!plan) throw new Refusal(`plans/: ${unknownName("plan", name, plansIn(files).map((each) => each.name))}`);
  return plan;
}

export interface PlanChoice {
  /** Outranks the search. */
  named?: string;
  branch?: string;
  orCompleted?: boolean;
}

/**
 * The plan that names this branch, even once completed: it is finished before its branch is merged.
 * Otherwise the last by name of those in progress that name no other branch.
 */
export function activePlan(files: PlanFiles, { named, branch, orCompleted }: PlanChoice): Plan | undefined {
  if (named) return namedPlan(files, named);
  const plans = plansIn(files).reverse();
  const among = (some: Plan[], completed: boolean | undefined): Plan | undefined =>
    some.find(({ status }) => status === "in_progress") ??
      some.find(({ status }) => completed && status === "completed");
  return among(plans.filter((plan) => branch && plan.branch === branch), true) ??
    among(plans.filter((plan) => !branch || !plan.branch), orCompleted);
}

/** What a reviewer approves: not the frontmatter or the list of phases, which change as the work goes on. */
function normalised(path: string, text: string): string {
  if (!path.endsWith(".md")) return text.replace(/\r\n?/g, "\n");
  const { body } = splitFrontmatter(text);
  const sections = body.split(/^(?=## )/m);
  const phases = path === "plan.md" ? sections.findIndex((section) => /^## Phases[ \t]*(?:\n|$)/.test(section)) : -1;
  return sections.filter((_, index) => index !== phases).join("");
}

export function planHashes(files: PlanFiles, name: string): { plan_hash: string; file_hashes: Record<string, string> } {
  const phases = (folder: string): string[] =>
    files.namesIn(`plans/${name}/${folder}`.replace(/\/$/, "")).filter((file) => PHASE_FILE.test(file)).map((file) =>
      folder + file
    );
  const texts = ["plan.md", ...phases(""), ...phases("phases/"), "plan-graph.yaml"].flatMap((path) => {
    const text = files.read(`plans/${name}/${path}`);
    return text === undefined ? [] : [[path, normalised(path, text)]];
  });
  const short = (text: string): string => sha256(text).slice(0, HASH_LENGTH);
  return {
    plan_hash: short(texts.map(([path, text]) => `${basename(path)}\0${text}\0`).join("")),
    file_hashes: Object.fromEntries(texts.map(([path, text]) => [path, short(text)])),
  };
}

/** The folder under `plans/` for evidence. Work without a plan gets one for its branch, so that merges never conflict. */
export function evidenceFolder(plan: Plan | undefined, branch: string | undefined): string {
  return plan?.name ?? `unplanned-${(branch ?? "detached").replace(/[^\w.-]+/g, "-")}`;
}
