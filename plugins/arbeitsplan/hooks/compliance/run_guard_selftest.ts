import { symlinkSync } from "node:fs";
import { bash, type Detailed, guardSelftest, type Send, tool } from "#kit/guard_cases.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { join } from "#kit/util/path.ts";
import { SCOPE_FILE } from "../../lib/run/scope.ts";
import { hook } from "./run_guard.ts";

type Fields = Record<string, unknown>;

const budget = { totalDispatches: 3, wallClockMinutes: 30 };
/** As someone would write it by hand. */
const scope = (more: Fields = {}): Record<string, string> => ({
  [SCOPE_FILE]: JSON.stringify({
    runId: "r1",
    phase: "build",
    kind: "single-writer",
    budget,
    writeScope: ["src/*.ts", "app/(shop)/[id]"],
    refereeOwned: ["src/spec.ts"],
    candidates: [],
    sharedTreeWritable: true,
    delegationParent: null,
    ...more,
  }),
});
const ago = (minutes: number): Fields => ({ openedAt: new Date(Date.now() - minutes * 60_000).toISOString() });
const BATCH = scope({ sharedTreeWritable: false, candidates: [{ worktree: "wt/1" }, { worktree: "wt/2" }] });
const BROKEN = { [SCOPE_FILE]: "{" };

const as = (id: string, type = "arbeitsplan:candidate"): Fields => ({ agent_id: id, agent_type: type });
const write = (file_path: string, more?: Fields): Fields => tool("Write", { file_path, content: "x" }, more);
const agent = (type: string, prompt: string, more?: Fields): Fields =>
  tool("Agent", { subagent_type: type, prompt }, { tool_use_id: `${type} ${prompt}`, ...more });
const start = (id: string, type: string): Fields => ({ hook_event_name: "SubagentStart", ...as(id, type) });
const after = (...calls: Fields[]): Detailed["before"] => async (_: Scratch, send: Send) => {
  for (const call of calls) await send(call);
};
const jobs = (count: number): Fields[] => Array.from({ length: count }, (_, n) => agent("Explore", `job ${n}`));
/** Each plugin's agent dispatches the next one's. */
const chain = (...plugins: string[]): Fields[] =>
  plugins.flatMap((name, at) => [agent(`${name}:x`, "go", at ? as(plugins[at - 1]) : {}), start(name, `${name}:x`)]);
const workflowAgents = ["w1", "w2", "w3", "w4"].map((id) => start(id, "workflow-subagent"));
const review: Detailed["before"] = ({ root, write }) =>
  write(scope({
    sharedTreeWritable: false,
    referees: { agentType: "arbeitsplan:referee", packets: [join(root, "../packet")] },
  }));
const packets = (relayed: boolean): Detailed["before"] => ({ root, write }) =>
  write(scope({
    sharedTreeWritable: false,
    referees: { agentType: "arbeitsplan:reader", packets: [join(root, "../packet")], answerFile: "a.json", relayed },
  }));
const HELD = scope({ heldSkills: [{ skill: "docs:publish", until: "refereed" }] });
const REFEREE = as("r", "arbeitsplan:referee");

guardSelftest(import.meta, hook, {
  files: scope(),
  deny: [
    "echo x > README.md",
    "echo x > src/../README.md",
    "echo x > ../neighbour",
    "rm -r harness",
    `rm ${SCOPE_FILE}`,
    { name: "out of scope from a subfolder", call: ({ root }) => write("../a.md", { cwd: `${root}/src` }) },
    { name: "a notebook", call: tool("NotebookEdit", { notebook_path: "a.ipynb" }) },
    { name: "referee-owned", call: write("src/spec.ts"), says: "belongs to the referee" },
    { name: "a folder with a referee's file", files: { "src/spec.ts": "" }, call: bash("rm -r src"), says: "referee" },
    { name: "the ledger", files: scope({ writeScope: ["**"] }), call: write("analysis/arbeitsplan/r1/budget/1.json") },
    { name: "a marker", files: scope({ writeScope: ["**"] }), call: bash("touch .takt/r1/built"), says: "records" },
    {
      name: "a link to a file out of scope",
      before: ({ root }) => symlinkSync("../README.md", `${root}/src/link.ts`),
      call: write("src/link.ts"),
    },
    { name: "the shared tree in a batch", files: BATCH, call: write("src/a.ts"), says: "shared tree" },
    { name: "landing by hand", files: BATCH, call: bash("git cherry-pick abc") },
    {
      name: "a rival's worktree",
      files: BATCH,
      before: after(write("wt/1/src/a.ts", as("a"))),
      call: write("wt/2/src/a.ts", as("a")),
    },
    {
      name: "a taken worktree",
      files: BATCH,
      before: after(write("wt/1/src/a.ts", as("a"))),
      call: write("wt/1/src/b.ts", as("b")),
    },
    { name: "a verdict by the main conversation", before: review, call: write("../packet/verdict.json") },
    { name: "an argument by the main conversation", before: packets(false), call: write("../packet/a.json") },
    { name: "a delegate before its beat", files: HELD, call: tool("Skill", { skill: "publish" }) },
    { name: "a referee unblinding", before: review, call: bash("cat analysis/arbeitsplan/r1/state.json", REFEREE) },
    { name: "repeat", before: after(agent("Explore", "Do it")), call: agent("Explore", "Do it", { tool_use_id: "2" }) },
    { name: "repeat but for a byte", before: after(agent("Explore", "Do it")), call: agent("Explore", "do  it.") },
    { name: "budget", before: after(...jobs(3)), call: agent("Explore", "more"), says: "budget of 3" },
    { name: "workflow agents spend", before: after(...workflowAgents), call: agent("Explore", "x"), says: "budget" },
    { name: "an agent past the budget", before: after(...workflowAgents), call: write("src/a.ts", as("w4")) },
    { name: "clock", files: scope(ago(31)), call: agent("Explore", "x"), says: "wall-clock" },
    {
      name: "a lapsed run's own session",
      before: async ({ write }, send) => (await send(jobs(1)[0]), write(scope(ago(100)))),
      call: agent("Explore", "x"),
    },
    { name: "cycle", before: after(...chain("a", "b")), call: agent("a:other", "x", as("b")), says: "cycle" },
    { name: "cycle to the owner", before: after(...chain("a")), call: agent("arbeitsplan:reader", "x", as("a")) },
    {
      name: "cycle by a bare skill",
      before: after(...chain("a", "b")),
      call: tool("Skill", { skill: "a-solve" }, as("b")),
    },
    {
      name: "cycle from a written source",
      files: scope({ delegationSource: "z" }),
      call: agent("arbeitsplan:reader", "x"),
    },
    {
      name: "depth",
      files: scope({ budget: 9 }),
      before: after(...chain("a", "b", "c")),
      call: agent("d:x", "go", as("c")),
      says: "depth 3",
    },
    {
      name: "depth from a written ledger",
      files: {
        ...scope({ delegationParent: "p", delegationSource: "c" }),
        "analysis/arbeitsplan/r1/delegation.jsonl": '{"id":"p","depth":2,"source":"b","target":"c"}\n',
      },
      call: agent("d:x", "go"),
      says: "depth 3",
    },
    { name: "a candidate landing", call: bash("node /p/scripts/arbeitsplan.js land", as("a")) },
    { name: "a broken scope", files: BROKEN, call: write("src/a.ts"), says: SCOPE_FILE },
  ],
  ask: ["node /p/scripts/arbeitsplan.js abort", "harness/riegel arbeitsplan abort"],
  pass: [
    "echo x > src/deep/a.ts",
    "mkdir -p src/new && npm test > /dev/null 2> /tmp/run-guard.log",
    "rm -r src",
    "cat README.md; git status",
    "node /p/scripts/arbeitsplan.js next",
    { name: "brackets in a path", call: write("app/(shop)/[id]/page.tsx") },
    {
      name: "its own worktree",
      files: BATCH,
      before: after(write("wt/1/src/a.ts", as("a"))),
      call: write("wt/1/src/b.ts", as("a")),
    },
    { name: "a referee's verdict", before: review, call: write("../packet/verdict.json", REFEREE) },
    { name: "a reader's report, relayed", before: packets(true), call: write("../packet/a.json") },
    { name: "another skill than the delegate", files: HELD, call: tool("Skill", { skill: "docs:draft" }) },
    { name: "a branch to land on", files: BATCH, call: bash("git switch -c topic; git checkout -b other") },
    { name: "a fixture", files: scope({ kind: "referee-fixture" }), call: write("src/spec.ts") },
    { name: "one call judged twice", before: after(...jobs(3)), call: jobs(3)[2] },
    { name: "a paid agent spends once", before: after(...jobs(2), start("a", "Explore")), call: agent("Explore", "x") },
    {
      name: "cycle denials spend nothing",
      before: after(...chain("a"), ...["1", "2"].map((n) => agent("arbeitsplan:reader", n, as("a")))),
      call: agent("Explore", "x"),
    },
    { name: "depth 2", before: after(...chain("a", "b")), call: agent("c:x", "go", as("b")) },
    { name: "fan-out in one plugin", before: after(...chain("a")), call: agent("a:y", "go", as("a")) },
    { name: "one plugin twice in turn", before: after(...chain("a", "b")), call: agent("a:x", "again") },
    { name: "status with no budget", before: after(...jobs(3)), call: tool("Skill", { skill: "arbeitsplan-status" }) },
    { name: "a crashed run", files: scope(ago(100)), call: write("README.md") },
    { name: "a crashed run's dispatch", files: scope(ago(100)), call: agent("Explore", "x") },
    { name: "aborting a broken run", files: BROKEN, call: bash("node /p/scripts/arbeitsplan.js abort") },
    { name: "the way out", files: BROKEN, before: ({ env }) => env.ARBEITSPLAN_DISABLE_GUARD = "1", call: write("x") },
  ],
  sabotages: [
    { edit: ["MAX_DEPTH = 2", "MAX_DEPTH = 99"], breaks: ["depth", "depth from a written ledger"] },
    { edit: ["delegates && chain.includes(plugin)", "false"], breaks: ["cycle", "cycle to the owner"] },
    { edit: ["chain.includes(plugin)", "chain.includes(target)"], breaks: ["cycle"] },
    { edit: ["chain.at(-1)!", "chain[0]"], breaks: ["cycle to the owner"] },
    { edit: ["signatureOf(dispatch, scope);", "by;"], breaks: ["repeat", "repeat but for a byte"] },
    { edit: ["...payment, ", ""], breaks: ["budget"] },
    { edit: ["Date.now() > scope.deadline", "false"], breaks: ["clock"] },
    { edit: ["if (Date.now() > scope.lapses) {", "if (false) {"], breaks: ["a crashed run"] },
    { edit: ["...judgeChanges(call, scope)", ""], breaks: ["referee-owned", "a rival's worktree", "the ledger"] },
  ],
});
