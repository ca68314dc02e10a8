/** What a stage would ship, as git trees. It runs git, so load it only once a stage has matched. */
import { isKnown, matcher } from "#kit/activity.ts";
import type { StageUse } from "#kit/engine/shipping_stages.ts";
import { type GitCall, gitCalls, pushPlan, repositoryOf } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import { findRepository, type Repository } from "#kit/git/repository.ts";
import { scratchGit, workTreeId } from "#kit/git/temp_tree.ts";
import type { Call } from "#kit/hook.ts";
import { relative, resolve } from "#kit/util/path.ts";
import { type Content, Forecast, isRedirected } from "../push/git_forecast.ts";
import { commitOf, remoteBranch } from "./change.ts";
import { headOfRequest } from "./pull_requests.ts";

export type Subject =
  | {
    /** The work tree. */
    top: string;
    /** A git tree id. */
    tree: string;
    label: string;
    /** The commit that has that tree, or that it would be committed on top of. */
    commit?: string;
    /** The branch, as the remote knows it. */
    branch?: string;
    /** What git needs in order to read that tree. */
    env?: Record<string, string>;
  }
  | { top?: string; unknown: string; remedy?: string };

const MAX_REFS = 50;
const COMMITTED = "what this command would commit";

function subject({ top, env }: Forecast, content: Content, label: string, branch?: string): Subject {
  return typeof content === "string" ? { top, tree: content, label, branch, env } : { top, ...content };
}

function refSubject(forecast: Forecast, source: string, branch?: string): Subject {
  const content = forecast.contentOf(source);
  const isNew = forecast.env && typeof content === "string" &&
    git(forecast.top, ["rev-parse", "-q", "--verify", "--end-of-options", `${source}^{tree}`])?.trim() !== content;
  const name = source === "HEAD" || source === "@" ? forecast.branch : source;
  const commit = isKnown(name) ? commitOf(forecast.top, name) : undefined;
  return { ...subject(forecast, content, isNew ? COMMITTED : source, branch), commit };
}

/** A branch that a forge acts on. It merges and deploys what has been pushed, whatever the clone has made of it since. */
function forgeSubject(forecast: Forecast, use: StageUse, call: Call): Subject {
  const { top } = forecast;
  const branch = use.ref?.replace(/^refs\/heads\//, "") ?? (forecast.branch === "HEAD" ? undefined : forecast.branch);
  const remote = branch === undefined ? undefined : remoteBranch(top, branch);
  const pushesFirst = gitCalls(call.shell).some(({ verb }) => verb === "push");
  const isLocal = !use.ref || forecast.moved.has(branch!) || !!commitOf(top, `refs/heads/${branch}`);
  const takesLocal = isLocal && (use.stage === "pr" || pushesFirst);
  return refSubject(forecast, remote && !takesLocal ? remote.name : use.ref ?? "HEAD", branch);
}

function requestSubject(forecast: Forecast, repository: Repository, { request = "", commit, ref }: StageUse): Subject {
  const { top } = forecast;
  const head = headOfRequest(repository, request, commit);
  if (head) {
    const branch = ref ?? head.branch;
    return {
      ...subject(forecast, forecast.contentOf(head.commit), branch ?? head.commit.slice(0, 12), branch),
      commit: head.commit,
    };
  }
  const fetch = /^\d+$/.test(request) && !commit
    ? `, or first fetch it in a call of its own: \`git fetch origin pull/${request}/head\` (GitLab: merge-requests/${request}/head)`
    : "";
  return {
    top,
    unknown: commit
      ? "this clone does not have the commit that it names"
      : "the last commit of that pull request is unknown to this clone",
    remedy: `Name its branch instead${fetch}`,
  };
}

/** Of the refs that a pattern takes, those that hold a commit which no remote is known to have. */
function unpushed(forecast: Forecast, pattern: string): string[] {
  const lines = (...args: string[]): string[] => {
    const output = git(forecast.top, args);
    if (output === undefined) throw new Error(`git ${args[0]} failed in ${forecast.top}`);
    return output.split("\n").filter(Boolean);
  };
  const fresh = new Set(lines("rev-list", "--branches", "--tags", "--not", "--remotes"));
  const existing = lines("for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", "refs/heads", "refs/tags")
    .map((line) => line.split(" ")).filter(([, id, peeled]) => fresh.has(peeled || id)).map(([ref]) => ref);
  const made = [...forecast.moved.keys()].filter((name) => name && name !== "HEAD")
    .map((name) => `refs/${forecast.newTags.includes(name) ? "tags" : "heads"}/${name}`);
  return [...new Set([...existing, ...made])].filter(
    matcher(pattern.startsWith("refs/") ? pattern : `refs/*/${pattern}`),
  );
}

function pushed(push: GitCall, forecast: Forecast, call: Call): Subject[] {
  if (push.has("-d", "--delete")) return [];
  const { top } = forecast;
  const refspecs = [...pushPlan(push, gitCalls(call.shell)).refspecs, ...push.has("--tags") ? ["refs/tags/*"] : []];
  const isTag = (name: string): boolean =>
    forecast.newTags.includes(name) || git(top, ["show-ref", "-q", "--verify", `refs/tags/${name}`]) !== undefined;
  let hasPattern = false;
  const refs = refspecs.flatMap((refspec): [source: string, target: string][] => {
    const [source, target = source] = refspec.replace(/^\+/, "").replace(/^:$/, "refs/heads/*").split(":");
    if (source === "" || source[0] === "^") return [];
    if (!source.includes("*")) return [[forecast.meant(source), source === target ? forecast.meant(target) : target]];
    hasPattern = true;
    return unpushed(forecast, source).map((ref) => [ref.replace(/^refs\/(?:heads|tags)\//, ""), ref]);
  });
  if (refs.length > MAX_REFS) return [{ top, unknown: `it sends more than ${MAX_REFS} refs` }];
  // Only the remote knows which tags it lacks. A new one on a commit that it has is most likely on HEAD.
  if (refs.length === 0 && hasPattern) return [refSubject(forecast, "HEAD")];
  return refs.map(([source, target]) => {
    const name = target === "HEAD" || target === "@" ? forecast.branch : target;
    const isBranch = isKnown(name) && name !== "HEAD" &&
      (name.startsWith("refs/") ? name.startsWith("refs/heads/") : !isTag(name));
    return refSubject(forecast, source, isBranch ? name.replace(/^(?:refs\/)?heads\//, "") : undefined);
  });
}

/** A forge's tool commits on top of a branch: files with their text, files from the disk, or deletions. */
function sentByTool(forecast: Forecast, { input, tool }: Call): Subject {
  const { top } = forecast;
  const branch = typeof input.branch === "string" ? input.branch : undefined;
  if (tool.endsWith("git_push")) return refSubject(forecast, branch ?? "HEAD", branch);
  const unknown = { top, unknown: "what this tool would commit cannot be checked; commit here and use `git push`" };
  const onBranch = forecast.contentOfBranch(branch ?? "HEAD");
  const base = typeof onBranch === "string" ? onBranch : forecast.contentOf("HEAD");
  const env = scratchGit(top);
  const run = (args: string[], text?: string): string | undefined =>
    git(top, ["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false", ...args], text, env)?.trim();
  const files = [input.files, input.paths].find(Array.isArray) ?? [input];
  if (typeof base !== "string" || files.length > MAX_REFS || run(["read-tree", base]) === undefined) return unknown;
  for (const file of files) {
    const written = typeof file === "string" ? file : file?.path ?? file?.file_path;
    if (typeof written !== "string") return unknown;
    const path = relative(top, resolve(top, written.startsWith(`${top}/`) ? written : `./${written}`));
    const mode = run(["ls-files", "-s", "--", `:(literal)${path}`])?.slice(0, 6) || "100644";
    const deletes = /delete_files?$/.test(tool);
    if (!deletes && typeof file !== "string" && typeof file.content !== "string") return unknown;
    const blob = deletes ||
      run(["hash-object", "-w", ...typeof file === "string" ? ["--", path] : ["--stdin"]], file.content);
    const update = deletes ? ["--force-remove", "--", path] : ["--add", "--cacheinfo", `${mode},${blob},${path}`];
    if (run(["update-index", ...update]) === undefined) return unknown;
  }
  const tree = run(["write-tree"]);
  return tree
    ? { top, tree, label: "what this tool would commit", branch, env, commit: commitOf(top, branch ?? "HEAD") }
    : unknown;
}

/** One subject for each thing that is sent. A push that only deletes has none. */
export function subjectsOf(use: StageUse, call: Call): Subject[] {
  if (!isKnown(use.cwd)) return [{ unknown: "the folder that it runs in cannot be known beforehand" }];
  if (use.git && isRedirected(use.git)) return [{ unknown: "it points git at another repository or index" }];
  const repository = use.git ? repositoryOf(use.git) : findRepository(use.cwd);
  if (!repository) return [{ unknown: `${call.show(use.cwd)} is not in a git repository yet` }];
  const { top } = repository;
  const forecast = new Forecast(repository, call.shell, use.run ? call.shell.runs.indexOf(use.run) : 0);
  switch (use.stage) {
    case "commit":
      if (!use.git) return [{ top, unknown: "what this tool would commit cannot be known" }];
      return [subject(forecast, forecast.commit(use.git), COMMITTED)];
    case "push":
      if (use.git) return pushed(use.git, forecast, call);
      if (!use.run) return [sentByTool(forecast, call)];
      return use.byApi
        ? [{ top, unknown: "what an API call would commit cannot be checked; commit here and use `git push`" }]
        : [refSubject(forecast, "HEAD")];
    case "pr":
    case "merge":
      return [
        use.request === undefined && !use.commit
          ? forgeSubject(forecast, use, call)
          : requestSubject(forecast, repository, use),
      ];
    default:
      if (use.ref) return [forgeSubject(forecast, use, call)];
      return [{ top, ...forecast.filesChanged ?? { ...workTreeId(top), label: "the working tree" } }];
  }
}
