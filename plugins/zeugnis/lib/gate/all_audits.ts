/** Runs several audits on one parse, and tells new findings from those that a change's base had already. */
import type { Context } from "#kit/cli/command.ts";
import type { Audit, Candidate } from "../audit/candidates.ts";
import { examinedBy, unreadLanguages } from "../audit/coverage.ts";
import { afterVotes, asFindings, ownVotes, type Refuted, type Trier } from "../audit/verification.ts";
import type { Domain, Finding } from "../findings/findings.ts";
import type { Unchecked } from "../findings/summary.ts";
import { Repo } from "../languages/repo.ts";
import type { Settings } from "../settings.ts";
import type { Cache } from "./cache.ts";
import { type Change, textsAtStart } from "./change.ts";

export interface Found {
  finding: Finding & { domain: Domain };
  candidate: Candidate;
  isRefuted?: boolean;
}

export interface Survey {
  repo: Repo;
  all: Found[];
  /** Of those, what the change has brought. */
  found: Found[];
  /** How many the base had too. */
  old: number;
  examined: Partial<Record<Domain, Record<string, number>>>;
  unchecked: Unchecked[];
}

export interface Job {
  root: string;
  audits: Audit[];
  context: Context;
  settings: Settings;
  cache: Cache;
  change?: Change;
}

const identified = (domain: Domain, candidates: Candidate[]): Found[] =>
  asFindings(domain, candidates).map((finding, at) => ({ finding: { ...finding, domain }, candidate: candidates[at] }));

/** The ids of what the base had in the files that have findings now. */
async function idsAtBase(
  { root, audits, context, settings, cache, change }: Job,
  found: Found[],
): Promise<Set<string>> {
  const { files, moved } = change!;
  const wanted = new Set(found.map(({ candidate }) => candidate.file));
  const only = [...wanted, ...[...moved].filter(([, now]) => wanted.has(now)).map(([then]) => then)];
  for (const [key, result] of cache.now) if (!cache.then.has(key)) cache.then.set(key, result);
  const repo = new Repo(root, {
    ...settings,
    only,
    overlay: textsAtStart(root, change!, files),
    kept: cache.then,
    changed: files,
  });
  const ids = new Set<string>();
  for (
    const { domain, find } of audits.filter(({ domain }) => found.some(({ finding }) => finding.domain === domain))
  ) {
    const standing = [];
    // What the base had only with an excuse, such as a comment that has since gone, is new.
    for (const each of (await find(repo, context)).candidates) {
      if ((await ownVotes(each))[0]?.confirmed !== false) {
        standing.push(each);
      }
    }
    for (
      const { finding } of identified(
        domain,
        standing.map((each) => ({ ...each, file: moved.get(each.file) ?? each.file })),
      )
    ) ids.add(finding.id);
  }
  return ids;
}

export async function survey(job: Job): Promise<Survey> {
  const { root, audits, context, settings, cache, change } = job;
  const repo = new Repo(root, { ...settings, kept: cache.now, changed: change?.files });
  const [all, examined]: [Found[], Survey["examined"]] = [[], {}];
  for (const audit of audits) {
    all.push(...identified(audit.domain, (await audit.find(repo, context)).candidates));
    examined[audit.domain] = examinedBy(audit, repo);
  }
  await Promise.all(all.map(async (each) => each.isRefuted = (await ownVotes(each.candidate))[0]?.confirmed === false));
  const standing = all.filter(({ isRefuted }) => !isRefuted);
  const known = change && standing.length ? await idsAtBase(job, standing) : new Set();
  const matters = (file: string): boolean => change?.files.has(file) ?? true;
  const found = all.filter(({ finding, candidate, isRefuted }) =>
    isRefuted ? matters(candidate.file) : !known.has(finding.id)
  );
  cache.save(repo.files);
  const unchecked = [
    ...repo.notChecked.filter(({ file }) => matters(file)),
    ...unreadLanguages(audits, repo, repo.targets.filter(matters)),
  ];
  return { repo, all, found, old: standing.filter(({ finding }) => known.has(finding.id)).length, examined, unchecked };
}

export async function verified(found: Found[], tries?: Trier): Promise<{ findings: Finding[]; refuted: Refuted[] }> {
  const claims: Parameters<typeof afterVotes>[0] = [];
  for (const { finding, candidate } of found) claims.push([finding, await ownVotes(candidate, tries)]);
  return afterVotes(claims);
}
