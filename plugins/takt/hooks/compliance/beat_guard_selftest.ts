import { cpSync, symlinkSync } from "node:fs";
import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { DECLARATION, readDeclaration } from "../../lib/declaration.ts";
import { writeMarker } from "../../lib/markers.ts";
import { backdate, declared, earn, REVIEW, textOf, UI } from "../../lib/testing/samples.ts";
import { hook } from "./beat_guard.ts";

const write = (file_path: string, more = {}) => tool("Write", { file_path, content: "x" }, more);
const skill = (name: string) => tool("Skill", { skill: name });
const typed = (command_name: string) => ({ hook_event_name: "UserPromptExpansion", command_name });
const ui = (name: string, files: Record<string, string>, says?: string, before?: Detailed["before"]): Detailed => (
  { name, call: write("src/App.tsx"), files, says, before }
);

const STEP = declared({}, { steps: [REVIEW] });
const FRESH = declared({ freshAgainst: ["src/*.ts"] }, { steps: [REVIEW] });
const RUN = declared({ require: "built" }, { runId: "r2" });
const BRIEF = declared({ require: "./docs/brief.md", requireKind: "file" }, { runId: "r2" });
const BROKEN = { [DECLARATION]: '# Beats\n\n```json\n{\n  "beats": [}\n```\n' };
const MARKED = { ".takt/reviewed": "" };
const forceCommit = (project: Scratch) => (project.git("add", "-Af"), project.commit());

guardSelftest(import.meta, hook, {
  files: {
    "src/Old.tsx": "x",
    "ignored/Built.tsx": "x",
    [DECLARATION]: textOf({
      beats: [
        UI,
        { id: "data", paths: ["**/schema.sql", "nb/*.ipynb"], require: "data-done" },
        { id: "ship", commands: ["npm publish", "git push --tags", "./deploy.sh"], require: ".takt/tested" },
        { id: "build", tools: ["Skill", "Task"], skills: ["p:build", "polish", "q:*"], require: ".takt/planned" },
      ],
    }),
  },
  deny: [
    ui("a gated write", {}, ".takt/reviewed does not exist. The design comes first."),
    { name: "from a subfolder", call: ({ root }) => write("App.tsx", { cwd: `${root}/src` }) },
    {
      name: "under an empty declaration in a subfolder",
      files: { [`src/${DECLARATION}`]: textOf({ beats: [] }) },
      call: ({ root }) => write("App.tsx", { cwd: `${root}/src` }),
    },
    {
      name: "in a work tree",
      before: (project) => project.git("worktree", "add", "-q", "trees/a"),
      call: ({ root }) => write("nb/a.ipynb", { cwd: `${root}/trees/a` }),
    },
    {
      name: "through a link",
      before: ({ root }) => symlinkSync("src/Old.tsx", `${root}/old.txt`),
      call: write("old.txt"),
    },
    { name: "**/x at the root", call: write("schema.sql") },
    { name: "* crosses /", call: write("nb/deep/a.ipynb") },
    { name: "NotebookEdit", call: tool("NotebookEdit", { notebook_path: "nb/a.ipynb" }) },
    { name: "MultiEdit", call: tool("MultiEdit", { edits: [{ file_path: "a.md" }, { file_path: "a.tsx" }] }) },
    {
      name: "file_paths as one string",
      files: declared({ tools: ["mcp__fs__put"] }),
      call: tool("mcp__fs__put", { file_paths: "a.tsx" }),
    },
    "cat > src/App.tsx <<EOF\nx\nEOF",
    "cd src && sed -i s/x/y/ *.tsx",
    "find src -name '*.tsx' -exec sed -i s/x/y/ {} +",
    "cp README.md src/New.tsx",
    "rm src/Old.tsx",
    "cp -r ignored src/new",
    "mv ignored src/new",
    'echo x > "$(pick)/App.tsx"',
    "npm publish",
    "cd src && env A=1 npm --tag next publish",
    "bash -c 'git -C . push origin --tags'",
    "bash deploy.sh",
    { name: "a skill", call: skill("p:build") },
    { name: "a bare skill name", call: skill("build") },
    { name: "a skill that is declared bare", call: skill("p:polish") },
    { name: "a typed slash command", call: typed("p:build") },
    { name: "an agent", call: tool("Agent", { subagent_type: "q:worker" }) },
    { name: "a dispatch without a name", call: tool("Agent", { prompt: "x" }) },
    {
      name: "a bare name that turns out to be gated",
      call: { ...skill("any"), hook_event_name: "PostToolUse", tool_response: { commandName: "q:any" } },
    },
    ui("a committed marker", MARKED, "tracked by git", forceCommit),
    ui("a committed marker outside .takt", { ...declared({ require: "done" }), done: "" }, "tracked", forceCommit),
    ui("markers wherever an earlier run left them", { ...RUN, built: "", ".takt/built": "", ".takt/r1/built": "" }),
    ui(
      "a marker copied from another run",
      {
        ...declared({ require: "built" }, { runId: "r1", steps: [{ ...REVIEW, marker: "built" }] }),
      },
      "another run",
      (project) => {
        earn(project);
        cpSync(`${project.root}/.takt/r1`, `${project.root}/.takt/r2`, { recursive: true });
        project.write(RUN);
      },
    ),
    ui("a folder for a file", { ...BRIEF, "docs/brief.md/x": "x" }, "not a file"),
    ui("a file for a folder", { ...declared({ requireKind: "dir" }), ...MARKED }, "not a folder"),
    ui("an empty document", { ...BRIEF, "docs/brief.md": "\n" }, "is empty"),
    ui("a step's marker made by hand", { ...STEP, ...MARKED, "docs/review.md": "x" }, "Run design:review"),
    ui(
      "emptied evidence",
      STEP,
      "gone or empty",
      (project) => (earn(project), project.write({ "docs/review.md": "" })),
    ),
    ui("a newer FAILED", STEP, "FAILED-x", (project) => (earn(project), project.write({ ".takt/FAILED-x": "" }))),
    ui("a newer FAILED beside a document", { ...BRIEF, "docs/brief.md": "x", "docs/FAILED-scan": "" }, "FAILED-scan"),
    ui("stale evidence", FRESH, "src/app.ts has changed", (project) => {
      earn(project);
      project.write({ "src/app.ts": "changed" });
    }),
    ui("an input that changed between the evidence and the marker", FRESH, "src/app.ts has changed", (project) => {
      earn(project);
      backdate(project, "docs/review.md");
      writeMarker(readDeclaration(project.root), `${project.root}/.takt/reviewed`, { by: "it", tree: project.root });
    }),
    ui("broken JSON", BROKEN, "line 5"),
    ui("no fence", { [DECLARATION]: "{}" }, "no fenced"),
    ui("an unclosed fence", { [DECLARATION]: '\n```json\n{"beats":[]}\n' }, "line 2"),
    ui("a bad value", declared({ requireKind: "folder" }), "line 13"),
    ui("a misspelt key", declared({ paths: undefined, path: "*.tsx" }), "did you mean"),
    ui("a runId that leaves .takt", declared({}, { runId: ".." }), "runId"),
    ui("a later version", declared({}, { version: 2 }), "version"),
    ui("BOM and CRLF", { [DECLARATION]: `\ufeff${declared()[DECLARATION].replaceAll("\n", "\r\n")}` }, "not exist"),
    { name: "a command while broken", files: BROKEN, call: bash("npm test") },
  ],
  pass: [
    { name: "another file", call: write("src/app.ts") },
    { name: "a read", call: tool("Read", { file_path: "src/Old.tsx" }) },
    "cat src/Old.tsx > /tmp/copy.tsx",
    "rm -rf ignored",
    "cp -r src /tmp/backup",
    "find . -type f -exec sed -i s/colour/color/ {} +",
    "echo 'npm publish > a.tsx'",
    "npm run publish",
    "npm view publish",
    "git push origin main",
    "git commit -m 'push --tags'",
    { name: "another plugin's skill", call: skill("r:build") },
    { name: "a bare name under a wildcard", call: skill("other") },
    { name: "another typed command", call: typed("build") },
    ui("a marker made with touch", MARKED),
    ui("this run's marker", { ...RUN, ".takt/r2/built": "" }),
    ui("a .takt/ marker under a runId", { ...declared({}, { runId: "r2" }), ...MARKED }),
    ui("a committed document under a runId", { ...BRIEF, "docs/brief.md": "x" }, "", forceCommit),
    ui("a folder without requireKind", { ".takt/reviewed/x": "" }),
    ui("an earned marker", FRESH, "", earn),
    ui("an older FAILED", { ...STEP, ".takt/FAILED-x": "" }, "", (project) => {
      backdate(project, ".takt/FAILED-x");
      earn(project);
    }),
    ui("another marker's FAILED", { ...MARKED, ".takt/FAILED-tested": "" }),
    ui("a tool that the beat leaves out", declared({ tools: ["Edit"] })),
    ui("the way out", BROKEN, "", ({ env }) => env.TAKT_DISABLE_GUARD = "1"),
    {
      name: "a beat's own evidence",
      files: declared({ paths: "*" }, { steps: [REVIEW] }),
      call: write("docs/review.md"),
    },
    { name: "mending", files: BROKEN, call: write(DECLARATION) },
    { name: "looking while broken", files: BROKEN, call: bash("ls; node /p/scripts/validate_beats.js") },
  ],
  sabotages: [
    { edit: ["if (!why) return [];", "return [];"], breaks: ["a gated write", "npm publish", "a skill"] },
    {
      edit: ["return whileBroken(call, declared)", "return []"],
      breaks: ["broken JSON", "no fence", "an unclosed fence"],
    },
    { edit: ['UserPromptExpansion: ["*"], ', ""], breaks: ["a typed slash command"] },
    {
      edit: ["declarationsFor(call).", "declarationsFor(call).slice(0, 1)."],
      breaks: ["under an empty declaration in a subfolder"],
    },
    {
      edit: [
        "obstacle(declaration, beat,",
        'obstacle(declaration, { ...beat, place: declared.root + "/" + beat.require },',
      ],
      breaks: ["markers wherever an earlier run left them", "this run's marker"],
    },
    { edit: ["if (isDisabled(call)) return;", ""], breaks: ["the way out"] },
  ],
});
