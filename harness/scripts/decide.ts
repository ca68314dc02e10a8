/** Records a decision in the trace, where it outlives the session that made it. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { sessionOf } from "#kit/hosts/hosts.ts";
import { actorOf } from "#kit/project/actor.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { UsageError } from "#kit/util/errors.ts";
import { mask } from "#kit/util/secrets.ts";

/** What surely fits into one record of the trace, so that no decision is cut. */
const MAX_BYTES = 1400;

export const script = command({
  summary: "Records a decision and its reason in the trace.",
  operands: "<decision...>",
  options: { "--about <subject>": "the file, plan or task that it concerns", ...JSON_OPTION, ...ROOT_OPTION },
  run(context): void {
    const note = mask(context.operands.join(" ")).replace(/\s+/g, " ").trim();
    if (!note) throw new UsageError("say what was decided, and why");
    if (new TextEncoder().encode(JSON.stringify(note)).length > MAX_BYTES) {
      throw new UsageError(
        `a decision may take ${MAX_BYTES} bytes; put the rest in a file, and name that with --about`,
      );
    }
    const project = context.project();
    const about = context.value("about");
    const record = {
      actor: actorOf(project, context.env),
      event: "DEC",
      session: sessionOf(context.env),
      target: about && mask(about),
      note,
    };
    appendTrace(project, record);
    context.report(record, ["The decision is in the trace."]);
  },
});

runScriptIfMain(import.meta, script);
