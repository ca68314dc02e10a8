/** The human's way out: lets exactly one refused call through, once. */
import { command, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { CODE_LENGTH } from "#kit/engine/decision.ts";
import { grant, GRANT_MINUTES } from "#kit/engine/grants.ts";
import { actorOf } from "#kit/project/actor.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { appendTrace, readTraceFile, traceFiles } from "#kit/project/trace.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { printable } from "#kit/util/quote.ts";
import { requireHuman } from "../lib/require_human.ts";

/** A code is looked for in this many of the newest daily trace files. */
const DAYS_SEARCHED = 2;

export const script = command({
  summary: `Lets the call with this code through once, within ${GRANT_MINUTES} minutes. For humans only.`,
  operands: "<code>",
  options: ROOT_OPTION,
  run(context): void {
    const code = context.operands[0].trim().toLowerCase();
    if (!new RegExp(`^[0-9a-f]{${CODE_LENGTH}}$`).test(code)) {
      throw new UsageError(`a code is the ${CODE_LENGTH} characters that end a denial`);
    }
    const project = context.project();
    requireHuman(project, context.env);
    const refused = traceFiles(project).slice(-DAYS_SEARCHED).flatMap((file) => readTraceFile(file).records)
      .filter((record) => record.code === code && record.fingerprint);
    if (refused.length === 0) {
      throw new Refusal(`no recent denial has the code ${code}; ${LAYOUT.launcher} log lists them`);
    }
    const { fingerprint, tool, target, cwd } = refused[0];
    if (refused.some((record) => record.fingerprint !== fingerprint)) {
      throw new Refusal(`two different calls have the code ${code}; neither is allowed`);
    }
    const actor = actorOf(project, context.env);
    appendTrace(project, { actor, event: "grant_written", hook: "allow_once", code, tool, target, cwd });
    grant(project, fingerprint!, actor);
    context.print(`Allowed once, within ${GRANT_MINUTES} minutes. Tell the agent to make the same call again:`);
    context.print(printable(`  ${tool} in ${cwd}: ${target}`));
  },
});

runScriptIfMain(import.meta, script);
