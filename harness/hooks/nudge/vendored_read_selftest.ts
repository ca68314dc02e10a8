import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { AFTER } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./vendored_read.ts";

const read = (file_path: string): Detailed => ({
  name: file_path,
  files: {},
  call: tool("Read", { file_path }, AFTER),
});

guardSelftest(import.meta, hook, {
  files: { ".gitignore": "/dist/\r\n" },
  warn: [{ ...read("a/node_modules/b/dist/index.js"), says: "a/node_modules" }, {
    name: "cat",
    call: bash("cd dist && cat app.js", AFTER),
  }],
  pass: [read("build/compile.ts"), read("node_modules/b/index.d.ts"), read("src/vendors.ts"), {
    name: "run, not read",
    call: bash("node dist/app.js", AFTER),
  }],
  sabotages: [{ edit: ["BUILT.includes(name)", "false"], breaks: ["build/compile.ts"] }],
});
