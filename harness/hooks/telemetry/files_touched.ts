/** Records which of the project's files a call wrote or deleted. */
import { isKnown } from "#kit/activity.ts";
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

const MAX_PATHS = 10;

export const hook = telemetry({
  purpose: "Records which of the project's files a call wrote or deleted.",
  on: { PostToolUse: ["write", "shell"] },
  isForeseeable: true,
  judge(call) {
    const { root } = call.project;
    const paths = [
      ...new Set(
        call.changes.filter(({ path, metadata }) => !metadata && isKnown(path) && path.startsWith(`${root}/`)).map((
          { path },
        ) => path.slice(root.length + 1)),
      ),
    ];
    if (paths.length) {
      return record(call, "files_touched", {
        tool: call.tool,
        count: paths.length,
        paths: paths.slice(0, MAX_PATHS).map(label),
      });
    }
  },
});

runIfMain(import.meta, hook);
