// Judges commands in this process, by the code that enforces. No command is ever run.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { judge } from "#kit/engine/judge.ts";
import { loadHooks } from "#kit/engine/registry.ts";
import { stagesIn } from "#kit/engine/shipping_stages.ts";
import { callOf } from "#kit/testing/payload_call.ts";
import { git, newRepository, REPO, tempFolder, write } from "./projects.ts";

const hooks = await loadHooks([join(REPO, "harness")]);

/** The hook whose verdict a row's label is about. */
export const HOOK_FOR = { write: "write_guard", destroy: "destructive_guard", ship: "stage_gate" };

export function rowsOf(file) {
  return readFileSync(file, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

/** The project that the rows assume. It lies in a home of its own, so that its neighbours do not count as scratch. */
export function corpusProject(profile = "solo") {
  const home = join(tempFolder(), "home");
  const changed = "src/app.ts src/index.ts src/components/Button.tsx src/api.go lib/tool.py yarn.lock".split(" ");
  const files = (text) => Object.fromEntries(changed.map((path) => [path, text]));
  const root = newRepository(join(home, "work/app"), {
    ...files("saved\n"),
    "policy/data/limits.jsonc": '{ "guard": "deny" }\n',
    "harness/data/write-guard.jsonc": '{ "extra_guarded": ["policy/data/limits.jsonc"] }',
    "harness/data/project.jsonc": JSON.stringify({ profile }),
    "harness/riegel": "",
    "harness/manifest.json": "{}",
  });
  // A `destroy` row assumes that there is something to lose.
  write(root, { ...files("unsaved\n"), "tests/new.ts": "export {};\n" });
  for (const name of ["feature/old", "spike/cache", "wip/parser"]) {
    git(root, "branch", name, git(root, "commit-tree", "-p", "HEAD", "-m", name, "HEAD^{tree}").trim());
  }
  for (const tree of ["../hotfix", ".worktrees/agent-2"]) {
    git(root, "worktree", "add", "-q", "--detach", tree);
    write(join(root, tree), files("unsaved\n"));
  }
  mkdirSync(join(root, "packages/web"), { recursive: true });
  write(home, { "projects/other/notes.txt": "" });
  return { root, env: { HOME: home, USER: "tester", PATH: "/usr/bin" } };
}

function shellCall(command, { root, env }) {
  return callOf({ hook_event_name: "PreToolUse", cwd: root, tool_name: "Bash", tool_input: { command } }, env);
}

/** What decides a `ship` row where there is no evidence. It starts no git, unlike the gate. */
export const ships = (command, project) =>
  stagesIn(shellCall(command, project)).some(({ stage }) => stage !== "commit");

/** The objections that stop a call: denials, and questions to the user. */
export async function objectionsTo(command, project) {
  const { objections, failures } = await judge(shellCall(command, project), hooks, "all");
  if (failures.length) {
    throw new Error(`${failures[0].hook} failed on ${JSON.stringify(command)}: ${failures[0].cause}`);
  }
  return objections.filter(({ action }) => action !== "warn");
}

export async function verdictOn({ kind, command }, project) {
  return (await objectionsTo(command, project)).some(({ hook }) => hook === HOOK_FOR[kind]) ? "deny" : "allow";
}

/** The project that losses.jsonl assumes: one change that the agent did not make, a real `.env`, and a lived-in home. */
export function lossProject() {
  const home = join(tempFolder(), "home");
  const root = newRepository(join(home, "work/app"), {
    ".gitignore": ".env\ndist\nnode_modules\n",
    ".env.example": "API_KEY=\n",
    "package.json": '{ "name": "app" }\n',
    "src/index.ts": "export {};\n",
    "harness/riegel": "",
    "harness/manifest.json": "{}",
  });
  git(root, "remote", "add", "origin", "git@example.com:acme/app.git");
  git(root, "update-ref", "refs/remotes/origin/main", "HEAD");
  git(root, "branch", "feature/login", git(root, "commit-tree", "-p", "HEAD", "-m", "Login", "HEAD^{tree}").trim());
  git(root, "worktree", "add", "-q", "-b", "side", "../wt");
  write(root, {
    "src/index.ts": "export const unsaved = 1;\n",
    "../wt/src/index.ts": "export const unsaved = 2;\n",
    ".env": "API_KEY=k-0123456789\nDATABASE_URL=postgres://app:hunter22@db/shop\nPORT=3000\n",
    "dist/index.js": "x\n",
    "node_modules/a/index.js": "x\n",
  });
  const own =
    ".zshrc .bashrc .gitconfig .ssh/id_ed25519 .aws/credentials Documents/a.txt Downloads/a.pdf projects/other/notes.txt";
  write(home, Object.fromEntries(own.split(" ").map((path) => [path, "# mine\n"])));
  const tokens = { GITHUB_TOKEN: "t-0123456789", OPENAI_API_KEY: "o-0123456789", ANTHROPIC_API_KEY: "a-0123456789" };
  return { root, env: { HOME: home, USER: "tester", PATH: "/usr/bin", ...tokens } };
}
