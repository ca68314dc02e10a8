/** Speaks of an edit to a lockfile, or to a file whose first lines say that a program writes it. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { notesOf } from "../../lib/nudges/work_notes.ts";

const CAUSE = "generated file";
const HEAD_LENGTH = 600;
const LOCKFILE =
  /(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum|(?:yarn|bun|uv|poetry|pdm|Cargo|Gemfile|composer)\.lock)$/;
const BANNER =
  /^[ \t]*(?:\/\/|\/?\*+|#|<!--|--|""")[^\w\n]*(?:@generated\b|(?:this (?:file|code) (?:is|was|has been) )?auto(?:matically)?[- ]?generated (?:by|from|file|code)\b|.*generated\b.*\bdo not (?:edit|modify)|do not (?:edit|modify)\b.*generated)/im;

export const hook = nudge({
  purpose: "Says so when a generated file is edited in place.",
  on: { PostToolUse: ["write"], Stop: ["*"] },
  isForeseeable: true,
  async judge(call) {
    const edited = (await changesFor(call, CAUSE)).find(({ path, name, before, after, note, removed }) => {
      if (before === undefined || after === undefined) return false;
      if (note >= 0 && !notesOf(call)[note].typed?.includes(path)) return false;
      const head = (call.result.previousText ?? before).slice(0, HEAD_LENGTH);
      // Compiling a pattern costs every edit more than all else here, so a plain search comes first.
      const isLock = (name.includes("lock") || name.endsWith(".sum")) && LOCKFILE.test(name);
      const hasBanner = head.toLowerCase().includes("generated") && BANNER.test(head);
      return (isLock || hasBanner) && !removed.some((line) => line.startsWith("<<<<<<<"));
    });
    return edited &&
      nudgeOnce(
        call,
        CAUSE,
        `${
          call.show(edited.path)
        } is generated, so the edit will be overwritten. Change its source and generate it again.`,
      );
  },
});

runIfMain(import.meta, hook);
