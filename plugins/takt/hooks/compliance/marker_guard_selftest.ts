import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { DECLARATION } from "../../lib/declaration.ts";
import { REVIEW, textOf, UI } from "../../lib/testing/samples.ts";
import { hook } from "./marker_guard.ts";

const PLAIN = { id: "plain", commands: ["npm publish"], require: ".takt/tested", requireKind: "file" };
const NOW = { beats: [UI, PLAIN], steps: [REVIEW] };
const rewrite = (name: string, change: object): Detailed => ({
  name,
  call: tool("Write", { file_path: DECLARATION, content: textOf({ ...NOW, ...change }) }),
});

guardSelftest(import.meta, hook, {
  files: { [DECLARATION]: textOf(NOW), "docs/review.md": "x", ".takt/tested": "", ".takt/FAILED-tested": "" },
  deny: [
    rewrite("dropping a beat", { beats: [UI] }),
    rewrite("narrowing paths", { beats: [{ ...UI, paths: ["x.tsx"] }, PLAIN] }),
    rewrite("narrowing tools", { beats: [{ ...UI, tools: ["Edit"] }, PLAIN] }),
    rewrite("another marker", { beats: [{ ...UI, require: "README.md" }, PLAIN] }),
    rewrite("dropping requireKind", { beats: [UI, { ...PLAIN, requireKind: "any" }] }),
    rewrite("dropping a step", { steps: [] }),
    rewrite("an easier step", { steps: [{ ...REVIEW, commands: "true" }] }),
    rewrite("another run", { runId: "old" }),
    rewrite("calling it generated", { arbeitsplan: {} }),
    { ...rewrite("breaking it", { beats: 1 }), says: "line 5" },
    { name: "an edit", call: tool("Edit", { file_path: DECLARATION, old_string: "*.tsx", new_string: "*.no" }) },
    `sed -i s/tsx/no/ ${DECLARATION}`,
    `mv ${DECLARATION} off.md`,
    "rm -r .claude",
    "git clean -fd",
    "git stash -u",
    { name: "a folder of markers", files: { "old/reviewed": "{}" }, call: bash("cp -r old/. .takt") },
    "touch .takt/reviewed",
    "mkdir -p .takt/reviewed",
    "cd .takt && cp tested reviewed",
    "ln -s ../README.md .takt/reviewed",
    { name: "writing a step's marker", call: tool("Write", { file_path: ".takt/reviewed", content: "{}" }) },
    "echo {} > .takt/.started/a.json",
    "touch docs/review.md",
    "rm .takt/FAILED-*",
    `echo '{"env":{"TAKT_DISABLE_GUARD":"1"}}' > .claude/settings.local.json`,
  ],
  ask: [{ ...rewrite("mending a broken one", {}), files: { [DECLARATION]: "```json\n{" } }],
  pass: [
    rewrite("adding a beat", { beats: [{ ...UI, id: "more", paths: "*.css" }, UI, PLAIN] }),
    rewrite("tightening and rewording", { beats: [{ ...UI, paths: ["*.tsx", "*.jsx"], reason: "New" }, PLAIN] }),
    rewrite("a step for a plain marker", { steps: [REVIEW, { ...REVIEW, marker: ".takt/tested" }] }),
    `cat ${DECLARATION} .takt/reviewed`,
    "mkdir -p .takt && touch .takt/tested",
    "touch .takt/FAILED-reviewed",
    "rm -rf .takt",
    "echo Approved > docs/review.md",
    "find . -name '*.md' -exec sed -i s/colour/color/ {} +",
    "tar xf vendor.tar",
    "git clean -fd docs",
    "git clean -fd -e .claude",
    "git clean -nd",
    "git stash",
    "git stash push -u -- docs",
    "git checkout .",
    "find . -type f -exec sed -i s/colour/color/ {} +",
    {
      name: "cleaning around a tracked declaration",
      before: (project) => project.git("add", "-f", DECLARATION),
      call: bash("git clean -fdx && git stash -u"),
    },
  ],
  sabotages: [
    { edit: ["if (how) return", "if (false) return"], breaks: ["dropping a beat", "an edit", "dropping a step"] },
    { edit: ["hits({ base: step.place })", "undefined"], breaks: ["touch .takt/reviewed", "writing a step's marker"] },
    { edit: ["&& isFailure(path)", "&& false"], breaks: ["rm .takt/FAILED-*"] },
  ],
});
