import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { hook } from "./rule_guard.ts";

const rules = [
  { id: "pnpm", action: "deny", program: "npm", verb: ["install", "i"], unless_args: ["--dry-run"] },
  { id: "no-add-all", action: "deny", program: " Git ", args: ["add", "-A"] },
  { id: "migrations", action: "ask", path: "db/migrations/*.sql" },
  { id: "focused", action: "warn", path: "*.test.ts", content: "\\.only\\(" },
].map((rule) => ({ ...rule, message: `Message of ${rule.id}.`, must_match: ["x"], must_not_match: ["y"] }));

const write = (file_path: string, content: string): Detailed => ({
  name: `${file_path}: ${content}`,
  call: tool("Write", { file_path, content }),
});

guardSelftest(import.meta, hook, {
  files: {
    "harness/data/rules.jsonc": JSON.stringify({ rules }),
    "harness/data/project.jsonc": '{ "wrappers": { "dev": { "verbs": ["exec"], "valued": ["--stage"], "skip": 1 } } }',
    "db/migrations/1.sql": "",
  },
  deny: [
    { name: "npm install", call: bash("npm install"), says: ["`npm install` falls under", "Message of pnpm."] },
    "cd web && sudo /usr/bin/npm i zod",
    "dev --stage test exec api npm install",
    "npm --prefix web install",
    "git -C web add -vA",
  ],
  ask: [write("db/migrations/2.sql", ""), "sed -i s/a/b/ db/migrations/1.sql", [
    "rm -rf db",
    "This change to db/migrations/1.sql",
  ]],
  warn: [write("src/a.test.ts", "it.only(x)"), "echo 'it.only(x)' >> a.test.ts"],
  pass: [
    "npm test -- install",
    "npm help install",
    "npm install --dry-run",
    "echo npm install",
    "dev logs npm install",
    "git add src",
    "git commit -m add -A",
    "cat db/migrations/1.sql",
    write("src/a.ts", "it.only(x)"),
    write("src/a.test.ts", "it(x)"),
    {
      name: "carrying a match along",
      call: tool("Edit", { file_path: "a.test.ts", old_string: "it.only(a)", new_string: "it.only(b)" }),
    },
    { name: "no rules", files: { "harness/data/rules.jsonc": "{}" }, call: bash("npm install") },
  ],
  sabotages: [
    { edit: ["ACTIONS[rule.action]", "deny"], breaks: ["rm -rf db", "src/a.test.ts: it.only(x)"] },
    { edit: ["rule.message", '""'], breaks: ["npm install"] },
    { edit: ['["shell", "write"]', '["shell"]'], breaks: ["db/migrations/2.sql: "] },
  ],
});
