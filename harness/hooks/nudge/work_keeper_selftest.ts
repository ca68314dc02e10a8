import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { bash, type Detailed, guardSelftest } from "#kit/guard_cases.ts";
import { callOf } from "#kit/testing/payload_call.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { causeOf, enqueue } from "../../lib/undo/causes.ts";
import { drain } from "../../lib/undo/keep.ts";
import { hook } from "./work_keeper.ts";

const WORK = {
  "notes/day.md": "A whole day of work\n",
  "src/app.ts": "export const unsaved = 1;\n",
  "dist/a-1f.js": "built\n",
};
const ended = (command: string, more = {}): Record<string, unknown> =>
  bash(command, { hook_event_name: "PostToolUse", ...more });

/** What the background process does after this event. */
function keep({ root, env }: Scratch, fields: Record<string, unknown>): void {
  const call = callOf({ hook_event_name: "UserPromptSubmit", session_id: "s", cwd: root, ...fields }, env);
  enqueue(call.project.repository!, causeOf(call, Date.now() + 1));
  drain(call);
}

function story(
  name: string,
  happens: (project: Scratch) => unknown,
  call = ended("python3 tidy.py"),
  says?: string[],
): Detailed {
  const before = (
    project: Scratch,
  ): unknown => (keep(project, {}), happens(project));
  return { name, files: WORK, before, call, says };
}

const removes = (path: string) => ({ root }: Scratch): void => rmSync(`${root}/${path}`, { recursive: true });
const reverts = (project: Scratch): void => (project.git("checkout", "-q", "."), keep(project, ended("make clean")));
const COMPARE = "../../lib/undo/compare.ts";

guardSelftest(import.meta, hook, {
  warn: [
    story("a script deletes untracked work", removes("notes"), undefined, [
      "`python3 tidy.py` has wiped",
      "notes/day.md",
      "riegel undo ",
      "systemMessage",
    ]),
    story(
      "a failing script empties a file",
      (project) => project.write({ "notes/day.md": "" }),
      ended("./a", { hook_event_name: "PostToolUseFailure" }),
    ),
    story("the background finds a reverted file", reverts, bash("ls"), ["`make clean` has wiped", "src/app.ts"]),
  ],
  pass: [
    story(
      "the user hears that the background has failed",
      (project) => {
        project.write({ ".git/index": "damaged" });
        assert.throws(() => keep(project, ended("make")), /git status failed/);
      },
      { hook_event_name: "Stop" },
      ["could not be taken"],
    ),
    story("the call names what it deletes", removes("notes"), ended("rm -r notes && make")),
    story("a script moves a file", ({ root }) => renameSync(`${root}/notes`, `${root}/docs`)),
    story("a script stashes the work", (project) => project.git("stash", "-uq")),
    story(
      "a script commits it and leaves the branch",
      (project) => (project.commit(), project.git("switch", "-q", "before-riegel")),
    ),
    story("a build replaces its output", removes("dist")),
    story("another session's loss", reverts, bash("ls", { session_id: "other" })),
    story("it went before the call began", (project) => {
      removes("notes")(project);
      return new Promise((resolve) => setTimeout(resolve, 1200));
    }, ended("make", { duration_ms: 5 })),
    {
      ...story("it is said once", reverts, bash("ls")),
      async before(project, send) {
        await story("", reverts).before!(project, send);
        await send(bash("ls"));
      },
    },
  ],
  sabotages: [
    { edit: ["!held[at] ||", "true ||"], in: COMPARE, breaks: ["a script stashes the work"] },
    { edit: ["arrived.has(file.hash)", "false"], in: COMPARE, breaks: ["a script moves a file"] },
  ],
});
