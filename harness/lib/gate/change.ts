/** The base, which is the branch that work goes into, and the change that some content makes to it. */
import { matcher } from "#kit/activity.ts";
import { git } from "#kit/git/process.ts";
import { type Content, contentAt, differences } from "./content_hash.ts";

/** The usual names of a default branch, the likeliest first. */
export const TRUNKS = ["main", "master", "trunk", "develop"];

export interface Base {
  /** As people call it, such as `origin/main`. */
  name: string;
  ref: string;
}

export interface Change {
  base: Base;
  /** The newest commit that the content shares with the base. */
  since: Content & { commit: string };
  /** What differs from that commit, from the work tree's top. Evidence is left out. */
  paths: string[];
}

const lines = (top: string, ...args: string[]): string[] => git(top, args)?.split("\n").filter(Boolean) ?? [];

export function commitOf(top: string, revision: string): string | undefined {
  return lines(top, "rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`)[0];
}

/** False too when this clone lacks either. */
export function isAncestor(top: string, older: string, newer: string): boolean {
  return git(top, ["merge-base", "--is-ancestor", "--end-of-options", older, newer]) !== undefined;
}

const baseAt = (ref: string): Base => ({ ref, name: ref.replace(/^refs\/(?:heads|remotes)\//, "") });
const remotesOf = (top: string): string[] => lines(top, "remote").sort((a, b) => +(b === "origin") - +(a === "origin"));

/** A branch as a remote had it when it was last fetched or pushed. */
export function remoteBranch(top: string, name: string): Base | undefined {
  const ref = remotesOf(top).map((remote) => `refs/remotes/${remote}/${name}`).find((each) => commitOf(top, each));
  return ref === undefined ? undefined : baseAt(ref);
}

/** A branch by the name that a forge knows it by, or else any revision. */
export function namedBase(top: string, name: string): Base | undefined {
  return remoteBranch(top, name) ?? (commitOf(top, name) ? baseAt(name) : undefined);
}

/**
 * The remote's default branch, or without one the local trunk. Anyone can point a remote's HEAD elsewhere in their own
 * clone, so it counts only if it names a trunk or a protected branch.
 */
export function defaultBase(top: string, protectedRefs: string[] = []): Base | undefined {
  const remote = `refs/remotes/${remotesOf(top)[0]}/`;
  const head = lines(top, "symbolic-ref", "-q", `${remote}HEAD`)[0]?.slice(remote.length);
  const isTrusted = head && [...TRUNKS, ...protectedRefs].some((pattern) => matcher(pattern)(head));
  const ref = [...isTrusted ? [head] : [], ...TRUNKS].map((name) => remote + name)
    .concat(TRUNKS.map((name) => `refs/heads/${name}`)).find((each) => commitOf(top, each));
  return ref === undefined ? undefined : baseAt(ref);
}

/** Whether this is a remote's branch, last moved by talking to that remote and not by `git update-ref` or the like. */
export function isRemotesWord(top: string, { ref }: Base): boolean {
  const last = git(top, ["reflog", "show", "-1", "--format=>%gs", ref, "--"])?.trim();
  return ref.startsWith("refs/remotes/") &&
    (!last || (/^>(?:fetch|pull|clone|remote|update by push)/.test(last) && !/ \.\/? /.test(last)));
}

/** Undefined when the two share no history that this clone has. */
export function changeOf(content: Content, base: Base | undefined): Change | undefined {
  const { top, commit = "HEAD" } = content;
  const [shared] = base ? lines(top, "merge-base", "--end-of-options", base.ref, commit) : [];
  if (!base || !shared) return undefined;
  const since = { ...contentAt(top, shared, base.name)!, commit: shared };
  return { base, since, paths: Object.values(differences(since, content)).flat() };
}
