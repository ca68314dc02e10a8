/** Gathers what the gate judges: the content, the plan files that go with it, and the project's settings. */
import type { Context } from "#kit/cli/command.ts";
import type { Stage } from "#kit/engine/shipping_stages.ts";
import { type Environment, isInside, realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { currentBranch, findRepository, type Repository } from "#kit/git/repository.ts";
import { launcherLine, type Project, projectAt, rootsOf } from "#kit/project/project.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { loadSettings, type SettingsFile } from "#kit/project/settings.ts";
import { Refusal } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { join, relative } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { type Team, teamSettings } from "../settings/team.ts";
import { PLAN_TEXT } from "./artifact_files.ts";
import { type Base, type Change, changeOf, commitOf, defaultBase, namedBase } from "./change.ts";
import { type Content, contentAt, workTreeContent } from "./content_hash.ts";
import { filesInTree, filesOnDisk, type PlanFiles } from "./plan_files.ts";
import { activePlan, evidenceFolder, type Plan } from "./plans.ts";

/** What is known of the pull request, or of the branch that is sent. */
export interface Request {
  branch?: string;
  /** The branch that it goes into, if that is not the default one. */
  base?: string;
  isDraft?: boolean;
  /** Only CI knows the rest. */
  inCi?: boolean;
  author?: string;
  /** Who has started the job, where the forge names no author. */
  starter?: string;
  isFork?: boolean;
  isQueued?: boolean;
}

export interface GateInput {
  project: Project;
  /** The project's root in the content's work tree. */
  root: string;
  content: Content;
  files: PlanFiles;
  branch?: string;
  request: Request;
  /** HARNESS_ACTIVE_PLAN, or `--plan`. */
  namedPlan?: string;
  isTeam: boolean;
  team: Team;
  base(): Base | undefined;
  defaultBase(): Base | undefined;
  change(): Change | undefined;
  /** The line that runs one of Riegel's scripts. */
  riegel(args: string): string;
}

/** What a hook's call and a script both offer. */
export interface GateContext {
  project: Project;
  env: Environment;
  settings<T>(file: SettingsFile<T>): T;
  riegel(args: string): string;
}

export type GitProject = Project & { repository: Repository };

/** The project's root in the work tree that holds `folder`. */
export function rootAround(project: Project, folder: string): string {
  return rootsOf(project).filter((root) => isInside(folder, root)).sort((a, b) => b.length - a.length)[0] ??
    project.root;
}

/** A script acts on the work tree that it is run in, whichever tree's copy of it was started. */
export function gateContextOf(context: Context): GateContext & { project: GitProject } {
  const home = context.project();
  const cwd = realPath(context.cwd);
  const project = projectAt(context.value("root") ? home.root : rootAround(home, cwd));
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

/** For what is checked out, plans and evidence count as they are on disk; for another ref and in CI, as committed. */
export function gateInputOf(gate: GateContext, content: Content, request: Request = {}): GateInput {
  const { project, env } = gate;
  const { top } = content;
  const root = join(top, relative(project.repository!.top, project.root));
  const isCheckedOut = !request.inCi && (!!content.env || contentAt(top, "HEAD")?.tree === content.tree);
  const { profile, protected_refs } = gate.settings(projectSettings);
  const usual = once(() => defaultBase(top, protected_refs));
  const base = once(() => request.base === undefined ? usual() : namedBase(top, request.base));
  return {
    project,
    root,
    content,
    files: isCheckedOut ? filesOnDisk(root) : filesInTree(root, content),
    branch: request.branch ?? (isCheckedOut ? currentBranch(findRepository(top)!) : undefined),
    request,
    namedPlan: request.inCi ? undefined : env.HARNESS_ACTIVE_PLAN,
    isTeam: profile === "team",
    team: gate.settings(teamSettings),
    base,
    defaultBase: usual,
    change: once(() => changeOf(content, base())),
    riegel: (args) => gate.riegel(args),
  };
}

/** The plan whose text is at a path from the work tree's top, if it is one. */
export function planAt({ root, content }: Pick<GateInput, "root" | "content">, path: string): string | undefined {
  const folder = `${join(relative(content.top, root), "plans")}/`;
  return path.startsWith(folder) ? PLAN_TEXT.exec(path.slice(folder.length))?.[1] : undefined;
}

export const BASE_OPTION = {
  "--base <ref>": "the branch that the change goes into, if it is not the remote's default one",
};

/** What a script's `--base` names, as git reads it: `main` is the local branch, unless only a remote has one. */
export function baseGiven(context: Context, { repository: { top } }: GitProject): string | undefined {
  const given = context.value("base");
  if (given === undefined) return undefined;
  const commit = commitOf(top, given);
  const ref = commit
    ? git(top, ["rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", given])?.trim() || commit
    : namedBase(top, given)?.ref;
  if (!ref) {
    throw new Refusal(`git does not have the base ${printable(given)}; fetch it (actions/checkout: fetch-depth: 0)`);
  }
  return ref === "HEAD" ? commit : ref;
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
