/** Checks a `workflow.json`. Exit 0 valid, 1 errors, 2 unreadable or bad usage. */
import { randomBytes } from "node:crypto";
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { readDocument } from "#kit/formats/json_documents.ts";
import { UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { readPatterns } from "../lib/spec/patterns.ts";
import { sampleSpec } from "../lib/spec/sample.ts";
import { checkSpec, dispatchesOf } from "../lib/spec/spec.ts";

export const script = command({
  summary: "Checks a run's workflow.json, and lists every error.",
  operands: "[workflow.json]",
  options: {
    "--template": "print a spec to start from, with a new run id",
    "--patterns <file>": "another index than references/patterns.md",
    ...JSON_OPTION,
  },
  run({ operands: [file], cwd, flag, value, print, report }): number {
    if (flag("template")) {
      const runId = `ap-${new Date().toISOString().slice(0, 10)}-${randomBytes(2).toString("hex")}`;
      return print(JSON.stringify(sampleSpec(runId), null, 2)), 0;
    }
    if (!file) throw new UsageError("<workflow.json> is missing");
    const index = value("patterns");
    const { spec, errors } = checkSpec(readDocument(resolve(cwd, file)), readPatterns(index && resolve(cwd, index)));
    if (errors.length) {
      report({ ok: false, errors }, [
        `${file}: ${errors.length} error${errors.length > 1 ? "s" : ""}`,
        ...errors.map((error) => `  ${error}`),
      ]);
      return 1;
    }
    const { runId, phases, budget, problem } = spec;
    const unchecked = problem.acceptance.filter(({ check }) => !check).map(({ id }) => id);
    const dispatches = dispatchesOf(phases);
    report({ ok: true, errors, runId, dispatches, unchecked }, [
      `${runId} is valid: ${
        phases.map(({ id }) => id).join(" > ")
      }, ${dispatches} of ${budget.totalDispatches} dispatches, ${budget.wallClockMinutes} minutes.`,
      ...unchecked.length ? [`Left to the referee, with no check to run: ${JSON.stringify(unchecked)}`] : [],
    ]);
    return 0;
  },
});

runScriptIfMain(import.meta, script);
