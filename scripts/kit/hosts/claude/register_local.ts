/**
 * Claude Code reads `.claude/settings.json` only when it is started in that very folder, but the repository's
 * `.claude/settings.local.json` from any subfolder. So the registration is repeated there; identical lines run once.
 */
import { usersText } from "../../formats/json_edit.ts";
import { withMarkedLines } from "../../fs/managed_block.ts";
import type { Project } from "../../project/project.ts";
import { messageOf, Refusal } from "../../util/errors.ts";
import { join } from "../../util/path.ts";
import type { Handler } from "./hook_command.ts";
import { withRegistration } from "./register.ts";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "./settings_file.ts";

/** Where Claude Code makes work trees. Unless git ignores the folder, `git add -A` commits each as a submodule. */
const WORK_TREES = ".claude/worktrees";

/** New texts by absolute path, for the files that need a change. Throws, naming the file, for one that does not parse. */
export function registrationEdits({ root, repository }: Project, wanted: Record<string, Handler>): Map<string, string> {
  const edits = new Map<string, string>();
  const plan = (path: string, change: (text: string) => string): void => {
    try {
      const before = usersText(path);
      if (change(before) !== before) edits.set(path, change(before));
    } catch (error) {
      throw new Refusal(`${path}: ${messageOf(error)}`);
    }
  };
  const removing = Object.keys(wanted).length === 0;
  plan(join(root, SHARED_SETTINGS), (text) => withRegistration(text, wanted));
  if (repository?.top !== root) return edits;
  if (!removing) {
    plan(
      join(repository.commonDir, "info/exclude"),
      (text) => withMarkedLines(text, [`/${LOCAL_SETTINGS}`, `/${WORK_TREES}/`]),
    );
  }
  plan(join(root, LOCAL_SETTINGS), (text) => withRegistration(text, wanted));
  return edits;
}
