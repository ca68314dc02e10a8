import { symlinkSync } from "node:fs";
import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { join } from "#kit/util/path.ts";
import { hook } from "./agent_lane_guard.ts";

const runs = (agent_type: string | undefined, command: string, ...says: string[]): Detailed => ({
  name: `${agent_type}: ${command}`,
  call: bash(command, { agent_type }),
  says,
});

guardSelftest(import.meta, hook, {
  files: {
    "harness/data/agent-lanes.jsonc":
      '{ "lanes": { "writer": ["docs/guide/**", "*.md"], "reviewer": [], "tester": ["test/unit/*.ts", "a.txt"] } }',
    "docs/guide/a.txt": "",
  },
  deny: [
    {
      name: "Write",
      call: tool("Write", { file_path: "src/a.ts", content: "" }, { agent_type: "writer" }),
      says: ["may write only docs/guide/**, *.md", "Report the change"],
    },
    runs("writer", "sed -i s/a/b/ src/app.ts"),
    runs("plugin:Writer", "touch src/a.ts"),
    runs("writer", "echo > docs/guide/../../src/a.ts"),
    runs("writer", "mv src/app.ts docs/guide/"),
    runs("writer", "rm -rf src"),
    runs("writer", "find . -name '*.ts' -delete"),
    runs("writer", "echo > /etc/motd"),
    runs("writer", "echo > ~/.bashrc"),
    runs("reviewer", "echo > README.md", "may write nothing"),
    {
      name: "a link out of the lane",
      before: ({ root }) => symlinkSync("../../src", join(root, "docs/guide/out")),
      call: bash("echo > docs/guide/out/a.ts", { agent_type: "writer" }),
    },
    runs("writer", "tar xf a.tar"),
    runs("tester", "mkdir lib"),
    runs("tester", "touch test"),
  ],
  warn: [runs("writer", 'echo > "$(cat name)"', "cannot be checked", "Stay inside")],
  pass: [
    runs("writer", "mkdir -p docs/guide/new && echo > docs/guide/new/a.txt"),
    runs("writer", "echo > src/NOTES.md"),
    runs("writer", "rm -rf docs/guide"),
    runs("writer", "find . -name '*.md' -exec sed -i s/a/b/ {} +"),
    runs("reviewer", "git diff > /tmp/diff.txt 2>/dev/null"),
    runs("builder", "echo > src/a.ts"),
    runs(undefined, "echo > src/a.ts"),
    runs("tester", "mkdir -p test test/unit/deep"),
    runs("writer", "tar xf a.tar -C docs/guide"),
    {
      ...runs("writer", "rm docs/guide/out"),
      before: ({ root }) => symlinkSync("../../src", join(root, "docs/guide/out")),
    },
    {
      ...runs("writer", "echo > tree/docs/guide/a.txt"),
      before: (project) => project.git("worktree", "add", "-q", "tree"),
    },
  ],
  sabotages: [
    { edit: ["laneOf(type, call)", 'laneOf(type.split(":")[0], call)'], breaks: ["plugin:Writer: touch src/a.ts"] },
    { edit: ["isScratch(path, call.env)", "true"], breaks: ["writer: echo > /etc/motd"] },
    { edit: ["if (!patterns) return;", "if (!patterns?.length) return;"], breaks: ["reviewer: echo > README.md"] },
  ],
});
