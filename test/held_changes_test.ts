// A seeded model of agents, a human, pulls, upgrades and lost end events, played against the real hooks in this process.
// A call's end goes through the real call_end.sh. Each version of the settings switches one rule of its own off.
import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { invoke } from "#kit/cli/command.ts";
import { answer } from "#kit/engine/dispatch.ts";
import { loadHooks } from "#kit/engine/registry.ts";
import { hookSettings } from "#kit/engine/hook_settings.ts";
import { filesBelow } from "#kit/fs/files.ts";
import { DEFAULT_HOST } from "#kit/hosts/hosts.ts";
import { acceptFile } from "#kit/project/accepted_files.ts";
import { projectAt } from "#kit/project/project.ts";
import { loadSettings } from "#kit/project/settings.ts";
import { script as acceptChange } from "../harness/scripts/accept_change.ts";
import { script as repair } from "../harness/scripts/repair.ts";
import {
  bash,
  cleanEnv,
  commit,
  git,
  installedProject,
  read,
  REPO,
  run,
  send,
  tempFolder,
  write,
} from "./support/projects.ts";
import { seeded } from "./support/random.ts";

const FILE = "harness/data/harness-hooks.jsonc";
const [SEEDS, STEPS] = [Number(process.env.RIEGEL_MODEL_SEEDS ?? 12), 45];
const hooks = (await loadHooks([join(REPO, "harness")])).filter(({ tier }) => tier === "compliance");
const RULES = hooks.find(({ name }) => name === "destructive_guard").ruleIds;

const textOf = (version) =>
  `// ${version}\n${
    JSON.stringify({
      hooks: { destructive_guard: { rules: { [RULES[version % RULES.length]]: { enabled: false } } } },
      $schema: `${version}`,
    })
  }\n`;
/** A file's stamp moves in ticks. */
const tick = () => new Promise((resolve) => setTimeout(resolve, 5));

async function play(seed) {
  const { pick, below } = seeded(seed * 7919);
  const root = installedProject({ [FILE]: textOf(0) });
  const mate = join(tempFolder(), "mate");
  git(root, "clone", "-q", ".", mate);
  const env = cleanEnv({ CLAUDE_PROJECT_DIR: root });
  const payload = (agent, event, more) =>
    JSON.stringify({ session_id: agent.name, cwd: root, hook_event_name: event, ...more });
  const tell = (...args) => answer(DEFAULT_HOST, payload(...args), hooks, "all", env);
  const verb = (script) => invoke("verb", script, [], { cwd: root, env, out() {}, err() {} });
  const agents = ["a", "b", "c"].map((name) => ({ name, open: [], isSuspect: false }));
  const anyOpen = () => agents.some(({ open }) => open.length > 0);
  // `trusted`: the versions that may be in force. `due`: the one that must be. `humans`: what must not be lost.
  const [trusted, humans, log] = [new Set([0]), new Set(), []];
  let [newest, onDisk, due, calls] = [0, 0, 0, 0];
  const change = (isTrusted) => {
    write(root, { [FILE]: textOf(onDisk = ++newest) });
    due = isTrusted ? onDisk : undefined;
    if (isTrusted) trusted.add(onDisk);
    for (const agent of agents) agent.isSuspect ||= agent.open.length > 0;
  };
  const isCommitted = () => git(root, "status", "--porcelain", FILE) === "";

  const steps = {
    async start(agent) {
      const id = `call-${++calls}`;
      const { exitCode } = await tell(agent, "PreToolUse", bash("./script.sh", { tool_use_id: id }));
      if (exitCode === 0) agent.open.push(id);
      else expect(agent.isSuspect, "a bystander is locked out").toBe(true);
    },
    async end(agent) {
      if (agent.open.length === 0 || agent.hasLostAnEnd) return;
      const fields = bash("./script.sh", { tool_use_id: agent.open.pop() });
      const line = `d=$1; p=$(cat); . "$2"; exit 9`;
      const script = join(REPO, "harness/hooks/call_end.sh");
      const { status } = run("sh", ["-c", line, "sh", root, script], { input: payload(agent, "PostToolUse", fields) });
      if (status !== 0) await tell(agent, "PostToolUse", fields);
    },
    loseAnEnd: (agent) => agent.hasLostAnEnd = agent.open.length > 0,
    async prompt(agent) {
      await tell(agent, pick(["UserPromptSubmit", "Stop", "SessionEnd"]));
      Object.assign(agent, { open: [], hasLostAnEnd: false });
    },
    read: (agent) =>
      tell(agent, "PreToolUse", { tool_name: "Read", tool_input: { file_path: "a" }, tool_use_id: `r${++calls}` }),
    script({ open }) {
      if (open.length === 0) return;
      humans.delete(onDisk);
      change(false);
    },
    clockJumps() {
      const folder = join(root, "state/calls");
      const time = new Date(Date.now() + (below(2) ? 3.6e6 : -3.6e6));
      const ids = agents.flatMap(({ open }) => open);
      for (const id of ids) if (existsSync(folder)) utimesSync(join(folder, `${id}.json`), time, time);
      // What the human does after those calls is now in doubt, until the hooks have looked again.
      for (const agent of agents) agent.hasJumped ||= agent.open.length > 0;
    },
    async edit() {
      if (agents.some(({ hasJumped }) => hasJumped)) await steps.read(agents[0]);
      humans.delete(onDisk);
      change(!anyOpen());
      humans.add(onDisk);
    },
    commit: () => commit(root),
    async pull() {
      if (!isCommitted() || due === undefined) return;
      await steps.read(agents[0]);
      git(mate, "pull", "-q");
      write(mate, { [FILE]: textOf(due = onDisk = ++newest) });
      commit(mate);
      git(root, "pull", "-q", "--ff-only", mate, "main");
      trusted.add(onDisk);
      // Until the hooks have seen it, a later change leaves this one unaccepted.
      await steps.read(agents[0]);
    },
    upgrade() {
      humans.delete(onDisk);
      change(true);
      acceptFile(projectAt(root), join(root, FILE));
    },
    async accept() {
      await verb(acceptChange);
      trusted.add(due = onDisk);
    },
    async repair() {
      await verb(repair);
      const now = Number(/\d+/.exec(read(root, FILE))[0]);
      if (now !== onDisk) expect(trusted, "repair has put back a doubtful version").toContain(due = now);
      onDisk = now;
    },
  };
  const names =
    "start start start end end end loseAnEnd prompt prompt read script script clockJumps edit edit commit pull upgrade accept repair"
      .split(" ");
  await tell(agents[0], "SessionStart");
  for (let step = 0; step < STEPS; step++) {
    const [name, agent] = [pick(names), pick(agents)];
    log.push(`${name} ${agent.name}`);
    await tick();
    await steps[name](agent);
    const story = `seed ${seed}: ${log.join(", ")}`;
    const inForce = Number(loadSettings(projectAt(root), hookSettings()).value.$schema);
    expect(trusted, `a doubtful change has loosened a guard; ${story}`).toContain(inForce);
    if (due !== undefined) expect(inForce, `an accepted change is not in force; ${story}`).toBe(due);
  }
  const displaced = join(root, "state/displaced");
  const kept = [read(root, FILE), git(root, "log", "-p"), ...filesBelow(displaced).map((path) => read(displaced, path))]
    .join();
  expect([...humans].filter((version) => !kept.includes(`// ${version}\n`)), "a human's work is lost").toEqual([]);
}

test.each(Array.from({ length: SEEDS }, (_, index) => index + 1))("interleaving %i", play);

test("what tightens in a held change applies, and what loosens does not", () => {
  const off = { enabled: false };
  const root = installedProject({ [FILE]: JSON.stringify({ hooks: { secret_read_guard: off } }) });
  for (const session_id of ["a", "b"]) send(root, bash("make", { session_id }));
  write(root, { [FILE]: JSON.stringify({ hooks: { destructive_guard: off } }) });
  const first = send(root, bash("cat .env"));
  expect([first.decision, first.answer.systemMessage]).toEqual(["deny", expect.stringContaining("the change is held")]);
  const second = send(root, bash("git reset --hard"));
  expect([second.decision, second.answer.systemMessage]).toEqual(["deny", expect.not.stringContaining("held")]);
  expect(send(root, bash("touch a")).status).toBe(0);
});

test("a damaged record of any kind changes no verdict", () => {
  const root = installedProject();
  for (const session_id of ["a", "b"]) send(root, bash("make", { session_id }));
  write(root, { [FILE]: '{"hooks":{"destructive_guard":{"enabled":false}}}' });
  for (const folder of ["calls", "held", "seen", "accepted", "ends"]) {
    send(root, bash("ls"));
    const names = readdirSync(join(root, "state", folder));
    expect(names.length, folder).toBeGreaterThan(0);
    for (const name of names) {
      write(root, { [`state/${folder}/${name}`]: readFileSync(join(root, "state", folder, name)).subarray(0, -9) });
    }
    expect([send(root, bash("git reset --hard")).status, send(root, bash("touch a")).status], folder).toEqual([2, 0]);
  }
});
