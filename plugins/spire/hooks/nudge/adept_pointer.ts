/** Names the adept the first time in a session that a file which it covers is edited. */
import { mayNudge, nudgeOnce } from "#kit/engine/nudges.ts";
import { entriesOf, peek } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { coverage } from "#kit/globs/pathspecs.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { join, relative } from "#kit/util/path.ts";
import { findWorkpad, hasRecipe, JUSTFILES, mayRunJust, rootAround } from "../../lib/workpad.ts";

export const hook = nudge({
  purpose: "Names the adept the first time that a file which it covers is edited.",
  on: { PostToolUse: ["write", "shell"] },
  liveWhen: ["docs/workpad/adepts", ".workpad/adepts", ".claude/spire", ...JUSTFILES, "$WORKPAD_FOLDER"],
  isForeseeable: true,
  async judge(call) {
    if (call.agentType === "spire:adept") return;
    const root = rootAround(call.cwd);
    const edited = call.changes.filter(({ path, metadata }) => !metadata && isInside(path, root)).map(({ path }) =>
      relative(root, path)
    );
    const workpad = edited.length
      ? findWorkpad(root, call.env, hasRecipe(root) && mayRunJust(root))?.folder
      : undefined;
    if (!workpad) return;
    // Only an index that names the first folder of a path, or starts a glob with a wildcard, can cover it.
    const mayCover = (text = ""): boolean =>
      /[\s"'[,)][^\s/"']*[*?]|\s\.\/?\s/.test(text) || edited.some((path) => text.includes(path.split("/")[0]));
    const names = entriesOf(join(workpad, "adepts")).map(({ name }) => name)
      .filter((name) => mayCover(peek(join(workpad, "adepts", name, "CLAUDE.md"))) && mayNudge(call, `adept ${name}`));
    if (!names.length) return;
    const { readDomain } = await import("../../lib/domains.ts");
    return names.map((name) => readDomain(workpad, name)).flatMap(({ name, covers, folder }) => {
      const path = edited.find(coverage(covers));
      return path &&
          nudgeOnce(
            call,
            `adept ${name}`,
            `The adept ${name} covers ${path}. Its notes are in ${
              call.show(folder)
            }/CLAUDE.md; or ask a spire:adept agent.`,
          ) || [];
    });
  },
});

runIfMain(import.meta, hook);
