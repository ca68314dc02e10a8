/**
 * The stages that a tool call would reach: commit, push, pr, merge, ship and deploy.
 *
 * ```ts
 * // The call is `git commit -am x && git push --force`.
 * stagesIn(call).map(({ stage }) => stage); // ["commit", "push"]
 * ```
 */
import { type Run, shown } from "../shell/model.ts";
import { type GitCall, gitCallOf } from "../shell/programs/git_call.ts";
import { CLOUDS } from "../shell/programs/shipping/clouds.ts";
import { branchIn, FORGES, workflowStage } from "../shell/programs/shipping/forges.ts";
import { PUBLISHERS } from "../shell/programs/shipping/publishers.ts";
import { SCRIPT, TASKS } from "../shell/programs/shipping/tasks.ts";
import { among, type Stage, STAGES, stagesOf, type Target, type Tool } from "../shell/programs/shipping/tool.ts";
import type { Call } from "./call.ts";

export { type Stage, STAGES };

export interface StageUse extends Target {
  stage: Stage;
  /** What reaches the stage, such as "gh pr create". */
  text: string;
  /** Undefined for an MCP tool. */
  run?: Run;
  /** Only for `git commit` and `git push`. */
  git?: GitCall;
  cwd: string;
  /** It is a request to a forge's HTTP API. */
  byApi?: boolean;
}

function toolNamed(name: string): Tool | undefined {
  for (const family of [FORGES, PUBLISHERS, TASKS, CLOUDS]) {
    for (const names in family) if (names.includes(name) && among(names, name)) return family[names];
  }
}

/** `npx` is given a package's name: `eas-cli` and `@railway/cli` bring `eas` and `railway`. */
function commandName({ program, path }: Run): string {
  return program === "cli" && path[0] === "@" ? path.slice(1, path.indexOf("/")) : program.replace(/-cli$/, "");
}

function stagesOfRun(run: Run): StageUse[] {
  const git = gitCallOf(run);
  if (git?.verb === "commit" || git?.verb === "push") {
    return git.dryRun || git.has("-h") ? [] : [{ stage: git.verb, text: `git ${git.verb}`, run, git, cwd: git.cwd }];
  }
  if (run.effect === "none" && !among("curl wget", run.program)) return [];
  const tool = toolNamed(commandName(run)) ?? (run.path.includes("/") && run.path[0] !== "@" ? SCRIPT : undefined);
  return (tool ? stagesOf(run, tool) : []).map(({ words, ...found }) => (
    { ...found, text: shown([run.program, ...words].join(" ")), run, cwd: git?.cwd ?? run.cwd }
  ));
}

/** Tools of the GitHub, GitLab, Gitea, Bitbucket and git MCP servers, whatever the server is called in a project. */
const MCP_TOOLS: [RegExp, Stage][] = [
  [/(?:^|_)(?:create|open)_(?:draft_)?(?:pull_?request|merge_request|pr|mr)$/, "pr"],
  [/(?:^|_)(?:merge|accept)_(?:pull_?request|merge_request|pr|mr)$|(?:^|_)enable_(?:\w+_)?auto_merge$/, "merge"],
  [/(?:^|_)(?:push_files|create_or_update_file|git_push)$/, "push"],
  [/(?:^|_)(?:create|publish)_release$|(?:^|_)upload_release_asset$/, "ship"],
  [/(?:^|_)git_commit$/, "commit"],
];
/** Other servers have tools of these names for local files. */
const FORGE_FILE_TOOL = /git(?:hub|lab|ea).*__(?:(?:create|update|delete)_file|(?:commit|delete)_files)$/;

function stagesOfTool({ tool, cwd, input }: Call): StageUse[] {
  const name = tool.slice(tool.lastIndexOf("__") + 2).replace(/([a-z])([A-Z])/g, "$1_$2").replaceAll("-", "_");
  const field = (...keys: string[]): string | undefined =>
    keys.map((key) => input[key]).find((value) => typeof value === "string" || typeof value === "number")?.toString();
  const use = { text: tool, cwd };
  if (/(?:^|_)(?:actions_run_trigger|run_workflow)$/.test(name)) {
    const stage = (field("method") ?? "run_workflow") === "run_workflow" &&
      workflowStage(field("workflow_id") ?? "", cwd);
    return stage ? [{ ...use, stage, ref: field("ref") }] : [];
  }
  const endsDraft = /(?:^|_)update_(?:pull|merge)_request$/.test(name) && input.draft === false;
  const stage = endsDraft ? "pr" : MCP_TOOLS.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1] ??
    (FORGE_FILE_TOOL.test(tool.toLowerCase()) ? "push" : undefined);
  if (!stage) return [];
  const ref = branchIn(field("head", "source_branch", "sourceBranch"));
  const target: Target = stage === "merge" || endsDraft
    ? {
      request: ref ? undefined : field("pullNumber", "pull_number", "merge_request_iid", "number", "index") ?? "",
      commit: field("sha", "expectedHeadSha"),
    }
    : {
      base: field("base", "target_branch", "targetBranch"),
      isDraft: input.draft === true || name.includes("_draft_"),
    };
  return [{ ...use, stage, ref, endsDraft, ...target }];
}

/**
 * In the order in which they would run. Dry runs, requests for help and text that only mentions a command are none.
 * Marking a draft as ready counts as `pr` only when asked for.
 */
export function stagesIn(call: Call, also?: "and drafts"): StageUse[] {
  const uses = call.kind === "mcp" ? stagesOfTool(call) : call.shell.runs.flatMap(stagesOfRun);
  return uses.filter(({ endsDraft }) => also || !endsDraft);
}
