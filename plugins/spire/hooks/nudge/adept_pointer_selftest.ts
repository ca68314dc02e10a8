import { bash, guardSelftest, tool } from "#kit/guard_cases.ts";
import { hook } from "./adept_pointer.ts";

const AFTER = { hook_event_name: "PostToolUse" };
const edit = (file_path: string, more = {}): Record<string, unknown> =>
  tool("Write", { file_path }, { ...AFTER, ...more });

guardSelftest(import.meta, hook, {
  files: {
    ".workpad/adepts/auth/CLAUDE.md": "---\ncovers:\n  - src/auth/\n  - '*.pem'\n---\n",
    ".workpad/adepts/empty/x": "",
  },
  warn: [
    {
      name: "a covered file",
      call: edit("src/auth/login.ts"),
      files: {},
      says: "The adept auth covers src/auth/login.ts",
    },
    { name: "by shell", call: bash("cd keys && echo x > a.pem", AFTER), files: {} },
    {
      name: "a workpad from the environment",
      files: { "notes/adepts/db/CLAUDE.md": "---\ncovers: [db]\n---\n" },
      before: ({ env }) => env.WORKPAD_FOLDER = "notes",
      call: edit("db/a.sql"),
    },
  ],
  pass: [
    { name: "another file", call: edit("src/author.ts") },
    { name: "the adept itself", call: edit("src/auth/a.ts", { agent_type: "spire:adept" }) },
    { name: "a second time", before: (_, send) => send(edit("src/auth/a.ts")), call: edit("src/auth/b.ts") },
  ],
  sabotages: [{ edit: ["edited.find(coverage(covers))", "edited[0]"], breaks: ["another file"] }],
});
