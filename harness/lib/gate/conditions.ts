/** Whether a condition of the policy holds for a change. */
import { matcher } from "#kit/activity.ts";
import { git } from "#kit/git/process.ts";
import { includesPath, pathSetOf } from "#kit/globs/path_patterns.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { type Change, changeOf, isAncestor, isRemotesWord } from "./change.ts";
import { type Content, isEvidence } from "./content_hash.ts";
import { isDocumentation } from "./documentation.ts";
import type { GateInput } from "./gate_input.ts";
import type { Condition } from "./policy.ts";

type When = Required<Condition["when"]>;

/** A test of paths from the work tree's top against the patterns of a settings file. */
export function pathTest(patterns: string[], top: string, root: string): (path: string) => boolean {
  const sets = patterns.map((pattern) => pathSetOf(pattern, root, root));
  return (path) => sets.some((set) => includesPath(set, join(top, path)));
}

/** Lines added and removed. A binary file has no size in lines, and so is past every limit. */
function linesIn({ since }: Change, { top, tree, env }: Content): number {
  const listed = git(top, ["diff-tree", "-r", "-z", "--numstat", "--no-renames", since.tree, tree], undefined, env);
  if (listed === undefined) throw new Refusal("git cannot count the lines of the change");
  return [...listed.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]*)\0/g)].filter(([, , , path]) => !isEvidence(path))
    .reduce((sum, [, added, removed]) => sum + (added === "-" ? Infinity : Number(added) + Number(removed)), 0);
}

function isMerged({ content, defaultBase }: GateInput): boolean {
  const { top, commit = "HEAD" } = content;
  const base = defaultBase();
  return !!base && isRemotesWord(top, base) && isAncestor(top, commit, base.ref) &&
    changeOf(content, base)?.paths.length === 0;
}

/** Undefined when it depends on a change that cannot be worked out. */
function passes<K extends keyof When>(key: K, wanted: When[K], input: GateInput, waives: boolean): boolean | undefined {
  const { content, root, branch, request } = input;
  const ofChange = (test: (change: Change) => boolean): boolean | undefined => {
    const change = input.change();
    return change && change.paths.length > 0 && test(change);
  };
  // A merge queue names neither the branch nor the author. Both were judged on the pull request.
  const named = (test: boolean): boolean => request.isQueued ? waives : test;
  const tests: { [Key in keyof When]: (value: When[Key]) => boolean | undefined } = {
    documentation: (is) => ofChange(({ paths, since }) => isDocumentation(paths, since, content) === is),
    only_paths: (patterns) => ofChange(({ paths }) => paths.every(pathTest(patterns, content.top, root))),
    any_path: (patterns) => ofChange(({ paths }) => paths.some(pathTest(patterns, content.top, root))),
    max_lines: (max) => ofChange((change) => linesIn(change, content) <= max),
    min_lines: (min) => ofChange((change) => linesIn(change, content) >= min),
    max_files: (max) => ofChange(({ paths }) => paths.length <= max),
    // A stranger chooses the names of their fork's branches.
    branch: (names) => named(!!branch && !(waives && request.isFork) && names.some((name) => matcher(name)(branch))),
    author: (names) =>
      named(names.some((name) => name.trim().toLowerCase() === (request.author ?? request.starter)?.toLowerCase())),
    draft: (is) => !!request.isDraft === is,
    merged: (is) => isMerged(input) === is,
  };
  return tests[key](wanted);
}

/** What cannot be known waives nothing, and is enough to require more. */
export function holds({ when, waives }: Condition, input: GateInput): boolean {
  return (Object.keys(when) as (keyof When)[]).every((key) => passes(key, when[key]!, input, !!waives) ?? !waives);
}
