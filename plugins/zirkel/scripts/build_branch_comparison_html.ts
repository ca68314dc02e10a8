/** Draws a run's branches as one self-contained page. */
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { problemsOf } from "#kit/formats/schema.ts";
import { replaceFile } from "#kit/fs/files.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { basename, dirname, resolve } from "#kit/util/path.ts";
import { branchScores, overruled } from "../lib/branches.ts";
import { Violation } from "../lib/check.ts";
import { comparisonPage } from "../lib/comparison_page.ts";
import { ownPath, placeAround, readState, runId, stateFile, stateFiles } from "../lib/state.ts";

export const script = command({
  summary: "Draws the branches of a zirkel run, and prints the page's path.",
  operands: "[root]",
  options: { "--run-id <id>": "the run; the newest by default" },
  run({ cwd, operands, value, print }): void {
    const place = placeAround(resolve(cwd, operands[0] ?? "."));
    const id = value("run-id");
    if (id !== undefined && problemsOf(runId, id).length) {
      throw new UsageError("--run-id is the name of a folder in .zirkel/runs/");
    }
    const file = id ? stateFile(place, id) : stateFiles(place)[0];
    if (!file) throw new Refusal(`${place.root} has no zirkel run`);
    try {
      const { explore, raw_task } = readState(file, place);
      if (!explore?.branches) throw new Refusal(`${file} has no explore.branches`);
      const out = ownPath(place, `runs/${basename(dirname(file))}/branch-comparison.html`);
      const scores = branchScores.run({ branches: explore.branches }, place);
      replaceFile(out, comparisonPage(raw_task, scores, explore.overrule ? overruled.run(explore, place) : undefined));
      print(out);
    } catch (error) {
      throw error instanceof Violation ? new Refusal(error.message) : error;
    }
  },
});

runScriptIfMain(import.meta, script);
