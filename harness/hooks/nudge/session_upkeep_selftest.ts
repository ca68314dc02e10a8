import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { exists } from "#kit/fs/files.ts";
import { guardSelftest, type Send } from "#kit/guard_cases.ts";
import { openState, projectAt } from "#kit/project/project.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { hook } from "./session_upkeep.ts";

const START = { hook_event_name: "SessionStart", source: "startup" };

const withRecords = ({ root }: Scratch): string => openState(projectAt(root), "trace");

guardSelftest(import.meta, hook, {
  pass: [
    { name: "a start", call: START, says: "Riegel: on, with the solo profile" },
    {
      name: "after git clean",
      call: START,
      async before(project: Scratch, send: Send): Promise<void> {
        withRecords(project);
        rmSync(`${project.root}/state`);
        await send(START);
        assert.ok(exists(`${project.root}/state/trace`), "the answer lacks its effect");
      },
    },
    {
      name: "a file that was saved through the link",
      call: START,
      async before(project: Scratch, send: Send): Promise<void> {
        withRecords(project);
        project.write({ "state/cart.ts": "work" });
        assert.match((await send(START)).text, /cart.ts in state\/ is not Riegel's/);
        assert.equal(project.git("status", "--porcelain", "-uall"), "?? state/cart.ts\n");
      },
    },
  ],
  sabotages: [{ edit: ["void tendStateLink(call.project)", "{}"], breaks: ["after git clean"] }],
});
