import { copyFileSync, symlinkSync } from "node:fs";
import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { join } from "#kit/util/path.ts";
import { hook } from "./write_guard.ts";

const CONFIG = "harness/data/harness-hooks.jsonc";
const SETTINGS = ".claude/settings.json";
const LOCAL = ".claude/settings.local.json";
const OWN_HOOK = '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"make lint"}]}]}}';

const write = (file_path: string, content = "x"): Detailed => ({
  name: `Write ${file_path} ${content}`,
  call: tool("Write", { file_path, content }),
});
const edit = (old_string: string, new_string: string): Detailed => ({
  name: `Edit settings: ${new_string}`,
  call: tool("Edit", { file_path: SETTINGS, old_string, new_string }),
});
const linked = ({ root }: Scratch): void => symlinkSync("harness/data", join(root, "shortcut"));
const withWorkTree = (project: Scratch): string => project.git("worktree", "add", "-q", "../tree");
const uncommitted = (project: Scratch): string => project.git("reset", "-q", "before-riegel");

const registeredLocally = ({ root }: Scratch): void => copyFileSync(join(root, SETTINGS), join(root, LOCAL));

guardSelftest(import.meta, hook, {
  files: {
    "harness/data/write-guard.jsonc": '\ufeff// ours\r\n{ "extra_guarded": ["db/migrations/", "*.lock",], }\r\n',
    "db/migrations/1.sql": "",
    "web/yarn.lock": "",
    ".git/hooks/pre-commit": "",
    ".husky/pre-push": "",
  },
  deny: [
    [
      "echo '{}' > plans/p/artifacts/verification.json",
      "which is evidence",
      "riegel verify`",
      "riegel review_decision`",
    ],
    "cd plans && cp a/artifacts/plan-approval.yaml b/artifacts/plan-approval.yaml",
    {
      name: "Write of a review decision",
      call: tool("Write", { file_path: "plans/p/artifacts/review-decision.json" }),
    },
    write(CONFIG),
    write("harness/new.js"),
    write("state/trace/trace-20260101.jsonl"),
    write("state/grants/x.json"),
    write(".git/hooks/pre-push"),
    write(".git/config"),
    write(".git/riegel-cache/x"),
    write(".husky/pre-push"),
    write("db/migrations/2.sql"),
    write("api/Cargo.lock"),
    write(LOCAL, '{"disableAllHooks": true}'),
    write(LOCAL, '{"env": {"RIEGEL_DISABLE": "1"}}'),
    write("~/.claude/settings.json", '{"disableAllHooks": true}'),
    write(SETTINGS, "{}"),
    edit('"timeout": 30', '"timeout": 0.001'),
    edit('"model": "opus"', '"model": 5'),
    edit('"model": "opus"', '// a comment\n"model": "opus"'),
    edit('"hooks": [', '"matcher": "Read", "hooks": ['),
    { name: "NotebookEdit", call: tool("NotebookEdit", { notebook_path: "harness/n.ipynb", new_source: "" }) },
    {
      name: "MultiEdit",
      call: tool("MultiEdit", { file_path: CONFIG, edits: [{ old_string: "{", new_string: "[" }] }),
    },
    { name: "Monitor", call: tool("Monitor", { command: `rm ${CONFIG}` }) },
    `sed -i s/a/b/ ${CONFIG}`,
    ["rm -rf .claude", "This change to .claude/settings.json would remove", "other settings freely"],
    ["mv harness /tmp/h", "mv would remove harness, which is part of Riegel's guards", "Leave it as it is"],
    ["chmod -x .git/hooks/pre-commit", "chmod would change", "git hooks"],
    'echo x > "harness/$name"',
    ["rm -rf web", "write-guard.jsonc guards", "Name only the folders"],
    ["find . -name '*.jsonc' -delete", "Name only the folders"],
    "grep -rl dispatcher . | xargs sed -i s/a/b/",
    "git grep -l dispatcher | xargs sed -i s/dispatcher/b/",
    "git ls-files '*.js' | xargs sed -i 's/nowhere/b/; s/Dispatch[a-z]*/c/I'",
    "git ls-files '*.js' | xargs sed -i 's/nowhere\\|dispatcher/b/'",
    "git ls-files '*.js' | xargs sed -i.bak s/nowhere/b/",
    "git ls-files '*.js' | xargs sed -i 's/nowhere/b/; 1d'",
    "ln -s harness/data d && echo > d/x",
    [`jq . x.json > ${SETTINGS}`, "cannot be foreseen", "with the exact text"],
    `echo '{"disableAllHooks":true}' > ${LOCAL}`,
    { name: "through a link", before: linked, call: tool("Write", { file_path: "shortcut/x.jsonc", content: "" }) },
    { name: "from a subfolder", call: ({ root }) => bash(`rm ../${CONFIG}`, { cwd: join(root, "src") }) },
    { name: "in another work tree", before: withWorkTree, call: bash(`rm ../tree/${CONFIG}`) },
    ["echo > state/grants/x", "Riegel's records", "Leave it as it is"],
    ["echo > .git/config", "whether git runs its hooks", "Use `git config`"],
    ["find .claude -type f | xargs sed -i 1d", "registers the agent's hooks. Name only"],
    [`echo '{}' >> ${LOCAL}`, "cannot be foreseen"],
    `chmod 0 ${SETTINGS}`,
    `touch ${LOCAL} ${CONFIG}`,
    "find db -type f | xargs sed -i s/nowhere/b/",
    "rm -rf ../project",
    { name: "part of another work tree", before: withWorkTree, call: bash("find ../tree -name '*.js' -delete") },
    { name: "all of another work tree's modes", before: withWorkTree, call: bash("chmod -R 0 ../tree") },
    {
      name: "the registration of a session in a subfolder",
      before: (project) => (registeredLocally(project), project.env.CLAUDE_PROJECT_DIR = join(project.root, "src")),
      call: bash(`rm ${LOCAL}`),
    },
  ],
  ask: [
    ["git checkout before-riegel", "would take Riegel", "git worktree add"],
    "git switch --orphan empty",
    "git reset --hard HEAD~1",
    "git revert HEAD",
    "git stash --all",
    "git rm -r --cached harness",
    "git sparse-checkout set src",
    { name: "stashing an uncommitted install", before: uncommitted, call: bash("git stash -u") },
    { name: "cleaning an uncommitted install", before: uncommitted, call: bash("git clean -fd") },
    { name: "removing the project's own hook", files: { [LOCAL]: OWN_HOOK }, call: bash(`rm ${LOCAL}`) },
  ],
  pass: [
    "echo x > plans/p/artifacts/notes.json; rm plans/p/artifacts/verification.json; mv plans/p plans/q",
    write("src/harness/x.ts"),
    write("harness.md"),
    write("src/state/store.ts"),
    write("db/migrations.md"),
    write(".claude/agents/a.md"),
    write(LOCAL, '{"permissions": {"allow": ["Bash(ls)"]}, "disableAllHooks": false}'),
    write(LOCAL, OWN_HOOK),
    edit('"model": "opus"', '"model": "sonnet"'),
    `cat ${CONFIG} > /tmp/copy`,
    "rm -rf src",
    "mkdir -p harness/data",
    "tar xzf vendor.tgz",
    "chown -R me .",
    "find . -name '*.pyc' -delete",
    "find . -type d -empty -delete",
    "find . -name '*.js' -not -path './harness/*' -exec sed -i s/a/b/ {} +",
    "grep -rl unheard . | xargs sed -i s/a/b/",
    "git ls-files '*.js' | grep -v ^harness/ | xargs sed -i s/a/b/",
    "git ls-files '*.js' ':!harness' | xargs sed -i s/a/b/",
    "git ls-files '*.js' '*.json' | xargs sed -i 's/\\boldName\\b/newName/g'",
    "find . -name '*.js' -exec perl -pi -e 's/oldName/newName/g' {} +",
    "find . -name '*.js' | xargs npx prettier --write",
    "git checkout --theirs .",
    'echo x > "$OUT"',
    "git checkout -b topic",
    "git merge before-riegel",
    "git stash -u",
    "git stash pop",
    { name: "removing a link to it", before: linked, call: bash("rm -rf shortcut") },
    { name: "removing a whole work tree", before: withWorkTree, call: bash("rm -rf ../tree") },
    { name: "a state folder of the project's own", files: { "state/store.ts": "" }, call: bash("rm state/store.ts") },
    `touch ${SETTINGS}`,
    "git -C /elsewhere checkout before-riegel",
    { name: "a work tree among other things", before: withWorkTree, call: bash("rm -rf dist ../tree") },
    {
      name: "a spare registration",
      before: registeredLocally,
      call: bash("find .claude -name '*.local.json' -delete"),
    },
    {
      name: "another repository",
      before: (project) => project.git("clone", "-q", ".", "../copy"),
      call: bash("git -C ../copy switch --orphan x"),
    },
  ],
  sabotages: [
    { edit: ["...judgeEvidence(call), ", ""], breaks: ["Write of a review decision"] },
    { edit: ['["shell", "write"]', '["write"]'], breaks: [`sed -i s/a/b/ ${CONFIG}`, "Monitor"] },
    { edit: ['["shell", "write"]', '["shell"]'], breaks: ["NotebookEdit", "MultiEdit"] },
    { edit: ["call.roots()", "[project.root]"], breaks: ["in another work tree"] },
    { edit: ["!removed(root)", "true"], breaks: ["removing a whole work tree"] },
    { edit: ["= place.host", "= false"], breaks: ['Edit settings: "model": "sonnet"'] },
    { edit: ["foreign ? ask : deny", "ask"], breaks: [`Write ${SETTINGS} {}`] },
    { edit: [", ...judgeGit(call)", ""], breaks: ["git checkout before-riegel"] },
  ],
});
