/** The texts that a call would publish: commit messages, names of branches and tags, pull requests and comments. */
import { isKnown, type Options, parseOptions, type Run } from "#kit/activity.ts";
import { peek } from "#kit/fs/files.ts";
import { type GitCall, gitCallOf, gitCalls } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import { findRepository, refsBelow } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { type Source, UNKNOWN } from "#kit/shell/model.ts";
import { resolve } from "#kit/util/path.ts";
import { baseNamed } from "../changes/bases.ts";
import type { TextKind } from "./rules.ts";

/** A text may have unknown parts. */
export type TextsByKind = { [kind in TextKind]?: string };
type ForgeAction = "create" | "edit" | "merge" | "comment";

const FORGE_VALUED: Record<string, string> = {
  gh:
    "-t --title --subject -b --body -F --body-file -R --repo -B --base -H --head -l --label -a --assignee -r --reviewer -T --template",
  glab: "-t --title -d --description -m --message -R --repo -b --target-branch -s --source-branch -l --label",
};
const FORGE_ACTIONS: [RegExp, ForgeAction][] = [
  [/^[pm]r (?:create|new)$/, "create"],
  [/^[pm]r (?:edit|update)$/, "edit"],
  [/^[pm]r merge$/, "merge"],
  [/^(?:[pm]r|issue) (?:comment|note|review)$/, "comment"],
];

export function forgeCommand({ program, args }: Run): { options: Options; does?: ForgeAction } | undefined {
  if (!Object.hasOwn(FORGE_VALUED, program)) return undefined;
  const options = parseOptions(args, FORGE_VALUED[program]);
  const isReal = !options.has("--help", "-h", "--dry-run");
  return {
    options,
    does: FORGE_ACTIONS.find(([words]) => isReal && words.test(options.operands.slice(0, 2).join(" ")))?.[1],
  };
}

const toolName = ({ tool }: Call): string =>
  tool.slice(tool.lastIndexOf("__") + 2).replace(/([a-z])([A-Z])/g, "$1_$2").replaceAll("-", "_").toLowerCase();

/** What an MCP tool does to a pull request. */
export function forgeToolOf(call: Call): ForgeAction | undefined {
  const name = call.kind === "mcp" ? toolName(call) : "";
  if (/comment|_note$|review/.test(name)) {
    return /(?:^|_)(?:get|list|search|read|delete)(?:_|$)/.test(name) ? undefined : "comment";
  }
  const verb = /(?:^|_)(create|open|update|edit|merge)_(?:draft_)?(?:pull_?request|merge_request|pr|mr)$/.exec(name)
    ?.[1];
  return verb ? verb === "merge" ? verb : /create|open/.test(verb) ? "create" : "edit" : undefined;
}

/** The branch that a git command makes, and what it starts from. One that is renamed has no start. */
export function newBranchOf(
  { verb, operands, has, value, given }: GitCall,
): { name: string; start?: string } | undefined {
  if (verb === "branch") {
    if (has("-m", "-M", "--move", "-c", "-C", "--copy")) {
      return operands.length ? { name: operands.at(-1)! } : undefined;
    }
    const makes = given.every(([option]) => /^(?:-[fqt]|--(?:force|quiet|track|no-track))$/.test(option));
    return makes && operands.length ? { name: operands[0], start: operands[1] ?? "HEAD" } : undefined;
  }
  const isAdded = verb === "worktree" && operands[0] === "add";
  const name = isAdded || verb === "checkout" || verb === "switch"
    ? value("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
    : undefined;
  return name === undefined ? undefined : { name, start: operands[isAdded ? 2 : 0] ?? "HEAD" };
}

/** Reads the texts of one run, from wherever it takes them. */
class RunTexts {
  constructor(private readonly call: Call, private readonly run: Run) {}

  /** As the file will be when the run starts. */
  private fileAt(path: string): string {
    const { call, run } = this;
    const step = call.shell.runs.indexOf(run);
    const writes = call.changes.filter((change) =>
      change.path === path && !change.metadata && (change.step ?? 0) <= step
    );
    const onDisk = isKnown(path) && !call.isPast ? peek(path) : undefined;
    return writes.reduce(
      (text, { content = UNKNOWN, replaces, inexact }) => inexact ? UNKNOWN : (replaces ? "" : text) + content,
      onDisk ?? (writes.length ? "" : UNKNOWN),
    );
  }

  /** The reader does not open files, so the text of `$(cat file)` or `< file` is filled in here. */
  private filled(text: string, sources: Source[] = []): string {
    const [source] = sources;
    const isPrinted = source && "program" in source && source.program === "cat" && source.args.length === 1;
    const path = source && "file" in source ? source.file : isPrinted ? resolve(source.cwd, source.args[0]) : undefined;
    const isOnly = path !== undefined && sources.length === 1 && text.split(UNKNOWN).length === 2;
    return isOnly ? text.replace(UNKNOWN, () => this.fileAt(path).trimEnd()) : text;
  }

  word(text: string | undefined): string | undefined {
    // A heredoc inside `$(cat <<EOF ...)` is known already.
    const sources = this.run.builtFrom?.filter((source) => !("program" in source) || source.args.length > 0);
    return text && this.filled(text, sources);
  }

  file(name: string | undefined, cwd = this.run.cwd): string | undefined {
    if (name === undefined) return undefined;
    const isInput = name === "-" || name === "/dev/stdin";
    return isInput
      ? this.filled(this.run.stdin ?? UNKNOWN, this.run.fedBy)
      : this.fileAt(isKnown(name + cwd) ? resolve(cwd, name) : UNKNOWN);
  }
}

export function commitTexts(message: string | undefined): TextsByKind {
  const commit = message?.replaceAll("\r\n", "\n").trim();
  return commit === undefined
    ? {}
    : { commit, commit_body: commit.replace(/^.*\n*/, "") || (isKnown(commit) ? "" : UNKNOWN) };
}

function ofGit(command: GitCall, read: RunTexts): TextsByKind {
  const { verb, operands, has, values, value } = command;
  if (verb === "tag") {
    return has("-l", "--list", "-d", "--delete", "-v", "-n", "--contains", "--points-at") ? {} : { tag: operands[0] };
  }
  if (verb === "push") return { branch: /^[^:]+:(?:refs\/heads\/)?(?!refs\/)(.+)/.exec(operands[1] ?? "")?.[1] };
  if (verb !== "commit" || has("--fixup", "--squash")) return { branch: newBranchOf(command)?.name };
  const paragraphs = values("-m", "--message").map((text) => read.word(text));
  const message = read.file(value("-F", "--file"), command.cwd) ??
    (paragraphs.length ? paragraphs.join("\n\n") : undefined);
  const trailers = [
    ...values("--trailer").map((trailer) => trailer.replace(/\s*[=:]\s*/, ": ")),
    ...has("-s", "--signoff")
      ? [`Signed-off-by: ${command.settings("user.name").at(-1)} <${command.settings("user.email").at(-1)}>`]
      : [],
  ].join("\n");
  // Without a message of its own, a commit keeps or reuses one.
  const kept = (): string =>
    git(command.cwd, ["log", "-1", "--format=%B", "--end-of-options", value("-C") ?? "HEAD", "--"]) ?? UNKNOWN;
  return commitTexts(
    trailers ? `${(message ?? (isKnown(command.cwd) ? kept() : UNKNOWN)).trimEnd()}\n\n${trailers}` : message,
  );
}

/** What `--fill` takes from the branch's commits: the only one's message, or the branch's name and the subjects. */
function filledIn({ cwd }: Run, options: Options, call: Call): [title: string, body: string] {
  const isSettled = isKnown(cwd) && !call.isPast && !gitCalls(call.shell).some(({ verb }) => verb !== "push");
  const base = isSettled ? baseNamed(cwd, options.value("-B", "--base", "--target-branch")) : undefined;
  const log = base && git(cwd, ["log", "-z", "--reverse", "--format=%B", `${base}..HEAD`, "--"]);
  const messages = (log ?? "").split("\0").filter(Boolean).map((message) => message.split(/\n+([^]*)/));
  if (messages.length === 0) return [UNKNOWN, UNKNOWN];
  if (messages.length === 1 || options.has("--fill-first")) return [messages[0][0], messages[0][1] ?? ""];
  const branch = git(cwd, ["branch", "--show-current"]) ?? UNKNOWN;
  return [branch.trim().replace(/[-_]/g, " "), messages.map(([subject]) => `- ${subject}`).join("\n")];
}

function ofForge(does: ForgeAction | undefined, title: string | undefined, body: string | undefined): TextsByKind {
  if (does === "merge") return title === undefined ? { commit_body: body } : commitTexts(`${title}\n\n${body ?? ""}`);
  if (does === "comment") return { comment: body };
  return does ? { pr_title: title, pr_body: body ?? (does === "create" ? "" : undefined) } : {};
}

/** `gh api`, whose fields are `name=text`, or with -F also `name=@file`. */
function ofApi(run: Run, read: RunTexts): TextsByKind {
  const options = parseOptions(run.args, "-f -F --field --raw-field -X --method -H --header -q --jq");
  const field = (name: string): string | undefined => {
    const [option, pair] = options.given.findLast(([, pair]) => pair?.startsWith(`${name}=`)) ?? [];
    const text = pair?.slice(name.length + 1);
    return /^(?:-F|--field)$/.test(option ?? "") && text?.[0] === "@" ? read.file(text.slice(1)) : read.word(text);
  };
  const [path = "", title] = [options.operands[1], field("title")];
  const does = /\/(?:comments|reviews|replies)(?:\/\d+)?$/.test(path)
    ? "comment"
    : /\/pulls(?:\/\d+)?$/.test(path)
    ? "edit"
    : undefined;
  return ofForge(does && path.endsWith("/pulls") && title !== undefined ? "create" : does, title, field("body"));
}

/** To push to a branch that is there, or to reset or track it, chooses no name. A local one gets its name on a remote. */
function isNamedAlready({ verb, cwd }: GitCall, branch: string): boolean {
  const repository = isKnown(cwd) ? findRepository(cwd) : undefined;
  const folders = ["refs/remotes/", ...verb === "push" ? [] : ["refs/heads/"]];
  return folders.flatMap((folder) => repository ? refsBelow(repository, folder) : [])
    .some((ref) => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "") === branch);
}

function ofRun(call: Call, run: Run): TextsByKind {
  const read = new RunTexts(call, run);
  const command = gitCallOf(run);
  if (command) {
    const texts = command.dryRun ? {} : ofGit(command, read);
    return texts.branch && !call.isPast && isNamedAlready(command, texts.branch) ? {} : texts;
  }
  const { options, does } = forgeCommand(run) ?? {};
  if (options?.operands[0] === "api") return ofApi(run, read);
  if (!options || !does) return {};
  const fills = does === "create" && options.has("-f", "--fill", "--fill-first", "--fill-verbose");
  const [title, body] = fills ? filledIn(run, options, call) : [];
  const bodyOptions = run.program === "gh" ? ["-b", "--body"] : ["-d", "--description", "-m", "--message"];
  return ofForge(
    does,
    read.word(options.value("-t", "--title", "--subject")) ?? title,
    read.word(options.value(...bodyOptions)) ?? read.file(options.value("-F", "--body-file")) ?? body,
  );
}

function ofTool(call: Call): TextsByKind {
  const field = (...names: string[]): string | undefined =>
    names.map((name) => call.input[name]).find((value): value is string => typeof value === "string");
  const [name, does] = [toolName(call), forgeToolOf(call)];
  if (does) {
    return ofForge(
      does,
      field("title", "commit_title"),
      field("body", "description", "commit_message", "comment", "text"),
    );
  }
  if (/(?:^|_)create_branch$/.test(name)) return { branch: field("branch", "branch_name", "name") };
  const commits = /commit(?:_files)?$|(?:push|delete)_files$|(?:create|update|delete)_file$/.test(name);
  return commits ? commitTexts(field("message", "commit_message")) : {};
}

const known = new WeakMap<Call | Run, TextsByKind>();

/** Those of one run, or without `run` those of an MCP call. */
export function textsOf(call: Call, run?: Run): TextsByKind {
  if (!known.has(run ?? call)) known.set(run ?? call, run ? ofRun(call, run) : call.kind === "mcp" ? ofTool(call) : {});
  return { ...known.get(run ?? call), command: call.command };
}
