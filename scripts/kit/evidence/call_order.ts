/**
 * Order within one shell call: which runs have succeeded by some point, and what is written between two points.
 *
 * ```ts
 * // The call is `git commit -am x && git push --force`.
 * listOf(call.shell.runs[1].after).length; // 1
 * ```
 */
import type { Call } from "../engine/call.ts";
import { isInside, realPath } from "../fs/real_path.ts";
import { git } from "../git/process.ts";
import { isKnown, type Run, type Shell, type Successes } from "../shell/model.ts";
import { gitCallOf, restoredPaths } from "../shell/programs/git_call.ts";
import { relative } from "../util/path.ts";

const REWRITES_FILES = /^(?:pull|merge|rebase|cherry-pick|revert|am|stash|reset|switch|checkout)$/;

/** The latest first. */
export function listOf(successes: Successes | undefined): Run[] {
  const runs: Run[] = [];
  for (let next = successes; next; next = next.earlier) runs.push(next.run);
  return runs;
}

/** The run, and those that start it. */
export function lineageOf(run: Run): Run[] {
  return [run, ...run.parent ? lineageOf(run.parent) : []];
}

/** Those on this machine, with what committed package scripts start. */
export function localRuns({ runs, inner = [] }: Shell): Run[] {
  return [...runs, ...inner.filter(({ place }) => place.kind === "script").flatMap((each) => each.runs)];
}

/** Whether git puts other content into the work tree, without naming the files. */
function rewritesFiles(run: Run): boolean {
  const call = run.effect === "none" ? undefined : gitCallOf(run);
  if (!call || !REWRITES_FILES.test(call.verb) || restoredPaths(call).paths.length) return false;
  if (call.verb === "reset") return call.has("--hard", "--keep", "--merge");
  if (call.verb === "stash") return call.operands[0] !== "drop";
  return !/^(?:switch|checkout)$/.test(call.verb) || call.operands.length > 0;
}

/**
 * The absolute paths, of files or folders, that the call changes after `from` has ended and before `to` starts. Without
 * one of them, that is from its start or to its end. A log of `from`'s own output is left out, and with
 * `named` so is what git brings in by a pull or a switch.
 */
export function writtenBetween({ shell, project }: Call, from?: Run, to?: Run, only?: "named"): string[] {
  const { runs, accesses } = shell;
  const own = from && lineageOf(from).find((run) => runs.includes(run));
  const start = own ? runs.findLastIndex((run) => lineageOf(run).includes(own)) + 1 : 0;
  const end = to ? runs.indexOf(lineageOf(to).find((run) => runs.includes(run))!) : runs.length;
  const isLog = (step: number): boolean =>
    runs[step - 1]?.program === "tee" && !!runs[step - 1].fedBy?.some((source) => source === own);
  const changes = accesses.filter(({ kind, metadata, by, step = 0, writers }) =>
    kind !== "read" && !(metadata && by !== "touch") && step <= end && !isLog(step) &&
    (step > start || !own || (step === start && by === "a redirection" && !writers?.length))
  );
  return [
    ...changes.map(({ path }) => isKnown(path) ? path : path.replace(/\/?[^/]*[\uffff\ufffe\ufdd0][^]*/, ""))
      .map((path) => path || project.root),
    ...runs.slice(start, only ? start : end).filter(rewritesFiles).map(({ cwd }) => isKnown(cwd) ? cwd : project.root),
  ];
}

/** The files that git tracks or would at or below these paths, from the top. One that is not there yet counts. */
export function filesAt(top: string, paths: string[]): string[] {
  const names = paths.map((path) => realPath(path, false)).filter((path) => isInside(path, realPath(top)))
    .map((path) => relative(realPath(top), path) || ".").filter((name) => !isInside(name, ".git"));
  if (names.length === 0) return [];
  const list = ["--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...names];
  const found = git(top, list)?.split("\0").filter(Boolean) ?? [];
  const absent = names.filter((name) => name !== "." && !found.some((file) => isInside(file, name)));
  // The slash lets a pattern such as `dist/` match a folder that is not there yet.
  const asked = absent.flatMap((name) => [name, `${name}/`]).join("\0");
  const ignored = asked ? git(top, ["check-ignore", "-z", "--stdin"], asked)?.split("\0") ?? [] : [];
  return [...found, ...absent.filter((name) => !ignored.includes(name) && !ignored.includes(`${name}/`))];
}
