/** Forges: their command lines, their HTTP APIs, and version control tools that push. */
import { isKnown, type Run } from "../../model.ts";
import { CURL_VALUED, HTTPIE_VALUED, httpRequestOf, pathOfUrl, WGET_VALUED } from "./http.ts";
import { named } from "./tasks.ts";
import { among, type Found, type Stage, type Tool, type ToolTable } from "./tool.ts";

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

function request(run: Run): Found[] {
  const { method = "", urls = [], body: text = "" } = httpRequestOf(run) ?? {};
  return urls.flatMap((url): Found[] => {
    const path = pathOfUrl(url);
    if (path.endsWith("/graphql")) {
      const called = /\bmutation\b/.test(text) ? text.match(/\w+(?=\s*\()/g) ?? [] : [];
      return called.filter((name) => Object.hasOwn(MUTATIONS, name))
        .map((name) => ({ stage: MUTATIONS[name], words: [name], byApi: true }));
    }
    if (!/\/(?:repos|projects|repositories)\//.test(path)) return [];
    const [, , stage] = ENDPOINTS.find(([methods, end]) => among(methods, method) && end.test(path)) ??
      [];
    const ref = /(?:^|["&])(?:head|source_branch)(?:=|"\s*:\s*")([^"&\s]+)/m.exec(text)?.[1];
    // The URL is not reported, as it may hold a token.
    return stage ? [{ stage, words: [method, `(${stage} through the API)`], ref: branchIn(ref), byApi: true }] : [];
  });
}

/** A number or a URL names a pull request, whose branch only the forge knows. */
export function branchIn(word: string | undefined): string | undefined {
  return word && isKnown(word) && !/^[#!]?\d+$|:\/\//.test(word) ? word.replace(/^[^:]*:/, "") : undefined;
}

const api = (run: Run): Found[] => request(run).map((found) => ({ ...found, words: ["api", ...found.words] }));

const forge = (tool: Tool, head: string[]): Tool => ({
  ref: (options, rest, stage) => branchIn(stage === "merge" ? rest[0] : stage === "pr" ? options.value(...head) : ""),
  find: (_options, run) => api(run),
  ...tool,
});

export const FORGES: ToolTable = {
  gh: forge({
    valued: "-F -H -R --repo -t --title --subject -b --body --body-file -B --base --head -n --notes -A " +
      "--author-email --match-head-commit --search -S -l --label",
    push: "repo create --push",
    pr: "pr create|new",
    merge: "pr merge !--disable-auto",
    ship: "release create|new|upload, release edit --draft=false",
    find: (options, run) => {
      const [group, verb, name = ""] = options.operands;
      if (group !== "workflow" || verb !== "run") return api(run);
      return named([name.replace(/\.ya?ml$/, "")], [group, verb]);
    },
  }, ["-H", "--head"]),
  glab: forge({
    valued: "-R --repo -t --title --description -m --message --source-branch -b --target-branch --sha",
    pr: "mr create|new|for",
    merge: "mr merge|accept",
    ship: "release create|upload",
    push: "stack sync",
    ref: (options, rest, stage) => {
      const short = options.has("-s") ? rest[0] : undefined;
      return branchIn(stage === "merge" ? rest[0] : stage === "pr" ? options.value("--source-branch") ?? short : "");
    },
  }, []),
  hub: forge({
    valued: "-m --message -h --head -b --base -C",
    dry: "--noop",
    push: "push !-n",
    pr: "pull-request",
    merge: "pr merge",
    ship: "release create",
  }, ["-h", "--head"]),
  "tea fj berg": forge({
    valued: "--head --base -t --title -d --description -r --repo -l --login",
    pr: "pr|pull|pulls create|c",
    merge: "pr|pull|pulls merge|m",
    ship: "release|releases|r create|c",
  }, ["--head"]),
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
