/** Checks a `workflow.json`. Exit 0 valid, 1 errors, 2 unreadable or bad usage. */
import { randomBytes } from "node:crypto";
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { readDocument } from "#kit/formats/json_documents.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { plural } from "#kit/util/text.ts";
import { probeSpec, rootAround } from "../lib/run/open.ts";
import { faultsOf, strictly } from "../lib/spec/faults.ts";
import { fullDispatchesOf } from "../lib/spec/fit.ts";
import { readPatterns } from "../lib/spec/patterns.ts";
import { sampleSpec } from "../lib/spec/sample.ts";
import { checkSpec } from "../lib/spec/spec.ts";

export const script = command({
  summary: "Checks a run's workflow.json, and lists every error.",
  operands: "[workflow.json]",
  options: {
    "--template": "print a spec to start from, with a new run id",
    "--strict": "take every warning for an error",
    "--probe-checks": "also run the checks on a clean checkout, and report each that cannot run or passes already",
    "--patterns <file>": "another index than references/patterns.md",
    ...JSON_OPTION,
  },
  async run({ operands: [file], cwd, env, flag, value, print, report }): Promise<number> {
    if (flag("template")) {
      const runId = `ap-${new Date().toISOString().slice(0, 10)}-${randomBytes(2).toString("hex")}`;
      return print(JSON.stringify(sampleSpec(runId), null, 2)), 0;
    }
    if (!file) throw new UsageError("<workflow.json> is missing");
    const index = value("patterns");
    const { spec, errors: malformed } = checkSpec(
      readDocument(resolve(cwd, file)),
      readPatterns(index && resolve(cwd, index)),
    );
    const root = rootAround(cwd);
    if (flag("probe-checks") && !root) {
      throw new Refusal(`${cwd} is not in a git repository, so there is no checkout to probe`);
    }
    const faults = malformed.length ? { errors: malformed, warnings: [] } : faultsOf(spec, root ?? cwd);
    const probe = flag("probe-checks") && !faults.errors.length ? await probeSpec(root!, spec, env) : undefined;
    faults.warnings.push(...probe?.warnings ?? []);
    const { errors, warnings } = strictly(faults, flag("strict"));
    const found = { errors, warnings, probe: probe?.checks, carried: probe?.carried };
    const notes = [
      ...warnings.map((warning) => `Warning: ${warning}`),
      ...probe?.checks.map(({ id, command, result }) => printable(`Check ${id} ${result}: ${command}`)) ?? [],
      ...probe?.carried.map((path) =>
        printable(`Uncommitted, and carried to the candidates as referee-owned: ${path}`)
      ) ?? [],
    ];
    if (errors.length) {
      report({ ok: false, ...found }, [
        `${file}: ${plural(errors.length, "error")}`,
        ...errors.map((error) => `  ${error}`),
        ...notes,
      ]);
      return 1;
    }
    const { runId, phases, budget, problem } = spec;
    const unchecked = problem.acceptance.filter(({ check }) => !check).map(({ id }) => id);
    const dispatches = Math.min(fullDispatchesOf(spec), budget.totalDispatches);
    report({ ok: true, ...found, runId, dispatches, unchecked }, [
      `${runId} is valid: ${
        phases.map(({ id }) => id).join(" > ")
      }, ${dispatches} of ${budget.totalDispatches} dispatches, ${budget.wallClockMinutes} minutes.`,
      ...unchecked.length ? [`Left to the referee, with no check to run: ${JSON.stringify(unchecked)}`] : [],
      ...notes,
    ]);
    return 0;
  },
});

runScriptIfMain(import.meta, script);
