import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { hook } from "./pack_guard.ts";

const FILE = "harness/data/packs.jsonc";
const TENANT = {
  id: "delete-tenant",
  commands: ["acmectl tenant delete|purge", "./bin/wipe.sh"],
  tools: ["mcp__acme__delete_*"],
  dry_run: ["--plan"],
  what: "would delete a tenant",
  instead: "Run it with --plan first",
};
const PACKS = {
  scratch: ["demo-*"],
  production: ["eu-1"],
  packs: {
    acme: [
      TENANT,
      {
        id: "keys",
        commands: ["acmectl +rotate --all !--staged"],
        what: "would log everyone out",
        instead: "Ask.",
        action: "deny",
      },
      { id: "slow", commands: ["acmectl reindex"], what: "takes an hour", instead: "Say so.", action: "warn" },
    ],
  },
};

const broken = (name: string, rules: unknown[], says: string): Detailed => ({
  name,
  files: { [FILE]: JSON.stringify({ packs: { acme: rules } }) },
  call: bash("ls"),
  says: [FILE, says],
});

guardSelftest(import.meta, hook, {
  files: { [FILE]: JSON.stringify(PACKS) },
  deny: ["acmectl keys rotate --all", ["acmectl --region eu-1 tenant delete demo-1", "lists eu-1 as production"]],
  ask: [
    ["acmectl tenant delete north", "would delete a tenant. Run it with --plan first. It is acme/delete-tenant"],
    "ssh ops 'sudo acmectl -v tenant purge north'",
    "bash bin/wipe.sh",
    { name: "by MCP", call: tool("mcp__acme__delete_tenant", { name: "north" }) },
  ],
  warn: ["acmectl reindex"],
  pass: [
    "acmectl tenant delete north --plan",
    "acmectl tenant delete demo-1",
    "acmectl tenant list; acmectl tenant delete --help; echo acmectl tenant delete north",
    "acmectl keys rotate --all --staged",
    { name: "another MCP tool", call: tool("mcp__acme__list_tenants", {}) },
    broken("one id twice", [TENANT, TENANT], "has that id"),
    broken("a rule that names nothing", [{ id: "a", what: "b", instead: "c" }], "it needs"),
    broken("two commands in one", [{ ...TENANT, commands: ["a b | c"] }], "the words of one command"),
    broken("no program", [{ ...TENANT, commands: ["--force"] }], "a program's name"),
    broken("a dry run that is no option", [{ ...TENANT, dry_run: ["plan"] }], "is none"),
  ],
  sabotages: [
    {
      edit: ['dry: dry_run.join(" ")', 'dry: ""'],
      in: "../../lib/packs/team_packs.ts",
      breaks: ["acmectl tenant delete north --plan"],
    },
    { edit: ["ANSWERS[action]", "ask"], in: "../../lib/packs/team_packs.ts", breaks: ["acmectl keys rotate --all"] },
  ],
});
