/** Tells whoever started a read-only agent that it has changed files. The agent itself is not told: its answer would replace its report. */
import { mayNudge, nudgeOnce } from "#kit/engine/nudges.ts";
import { entriesOf, peek } from "#kit/fs/files.ts";
import { homeFolder, isInside } from "#kit/fs/real_path.ts";
import { type Call, nudge, runIfMain } from "#kit/hook.ts";
import { join } from "#kit/util/path.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { notesOf } from "../../lib/nudges/work_notes.ts";
import { laneOf } from "../../lib/settings/lanes.ts";

const BUILT_IN = ["Explore", "Plan"];

async function isReadOnly(type: string, call: Call): Promise<boolean> {
  const lane = laneOf(type, call);
  if (lane) return lane.length === 0;
  const { frontmatterValue, splitFrontmatter } = await import("#kit/formats/frontmatter.ts");
  const { root } = call.project;
  const [name, plugin] = type.split(":").reverse();
  const folders = plugin
    ? [join(root, "harness/plugins", plugin)]
    : [join(root, ".claude"), join(homeFolder(call.env), ".claude")];
  const head = folders.map((folder) => join(folder, "agents"))
    .flatMap((folder) => entriesOf(folder).map((entry) => splitFrontmatter(peek(join(folder, entry.name)) ?? "").head))
    .find((each) => frontmatterValue(each, "name") === name);
  if (!head) return BUILT_IN.includes(type);
  const listOf = (key: string): string =>
    new RegExp(`^${key}:(.*(?:\\r?\\n[ \\t-].*)*)`, "m").exec(head)?.[1].trim() ?? "";
  const [tools, denied] = [listOf("tools"), listOf("disallowedTools")];
  return (!!tools && !/Write|Edit|^\W*\*/.test(tools)) || (/\bWrite\b/.test(denied) && /\bEdit\b/.test(denied));
}

export const hook = nudge({
  purpose: "Says so when a read-only agent has changed files.",
  on: { PostToolUse: ["Agent"], Stop: ["*"] },
  async judge(call) {
    const edits = notesOf(call).filter(({ type, edits, deeds }) =>
      type && edits?.length && !deeds?.includes("install")
    );
    for (const type of new Set(edits.map((note) => note.type!))) {
      const cause = `read-only ${type}`;
      if (!mayNudge(call, cause) || !await isReadOnly(type, call)) continue;
      const paths = edits.filter((note) => note.type === type).flatMap((note) => note.edits!);
      const change = (await changesFor(call, cause)).find(({ path }) => paths.some((each) => isInside(path, each)));
      if (change) {
        return nudgeOnce(
          call,
          cause,
          `The agent ${type} is meant only to read, but it changed ${
            call.show(change.path)
          }. Look at that change, and undo it or tell the user.`,
        );
      }
    }
  },
});

runIfMain(import.meta, hook);
