import { rmSync, utimesSync } from "node:fs";
import { bash, type Detailed, guardSelftest, type Send, tool } from "#kit/guard_cases.ts";
import { join } from "#kit/path.ts";
import type { Scratch } from "#kit/scratch.ts";
import { hook } from "./integrity_guard.ts";

const DISPATCHER = "harness/hooks/dispatch.js";
const WRITE = tool("Write", { file_path: "src/a.ts", content: "" });

type Step = (project: Scratch, send: Send) => unknown;

/** A call during which `change` happens. */
function during(command: string, change: Step, event = "PostToolUse"): Step {
  return async (project, send) => {
    // The file system's clock moves in ticks, and what went before must lie in an earlier one.
    await new Promise((resolve) => setTimeout(resolve, 12));
    await send(bash(command));
    await change(project, send);
    await send(bash(command, { hook_event_name: event }));
  };
}

const writes = (files: Record<string, string>): Step => (project) => project.write(files);
const tamper = writes({ [DISPATCHER]: "// tampered\n" });
const trip = during("./script.sh", tamper);

function after(name: string, steps: Step[], call = WRITE): Detailed {
  return {
    name,
    call,
    async before(project, send): Promise<void> {
      for (const step of steps) await step(project, send);
    },
  };
}

const onBranch: Step = (project, send) => {
  project.git("switch", "-qc", "other");
  tamper(project, send);
  project.commit();
  project.git("switch", "-q", "main");
};

guardSelftest(import.meta, hook, {
  deny: [
    { ...after("a changed file", [trip]), says: DISPATCHER },
    after("a shell write after a trip", [trip], bash("echo x > a.txt")),
    after("an unreadable command after a trip", [trip], bash("npm test")),
    after("a commit after a trip", [trip], bash("git commit -am x")),
    after("repair and more after a trip", [trip], bash("harness/riegel repair; ./script.sh")),
    after("a failing command", [during("./script.sh", tamper, "PostToolUseFailure")]),
    after("an added file", [during("make", writes({ "harness/hooks/package.json": "{}" }))]),
    after("an added folder", [during("make", writes({ "harness/hooks/node_modules/x/index.js": "" }))]),
    after("a changed file with its time set back", [during("make", (project, send) => {
      tamper(project, send);
      utimesSync(join(project.root, DISPATCHER), 0, 0);
    })]),
    after("a deleted file", [during("make", ({ root }) => rmSync(join(root, DISPATCHER)))]),
    after("an unknown path", [during('echo x > "$(cat name)"', tamper)]),
    after("switching this guard off", [
      during("make", writes({ "harness/data/harness-hooks.jsonc": '{"hooks":{"integrity_guard":{"enabled":false}}}' })),
    ]),
    after("weakened settings", [during("make", writes({ ".claude/settings.local.json": '{"disableAllHooks":true}' }))]),
    after("an emptied git hook", [
      writes({ ".git/hooks/pre-push": "exit 1" }),
      during("make", writes({ ".git/hooks/pre-push": "" })),
    ]),
    after("an extra guarded file", [
      writes({ "harness/data/write-guard.jsonc": '{"extra_guarded":["*.ts"]}' }),
      during("make", writes({ "src/app.ts": "changed" })),
    ], bash("touch x")),
    after("a cut trace", [
      during("ls", () => {}),
      writes({ "state/trace/trace-20260101.jsonl": "{}\n{}\n" }),
      during("make", writes({ "state/trace/trace-20260101.jsonl": "{}\n" })),
    ]),
    after("a change that the command commits", [
      during("./script.sh", (project, send) => (tamper(project, send), project.commit())),
    ]),
    after("another call in between", [during("./script.sh", async (project, send) => {
      tamper(project, send);
      await send(bash("ls", { tool_use_id: "parallel" }));
    })]),
  ],
  pass: [
    after("no change", [during("./script.sh", writes({ "src/app.ts": "changed" }))]),
    after("the same bytes again", [during("./script.sh", writes({ [DISPATCHER]: "// dispatcher\n" }))]),
    after("reading after a trip", [trip], bash(`git status; git diff | head; cat ${DISPATCHER} 2>/dev/null`)),
    after("repair after a trip", [trip], bash("node harness/scripts/repair.js && harness/riegel verify_install")),
    after("put right after a trip", [trip, writes({ [DISPATCHER]: "// dispatcher\n" })]),
    after("a human's edit between calls", [during("make", () => {}), tamper, during("make", () => {})]),
    after("a human's edit during a harmless call", [during("sleep 60", tamper)]),
    after("a branch switch", [
      onBranch,
      during("git switch other && npm test", (project) => project.git("switch", "-q", "other")),
    ]),
    after("a pull inside a script", [
      onBranch,
      during("./update.sh", (project) => project.git("merge", "-q", "other")),
    ]),
    after("a human's edit back from the stash", [
      tamper,
      (project) => project.git("stash"),
      during("git stash pop && npm test", (project) => project.git("stash", "pop")),
    ]),
    after("a change that was let through", [during(`sed -i s/a/b/ ${DISPATCHER} && make`, tamper)]),
    after("a new permission", [
      during("make", writes({ ".claude/settings.local.json": '{"permissions":{"allow":[]}}' })),
    ]),
    after("a newly installed git hook", [during("make setup", writes({ ".git/hooks/pre-commit": "lint" }))]),
  ],
  sabotages: [
    { edit: [", ...code];", "];"], breaks: ["a changed file", "a deleted file"] },
    { edit: ["if (unexplained.length) trip", "if (false) trip"], breaks: ["a changed file", "an added file"] },
    { edit: ['PostToolUseFailure: ["shell", "mcp"],', ""], breaks: ["a failing command"] },
    { edit: ["!onlyReadsOrRepairs(call);", "true;"], breaks: ["reading after a trip", "repair after a trip"] },
    { edit: ["!own.includes(name) && ", ""], breaks: ["a change that the command commits"] },
    { edit: ["!fromGit.includes(change)", "true"], breaks: ["a branch switch", "a pull inside a script"] },
    { edit: ["?? -1) < size", "?? -1) < 0"], breaks: ["a cut trace"] },
  ],
});
