/** A change to one file, in a tool call or between two states of a work tree. */
import type { Snapshot } from "#kit/evidence/snapshots.ts";

export interface Texts {
  /** "" where there is no file. */
  before: string;
  after: string;
  /** They are only the parts that an edit takes out and puts in. */
  arePartial?: boolean;
}

export interface FileChange {
  /** Absolute. */
  path: string;
  status: "new" | "existing" | "deleted";
  /** Its folder was not there before. */
  isInNewFolder(): boolean;
  /** Undefined where they cannot be known, as for a file that is too large. */
  texts(): Texts | undefined;
}

/** What a commit, a branch or a session changes in one work tree. */
export interface ChangeSet {
  top: string;
  /** The project's root in that work tree. */
  root: string;
  files: FileChange[];
  /** The files that this session changed before an earlier stop. */
  earlier?: string[];
  /** What is handed in, and the work tree, which may have more. */
  target(): Snapshot;
  workTree(): Snapshot;
}

export const MAX_FILE_BYTES = 2 ** 21;
