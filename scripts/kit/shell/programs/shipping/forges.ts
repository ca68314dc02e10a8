/** Forges: their command lines, their HTTP APIs, and version control tools that push. */
import { peek } from "../../../fs/files.ts";
import { findRepository } from "../../../git/repository.ts";
import { isKnown, type Run } from "../../model.ts";
import { type Options, parseOptions } from "../../options.ts";
import { CURL_VALUED, HTTPIE_VALUED, httpRequestOf, pathOfUrl, WGET_VALUED } from "./http.ts";
import { named } from "./tasks.ts";
import { among, type Found, type Stage, type Target, type Tool, type ToolTable } from "./tool.ts";

/** The methods and the ends of the paths that reach a stage on GitHub, GitLab, Gitea and Bitbucket. */
const ENDPOINTS: [methods: string, path: RegExp, stage: Stage][] = [
  ["PUT POST", /\/(?:pulls|merge_requests|pullrequests|pull-requests)\/[^/]+\/merge$/, "merge"],
  ["POST", /\/(?:merges|merge_trains\/merge_requests\/[^/]+)$/, "merge"],
  ["POST", /\/(?:pulls|merge_requests|pullrequests|pull-requests)$/, "pr"],
  ["POST", /\/releases(?:\/[^/]+\/assets)?$/, "ship"],
  ["POST", /\/deployments$/, "deploy"],
  ["PUT POST", /\/(?:contents\/.+|repository\/(?:files\/.+|commits))$/, "push"],
  ["POST PATCH", /\/git\/refs(?:\/.+)?$/, "push"],
];
const MUTATIONS: Record<string, Stage> = {
  createPullRequest: "pr",
  mergeRequestCreate: "pr",
  mergePullRequest: "merge",
  enablePullRequestAutoMerge: "merge",
  enqueuePullRequest: "merge",
  mergeBranch: "merge",
  mergeRequestAccept: "merge",
  createCommitOnBranch: "push",
  releaseCreate: "ship",
};

/** A workflow is judged by its file's name, and by the name in that file. One that is given by its number has neither. */
export function workflowStage(workflow: string, cwd: string): Stage | undefined {
  const file = workflow.split("/").at(-1)!;
  const top = isKnown(cwd + file) && /\.ya?ml$/.test(file) ? findRepository(cwd)?.top : undefined;
  const title = top && /^name: *(.*)/m.exec(peek(`${top}/.github/workflows/${file}`) ?? "")?.[1];
  return named([file.replace(/\.ya?ml$/, ""), title])[0]?.stage;
}

function request(run: Run): Found[] {
  const { method = "", urls = [], body: text = "" } = httpRequestOf(run) ?? {};
  return urls.flatMap((url): Found[] => {
    const path = pathOfUrl(url);
    if (path.endsWith("/graphql")) {
      const called = /\bmutation\b/.test(text) ? text.match(/\w+(?=\s*\()/g) ?? [] : [];
      return called.filter((name) => Object.hasOwn(MUTATIONS, name))
        .map((name) => ({
          stage: MUTATIONS[name],
          words: [name],
          byApi: true,
          ...MUTATIONS[name] === "merge" && { request: "" },
        }));
    }
    if (!/\/(?:repos|projects|repositories)\//.test(path)) return [];
    const workflow = /\/actions\/workflows\/([^/]+)\/dispatches$/.exec(path)?.[1];
    const stage = workflow
      ? workflowStage(workflow, run.cwd)
      : ENDPOINTS.find(([methods, end]) => among(methods, method) && end.test(path))?.[2];
    const field = (names: string): string | undefined =>
      new RegExp(`(?:^|["&])(?:${names})(?:=|"\\s*:\\s*"?)([^"&\\s,}]+)`, "m").exec(text)?.[1];
    const target: Target = {
      ref: branchIn(field(workflow ? "ref" : "head|source_branch")),
      base: field("base|target_branch"),
      isDraft: stage === "pr" && field("draft") === "true",
      ...stage === "merge" && !path.endsWith("/merges") &&
        { request: /\/(\d+)(?:\/merge)?$/.exec(path)?.[1] ?? "", commit: field("sha") },
    };
    // The URL is not reported, as it may hold a token.
    return stage ? [{ stage, words: [method, `(${stage} through the API)`], ...target, byApi: true }] : [];
  });
}

/** A number or a URL names a pull request, whose branch only the forge knows. */
export function branchIn(word: string | undefined): string | undefined {
  return word && isKnown(word) && !/^[#!]?\d+$|:\/\//.test(word) ? word.replace(/^[^:]*:/, "") : undefined;
}

/** The operand of a command that merges, which may be left out. */
function selected(word: string | undefined): Target {
  const ref = branchIn(word);
  if (word === undefined || ref) return { ref };
  return { request: /(?:^[#!]?|\/(?:pulls?|merge_requests)\/)(\d+)(?:$|[/?#])/.exec(word)?.[1] ?? "" };
}

const api = (run: Run): Found[] => request(run).map((found) => ({ ...found, words: ["api", ...found.words] }));

/** The names of a command line's options. */
interface ForgeOptions {
  head: string[];
  base: string[];
  draft: string[];
}

function targetOf({ head, base, draft }: ForgeOptions): Tool["target"] {
  return (options: Options, [first]: string[], stage: Stage): Target => {
    const commit = options.values("--match-head-commit", "--sha").findLast(isKnown);
    if (stage === "merge") return { ...selected(first), commit };
    const isDraft = options.has(...draft) && options.value(...draft) !== "false";
    return stage === "pr" ? { ref: branchIn(options.value(...head)), base: options.value(...base), isDraft } : {};
  };
}

const forge = (tool: Tool, names: ForgeOptions): Tool => ({
  target: targetOf(names),
  find: (_options, run) => api(run),
  ...tool,
});

const readying = (words: string[], which: string | undefined): Found => (
  { stage: "pr", words, endsDraft: true, ...selected(which) }
);

const GLAB = { head: ["--source-branch"], base: ["-b", "--target-branch"], draft: ["--draft", "--wip"] };

export const FORGES: ToolTable = {
  gh: forge({
    valued: "-F -H -R --repo -t --title --subject -b --body --body-file -B --base --head -n --notes -A " +
      "--author-email --match-head-commit --search -S -l --label",
    push: "repo create --push",
    pr: "pr create|new",
    merge: "pr merge !--disable-auto",
    ship: "release create|new|upload, release edit --draft=false",
    find: (options, run) => {
      const [group, verb, name] = parseOptions(run.args, "-R --repo -r --ref -f -F --field --raw-field").operands;
      if (group === "pr" && verb === "ready" && !options.has("--undo")) return readying([group, verb], name);
      if (group !== "workflow" || verb !== "run" || !name) return api(run);
      const stage = workflowStage(name, run.cwd);
      return stage &&
        { stage, words: [group, verb, name], ref: branchIn(parseOptions(run.args, "-r --ref").value("-r", "--ref")) };
    },
  }, { head: ["-H", "--head"], base: ["-B", "--base"], draft: ["-d", "--draft"] }),
  glab: forge({
    valued: "-R --repo -t --title --description -m --message --source-branch -b --target-branch --sha",
    pr: "mr create|new|for",
    merge: "mr merge|accept",
    ship: "release create|upload",
    push: "stack sync",
    // Its -s takes the branch in `mr create`, and nothing in `mr merge`.
    target: (options, rest, stage) => ({
      ...targetOf(GLAB)!(options, rest, stage),
      ...stage === "pr" && options.has("-s") && { ref: branchIn(rest[0]) },
    }),
    find: (options, run) => {
      const [group, verb, name] = options.operands;
      return group === "mr" && verb === "update" && options.has("-r", "--ready")
        ? readying([group, verb], name)
        : api(run);
    },
  }, GLAB),
  hub: forge({
    valued: "-m --message -h --head -b --base -C",
    dry: "--noop",
    push: "push !-n",
    pr: "pull-request",
    merge: "pr merge",
    ship: "release create",
  }, { head: ["-h", "--head"], base: ["-b", "--base"], draft: ["-d", "--draft"] }),
  "tea fj berg": forge({
    valued: "--head --base -t --title -d --description -r --repo -l --login",
    pr: "pr|pull|pulls create|c",
    merge: "pr|pull|pulls merge|m",
    ship: "release|releases|r create|c",
  }, { head: ["--head"], base: ["--base"], draft: [] }),
  curl: { valued: CURL_VALUED, find: (_options, run) => request(run) },
  wget: { valued: WGET_VALUED, find: (_options, run) => request(run) },
  "http https xh xhs": { valued: HTTPIE_VALUED, dry: "--offline", find: (_options, run) => request(run) },
  // `commit` and `push` themselves are read by gitCallOf.
  git: {
    valued: "-C -c --git-dir --work-tree -P --prefix -m",
    push: "subtree|subrepo push, send-pack, http-push, svn dcommit !-n, p4 submit !-n, flow * publish, " +
      "flow * finish -p|--push, town sync !--no-push",
    pr: "review !-d|--download|-l|--list|-s|--setup|-n, town propose, send-email",
    merge: "town ship",
  },
  jj: { valued: "-R --repository -m", push: "git push" },
  "hg sl": { valued: "-R --repository -m", push: "push", pr: "pr submit" },
  gt: { pr: "submit|ss|s, stack|branch|downstack|upstack submit", merge: "merge" },
  "spr git-spr": { pr: "diff|update", merge: "land|merge" },
  ghstack: { pr: "$, submit", merge: "land" },
  arc: { pr: "diff !--preview|--only", merge: "land !--preview|--hold" },
};
