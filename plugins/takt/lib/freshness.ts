/**
 * `freshAgainst`, by content. The ledger of evidence keeps what the inputs were when a marker or a document was made.
 * Times count only for one that was made where no hook saw it, and only until the next call pins its inputs.
 */
import { filesAt } from "#kit/evidence/call_order.ts";
import { madeFrom } from "#kit/evidence/ledger.ts";
import { differingFiles, type Snapshot, takeSnapshot, UNKNOWN_CONTENT, withFiles } from "#kit/evidence/snapshots.ts";
import { exists, isFolder, readBytes } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { findRepository } from "#kit/git/repository.ts";
import { matchesPath } from "#kit/globs/fnmatch.ts";
import { findProject } from "#kit/project/project.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join, relative } from "#kit/util/path.ts";
import { type Beat, DECLARATION, type Declaration, stepOf } from "./declaration.ts";
import { evidenceOf, ignoredFiles, isEvidence, projectFiles, timeOf, walk } from "./evidence.ts";

export const newest = (times: number[]): number => times.reduce((a, b) => Math.max(a, b), 0);

/** The inputs of one beat in one work tree. */
export class Inputs {
  private readonly top: string | undefined;

  constructor(private readonly declaration: Declaration, private readonly beat: Beat, private readonly tree: string) {
    this.top = findRepository(tree)?.top;
  }

  private readonly includes = (name: string): boolean => {
    const { declaration, beat } = this;
    const step = stepOf(declaration, beat.place);
    const isOwn = isInside(name, ".takt") || name === DECLARATION ||
      isInside(join(declaration.root, name), beat.place) ||
      (!!step && isEvidence(step, name));
    return !isOwn && !name.startsWith("../") && matchesPath(beat.freshAgainst, name);
  };

  private fromTop = (name: string): string => relative(this.top ?? this.tree, join(this.tree, name));
  private fromTree = (name: string): string => relative(this.tree, join(this.top ?? this.tree, name));

  private snapshot(): Snapshot {
    const { top, tree, beat } = this;
    const unseen = (top ? ignoredFiles(tree, beat.freshAgainst) : walk(tree)).filter(this.includes);
    return withFiles(top ?? tree, unseen.map(this.fromTop), top ? takeSnapshot(top) : undefined);
  }

  /** The required file, or the files of the required folder. */
  private required(): string[] {
    const { place } = this.beat;
    return isFolder(place) ? walk(place).map((name) => join(place, name)) : [place];
  }

  /** A pin belongs to one version of what the beat requires. */
  private pinId(): string {
    const contents = this.required().map((path) => sha256(readBytes(path) ?? ""));
    return sha256(JSON.stringify([this.beat.place, this.beat.freshAgainst, contents])).slice(0, 32);
  }

  /** When the requirement, or its step's evidence, was last written. */
  private madeAt(): number {
    const step = stepOf(this.declaration, this.beat.place);
    const made = newest(this.required().map(timeOf)) || timeOf(this.beat.place);
    return Math.min(made, (step && newest(Object.values(evidenceOf(step, this.tree)))) || Infinity);
  }

  private newerThanRequired(): string[] {
    const time = this.madeAt();
    return projectFiles(this.tree, this.beat.freshAgainst).filter((name) =>
      this.includes(name) && timeOf(join(this.tree, name)) > time
    );
  }

  /** The inputs among these absolute paths, of files or folders. */
  among(paths: string[]): string[] {
    if (paths.length === 0) return [];
    const unseen = this.top
      ? ignoredFiles(this.tree, this.beat.freshAgainst)
      : [...walk(this.tree), ...paths.map((path) => relative(this.tree, path))];
    const seen = this.top ? filesAt(this.top, paths).map(this.fromTree) : [];
    return [...seen, ...unseen.filter((name) => paths.some((path) => isInside(join(this.tree, name), path)))].filter(
      this.includes,
    );
  }

  /** A document or a plain marker that has been saved again since its pin is pinned anew. A step's marker never is. */
  get needsPin(): boolean {
    const { declaration, beat } = this;
    if (beat.freshAgainst.length === 0 || !exists(beat.place)) return false;
    const pinnedAt = madeFrom.writtenAt(findProject(declaration.root), this.pinId());
    return !pinnedAt || (!stepOf(declaration, beat.place) && this.madeAt() > pinnedAt);
  }

  /** `unseen` are the paths that changed behind the step's back. */
  pin(unseen: string[] = []): void {
    if (this.beat.freshAgainst.length === 0) return;
    const { base, files } = this.snapshot();
    const own = Object.entries(files).filter(([name]) => this.includes(this.fromTree(name)));
    const gone = own.map(([name]) => this.fromTree(name)).filter((name) =>
      unseen.some((path) => isInside(join(this.tree, name), path))
    );
    const unknown = [...this.newerThanRequired(), ...this.among(unseen), ...gone].map((
      name,
    ) => [this.fromTop(name), UNKNOWN_CONTENT]);
    madeFrom.replace(findProject(this.declaration.root), this.pinId(), {
      v: 1,
      content: { base, files: Object.fromEntries([...own, ...unknown]) },
    });
  }

  /** An input that differs from what it was when the requirement was made. */
  changed(): string | undefined {
    if (this.beat.freshAgainst.length === 0) return undefined;
    const pinned = madeFrom.read(findProject(this.declaration.root), this.pinId());
    if (!pinned) return this.newerThanRequired()[0];
    const differing = differingFiles(this.top ?? this.tree, pinned.content, this.snapshot());
    if (!differing) throw new Refusal("git no longer has the commit that it was made on");
    const changed = differing.map(this.fromTree).find(this.includes);
    return changed && this.needsPin ? this.newerThanRequired()[0] : changed;
  }
}
