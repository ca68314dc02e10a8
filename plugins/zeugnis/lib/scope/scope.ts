/** A remediation scope: where one finding's fix may be written, and how many edits are left. */
import { readDocument } from "#kit/formats/json_documents.ts";
import { filled, type Infer, validate, whole, z } from "#kit/formats/schema.ts";
import { createExclusive, entriesOf, peek, removeFile, replaceFile, statOf } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import type { Effect } from "#kit/hook.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { basename, join, relative } from "#kit/util/path.ts";
import { SCOPE, SWITCH } from "../guarding.ts";
import { markedCopyOf } from "../marked_copy.ts";
import { OUTPUT } from "../output.ts";

export const MAX_EDIT_BUDGET = 200;
/** One file for each edit that has been spent. Of racing edits, exactly one creates it. */
const SPENT = `${OUTPUT}/scope-edits`;

const TEST_SETTINGS = new RegExp(
  "^(?:conftest\\.py|pyproject\\.toml|setup\\.(?:cfg|py)|\\.?pytest\\.(?:ini|toml)|tox\\.ini|noxfile\\.py|" +
    "mutmut_config\\.py|sitecustomize\\.py|package\\.json|cargo\\.toml|(?:vite|vitest|jest|stryker)\\.conf(?:ig)?\\..*)$",
  "i",
);

const schema = z.looseObject({
  version: z.optional(z.literal(1)),
  findingId: filled(),
  domain: filled(),
  category: filled(),
  openedAt: z.optional(z.number()),
  allowedFile: z.optional(filled()),
  consumed: z.optional(z.boolean()),
  testRoots: z.optional(z.array(filled())),
  sourcePaths: z.optional(z.array(filled())),
  editBudget: z.optional(whole(1)),
  editsUsed: z.optional(whole(0)),
}).check(
  z.refine((scope) => scope.testRoots ? !scope.allowedFile && !!scope.editBudget : !!scope.allowedFile, {
    error: "expected either allowedFile, or testRoots with editBudget",
  }),
);

export type RemediationScope = Infer<typeof schema>;

export function readScope(root: string): RemediationScope | undefined {
  const file = join(root, SCOPE);
  if (!statOf(file, false)) return undefined;
  const value = readDocument(file);
  try {
    return validate(schema, value);
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}

/** Why no scope may take in the absolute `path`, if so. */
export function unsafety(root: string, path: string, forTests: boolean): string | undefined {
  if (path === root || !isInside(path, root)) return "it is not inside the project";
  const inner = relative(root, path);
  if (realPath(path) !== join(realPath(root), inner)) return "it is reached through a link";
  if (/(?:^|\/)\.git(?:\/|$)/i.test(inner)) return "it is git's";
  if (
    (forTests ? /^analysis(?:\/|$)/i : /^analysis\/zeugnis(?:\/|$)/i).test(inner) && !(forTests && markedCopyOf(path))
  ) {
    return "it is under analysis/";
  }
  return forTests && TEST_SETTINGS.test(basename(path)) ? "it sets how the tests run" : undefined;
}

export const budgetOf = (scope: RemediationScope): number => scope.testRoots ? scope.editBudget! : 1;

const folderOf = (root: string, { findingId, openedAt }: RemediationScope): string =>
  join(root, SPENT, sha256(`${findingId} ${openedAt}`).slice(0, 16));

/** The numbers of the edits that are still to be had. */
function freeSlots(root: string, scope: RemediationScope): number[] {
  const taken = new Set(entriesOf(folderOf(root, scope)).map(({ name }) => name));
  const first = scope.consumed ? budgetOf(scope) : scope.editsUsed ?? 0;
  const length = Math.min(budgetOf(scope) - first, MAX_EDIT_BUDGET);
  return Array.from({ length }, (_, index) => first + index).filter((slot) => !taken.has(`${slot}`));
}

export const editsLeft = (root: string, scope: RemediationScope): number => freeSlots(root, scope).length;

/** Shows the count in the scope's file. The files under SPENT decide, so a late write here opens nothing. */
function showCount(root: string, scope: RemediationScope): void {
  const now = readScope(root);
  if (!now || folderOf(root, now) !== folderOf(root, scope)) return;
  const free = freeSlots(root, now);
  const editsUsed = free[0] ?? budgetOf(now);
  const shown = { ...now, consumed: free.length === 0, ...now.testRoots && { editsUsed } };
  replaceFile(join(root, SCOPE), `${JSON.stringify(shown, null, 2)}\n`);
}

/** The effects that spend one edit for each of `keys`, or undefined when too few are left. A key pays only once. */
export function spending(root: string, scope: RemediationScope, keys: string[]): Effect[] | undefined {
  const folder = folderOf(root, scope);
  const paid = entriesOf(folder).filter(({ name }) => name[0] !== ".").map(({ name }) => peek(join(folder, name)));
  const due = keys.map((key) => sha256(key)).filter((key) => !paid.includes(key));
  const free = freeSlots(root, scope);
  if (due.length > free.length) return undefined;
  const effects = due.map((key): Effect => {
    let mine: string | undefined;
    return {
      lost:
        `A parallel call has just spent the last edit of this scope. Leave it at that. The user's way out is ${SWITCH}=1`,
      run: () =>
        free.map((slot) => join(folder, `${slot}`)).some((file) => {
          if (createExclusive(file, key)) mine = file;
          return mine !== undefined || peek(file) === key;
        }),
      undo: () => mine && removeFile(mine),
    };
  });
  return [...effects, { run: () => showCount(root, scope) }];
}
