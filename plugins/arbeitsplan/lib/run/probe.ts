/** Runs the checks on what the candidates will start from, before any agent is paid for. */
import type { Environment } from "#kit/fs/real_path.ts";
import { covering } from "#kit/globs/scope_patterns.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { namedPaths } from "../spec/named_files.ts";
import { checkCommit } from "./checks.ts";
import { git } from "./git.ts";
import type { CheckResult, Run } from "./state.ts";

export interface Probed {
  id: string;
  command: string;
  result: "fails" | "passes already" | "cannot run";
  detail?: string;
}

export interface Probe {
  checks: Probed[];
  warnings: string[];
}

/** Whether the output complains of a file that the checkout lacks and that no agent of the run may write. */
function lackingFile(run: Run, { command, detail = "" }: CheckResult): string | undefined {
  const { spec: { writeScope, refereeOwned = [], phases }, root, base } = run;
  const [inScope, isOwned] = [covering(writeScope), covering(refereeOwned)];
  const hasFixture = phases.some(({ kind }) => kind === "referee-fixture");
  return namedPaths(command, root, false).find((path) =>
    /[^/*]\.\w+$/.test(path) && !path.includes("*") && !(isOwned(path) ? hasFixture : inScope(path)) &&
    detail.split("\n").some((line) =>
      line.includes(path) && /no such|not (?:be )?f[io]u?nd|can.?n?o?t (?:find|open)/i.test(line)
    ) &&
    !git(root, ["--literal-pathspecs", "ls-tree", base, "--", path])
  );
}

export async function probe(run: Run, env: Environment): Promise<Probe> {
  const checks = (await checkCommit(run, run.base, env)).map((check): Probed => {
    const { id, command, result, detail } = check;
    if (result === "passed") return { id, command, result: "passes already" };
    const lacking = lackingFile(run, check);
    if (lacking) return { id, command, result: "cannot run", detail: `a clean checkout has no ${lacking}` };
    return { id, command, result: result === "failed" ? "fails" : "cannot run", detail };
  });
  // A fixture is yet to bring the test that fails.
  const hasFixture = run.spec.phases.some(({ kind }) => kind === "referee-fixture");
  const provesNothing = !hasFixture && checks.every(({ result }) => result === "passes already");
  const warnings = [
    ...checks.filter(({ result }) => result === "cannot run").map(({ id, command, detail }) =>
      `check ${id} cannot run on a clean checkout (${command}): ${detail!.replaceAll("\n", ": ")}`
    ),
    ...provesNothing ? ["every check passes already, so none can tell a solution from no change"] : [],
  ];
  return { checks, warnings: warnings.map((line) => printable(excerpt(line, 500))) };
}
