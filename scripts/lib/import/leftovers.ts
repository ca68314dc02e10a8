/**
 * What still starts an old harness's Python files under `harness/`. Python exits 2 on a missing file, which Claude Code
 * takes for a denial, so such a line would block every tool call.
 */
import { usersText } from "#kit/formats/json_edit.ts";
import { peek } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { withoutHandlers } from "#kit/hosts/claude/register.ts";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "#kit/hosts/claude/settings_file.ts";
import type { Project } from "#kit/project/project.ts";
import { join, resolve } from "#kit/util/path.ts";

const OLD_FILE = /(?:^|[\s"'/])harness\/(?:hooks|scripts)\/\w+\.py\b/;

/** A `harness/` elsewhere, such as `test/harness/`, is still there and none of our business. */
function startsOldFile(command: string, root: string): boolean {
  const bare = command.replace(/["']/g, "").replaceAll(`${root}/`, "").replace(
    /\$\{?(?:CLAUDE_PROJECT_DIR|HARNESS_ROOT)\b(?:[^\s}]*\})?\//g,
    "",
  );
  return /(?:^|\s)(?:\.\/)?harness\/(?:hooks|scripts)\/\w+\.py\b/.test(bare);
}

/** Adds their removal to `edits`, and returns the settings files that it concerns. */
export function dropOldHooks({ root }: Project, edits: Map<string, string>): string[] {
  return [SHARED_SETTINGS, LOCAL_SETTINGS].filter((name) => {
    const before = edits.get(join(root, name)) ?? usersText(join(root, name));
    const after = withoutHandlers(before, ({ handler }) => startsOldFile(String(Object(handler).command), root));
    if (after !== before) edits.set(join(root, name), after);
    return after !== before;
  });
}

export function oldPrePush({ root, repository }: Project): string[] {
  const found = repository && git(root, ["rev-parse", "--git-path", "hooks/pre-push"])?.trim();
  if (!found || !OLD_FILE.test(peek(resolve(root, found)) ?? "")) return [];
  return [`${found} is the old harness's, and will fail without it: delete it, and install again`];
}
