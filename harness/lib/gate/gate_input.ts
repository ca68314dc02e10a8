/** Gathers what the gate judges: the content, the plan files that go with it, and the project's settings. */
import type { Context } from "#kit/cli/command.ts";
import type { Stage } from "#kit/engine/shipping_stages.ts";
import { type Environment, isInside, realPath } from "#kit/fs/real_path.ts";
import { currentBranch, findRepository, type Repository } from "#kit/git/repository.ts";
import { launcherLine, type Project, projectAt, rootsOf } from "#kit/project/project.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { loadSettings, type SettingsFile } from "#kit/project/settings.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import { teamSettings } from "../settings/team.ts";
import { type Content, contentAt, workTreeContent } from "./content_hash.ts";
import type { GateInput } from "./evidence.ts";
import { filesInTree, filesOnDisk } from "./plan_files.ts";
import { activePlan, evidenceFolder, type Plan } from "./plans.ts";

/** What a hook's call and a script both offer. */
export interface GateContext {
  project: Project;
  env: Environment;
  settings<T>(file: SettingsFile<T>): T;
  riegel(args: string): string;
}

export type GitProject = Project & { repository: Repository };

/** A script acts on the work tree that it is run in, whichever tree's copy of it was started. */
export function gateContextOf(context: Context): GateContext & { project: GitProject } {
  const home = context.project();
  const cwd = realPath(context.cwd);
  const around = context.value("root") ? [] : rootsOf(home).filter((root) => isInside(cwd, root));
  const project = projectAt(around.sort((a, b) => b.length - a.length)[0] ?? home.root);
  if (!project.repository) {
    throw new Refusal(`${project.root} is not in a git repository, and evidence is bound to git's content`);
  }
  const warned = new Set<string>();
  return {
    project: project as GitProject,
    env: context.env,
    settings(file) {
      const { value, problem } = loadSettings(project, file);
      if (problem && !warned.has(problem)) context.err(`${problem}\n`);
      if (problem) warned.add(problem);
      return value;
    },
    riegel: (args) => launcherLine(project.root, cwd, args),
  };
}

/** For what is checked out, plans and evidence count as they are on disk; for another ref, as it has them. */
export function gateInputOf(gate: GateContext, content: Content, ref?: string): GateInput {
  const { project, env } = gate;
  const root = join(content.top, relative(project.repository!.top, project.root));
  const isCheckedOut = !!content.env || contentAt(content.top, "HEAD")?.tree === content.tree;
  return {
    project,
    content,
    files: isCheckedOut ? filesOnDisk(root) : filesInTree(root, content),
    branch: (isCheckedOut ? currentBranch(findRepository(content.top)!) : undefined) ?? ref,
    namedPlan: env.HARNESS_ACTIVE_PLAN,
    team: gate.settings(projectSettings).profile === "team" ? gate.settings(teamSettings) : undefined,
    riegel: (args) => gate.riegel(args),
  };
}

/** These send commits on; the others take the files on disk. */
export const judgesCommits = (stage: Stage): boolean => ["push", "pr", "merge"].includes(stage);

/** What a stage would send on if it ran now. */
export function usualContent(stage: Stage, top: string): Content {
  return (judgesCommits(stage) ? contentAt(top, "HEAD") : undefined) ?? workTreeContent(top);
}

/** The plan that a script works on, and the folder under `plans/` that its evidence goes to. */
export function planFor(context: Context, { root, repository }: GitProject): { plan?: Plan; folder: string } {
  const branch = currentBranch(repository);
  const named = context.value("plan") ?? context.env.HARNESS_ACTIVE_PLAN;
  const plan = activePlan(filesOnDisk(root), { named, branch });
  return { plan, folder: evidenceFolder(plan, branch) };
}
