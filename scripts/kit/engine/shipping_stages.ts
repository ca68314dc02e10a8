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
import { branchIn, FORGES } from "../shell/programs/shipping/forges.ts";
import { PUBLISHERS } from "../shell/programs/shipping/publishers.ts";
import { SCRIPT, TASKS } from "../shell/programs/shipping/tasks.ts";
import { among, type Stage, STAGES, stagesOf, type Tool } from "../shell/programs/shipping/tool.ts";
import type { Call } from "./call.ts";

export { type Stage, STAGES };

export interface StageUse {
  stage: Stage;
  /** What reaches the stage, such as "gh pr create". */
  text: string;
  /** Undefined for an MCP tool. */
  run?: Run;
  /** Only for `git commit` and `git push`. */
  git?: GitCall;
  cwd: string;
  /** The branch that a pr or merge names, if it does. */
  ref?: string;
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
const FORGE_FILE_TOOL = /git(?:hub|lab|ea).*__(?:create|update|delete)_file$/;

function stagesOfTool({ tool, cwd, input }: Call): StageUse[] {
  const name = tool.slice(tool.lastIndexOf("__") + 2).replace(/([a-z])([A-Z])/g, "$1_$2").replaceAll("-", "_");
  const stage = MCP_TOOLS.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1] ??
    (FORGE_FILE_TOOL.test(tool.toLowerCase()) ? "push" : undefined);
  if (!stage) return [];
  const { head, source_branch, sourceBranch } = input;
  const ref = [head, source_branch, sourceBranch].find((value): value is string => typeof value === "string");
  return [{ stage, text: tool, cwd, ref: branchIn(ref) }];
}

/** In the order in which they would run. Dry runs, requests for help and text that only mentions a command are none. */
export function stagesIn(call: Call): StageUse[] {
  return call.kind === "mcp" ? stagesOfTool(call) : call.shell.runs.flatMap(stagesOfRun);
}
