/** How HEAD has moved, by its reflog. */
import { headReflog, type Repository } from "#kit/git/repository.ts";

export interface HeadMove {
  /** Undefined before the first commit. */
  from?: string;
  to: string;
  /** In milliseconds. */
  time: number;
  /** It is a commit made here, and no pull, merge, reset or switch. */
  isOwn: boolean;
}

/** Marks the present, for `movesSince`. */
export const reflogLength = (repository: Repository): number => headReflog(repository).length;

export function movesSince(repository: Repository, length: number): HeadMove[] {
  const log = headReflog(repository).subarray(length).toString();
  return [...log.matchAll(/^(\w+) (\w+) .*?> (\d+) \S+\t?(.*)$/gm)].map(([, from, to, time, what]) => ({
    from: /^0+$/.test(from) ? undefined : from,
    to,
    time: Number(time) * 1000,
    isOwn: from === to || /^commit(?: \((?:amend|initial)\))?:/.test(what),
  }));
}

/** The commit that the latest unbroken run of own commits rests on; undefined before the first commit. */
export function restingPoint(moves: HeadMove[], head: string | undefined): string | undefined {
  return moves.findLast(({ isOwn }) => !isOwn)?.to ?? (moves.length ? moves[0].from : head);
}
