/** Counts the commits since a domain's handoff that touch what it covers. What git cannot tell is unknown, never fresh. */
import { peek } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import { coverage } from "#kit/globs/pathspecs.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import type { Domain } from "./domains.ts";
import { isNote, seenBy } from "./seen.ts";

/** Past this many domains, one run of git serves them all. */
const MAX_ASKED_SINGLY = 20;
const LOG = ["--full-history", "--no-merges", "--no-renames"];

export type Drift = { count: number; since: string } | { unknown: string };

type Touch = [commit: string, files: [path: string, blob: string][]];

const lines = (text: string | undefined): string[] => text?.split("\n").filter(Boolean) ?? [];

/** Each commit with the files that it touches among `specs`, newest first. */
function touches(root: string, range: string[], specs: string[]): Touch[] | undefined {
  const log = git(root, [
    "log",
    ...LOG,
    "--no-show-signature",
    "--no-follow",
    "--root",
    "--relative",
    "--raw",
    "--no-abbrev",
    "-z",
    "--format=%x01%H",
    ...range,
    "--",
    ...specs,
  ]);
  return log?.split("\x01").filter(Boolean).map((entry) => [
    entry.split("\0")[0],
    [...entry.matchAll(/:\d+ \d+ \w+ (\w+) \w+\0([^\0]+)/g)].map(([, blob, path]) => [path, blob]),
  ]);
}

/** The commits that bring something that the handoff has not seen, be it in one step or several. */
function unseenAmong(root: string, domain: Domain, commits: Touch[]): number {
  const seen = seenBy(domain);
  const newest = new Map(commits.flatMap(([, files]) => files).reverse());
  const isNew = ([path, blob]: [string, string]): boolean =>
    !isNote(root, domain, path) &&
    !(Object.hasOwn(seen, path) && [blob, newest.get(path)!].some((each) => each.startsWith(seen[path])));
  return commits.filter(([, files]) => files.some(isNew)).length;
}

function namedCommit({ folder }: Domain): string | undefined {
  const text = peek(join(folder, "handoff.md")) ?? "";
  return (/^[\s*_>-]*(?:last[ _-])?(?:commit|sha|head)[*_]*\s*:[\s*_`"']*([0-9a-f]{7,64})\b/im.exec(text) ??
    /\b([0-9a-f]{7,64})\.\.HEAD/i.exec(text))?.[1];
}

/** The commit that each handoff names, or else the one that last changed it. */
function handoffCommits(root: string, domains: Domain[], shallow: string[]): (string | { unknown: string })[] {
  const named = domains.map(namedCommit);
  const handoff = ({ folder }: Domain): string => relative(root, join(folder, "handoff.md"));
  const unnamed = domains.filter((_, index) => !named[index]).map((domain) => `:(literal)${handoff(domain)}`);
  const last = new Map(
    (unnamed.length && touches(root, [], unnamed) || []).reverse().flatMap(([commit, files]) =>
      files.map(([file]) => [file, commit])
    ),
  );
  const answers = lines(
    git(root, ["cat-file", "--batch-check=%(objectname)"], named.map((name) => `${name ?? "0"}^{commit}\n`).join("")),
  );
  return domains.map((domain, index) => {
    if (named[index]) {
      return /^[0-9a-f]+$/.test(answers[index])
        ? answers[index]
        : { unknown: `this clone does not have the handoff's commit ${named[index]}` };
    }
    const commit = last.get(handoff(domain));
    return commit && !shallow.includes(commit) ? commit : { unknown: "no handoff names a commit" };
  });
}

/** HEAD's history down to what all these commits share. */
function historyOf(root: string, commits: string[]): { range: string[]; parents: Map<string, string[]> } {
  const base = git(root, ["merge-base", "--octopus", "HEAD", ...new Set(commits)])?.trim();
  const range = ["HEAD", ...base ? [`^${base}`] : []];
  const parents = new Map(
    lines(git(root, ["rev-list", "--parents", ...range, "--"])).map((line) => line.split(" ")).map((
      [commit, ...rest],
    ) => [commit, rest]),
  );
  return { range, parents: base ? parents.set(base, []) : parents };
}

function measured(root: string, domains: Domain[], shallow: string[], singly: boolean): Drift[] {
  const commits = handoffCommits(root, domains, shallow);
  const { range, parents } = historyOf(root, commits.filter((commit) => typeof commit === "string"));
  const isPlain = ({ covers }: Domain): boolean =>
    covers.every((spec) => !/^[:/]|(?:^|\/)\.\.(?:\/|$)|\/\.?\/|\[:/.test(spec));
  const shared = singly
    ? undefined
    : touches(root, range, [...new Set(domains.filter(isPlain).flatMap(({ covers }) => covers))]);
  const known = new Map<string, Set<string>>();
  return domains.map((domain, index): Drift => {
    const since = commits[index];
    if (!domain.covers.length) return { unknown: "it covers nothing" };
    if (typeof since !== "string") return since;
    if (!parents.has(since)) return { unknown: "the handoff's commit is not in this branch's history" };
    if (!known.has(since)) {
      const older = new Set([since]);
      for (const commit of older) for (const parent of parents.get(commit) ?? []) older.add(parent);
      known.set(since, older);
    }
    const isNewer = (commit: string): boolean => parents.has(commit) && !known.get(since)!.has(commit);
    if (shallow.some(isNewer)) return { unknown: "this clone is too shallow" };
    const covers = coverage(domain.covers);
    const newer = shared && isPlain(domain)
      ? shared.filter(([commit]) => isNewer(commit)).map((
        [commit, files],
      ): Touch => [commit, files.filter(([path]) => covers(path))])
      : touches(root, ["HEAD", `^${since}`], domain.covers);
    return newer ? { count: unseenAmong(root, domain, newer), since } : { unknown: "git does not accept its covers" };
  });
}

export function driftOf(root: string, domains: Domain[], singly = domains.length <= MAX_ASKED_SINGLY): Drift[] {
  const repository = findRepository(root);
  if (!repository || !domains.length) return domains.map(() => ({ unknown: "this is no git repository" }));
  try {
    return measured(root, domains, lines(peek(join(repository.commonDir, "shallow"))), singly);
  } catch (error) {
    return domains.map(() => ({ unknown: messageOf(error) }));
  }
}
