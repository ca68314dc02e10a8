/** Holds a call's changes against the open scope. */
import { isKnown } from "#kit/activity.ts";
import { isFolder } from "#kit/fs/files.ts";
import { isInside, isScratch, realPath } from "#kit/fs/real_path.ts";
import { type Call, deny, type Verdict } from "#kit/hook.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { isFixable } from "../findings/findings.ts";
import { closeLine, type Role } from "../guarding.ts";
import { OUTPUT } from "../output.ts";
import { budgetOf, readScope, type RemediationScope, spending, unsafety } from "./scope.ts";

type Change = Call["changes"][number];

const MAX_NAME = 120;
const REPORT = "Say in your answer what you would change.";

/** Whether the change is no edit of anybody's code. */
function isFree(change: Change, root: string, role: Role | undefined, { env, kind, host }: Call): boolean {
  if (change.by === "mkdir") return true;
  if (!isKnown(change.path[0]) || (role && kind === "write")) return false;
  const [path, top] = [realPath(change.path, !change.keepsLink), realPath(root)];
  if (isInside(path, top)) return !role && isInside(path, join(top, OUTPUT));
  if (isInside(change.path, root) || isInside(top, path)) return false;
  return isScratch(path, env) || (!role && isInside(path, realPath(host.userFolder(env))));
}

/** Why the scope does not take the change in, if so. */
function outside(change: Change, scope: RemediationScope, root: string, call: Call): string | undefined {
  if (!isKnown(change.path)) return "its path cannot be known beforehand";
  if (change.kind === "delete" || change.by === "ln") return "a scope allows only edits";
  if (change.pick || change.blind || isFolder(change.path)) return "it is not one file";
  const top = realPath(root);
  const path = isInside(change.path, root) ? join(top, relative(root, change.path)) : realPath(change.path);
  const folded = (text: string): string => call.foldsCase() ? text.toLowerCase() : text;
  const under = (place: string): boolean =>
    isInside(folded(path), folded(resolve(top, relative(root, resolve(root, place)))));
  if (scope.testRoots && scope.sourcePaths?.some((source) => under(source))) {
    // Tests may lie in a folder of their own inside the source.
    const nested = (tests: string): boolean =>
      scope.sourcePaths!.filter(under).every((source) => resolve(root, tests).startsWith(`${resolve(root, source)}/`));
    if (!scope.testRoots.some((tests) => under(tests) && nested(tests))) return "it is source code";
  }
  const places = scope.testRoots ?? [scope.allowedFile!];
  if (!places.some(under)) return `it allows only ${printable(excerpt(places.join(", "), MAX_NAME))}`;
  return unsafety(top, path, !!scope.testRoots);
}

export function judgeScope(call: Call, root: string, role: Role | undefined): Verdict | undefined {
  const edits = call.changes.filter((change) => !isFree(change, root, role, call));
  if (edits.length === 0) return;
  const what = (change: Change): string => `${change.by} would change ${call.show(change.path)}`;
  if (role === "auditor") return deny(`${what(edits[0])}, and an auditor only reads`, REPORT);
  const instead = role ? REPORT : `When the fix is done, close the scope: ${closeLine(call, root)}\n`;
  let scope: RemediationScope | undefined;
  try {
    scope = readScope(root);
  } catch (error) {
    return deny(`The open scope cannot be read, so no edit can be checked: ${messageOf(error)}`, instead);
  }
  if (role && (!scope || !!scope.testRoots !== (role === "killer"))) {
    return deny(`${what(edits[0])}, but no scope is open for this agent`, REPORT);
  }
  if (!scope) return;
  const name = `the scope of ${printable(excerpt(scope.findingId, MAX_NAME))}`;
  if (!scope.testRoots && !isFixable(scope.domain, scope.category)) {
    return deny(`${what(edits[0])}, but ${name} is for a finding that may only be drafted`, instead);
  }
  for (const change of edits) {
    const why = outside(change, scope, root, call);
    if (why) return deny(`${what(change)}, outside ${name}: ${why}`, instead);
  }
  const { id = Math.random(), input } = call;
  const keys = new Set(edits.map(({ path, step }) => JSON.stringify([id, input, path, step])));
  const effects = spending(root, scope, [...keys]);
  const budget = budgetOf(scope) === 1 ? "one edit" : `${budgetOf(scope)} edits`;
  return effects ? { effects } : deny(`${what(edits[0])}, past the ${budget} that ${name} allows`, instead);
}
