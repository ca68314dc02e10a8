/** Speaks of a new file whose name says nothing, or only that it is another go at its neighbour. */
import { mayNudge, nudgeOnce } from "#kit/engine/nudges.ts";
import { exists } from "#kit/fs/files.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { basename, dirname, join } from "#kit/util/path.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { type FileDiff, isSample } from "../../lib/nudges/edit_diff.ts";

const CAUSE = "vague name";
const MEANINGLESS =
  /^(?:(?:temp|tmp|untitled|foo|stuff|misc|things?|asdf|new_?file|my_?(?:file|script))[-_]?\d*|(?:file|new|script|code|test|utils?|helpers?)[-_]?\d{1,2})$/i;
const ANOTHER_GO = /[-_. ](?:new|old|copy|final|fixed|backup|bak|updated|improved|enhanced|v?2)$/i;

function isVague({ path, name, before, after }: FileDiff): boolean {
  if (before !== undefined || after === undefined || isSample(name)) return false;
  const [, stem, extension = ""] = /^(.+?)(\.\w+)?$/s.exec(basename(name))!;
  return MEANINGLESS.test(stem) ||
    (ANOTHER_GO.test(stem) && exists(join(dirname(path), stem.replace(ANOTHER_GO, "") + extension)));
}

export const hook = nudge({
  purpose: "Says so when a new file gets a meaningless name.",
  on: { PostToolUse: ["write"], Stop: ["*"] },
  isForeseeable: true,
  async judge(call) {
    const vague = (await changesFor(call, CAUSE)).find(isVague);
    if (!vague || !mayNudge(call, CAUSE)) return;
    const { git } = await import("#kit/git/process.ts");
    if (git(call.project.root, ["check-ignore", "-q", "--", vague.path]) !== undefined) return;
    return nudgeOnce(
      call,
      CAUSE,
      `The name ${
        call.show(vague.path)
      } does not say what the file is for. Name it after its job, or remove it when you are done.`,
    );
  },
});

runIfMain(import.meta, hook);
