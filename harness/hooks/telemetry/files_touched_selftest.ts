import { PRIVATE, ran, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./files_touched.ts";

telemetrySelftest(import.meta, hook, {
  "by a tool": [[["PostToolUse", {
    tool_name: "Write",
    tool_input: { file_path: "$ROOT/src/a.ts", content: PRIVATE },
  }]], { tool: "Write", count: 1, paths: ["src/a.ts"] }],
  "by the shell": [[ran(`echo ${PRIVATE} > a; echo b >> a; rm src/app.ts`)], { paths: ["a", "src/app.ts"] }],
  "a token in a name is masked": [[ran(`echo > ghp_${"a1B2".repeat(9)}`)], { paths: ["[masked]"] }],
  "reads, and files elsewhere": [[ran("cat README.md 2>&1"), ran("echo a > /tmp/elsewhere")]],
});
