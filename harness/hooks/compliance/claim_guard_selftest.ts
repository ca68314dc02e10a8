import { symlinkSync } from "node:fs";
import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { openState, projectAt } from "#kit/project/project.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { join } from "#kit/util/path.ts";
import { type Claim, EMPTY_LEDGER, ledgerFolder, readLedger } from "../../lib/claims/ledger.ts";
import { hook } from "./claim_guard.ts";

function claimed({ root }: Scratch, fields: Partial<Claim> = {}): void {
  const project = projectAt(root);
  const claim: Claim = {
    task_id: "T-1",
    actor: "user:tester",
    owner: "user:tester",
    session: "other",
    claim_id: "c1",
    ts: "2020-01-01T00:00:00Z",
    expires_ts: "2999-01-01T00:00:00Z",
    lease_s: 60,
    paths: ["src", "**/*.sql", "app/[id]/*.tsx"],
    ...fields,
  };
  openState(project, "claims");
  readLedger(ledgerFolder(project, fields.remote)).swap({ ...EMPTY_LEDGER, claims: [claim] });
}

const EDIT = "echo x > src/app.ts";
const runs = (command: string): Detailed => ({ name: command, call: bash(command), before: (p) => claimed(p) });
const given = (name: string, claim: Partial<Claim>, call = bash(EDIT), says?: Detailed["says"]): Detailed => ({
  name,
  call,
  says,
  before: (project) => claimed(project, claim),
});
const inWorkTree = (command: string, tree = "../tree"): Detailed => ({
  ...runs(command),
  before(project): void {
    project.commit();
    project.git("worktree", "add", "-q", tree);
    claimed(project);
  },
});
const ACQUIRE = "harness/riegel claims acquire T-2";

guardSelftest(import.meta, hook, {
  files: { "db/a.sql": "", "node_modules/p/b.sql": "" },
  deny: [
    given("Write", {}, tool("Write", { file_path: "src/new.ts", content: "" }), "user:tester (session other)"),
    given(
      "the expiry",
      {},
      bash(EDIT),
      ["T-1 until 2999-01-01T00:00:00Z", "you need this one. (rule"],
    ),
    runs("sed -i s/a/b/ src/app.ts"),
    runs("cd db && touch new.sql"),
    runs("rm -rf db"),
    runs("mv src lib"),
    runs("git checkout -- src/app.ts"),
    runs("find . -name '*.ts' -delete"),
    runs("touch 'app/[id]/page.tsx'"),
    {
      ...runs("harness/riegel claims release T-1 --claim-id c1"),
      says: ["only its holder may release it", "Take other work"],
    },
    runs("CLAUDE_CODE_SESSION_ID=other node harness/scripts/claims.js --lease-s 5 renew t-1"),
    inWorkTree("echo x > ../tree/src/app.ts"),
    {
      name: "through a link",
      before: (project) => (claimed(project), symlinkSync("src", join(project.root, "alias"))),
      call: bash("echo x > alias/app.ts"),
    },
    given("a sibling's claim", { session: "s", agent_id: "a" }, bash(EDIT, { agent_id: "b" })),
    given("a human's claim", { session: undefined }),
    given("a remote's claim", { remote: "origin" }, bash(EDIT), "claims list --remote origin"),
    given(
      "a subagent releases its parent's",
      { session: "s" },
      bash("harness/riegel claims release T-1", { agent_id: "b" }),
    ),
    {
      name: "two subagents ask at once",
      before: (_, send) => send(bash(ACQUIRE, { agent_id: "a" })),
      call: bash(ACQUIRE, { agent_id: "b" }),
      says: "at this moment",
      byNoRule: true,
    },
    inWorkTree("find ../tree -name '*.ts' -delete"),
    inWorkTree("chmod -R a-w ../tree"),
    {
      name: "two subagents reclaim at once",
      before: (_, send) => send(bash("harness/riegel claims reclaim T-2", { agent_id: "a" })),
      byNoRule: true,
      call: bash(ACQUIRE, { agent_id: "b" }),
    },
  ],
  pass: [
    EDIT,
    runs("cat src/app.ts > copy.ts"),
    runs("echo x > src2/app.ts"),
    runs("echo x > db/a.sql.md"),
    runs("touch app/i/page.tsx"),
    runs("rm -rf node_modules"),
    runs("echo harness/riegel claims release T-1"),
    runs("harness/riegel claims status T-1"),
    inWorkTree("rm -rf ../tree"),
    inWorkTree("rm -rf .claude/worktrees/x", ".claude/worktrees/x"),
    given("its own claim", { session: "s" }),
    given("its own release", { session: "s" }, bash("harness/riegel claims release T-1")),
    given("its parent's claim", { session: "s" }, bash(EDIT, { agent_id: "b" })),
    given("its subagent's claim", { session: "s", agent_id: "a" }),
    given("an expired claim", { expires_ts: "2020-01-01T04:00:00Z" }),
    {
      name: "a claim in its HARNESS_AGENT's name",
      before(project): void {
        project.env.HARNESS_AGENT = "w1";
        claimed(project, { session: undefined, owner: "user:tester/agent:w1" });
      },
      call: bash(EDIT),
    },
    {
      name: "two subagents ask in turn",
      async before(_, send): Promise<void> {
        await send(bash(ACQUIRE, { agent_id: "a" }));
        await send(bash(ACQUIRE, { agent_id: "a", hook_event_name: "PostToolUse" }));
        await send(bash(ACQUIRE, { agent_id: "c" }));
        await send(bash(ACQUIRE, { agent_id: "c", hook_event_name: "PostToolUseFailure" }));
      },
      call: bash(ACQUIRE, { agent_id: "b" }),
    },
    runs("harness/riegel claims release T-1 --help; harness/riegel claims renew T-1 -h"),
    runs("harness/riegel claims release T-2; harness/riegel claims acquire T-1; harness/riegel claims release"),
    runs("./claims release T-1"),
    {
      name: "one subagent looks while another asks",
      before: (_, send) => send(bash(ACQUIRE, { agent_id: "a" })),
      call: bash("harness/riegel claims status T-2", { agent_id: "b" }),
    },
  ],
  sabotages: [
    { edit: [".filter(isLive)", ""], breaks: ["an expired claim"] },
    { edit: [" && !mayWrite(claim, caller)", ""], breaks: ["its own claim"] },
    { edit: ["{ session, agent_id, owner", "{ session, owner"], breaks: ["a sibling's claim"] },
    { edit: ["roots = call.roots();", "roots = [call.project.root];"], breaks: ["echo x > ../tree/src/app.ts"] },
    { edit: ['verb === "release"', "false"], breaks: ["harness/riegel claims release T-1 --claim-id c1"] },
  ],
});
