/** Records who started a session, how, and on which branch. */
import { currentBranch } from "#kit/git/repository.ts";
import { runIfMain, telemetry } from "#kit/hook.ts";
import { excerpt } from "#kit/util/quote.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

const MAX_PATH_LENGTH = 1024;

export const hook = telemetry({
  purpose: "Records who started a session, how, and on which branch.",
  on: { SessionStart: ["*"] },
  judge(call) {
    const { details: { cause, model, transcript }, project } = call;
    const fields = {
      source: label(cause),
      model: label(model),
      branch: label(project.repository && currentBranch(project.repository)),
      transcript: transcript && excerpt(transcript, MAX_PATH_LENGTH),
    };
    return record(call, "session_start", fields);
  },
});

runIfMain(import.meta, hook);
