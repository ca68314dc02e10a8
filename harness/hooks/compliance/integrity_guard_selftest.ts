import assert from "node:assert/strict";
import { rmSync, utimesSync } from "node:fs";
import { entriesOf } from "#kit/fs/files.ts";
import { bash, type Detailed, guardSelftest, type Send, tool } from "#kit/guard_cases.ts";
import { projectAt } from "#kit/project/project.ts";
import { readTraceFile, traceFiles } from "#kit/project/trace.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { join } from "#kit/util/path.ts";
import { hook } from "./integrity_guard.ts";

const DISPATCHER = "harness/hooks/dispatch.js";
const CONFIG = "harness/data/harness-hooks.jsonc";
const PRE_PUSH = ".git/hooks/pre-push";
const MCP = tool("mcp__files__save", {});
const WRITE = tool("Write", { file_path: "src/a.ts", content: "" });

const LIB = "../../lib/integrity";
const OTHER = { session_id: "other", tool_use_id: "other" };

type Step = (project: Scratch, send: Send) => unknown;

/** A call during which `change` happens. */
function during(command: string | Record<string, unknown>, change: Step, event = "PostToolUse"): Step {
  const call = typeof command === "string" ? bash(command) : command;
  return async (project, send) => {
    // A file's stamp moves in ticks, and what went before must lie in an earlier one.
    await new Promise((resolve) => setTimeout(resolve, 5));
    await send(call);
    await change(project, send);
    await send({ ...call, hook_event_name: event });
  };
}

const writes = (files: Record<string, string>): Step => (project) => project.write(files);
const tamper = writes({ [DISPATCHER]: "// tampered\n" });
const untamper = writes({ [DISPATCHER]: "// dispatcher\n" });
const configure = writes({ [CONFIG]: "{ }\n" });
const nothing: Step = () => {};
const git = (...args: string[]): Step => (project) => project.git(...args);
const removes = (path: string): Step => ({ root }) => rmSync(join(root, path));
const both = (...steps: Step[]): Step => (project, send) => steps.forEach((step) => step(project, send));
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

const commit: Step = (project) => project.commit();
const onOther = (change: Step): Step =>
  both(git("switch", "-qc", "other"), change, commit, git("switch", "-q", "main"));
const onBranch = onOther(tamper);

/** Asserts all that the trace holds. */
const traced = (...expected: string[]): Step => ({ root }) => {
  const records = traceFiles(projectAt(root)).flatMap((file) => readTraceFile(file).records);
  assert.deepEqual(records.map(({ event, note, target }) => `${event}: ${note} (${target})`), expected);
  assert.ok(records.every(({ hook }) => hook === "integrity_guard"));
};
const holds = (folder: string, count: number): Step => ({ root }) =>
  assert.equal(entriesOf(join(root, "state", folder)).length, count);
const damage = (folder: string): Step => ({ root, write }) =>
  entriesOf(join(root, "state", folder)).forEach(({ name }) => write({ [`state/${folder}/${name}`]: "" }));
/** With "", the answer must be empty. */
const tells = (fields: Record<string, unknown>, part: string): Step => async (_, send) => {
  const { text } = await send(fields);
  assert.ok(part ? text.includes(part) : text === "", text);
};
const added = (count: number): Step =>
  during("make", writes(Object.fromEntries([..."abcdef".slice(0, count)].map((name) => [`harness/${name}`, ""]))));
const withHook = writes({ [PRE_PUSH]: "exit 1" });
const withTree = both(git("worktree", "add", "-q", "tree"), ({ env, root }) => env.CLAUDE_PROJECT_DIR = root);
const tamperInTree: Step = (project, send) =>
  during(bash("make", { cwd: join(project.root, "tree") }), writes({ [`tree/${DISPATCHER}`]: "" }))(project, send);
const conflict = (verb: string): Step[] => [
  onBranch,
  writes({ [DISPATCHER]: "// ours\n" }),
  commit,
  during(`git ${verb} other; make`, (project) => assert.throws(() => project.git(verb, "other"))),
];

guardSelftest(import.meta, hook, {
  deny: [
    { ...after("a changed file", [trip]), says: [`${DISPATCHER}, so only reading`, "riegel repair`"] },
    after("a shell write after a trip", [trip], bash("echo x > a.txt")),
    after("an unreadable command after a trip", [trip], bash("npm test")),
    after("a write after a trip and a look", [trip, during("ls", nothing)]),
    after("a commit after a trip", [trip], bash("git commit -am x")),
    after("repair and more after a trip", [trip], bash("harness/riegel repair; ./script.sh")),
    after("a failing command", [during("./script.sh", tamper, "PostToolUseFailure")]),
    after("a failing setting", [during("./script.sh", configure, "PostToolUseFailure")]),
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
    {
      ...after("a cut trace", [
        during("ls", () => {}),
        writes({ "state/trace/trace-20260101.jsonl": "{}\n{}\n" }),
        during("make", writes({ "state/trace/trace-20260101.jsonl": "{}\n" })),
      ]),
      says: "state/trace, so",
    },
    after("a change that the command commits", [
      during("./script.sh", (project, send) => (tamper(project, send), project.commit())),
    ]),
    after("another call in between", [during("./script.sh", async (project, send) => {
      tamper(project, send);
      await send(bash("ls", { tool_use_id: "parallel" }));
    })]),
    { ...after("five files", [added(5)]), says: "harness/d, harness/e, so" },
    { ...after("six files", [added(6)]), says: "harness/e and 1 more, so" },
    after("an MCP tool", [during(MCP, tamper)]),
    after("a failing MCP tool", [during(MCP, tamper, "PostToolUseFailure")]),
    after("a sweep that names no file", [
      during("tar xf a.tar; chmod -R u+w .; find . -exec sed -i p {} +; rm -r src", tamper),
    ]),
    after("a git hook that npm removes", [withHook, during("npm ci", removes(PRE_PUSH))]),
    after("a git hook that a test changes", [withHook, during("npm test", writes({ [PRE_PUSH]: "" }))]),
    after("a change beside repair", [during("harness/riegel repair; make", tamper)]),
    after("a change beside git", [during("git checkout main; make", tamper)]),
    after("a deletion beside git", [during("git checkout main; rm $(cat name)", removes(DISPATCHER))]),
    after("other content than the stash has", [
      tamper,
      git("stash"),
      during("git stash pop; make", both(git("stash", "pop"), writes({ [DISPATCHER]: "" }))),
    ]),
    {
      ...after("a change in a work tree", [withTree, tamperInTree]),
      call: ({ root }) => ({ ...WRITE, cwd: join(root, "tree/src") }),
    },
    after("a new file that a wildcard guards", [
      writes({ "harness/data/write-guard.jsonc": '{"extra_guarded":["db/**/*.sql"]}', "db/old/1.txt": "" }),
      during("make", writes({ "db/old/deep/2.sql": "" })),
    ]),
    after("a change that a parallel read sees first", [during("make", async (project, send) => {
      configure(project, send);
      await send(tool("Read", { file_path: "a" }, { tool_use_id: "read" }));
    })]),
    after("another agent after a change to the code", [trip], { ...WRITE, ...OTHER }),
    after("a trip whose record is damaged", [trip, damage("held"), tells(WRITE, "1 damaged record")]),
    after("a change behind damaged stamps", [during("make", both(tamper, damage("seen")))]),
    after("a deleted day of the trace", [
      during("ls", nothing),
      writes({ "state/trace/trace-20260101.jsonl": "{}\n", "state/trace/trace-20260102.jsonl": "{}\n" }),
      during("make", removes("state/trace/trace-20260101.jsonl")),
    ]),
  ],
  pass: [
    after("no change", [during("./script.sh", writes({ "src/app.ts": "changed" })), traced(), holds("calls", 0)]),
    after("the same bytes again", [during("./script.sh", writes({ [DISPATCHER]: "// dispatcher\n" }))]),
    after("reading after a trip", [trip], bash(`git status; git diff | head; cat ${DISPATCHER} 2>/dev/null`)),
    after("repair after a trip", [trip], bash("node harness/scripts/repair.js && harness/riegel verify_install")),
    after("put right after a trip", [
      trip,
      holds("held", 1),
      untamper,
      (_, send) => send(WRITE),
      holds("held", 0),
      holds("calls", 0),
    ]),
    after("a human's edit between calls", [during("make", () => {}), tamper, during("make", () => {})]),
    after("a human's edit during a harmless call", [
      during("make", nothing),
      during("sleep 60", configure),
      during("make", nothing),
      traced(`change_accepted: ${CONFIG} changed between calls (undefined)`),
    ]),
    after("a branch switch", [
      onBranch,
      during("git switch other && npm test", (project) => project.git("switch", "-q", "other")),
    ]),
    after("a pull inside a script", [
      onBranch,
      during("./update.sh", (project) => project.git("merge", "-q", "other")),
    ]),
    after("a human's edit undone", [
      configure,
      during("make", both(writes({ [CONFIG]: "{}\n" }), git("commit", "--allow-empty", "-qm", "x"))),
      holds("held", 1),
    ]),
    after("a human's edit back from the stash", [
      configure,
      during("git stash && npm test", git("stash")),
      during("git stash pop && npm test", git("stash", "pop")),
      tells(WRITE, ""),
      holds("held", 0),
    ]),
    after("a change that was let through", [during(`sed -i s/a/b/ ${DISPATCHER} && make`, tamper)]),
    after("a new permission", [
      during("make", writes({ ".claude/settings.local.json": '{"permissions":{"allow":[]}}' })),
    ]),
    after("a newly installed git hook", [during("make setup", writes({ ".git/hooks/pre-commit": "lint" }))]),
    after("an MCP tool after a trip", [trip], MCP),
    after("a session's start after a trip", [trip], { hook_event_name: "SessionStart" }),
    after("a change in another work tree", [withTree, tamperInTree]),
    after("an edit since the session began", [
      (_, send) => send({ hook_event_name: "SessionStart" }),
      holds("calls", 0),
      configure,
      during("make", nothing),
      during("make", nothing),
      traced(`change_accepted: ${CONFIG} changed between calls (undefined)`),
    ]),
    after("a call whose end never comes", [
      (_, send) => send(bash("make")),
      configure,
      tells({ hook_event_name: "UserPromptSubmit" }, "the change is held"),
      holds("calls", 0),
      holds("held", 1),
      tells(WRITE, ""),
    ]),
    after("a change that either of two calls may have made", [
      (_, send) => send(bash("make", OTHER)),
      during("make", configure),
      (_, send) => send(bash("make", { ...OTHER, hook_event_name: "PostToolUse" })),
      holds("held", 1),
    ]),
    after("another agent after one has tripped", [during("make", configure)], { ...WRITE, ...OTHER }),
    after("a setting that is committed meanwhile", [during("make", both(configure, commit)), holds("held", 1)]),
    after("a trip whose file is committed later", [during("make", configure), commit]),
    after("a host that is gone", [
      ({ env }) => env.CLAUDE_PID = `${2 ** 22 - 1}`,
      (_, send) => send(bash("make")),
      (_, send) => send({ ...WRITE, ...OTHER }),
      holds("calls", 0),
    ]),
    after("a subagent's call at its parent's stop", [
      (_, send) => send(bash("make", { agent_id: "a" })),
      (_, send) => send({ hook_event_name: "Stop", background_tasks: [{ status: "running", type: "agent" }] }),
      holds("calls", 1),
      (_, send) => send({ hook_event_name: "SubagentStop", agent_id: "a" }),
      holds("calls", 0),
    ]),
    after("a command in the background", [
      during(tool("Bash", { command: "make", run_in_background: true }), nothing),
      holds("calls", 1),
    ]),
    after("a switch to other settings", [
      onOther(configure),
      during("git switch other", git("switch", "-q", "other")),
      holds("held", 1),
    ]),
    after("a pull of other settings", [
      onOther(configure),
      git("update-ref", "refs/remotes/origin/main", "other"),
      during("./update.sh", git("merge", "-q", "origin/main")),
      holds("held", 0),
    ]),
    after("a folder that was let through", [during("rm -r harness/hooks; make", removes(DISPATCHER))]),
    after("a git hook that npm renews", [withHook, during("cd . && npm ci", writes({ [PRE_PUSH]: "lint" }))]),
    after("what repair puts back", [trip, during("harness/riegel repair", untamper)]),
    after("a hook of the project's own removed", [
      writes({ ".claude/settings.local.json": '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"make"}]}]}}' }),
      during("make", writes({ ".claude/settings.local.json": "{}" })),
    ]),
    after("whatever git alone does", [during("git status; git stash pop", tamper)]),
    after("a deletion that is pulled", [
      onOther(removes(DISPATCHER)),
      during("./update.sh", git("merge", "-q", "other")),
    ]),
    ...["merge", "rebase", "cherry-pick"].map((verb) => after(`a conflict in a ${verb}`, conflict(verb))),
  ],
  sabotages: [
    {
      edit: ['"shell", "write", "mcp"],\n    SubagentStop', '"write"],\n    SubagentStop'],
      breaks: ["a failing setting"],
    },
    { edit: ["!onlyReadsOrRepairs(call)", "true"], breaks: ["reading after a trip", "repair after a trip"] },
    {
      edit: ["trips === agentKey(call.session, call.agentId)", "!!trips"],
      breaks: ["another agent after one has tripped"],
    },
    { edit: ["?? -1;", "?? -1; if (size) return false;"], in: `${LIB}/review.ts`, breaks: ["a cut trace"] },
    { edit: ["!entry.isDirectory() && ", ""], in: `${LIB}/watches.ts`, breaks: ["a new file that a wildcard guards"] },
    {
      edit: ["!blind && !metadata && !pick && ", ""],
      in: `${LIB}/suspects.ts`,
      breaks: ["a sweep that names no file"],
    },
    {
      edit: ['=== "git hooks" && isManaged', '=== "git hooks"'],
      in: `${LIB}/findings.ts`,
      breaks: ["an emptied git hook"],
    },
  ],
});
