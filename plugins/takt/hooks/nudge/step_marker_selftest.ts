import assert from "node:assert/strict";
import { exists } from "#kit/fs/files.ts";
import { bash, tool } from "#kit/guard_cases.ts";
import { respond } from "#kit/start/run_hooks.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { backdate, declared, REVIEW } from "../../lib/testing/samples.ts";
import { hook } from "./step_marker.ts";

const at = (hook_event_name: string, fields = {}) => ({ hook_event_name, ...fields });
const skill = (commandName = "design:review") => [
  at("PreToolUse", tool("Skill", { skill: "review" })),
  at("PostToolUse", tool("Skill", { skill: "review" }, { tool_response: { commandName } })),
];
const agent = (event: string, agent_id = "a") => at(event, { agent_id, agent_type: "design:review" });
const [ASKED, LOADED] = skill();
const AFTER = at("PostToolUse", bash("ls", { tool_use_id: "later" }));
const EVIDENCE = { "docs/review.md": "Approved.\n" };
const OLD = { old: "" };

/** Plays events and file writes in order, and expects the marker after the last one or never. */
const plays = (marked: boolean, moves: Record<string, unknown>[], step = {}) => async () => {
  const project = scratchProject(declared({}, { steps: [{ ...REVIEW, ...step }] }));
  for (const move of moves) {
    assert.ok(!exists(`${project.root}/.takt/reviewed`), "the marker came too early");
    if (move === OLD) project.write(EVIDENCE), backdate(project, "docs/review.md");
    else if (!move.hook_event_name) project.write(move as Record<string, string>);
    else {
      const payload = JSON.stringify({ session_id: "s", cwd: project.root, tool_use_id: "t", ...move });
      await respond(payload, [{ ...hook, name: "step_marker", load: () => hook }], "some", project.env);
    }
  }
  assert.equal(exists(`${project.root}/.takt/reviewed`), marked);
  assert.doesNotMatch(project.git("status", "--porcelain"), /\.takt/);
};
const tests = (event: string) => at(event, bash("npm test"));

selftest(import.meta, {
  "a skill that leaves its evidence": plays(true, [ASKED, LOADED, AFTER, EVIDENCE, AFTER]),
  "a forked skill": plays(true, [ASKED, EVIDENCE, LOADED]),
  "a typed skill": plays(true, [at("UserPromptExpansion", { command_name: "design:review" }), EVIDENCE, AFTER]),
  "a skill that writes the same evidence again": plays(true, [OLD, ASKED, LOADED, AFTER, EVIDENCE, AFTER]),
  "evidence without the step": plays(false, [EVIDENCE, AFTER]),
  "evidence from before": plays(false, [OLD, ASKED, LOADED, AFTER]),
  "blank evidence": plays(false, [ASKED, LOADED, { "docs/review.md": " \n" }, AFTER]),
  "a folder for a file": plays(false, [ASKED, LOADED, { "docs/review.md/x": "x" }, AFTER]),
  "a skill that never loaded": plays(false, [ASKED, EVIDENCE, AFTER]),
  "another plugin's skill": plays(false, [...skill("other:review"), EVIDENCE, AFTER]),
  "another session": plays(false, [ASKED, LOADED, EVIDENCE, { ...AFTER, session_id: "other" }]),
  "an agent, only when it stops": plays(true, [
    agent("SubagentStart"),
    EVIDENCE,
    AFTER,
    agent("SubagentStop", "b"),
    agent("SubagentStop"),
  ]),
  "an agent that failed": plays(false, [
    agent("SubagentStart"),
    { ".takt/FAILED-review": "", ...EVIDENCE },
    agent("SubagentStop"),
  ]),
  "a command": plays(true, [tests("PreToolUse"), EVIDENCE, tests("PostToolUse")], { commands: "npm test" }),
  "a failing command": plays(false, [tests("PreToolUse"), EVIDENCE, tests("PostToolUseFailure"), AFTER], {
    commands: "npm test",
  }),
  "a glob": plays(true, [ASKED, LOADED, { "runs/a1/out.json": "{}" }, AFTER], {
    evidence: { path: "runs/*/out.json" },
  }),
  "a folder": plays(true, [OLD, ASKED, LOADED, AFTER, { "docs/new.md": "x" }, AFTER], {
    evidence: { path: "docs", kind: "dir" },
  }),
  "a .takt made by hand gets its .gitignore": plays(false, [{ ".takt/plain": "" }, AFTER]),
});
