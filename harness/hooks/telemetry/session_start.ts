/** Records who started a session, how, and on which branch. */
import { currentBranch } from "#kit/git/repository.ts";
import { runIfMain, telemetry } from "#kit/hook.ts";
import { sweep } from "#kit/project/records.ts";
import { excerpt } from "#kit/util/quote.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

const MAX_PATH_LENGTH = 1024;
const CURSOR_AGE_MS = 30 * 86_400_000;
const MAX_CURSORS = 1000;

export const hook = telemetry({
  purpose: "Records who started a session, how, and on which branch.",
  on: { SessionStart: ["*"] },
  judge(call) {
    const { payload: { source, model, transcript_path }, project } = call;
    const fields = {
      source: label(source),
      model: label(model),
      branch: label(project.repository && currentBranch(project.repository)),
      transcript: typeof transcript_path === "string" ? excerpt(transcript_path, MAX_PATH_LENGTH) : undefined,
    };
    return record(call, "session_start", fields, () => {
      for (const folder of ["transcript-cursors", "plan-progress"]) sweep(project, folder, CURSOR_AGE_MS, MAX_CURSORS);
    });
  },
});

runIfMain(import.meta, hook);
