/** Remembers that a check which names its paths has passed, by the content of those paths. */
import { z } from "#kit/formats/schema.ts";
import type { Project } from "#kit/project/project.ts";
import { recordKind, sweep } from "#kit/project/records.ts";
import { maskCommand } from "#kit/shell/command_secrets.ts";
import { sha256 } from "#kit/util/hash.ts";
import type { Check } from "./check_settings.ts";
import type { CheckResult } from "./checks.ts";
import { pathTest } from "./conditions.ts";
import { type Content, hashOf, modesIn } from "./content_hash.ts";

const passes = recordKind("passed-checks", () => z.object({ v: z.literal(1), ts: z.string() }), { days: 90 });

/** The check's patterns that match no file of git's. Such a pattern would never show a change. */
export function idlePatterns({ root }: Project, content: Content, { paths = [] }: Check): string[] {
  const files = paths.length ? [...modesIn(content).keys()] : [];
  return paths.filter((pattern) => !files.some(pathTest([pattern], content.top, root)));
}

function keyOf(project: Project, content: Content, check: Check): string | undefined {
  const { run, paths, skip } = check;
  if (skip || !paths?.length || idlePatterns(project, content, check).length) return undefined;
  return sha256(JSON.stringify([run, paths, hashOf(content, pathTest(paths, content.top, project.root))]));
}

export function earlierPass(project: Project, content: Content, check: Check): CheckResult | undefined {
  const key = keyOf(project, content, check);
  const ts = key && passes.read(project, key)?.ts;
  const note = `not run, as its paths are as they were at ${ts}`;
  return ts ? { name: check.name, run: maskCommand(check.run), status: "PASS", note, reused: true } : undefined;
}

/** A run that has not passed takes an earlier pass on the same files away. */
export function rememberResults(project: Project, content: Content, checks: Check[], results: CheckResult[]): void {
  checks.forEach((check, index) => {
    const key = results[index].reused ? undefined : keyOf(project, content, check);
    if (key && results[index].status === "PASS") passes.replace(project, key, { v: 1, ts: new Date().toISOString() });
    else if (key) passes.remove(project, key);
  });
  sweep(project, passes);
}
