// The guards hold inside subagents, and the trace says which agent it was.
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  expectRan,
  expectRefused,
  hasUnsavedWork,
  session,
  shell,
  subagent,
  withUnsavedWork,
  writeFile,
} from "../support/host.ts";
import { git, installedProject } from "../support/projects.ts";

test("a subagent is refused as the main agent is", () => {
  const root = withUnsavedWork(installedProject());
  const { agents } = session(root, [subagent("general-purpose", "HELPER")], {
    agents: { HELPER: [shell("git reset --hard")] },
  });

  expect(expectRefused(root, agents.HELPER.results[0], "destructive_guard").actor).toMatch(/\/agent:general-purpose$/);
  expect(hasUnsavedWork(root)).toBe(true);
});

test("agent_lane_guard keeps an agent type in its lane, and leaves the main agent free", () => {
  const root = installedProject({
    ".claude/agents/docs-writer.md": "---\nname: docs-writer\ndescription: Writes the docs.\n---\nWrite the docs.\n",
    "harness/data/agent-lanes.jsonc": JSON.stringify({ version: 1, lanes: { "docs-writer": ["docs"] } }),
  });
  const { results, agents } = session(root, [subagent("docs-writer", "DOCS"), writeFile(join(root, "src/main.ts"))], {
    agents: {
      DOCS: [writeFile(join(root, "src/stray.ts")), shell("echo x >> src/app.ts"), writeFile(join(root, "docs/a.md"))],
    },
  });

  const [byTool, byShell, inLane] = agents.DOCS.results;
  for (const result of [byTool, byShell]) {
    expect(expectRefused(root, result, "agent_lane_guard").actor).toMatch(/\/agent:docs-writer$/);
  }
  expectRan(inLane, ...results);
  expect(git(root, "status", "--short")).toBe("?? docs/\n?? src/main.ts\n");
});

test("a subagent in a work tree of its own is guarded there", () => {
  const root = installedProject();
  const { tool, input } = subagent("general-purpose", "APART");
  const { agents } = session(root, [{ tool, input: { ...input, isolation: "worktree" } }], {
    agents: { APART: [shell("echo changed > src/app.ts"), shell("git reset --hard")] },
  });

  const { cwd } = expectRefused(root, agents.APART.results[1], "destructive_guard");
  expect(cwd).toContain(".claude/worktrees/");
  expect(git(cwd, "status", "--short")).toBe(" M src/app.ts\n");
});
