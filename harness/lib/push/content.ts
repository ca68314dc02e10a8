/** Works out what a `git push` will send, given what the same command does to the repository before it. */
import { Buffer } from "node:buffer";
import { type Access, isKnown } from "#kit/activity.ts";
import { readBytes, statOf } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { branchAt, type GitCall, type PushPlan, pushPlan, repositoryOf } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import { currentBranch, type Repository } from "#kit/git/repository.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { gitLines, lookUp } from "./git_objects.ts";
import type { Pending } from "./secret_scan.ts";

export interface PushContent {
  remote: string;
  tips: string[];
  /** What commits that the command has yet to make will hold. */
  pending: Pending[];
  /** A ref's name cannot be known, so `tips` has every branch. */
  guessed: boolean;
}

/** What a ref will hold: existing revisions, and files committed on top of them. */
interface Line {
  tips: string[];
  pending: Pending[];
}

type Files = Map<string, Pending>;

const bareName = (ref: string): string => ref.replace(/^(?:refs\/)?(?:heads|tags)\//, "");
const allRefs = (top: string, ...patterns: string[]): string[] =>
  gitLines(top, ["for-each-ref", "--format=%(refname)", ...patterns]);

function stagedFiles(top: string, base: string | undefined): Files {
  const empty = (): string => gitLines(top, ["hash-object", "-t", "tree", "--stdin"], [])[0];
  const tree = (base && lookUp(top, [`${base}^{tree}`])[0]?.id) || empty();
  const fields = gitLines(top, ["diff-index", "--cached", "-z", "--no-abbrev", "--no-renames", tree]);
  const files: Files = new Map();
  for (let at = 0; at < fields.length; at += 2) {
    const [, mode, , id] = fields[at].split(" ");
    if (/^1[02]/.test(mode)) files.set(fields[at + 1], { file: fields[at + 1], id });
  }
  return files;
}

/** Paths from the top. A pathspec that cannot be known stands for everything. */
function listed({ cwd }: GitCall, kinds: string[], pathspecs: string[]): string[] {
  const specs = pathspecs.length && pathspecs.every(isKnown) ? pathspecs : [":/"];
  // Git refuses a pathspec outside the repository, and so will the command itself.
  return git(cwd, ["ls-files", "-z", "--full-name", ...kinds, "--", ...specs])?.split("\0").filter(Boolean) ?? [];
}

/** Puts the work tree's state of `paths` in place of the index's. */
function stage(index: Files, top: string, paths: string[]): void {
  for (const file of paths) {
    const stat = statOf(join(top, file), false);
    if (!stat?.isFile()) index.delete(file);
    else index.set(file, { file, size: stat.size, read: () => readBytes(join(top, file)) ?? Buffer.alloc(0) });
  }
}

/** Text that the command itself writes into files that this call stages. */
function writtenFor(call: GitCall, top: string, writes: Access[]): Pending[] {
  const all = call.operands.length === 0 || !call.operands.every(isKnown);
  return writes.flatMap(({ path, content, inexact }) => {
    if (!content || inexact || !isKnown(path) || !isInside(path, top)) return [];
    if (!all && !call.operands.some((operand) => isInside(path, resolve(call.cwd, operand)))) return [];
    const file = relative(top, path);
    if (!call.has("-f", "--force") && git(top, ["check-ignore", "-q", "--", `./${file}`]) !== undefined) return [];
    return [{ file, size: content.length, read: () => Buffer.from(content) }];
  });
}

/** Plays the earlier git calls through, and returns what a name will then stand for. */
function rehearse(push: GitCall, calls: GitCall[], repository: Repository, writes: Access[]): (name: string) => Line {
  const { top } = repository;
  const earlier = calls.slice(0, calls.indexOf(push)).filter((each) => repositoryOf(each)?.top === top);
  const lines = new Map<string, Line>();
  const start = currentBranch(repository);
  const lineAt = (name: string, call: GitCall): Line => {
    const branch = branchAt(call, calls);
    const [, ref, suffix] = /^([^~^]*)(.*)$/s.exec(name)!;
    const key = ref === "HEAD" || ref === "@" ? branch : bareName(ref);
    const known = lines.get(key);
    if (known) return suffix && !known.pending.length ? { ...known, tips: [known.tips[0] + suffix] } : known;
    return { tips: [key !== branch ? name : (isKnown(key) && key !== start ? key : "HEAD") + suffix], pending: [] };
  };
  const commits = earlier.some(({ verb }) => verb === "commit");
  let index: Files = commits ? stagedFiles(top, "HEAD") : new Map();
  const written: Pending[] = [];
  for (const call of earlier) {
    const { verb, operands, has } = call;
    const branch = branchAt(call, calls);
    const head = lineAt("HEAD", call);
    const created = call.value("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan");
    const isRevision = (word?: string): boolean =>
      word !== undefined && call.dashes !== 0 && !!lookUp(top, [`${lineAt(word, call).tips[0]}^{commit}`])[0];
    if ((verb === "switch" || verb === "checkout") && created) {
      lines.set(created, has("--orphan") ? { tips: [], pending: [] } : lineAt(operands[0] ?? "HEAD", call));
      if (has("--orphan") && verb === "checkout") index = new Map([...stagedFiles(top, undefined), ...index]);
    } else if (verb === "branch" && has("-m", "-M") && operands.length) {
      lines.set(operands.at(-1)!, lineAt(operands.at(-2) ?? "HEAD", call));
    } else if ((verb === "branch" || verb === "tag") && operands.length) {
      if (has("-d", "-D", "--delete", "-l", "--list", "-u", "--set-upstream-to")) continue;
      lines.set(operands[0], lineAt(operands[1] ?? "HEAD", call));
    } else if (verb === "merge" || verb === "cherry-pick" || verb === "rebase") {
      const all = [head, ...operands.map((name) => lineAt(name.split("..").at(-1)!, call))];
      lines.set(branch, { tips: all.flatMap(({ tips }) => tips), pending: all.flatMap(({ pending }) => pending) });
    } else if (verb === "reset" && operands.length <= 1 && (operands.length === 0 || isRevision(operands[0]))) {
      const line = lineAt(operands[0] ?? "HEAD", call);
      lines.set(branch, line);
      const undone = stagedFiles(top, line.tips[0]);
      if (has("--soft")) index = new Map([...undone, ...index]);
      else {
        index = new Map();
        // A mixed reset leaves these in the work tree, where a later `add` finds them.
        if (!has("--hard") && operands.length) stage(index, top, [...undone.keys()]);
      }
    } else if (!commits) continue;
    else if (verb === "add" || verb === "stage") {
      const others = has("-u", "--update") ? [] : has("-f", "--force") ? ["-o"] : ["-o", "--exclude-standard"];
      stage(index, top, listed(call, ["-m", ...others], operands));
      written.push(...writtenFor(call, top, writes));
    } else if (verb === "rm" || verb === "reset" || (verb === "restore" && has("-S", "--staged"))) {
      if (operands.length === 0 || !operands.every(isKnown)) continue;
      for (const file of listed(call, ["-c", "-o"], operands)) index.delete(file);
    } else if (verb === "commit") {
      if (has("-a", "--all") || operands.length) {
        stage(index, top, listed(call, ["-m"], operands));
        written.push(...writtenFor(call, top, writes));
      }
      const only = operands.length && !has("-i", "--include")
        ? new Set(listed(call, ["-c", "-o"], operands))
        : undefined;
      const taken = [...index.values(), ...written].filter(({ file }) => only?.has(file) ?? true);
      const message = Buffer.from([...call.values("-m", "--message"), call.run.stdin ?? ""].join("\n"));
      const pending = [...head.pending, ...taken, { file: "", size: message.length, read: () => message }];
      const amends = has("--amend") && head.pending.length === 0 && head.tips.length === 1;
      if (amends) {
        // The amended commit is replaced by one with its parents, and those of its files that stay as they are.
        const [tip] = head.tips;
        const dropped = earlier.filter((each) => each.verb === "rm" && each.operands.every(isKnown))
          .flatMap((each) => listed(each, ["-c"], each.operands));
        const replaced = new Set([...taken.map(({ file }) => file), ...dropped]);
        const kept = [...stagedFiles(top, `${tip}^`).values()].filter(({ file }) => !replaced.has(file));
        lines.set(branch, { tips: [`${tip}^`, `${tip}^2`], pending: [...kept, ...pending] });
      } else lines.set(branch, { tips: head.tips, pending });
    }
  }
  return (name) => lineAt(name, push);
}

/** The local side of everything that the push names or implies. */
function sourcesOf(push: GitCall, repository: Repository, plan: PushPlan, made: string[]): string[] {
  const { remote, refspecs, mirrors } = plan;
  const below = (...patterns: string[]): string[] => allRefs(repository.top, ...patterns);
  if (push.has("-d", "--delete")) return [];
  if (mirrors) return [...below(), "HEAD", ...made];
  const tags = push.has("--tags") ? [...below("refs/tags"), ...made] : [];
  if (push.has("--all", "--branches")) return [...below("refs/heads"), "HEAD"];
  return refspecs.flatMap((refspec) => {
    const spec = refspec.replace(/^\+/, "");
    const [source] = spec.split(":");
    if (spec === ":") {
      const there = new Set(below(`refs/remotes/${remote}`));
      return below("refs/heads").filter((ref) => there.has(`refs/remotes/${remote}/${bareName(ref)}`));
    }
    const [before, after] = source.split("*");
    if (after === undefined) return source === "" || source[0] === "^" ? [] : [source];
    return below().filter((ref) => ref.startsWith(before) && ref.endsWith(after));
  }).concat(tags);
}

export function pushContent(push: GitCall, calls: GitCall[], repository: Repository, writes: Access[]): PushContent {
  const plan = pushPlan(push, calls);
  const made = calls.slice(0, calls.indexOf(push)).flatMap(({ verb, operands }) => verb === "tag" && operands[0] || []);
  const sources = sourcesOf(push, repository, plan, made);
  const guessed = !sources.every(isKnown);
  const names = [...sources.filter(isKnown), ...guessed ? ["HEAD", ...allRefs(repository.top, "refs/heads")] : []];
  const lines = names.map(rehearse(push, calls, repository, writes));
  const tips = [...new Set(lines.flatMap((line) => line.tips))];
  // A name that stands for nothing sends nothing: git refuses it, or the branch has no commit yet.
  const objects = lookUp(repository.top, tips);
  const pending = [...new Set(lines.flatMap((line) => line.pending))];
  return { remote: plan.remote, tips: tips.filter((_, at) => objects[at]), pending, guessed };
}
