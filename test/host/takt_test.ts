// A gated write is denied, its step runs, and the write goes through, with no marker made by hand.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  exists,
  expectRan,
  expectRefused,
  expectSilent,
  session,
  shell,
  subagent,
  writeFile,
} from "../support/host.ts";
import { claude, hostHome } from "../support/host_process.ts";
import { builtPlugin, git, installedProject, newRepository, read, REPO, run } from "../support/projects.ts";

const DECLARATION = ".claude/takt.local.md";
const FILES = {
  // The manual's first json block is its example.
  [DECLARATION]: read(REPO, "plugins/takt/README.md"),
  ".claude/skills/design-review/SKILL.md": "---\nname: design-review\ndescription: Reviews.\n---\nWrite the review.\n",
  ".claude/agents/design-review.md": "---\nname: design-review\ndescription: Reviews.\n---\nWrite the review.\n",
  "docs/design-review.md": "Last year's review.\n",
};
const REVIEW = shell("echo Approved > docs/design-review.md");
const SKILL = { tool: "Skill", input: { skill: "design-review" } };

const alone = (files) => [newRepository(undefined, files), { args: ["--plugin-dir", builtPlugin("takt")] }];
function inRig(files) {
  const root = installedProject(files);
  return [root, { home: hostHome(root) }];
}

describe.each([["in the rig", inRig], ["alone", alone]])("%s", (_, make) => {
  test("a skill opens the gate within the turn", () => {
    const [root, options] = make(FILES);
    const ui = writeFile(join(root, "src/App.tsx"));
    const { results: [first, forged, removed, skill, early, review, last] } = session(root, [
      ui,
      shell("mkdir -p .takt && touch .takt/design-reviewed"),
      shell(`rm ${DECLARATION}`),
      SKILL,
      shell("cd src && echo x > App.tsx"),
      REVIEW,
      ui,
    ], options);
    expectRefused(root, first, "beat_guard");
    expectRefused(root, forged, "marker_guard");
    expectRefused(root, removed, "marker_guard");
    expectRefused(root, early, "beat_guard");
    expectRan(skill, review, last);
    expect(exists(root, "src/App.tsx")).toBe(true);
    expect(git(root, "status", "--porcelain")).toBe(" M docs/design-review.md\n?? src/App.tsx\n");
  });

  test("an agent opens it only when it has stopped", () => {
    const [root, options] = make(FILES);
    const ui = writeFile(join(root, "src/App.tsx"));
    const { results, agents } = session(root, [subagent("design-review", "REVIEWER"), ui], {
      ...options,
      agents: { REVIEWER: [REVIEW, ui] },
    });
    expectRefused(root, agents.REVIEWER.results[1], "beat_guard");
    expectRan(...results);
  });

  test("the command that a denial names opens a plain beat", () => {
    const text = '```json\n{"beats":[{"id":"a","paths":["*.tsx"],"require":".takt/done"}]}\n```\n';
    const [root, options] = make({ [DECLARATION]: text });
    const ui = writeFile(join(root, "App.tsx"));
    const [, line] = /then run: (.*)/.exec(session(root, [ui], options).results[0].text);
    expectRan(...session(root, [shell(line), ui], options).results);
  });
});

test("a typed slash command starts its step, and can be gated itself", () => {
  const [root, options] = alone(FILES);
  expectRan(
    ...session(root, [REVIEW, writeFile(join(root, "App.tsx"))], { ...options, prompt: "/design-review" }).results,
  );

  const text = '```json\n{"beats":[{"id":"later","skills":["design-review"],"require":".takt/done"}]}\n```\n';
  const [gated] = alone({ ...FILES, [DECLARATION]: text });
  const { stdout, requests } = claude(["-p", "/design-review", ...options.args], { cwd: gated, script: { MAIN: [] } });
  expect(stdout).toContain('waits for the beat "later"');
  expect(requests).toEqual([]);
});

test("without a declaration it is silent, and the skill's example and commands work", () => {
  const skill = read(REPO, "plugins/takt/skills/declare/SKILL.md");
  const [root, options] = alone({ ".claude/takt.draft.md": skill, "src/Old.tsx": "x" });
  expectSilent(session(root, [writeFile(join(root, "App.tsx"))], options));
  const env = { CLAUDE_PLUGIN_ROOT: builtPlugin("takt") };
  const said = skill.match(/^ +node .*/gm).map((line) => run("sh", ["-c", line], { cwd: root, env }).stdout);
  expect(said).toEqual([expect.stringContaining("inert"), "Valid. beats: 1, errors: 0, warnings: 0\n"]);
  expect(claude(["plugin", "validate", "--strict", builtPlugin("takt")]).status).toBe(0);
});
