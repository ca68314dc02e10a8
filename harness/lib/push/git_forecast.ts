/**
 * How a work tree's refs, index and files will stand part of the way through a command. Git works it out on a copy of
 * the index, so the repository is not changed.
 */
import { type Access, isKnown, type Run, type Shell, shown } from "#kit/activity.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { type GitCall, gitCallOf, repositoryOf, restoredPaths, switchTarget } from "#kit/git.ts";
import { git, type GitEnv } from "#kit/git/process.ts";
import { currentBranch, findRepository, type Repository } from "#kit/git/repository.ts";
import { scratchGit } from "#kit/git/temp_tree.ts";
import { once } from "#kit/util/lazy.ts";

/** A tree's id, or why it cannot be known. */
export type Content = string | { unknown: string };

const among = (names: string, word: string | undefined): boolean => ` ${names} `.includes(` ${word} `);
const first = (what: string): { unknown: string } => ({ unknown: `${what} comes first in the same command` });

/** Judging must not start the repository's hooks, nor leave a shared index in its git folder. */
const QUIET = ["core.hooksPath=/dev/null", "core.splitIndex=false", "core.safecrlf=false"].flatMap((it) => ["-c", it]);
const KEEPS_CONTENT = "push config remote gc prune notes reflog archive clone lfs fsck maintenance credential init";
const KEEPS_REFS = "stash restore clean mv apply read-tree update-index checkout-index sparse-checkout submodule";
const COMMITTING = "standard-version commit-and-tag-version bumpversion bump2version bump-my-version bumpp tbump " +
  "cz git-cz release-it semantic-release np jj gt";

/** Programs other than git that make commits or switch branches. */
function movesRefs({ program, args }: Run): boolean {
  const [verb, next] = args.filter((arg) => arg[0] !== "-");
  if (among("npm pnpm yarn bun lerna", program)) {
    return verb === "version" && (next !== undefined || args.length > 1) && !args.includes("--no-git-tag-version");
  }
  if (among("gh glab hub", program)) return among("checkout co sync", next) || among("checkout co sync", verb);
  return among(COMMITTING, program) || (program === "cargo" && verb === "release");
}

function bumpsVersion({ program, args }: Run): boolean {
  return among("npm pnpm yarn poetry uv hatch changeset", program) && args[0] === "version" &&
    (program === "changeset" || args.length > 1);
}

export class Forecast {
  /** The branch that is checked out, or "HEAD" when none is. */
  branch: string;
  /** What the command has made of branches and tags, by their short names. */
  readonly moved = new Map<string, Content>();
  readonly newTags: string[] = [];
  /** Why the files are no longer as they are now. */
  filesChanged?: { unknown: string };
  /** Why they may not be. */
  private filesInDoubt?: { unknown: string };
  private indexChanged?: { unknown: string };
  private refsChanged?: { unknown: string };
  private branchWhenAsked?: string;
  private fetched = false;
  private switched = false;
  private scratch?: GitEnv;
  private readonly remotes = once(() => git(this.top, ["remote"])?.split("\n").filter(Boolean) ?? []);
  readonly top: string;

  /** Follows the first `count` runs of the command. */
  constructor(private readonly repository: Repository, shell: Shell, count: number) {
    this.top = repository.top;
    this.branch = currentBranch(repository) ?? "HEAD";
    const changes = shell.accesses.filter(({ kind, metadata, by }) => kind !== "read" && !(metadata && by === "mkdir"));
    const noteChanges = (step: number): void => changes.filter((it) => it.step === step).forEach((it) => this.note(it));
    noteChanges(0);
    shell.runs.slice(0, count).forEach((run, index) => {
      this.follow(run);
      noteChanges(index + 1);
    });
  }

  /** What git needs in order to read the trees that have been made up. */
  get env(): GitEnv | undefined {
    return this.scratch;
  }

  private git(cwd: string, args: string[], input?: string, more: GitEnv = {}): string | undefined {
    return git(cwd, [...QUIET, ...args], input, { ...this.scratch ??= scratchGit(this.top), ...more });
  }

  /** The reader fills in `$(git branch --show-current)` with today's branch, although the command may have left it. */
  meant(name: string): string {
    return name === currentBranch(this.repository) ? this.branchWhenAsked ?? name : name;
  }

  contentOf(revision: string): Content {
    if (!isKnown(revision)) return { unknown: "the name of the ref cannot be known before the command runs" };
    if (this.refsChanged) return this.refsChanged;
    const name = among("HEAD @", revision) ? this.branch : revision.replace(/^(?:refs\/)?(?:heads|tags)\//, "");
    if (this.moved.has(name)) return this.moved.get(name)!;
    const base = name.replace(/(?:[~^]|@\{).*/s, "");
    if (base !== name && (this.moved.has(base) || (among("HEAD @ ", base) && (this.switched || this.moved.size)))) {
      return { unknown: `an earlier part of the same command changes what ${revision} means` };
    }
    const isRemote = (): boolean =>
      this.remotes().some((remote) => name.replace("refs/remotes/", "").startsWith(`${remote}/`));
    if (this.fetched && (name === "FETCH_HEAD" || isRemote())) return first("`git fetch`");
    const asked = among("HEAD @", revision)
      ? this.switched && name !== "HEAD" ? `refs/heads/${name}` : "HEAD"
      : revision;
    return git(this.top, ["rev-parse", "-q", "--verify", "--end-of-options", `${asked}^{tree}`])?.trim() ??
      { unknown: `${revision} names no commit in ${this.top}` };
  }

  /** A branch by the name that a forge or `git switch` knows it by: the local one, else a remote's. */
  contentOfBranch(name: string): Content {
    const local = this.contentOf(name);
    if (typeof local === "string" || this.moved.has(name)) return local;
    return this.remotes().map((remote) => this.contentOf(`${remote}/${name}`)).find((it) => typeof it === "string") ??
      local;
  }

  private note({ path, by }: Access): void {
    if (this.filesChanged) return;
    const known = isKnown(path) ? path : path.slice(0, path.search(/[\uffff\ufffe\ufdd0]/));
    const place = known[0] === "/" ? realPath(known) : undefined;
    if (place && !isInside(place, realPath(this.top))) return;
    // The slash lets a pattern such as `dist/` match a folder that is not there yet.
    if (place && [place, `${place}/`].some((each) => git(this.top, ["check-ignore", "--", each]) !== undefined)) {
      if (!git(this.top, ["ls-files", "--", place])) return;
    }
    this.filesChanged = first(`a change to files by ${shown(by)}`);
  }

  private changesAll(what: string): void {
    this.refsChanged ??= first(what);
    this.changesFiles(what);
  }

  private changesFiles(what: string): void {
    this.filesChanged ??= first(what);
    this.indexChanged ??= first(what);
  }

  private follow(run: Run): void {
    const call = gitCallOf(run);
    if (call && /^(?:branch --show-current|rev-parse --abbrev-ref HEAD)$/.test(`${call.verb} ${call.args.join(" ")}`)) {
      this.branchWhenAsked = this.branch;
    }
    if (run.effect === "none") return;
    if (call) return this.followGit(call);
    const what = `\`${
      shown([run.program, ...run.args.slice(0, 1).filter((arg) => /^[a-z-]+$/.test(arg))].join(" "))
    }\``;
    const elsewhere = isKnown(run.cwd) && findRepository(run.cwd)?.commonDir !== this.repository.commonDir;
    if (movesRefs(run) && !elsewhere) this.changesAll(what);
    else if (bumpsVersion(run) && !elsewhere) this.filesChanged ??= first(what);
    else if (run.effect === "opaque" && !among("gh glab", run.program)) {
      this.filesInDoubt ??= first(`${what}, which may change files,`);
    }
  }

  private followGit(call: GitCall): void {
    const { verb, operands } = call;
    const what = `\`git ${shown(verb)}\``;
    if (among(KEEPS_CONTENT, verb)) return;
    const where = repositoryOf(call);
    if (isRedirected(call) || !isKnown(call.cwd)) return this.changesAll(what);
    if (where?.top !== this.top) {
      if (isInside(call.cwd, this.top)) this.filesInDoubt ??= first(`${what} in a repository inside this one`);
      if (where?.commonDir !== this.repository.commonDir || among(`add rm ${KEEPS_REFS}`, verb)) return;
      if (verb === "commit") this.moved.set(currentBranch(where) ?? "", first(`${what} in another work tree`));
      else this.refsChanged ??= first(`${what} in another work tree`);
    } else if (verb === "add" || verb === "rm") this.stage(call);
    else if (verb === "commit") this.moved.set(this.branch, this.commit(call));
    else if (verb === "tag" || verb === "branch") this.name(call);
    else if (among("checkout switch", verb) && restoredPaths(call).paths.length === 0) this.switch(call);
    else if (verb === "fetch" && !operands.slice(1).some((it) => it.includes(":"))) this.fetched = true;
    else if (verb === "worktree" && !call.has("-B")) return;
    else if (verb === "checkout" || among(KEEPS_REFS, verb) || (verb === "reset" && keepsHead(call))) {
      this.changesFiles(what);
    } else if (among("merge pull reset cherry-pick revert am", verb)) {
      this.moved.set(this.branch, first(what));
      this.changesFiles(what);
      this.fetched ||= verb === "pull";
    } else this.changesAll(what);
  }

  private stage(call: GitCall): void {
    const { verb, args, cwd } = call;
    const doubt = verb === "add" ? this.filesChanged ?? this.filesInDoubt : undefined;
    this.indexChanged ??= doubt ?? unforeseeable(call, "-p --patch -i --interactive -e --edit");
    if (!this.indexChanged && this.git(cwd, [verb, ...verb === "rm" ? ["--cached"] : [], ...args]) === undefined) {
      this.indexChanged = { unknown: `the \`git ${verb}\` in this command would fail` };
    }
  }

  /** The tree that this `git commit` would record. */
  commit(call: GitCall): Content {
    const { cwd, operands: paths } = call;
    const all = call.has("-a", "--all");
    const doubt = all || paths.length ? this.filesChanged ?? this.filesInDoubt : undefined;
    const unknown = this.indexChanged ?? doubt ?? unforeseeable(call, "-p --patch --interactive");
    if (unknown) return this.indexChanged = unknown;
    const failed = { unknown: "git cannot work out what this command would commit" };
    const only = call.has("-o", "--only") || call.value("--fixup")?.startsWith("reword:");
    if (only && paths.length === 0) return this.contentOf("HEAD");
    if (paths.length && !call.has("-i", "--include")) return this.commitOnly(cwd, paths) ?? failed;
    if ((all || paths.length) && this.git(cwd, ["add", "-u", "--", ...paths]) === undefined) return failed;
    return this.git(cwd, ["write-tree"])?.trim() ?? failed;
  }

  /** Git starts from HEAD and takes the named files from the work tree; whatever else is staged stays behind. */
  private commitOnly(cwd: string, paths: string[]): Content | undefined {
    const head = this.contentOf("HEAD");
    if (typeof head !== "string") return head;
    const files = this.git(cwd, [
      "ls-files",
      "-z",
      "--full-name",
      "--error-unmatch",
      `--with-tree=${head}`,
      "--",
      ...paths,
    ]);
    const apart = { GIT_INDEX_FILE: `${this.scratch!.GIT_INDEX_FILE}-only` };
    const update = ["update-index", "--add", "--remove", "-z", "--stdin"];
    const done = files !== undefined && this.git(this.top, ["read-tree", head], undefined, apart) !== undefined &&
      [apart, {}].every((index) => this.git(this.top, update, files, index) !== undefined);
    return done ? this.git(this.top, ["write-tree"], undefined, apart)?.trim() : undefined;
  }

  private name(call: GitCall): void {
    const { verb, operands } = call;
    const lists = call.has("-l", "--list", "--contains", "--merged", "--no-merged", "--points-at");
    if (lists || call.has("-d", "-D", "--delete", "--set-upstream-to", "--unset-upstream")) return;
    if (verb === "branch" && call.has("-u")) return;
    if (verb === "branch" && call.has("-m", "-M", "--move", "-c", "-C", "--copy")) {
      const [from, to] = operands.length > 1 ? operands : [this.branch, operands[0]];
      this.moved.set(to, this.contentOf(from));
      if (from === this.branch && call.has("-m", "-M", "--move")) this.branch = to;
      return;
    }
    this.moved.set(operands[0], this.contentOf(operands[1] ?? "HEAD"));
    if (verb === "tag") this.newTags.push(operands[0]);
  }

  private switch(call: GitCall): void {
    if (call.has("--orphan", "-p", "--patch")) return this.changesAll(`\`git ${call.verb}\``);
    const before = this.contentOf("HEAD");
    const target = switchTarget(call);
    const tracked = call.has("-t", "--track") ? target?.replace(/^[^/]*\//, "") : undefined;
    const created = call.value("-b", "-B", "-c", "-C", "--create", "--force-create") ?? tracked;
    const after = target === undefined ? before : this.contentOfBranch(target);
    const previous = target === "@{-1}" ? git(this.top, ["rev-parse", "--abbrev-ref", target])?.trim() : undefined;
    this.branch = created ?? (call.has("--detach", "-d") ? "HEAD" : previous || target || this.branch);
    this.moved.set(this.branch, after);
    this.switched = true;
    const discards = call.has("-f", "--force", "--discard-changes");
    if (after !== before || discards) this.changesFiles(`\`git ${call.verb}\``);
  }
}

/** Whether git is pointed at another repository or index than the one around its folder. */
export function isRedirected({ run, args }: GitCall): boolean {
  const global = run.args.slice(0, run.args.length - args.length);
  return global.some((arg) => arg.startsWith("--git-dir")) ||
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].some((name) => name in run.env);
}

function keepsHead({ operands, dashes }: GitCall): boolean {
  return dashes === undefined ? operands.length === 0 || operands[0] === "HEAD" : dashes < operands.length;
}

function unforeseeable(call: GitCall, interactive: string): { unknown: string } | undefined {
  const open = call.has(...interactive.split(" "), "--pathspec-from-file") || !call.operands.every(isKnown);
  return open ? { unknown: `which changes \`git ${call.verb}\` takes cannot be known before it runs` } : undefined;
}
