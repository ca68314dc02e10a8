/** How far each plan is: its phase files that are done, or else the ticked boxes under `## Phases`. */
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { filesOnDisk } from "../gate/plan_files.ts";
import { plansIn } from "../gate/plans.ts";
import { label } from "./usage_log.ts";

export interface Progress {
  plan: string;
  status: string;
  phases: number;
  done: number;
}

const ticks = (text: string): boolean[] =>
  [...text.matchAll(/^\s*(?:[-*+]|\d+[.)]) \[([ x])\]/gim)].map(([, mark]) => mark !== " ");

function isDone(text: string): boolean {
  const { head, body } = splitFrontmatter(text);
  const status = frontmatterValue(head, "status");
  return status ? /^(?:completed?|done)$/i.test(status) : ticks(body).length > 0 && !ticks(body).includes(false);
}

export function progressOfPlans(root: string): Progress[] {
  const files = filesOnDisk(root);
  return plansIn(files).map(({ name, status }) => {
    const inFiles = [`plans/${name}`, `plans/${name}/phases`].flatMap((folder) =>
      files.namesIn(folder).filter((file) => /^phase-.*\.md$/.test(file)).map((file) =>
        isDone(files.read(`${folder}/${file}`) ?? "")
      )
    );
    const sections = (files.read(`plans/${name}/plan.md`) ?? "").split(/^## /m);
    const listed = ticks(sections.find((section) => /^Phases\b/i.test(section)) ?? "");
    const phases = inFiles.includes(true) || !listed.length ? inFiles : listed;
    return {
      plan: label(name)!,
      status: label(status) ?? "unknown",
      phases: phases.length,
      done: phases.filter(Boolean).length,
    };
  });
}
