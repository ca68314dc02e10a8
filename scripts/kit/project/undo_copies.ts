/**
 * Where `undo` keeps its copies of uncommitted work. They are not among the other records, as a link in the work tree
 * leads to those, and some archivers follow it.
 *
 * ```ts
 * copiesFolder({ top: "/repo", gitDir: "/repo/.git", commonDir: "/repo/.git" }); // "/repo/.git/riegel-undo"
 * ```
 */
import type { Repository } from "../git/repository.ts";

export const COPIES_NAME = "riegel-undo";

export const copiesFolder = ({ commonDir }: Repository): string => `${commonDir}/${COPIES_NAME}`;
