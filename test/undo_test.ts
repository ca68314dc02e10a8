// undo in an installed project, through the registered lines. The programs here really run, in scratch repositories.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  bash,
  cleanEnv,
  git,
  installedProject,
  launcher,
  read,
  run,
  send,
  tempFolder,
  write,
} from "./support/projects.ts";
import { seeded } from "./support/random.ts";

const COPIES = ".git/riegel-undo";
let calls = 0;

/** Waits until the background has nothing left to do. */
async function settled(root, isThere = () => true) {
  const isIdle = () => readdirSync(join(root, COPIES, "queue")).length === 0 && !existsSync(join(root, COPIES, "lock"));
  await expect.poll(() => isThere() && isIdle(), { timeout: 30_000, interval: 20 }).toBe(true);
}

async function prompt(root) {
  send(root, { hook_event_name: "UserPromptSubmit", prompt: "Go." });
  await settled(root);
}

/** One whole call, whatever the guards answer, as if the user had agreed. `does` stands in for its command. */
function call(root, command, does = () => run("sh", ["-c", command], { cwd: root }), more = {}) {
  const payload = bash(command, { tool_use_id: `undo-${++calls}`, ...more });
  const before = send(root, payload);
  const start = Date.now();
  const result = does();
  return {
    before,
    result,
    after: send(root, { ...payload, hook_event_name: "PostToolUse", duration_ms: Date.now() - start }),
  };
}

function stateOf(root, folder) {
  return Object.fromEntries(
    (existsSync(join(root, folder)) ? readdirSync(join(root, folder), { recursive: true }) : []).sort().map((name) => {
      const path = join(root, folder, name);
      const stat = lstatSync(path);
      return [name, [
        stat.mode,
        stat.isFile() ? readFileSync(path, "hex") : stat.isSymbolicLink() ? readlinkSync(path) : "",
      ]];
    }),
  );
}

const ofGit = (root) => ({
  index: readFileSync(join(root, ".git/index"), "hex"),
  refs: git(root, "for-each-ref"),
  objects: readdirSync(join(root, ".git/objects"), { recursive: true }).sort(),
});

const EACH =
  "for (const f of fs.readdirSync('work', { recursive: true }).map((n) => 'work/' + n)) if (fs.lstatSync(f).isFile())";
const PROGRAMS = [
  "fs.rmSync('work', { recursive: true })",
  `${EACH} fs.truncateSync(f)`,
  `${EACH} fs.writeFileSync(f, 'garbage'), fs.chmodSync(f, 0o666)`,
  "child_process.execSync('git checkout -q . && git clean -fdxq work')",
];

test.each(PROGRAMS.map((program, seed) => [program, seed + 1]))(
  "every byte and mode comes back after %s",
  async (program, seed) => {
    const { below, pick } = seeded(seed);
    const root = installedProject({
      "work/tracked.txt": "committed\n",
      "wipe.cjs": `const fs = require('fs'), child_process = require('child_process'); ${program}`,
    });
    const bytes = () => Buffer.from(Array.from({ length: 1 + below(3000) }, () => below(256)));
    const names = ["a b", "ü", "-n", "line\nbreak", "*", "__proto__", "x"];
    const files = Array.from(
      { length: 60 },
      (_, at) => `work/${pick(["", "deep/", "deep/er/", "a b/"])}${pick(names)}.${at}`,
    );
    for (const path of [...files, "work/tracked.txt", "work/.env"]) {
      write(root, { [path]: bytes() });
      chmodSync(join(root, path), pick([0o644, 0o600, 0o755, 0o640]));
    }
    chmodSync(join(root, "work/deep"), 0o700);
    symlinkSync("tracked.txt", join(root, "work/link"));
    const wanted = stateOf(root, "work");
    const untouched = ofGit(root);
    await prompt(root);
    expect(ofGit(root)).toEqual(untouched);
    const { after } = call(root, "node wipe.cjs");
    expect(stateOf(root, "work")).not.toEqual(wanted);
    await settled(root, () => readdirSync(join(root, COPIES, "losses")).length > 0);
    const told = [after, send(root, bash("ls"))].map(({ answer }) => answer).filter(({ systemMessage }) =>
      systemMessage
    );
    expect(told).toHaveLength(1);
    expect(told[0].hookSpecificOutput.additionalContext).toMatch(
      /`node wipe.cjs` has wiped .* `harness\/riegel undo \w{8}`/,
    );
    const wiped = ofGit(root);
    expect(launcher(root, ["undo"]).stdout).toContain("node wipe.cjs");
    expect(launcher(root, ["undo", "--last"])).toMatchObject({ status: 0, stderr: "" });
    expect(stateOf(root, "work")).toEqual(wanted);
    expect(ofGit(root)).toEqual(wiped);
  },
);

test("a call that is known to destroy work is preceded by a copy, and its record holds no secret", () => {
  const root = installedProject();
  write(root, { "src/app.ts": "unsaved\n", "notes/a.md": "notes\n" });
  const { before } = call(root, "API_TOKEN=hunter22 true --pass hunter; rm -r notes; git checkout -q -- src");
  expect(before.decision).toBe("ask");
  expect(launcher(root, ["undo"]).stdout).toContain("API_TOKEN=[masked] true --pass [masked]; rm -r notes");
  launcher(root, ["undo", "--last"]);
  expect([read(root, "src/app.ts"), read(root, "notes/a.md")]).toEqual(["unsaved\n", "notes\n"]);
});

test("what a program has made is kept in the background, with no process that the host waits for", async () => {
  const root = installedProject();
  await prompt(root);
  const blobs = () => readdirSync(join(root, COPIES, "blobs")).length;
  const earlier = blobs();
  call(root, "make notes", () => write(root, { "notes/a.md": "notes\n" }));
  expect(readFileSync(join(root, `state/ends/undo-${calls}`), "utf8"), "the shell has ended the call").toBe("");
  await settled(root, () => blobs() > earlier);
  rmSync(join(root, "notes"), { recursive: true });
  launcher(root, ["undo", "--last"]);
  expect(read(root, "notes/a.md")).toBe("notes\n");
});

test("an agent restores only what it could write, and can neither read nor delete the copies", async () => {
  const root = installedProject({
    "harness/data/write-guard.jsonc": '{ "extra_guarded": ["db"] }',
    "harness/data/agent-lanes.jsonc": '{ "lanes": { "writer": ["notes", "db"] } }',
  });
  const files = { "db/1.sql": "guarded\n", "notes/a.md": "notes\n", "lib/a.ts": "out of its lane\n" };
  write(root, files);
  await prompt(root);
  for (const path of Object.keys(files)) rmSync(join(root, path));
  const { before, result } = call(root, "harness/riegel undo --last", undefined, {
    agent_id: "a",
    agent_type: "writer",
  });
  expect(before.decision).toBeUndefined();
  expect(result.stdout).toMatch(/db\/1.sql: write_guard .*\n.*lib\/a.ts: agent_lane_guard/);
  expect(Object.keys(files).filter((path) => existsSync(join(root, path)))).toEqual(["notes/a.md"]);
  expect(send(root, bash(`zcat ${COPIES}/blobs/*`)).reason).toContain("read-undo-copies");
  expect(send(root, bash(`rm -r ${COPIES}`)).reason).toContain("change-records");
  expect(launcher(root, ["undo", "--last"]).status).toBe(0);
  expect(read(root, "db/1.sql")).toBe("guarded\n");
});

test("killed at any moment, neither keeping nor restoring loses anything", async () => {
  const root = installedProject();
  const { below } = seeded(7);
  write(root, Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`work/${at}`, randomBytes(20_000)])));
  const wanted = stateOf(root, "work");
  const killedOnce = async (isFar, ...args) => {
    const child = spawn(process.execPath, ["harness/scripts/undo.js", ...args], {
      cwd: root,
      env: cleanEnv(),
      stdio: "ignore",
    });
    const ended = new Promise((resolve) => child.on("exit", (_, signal) => resolve(signal)));
    while (child.exitCode === null && !isFar()) await sleep(1);
    child.kill("SIGKILL");
    return await ended;
  };
  const countIn = (folder) => existsSync(join(root, folder)) ? readdirSync(join(root, folder)).length : 0;
  const killedOften = async (folder, ...args) => {
    const signals = [];
    for (let round = 0; round < 4; round++) {
      const target = countIn(folder) + 1 + below(30);
      signals.push(await killedOnce(() => countIn(folder) >= target, ...args));
    }
    expect(signals).toContain("SIGKILL");
  };
  await killedOften(`${COPIES}/blobs`);
  expect(launcher(root, ["undo"]).status).toBe(0);
  rmSync(join(root, "work"), { recursive: true });
  await killedOften("work", "--last");
  expect(launcher(root, ["undo", "--last"]).status).toBe(0);
  expect(stateOf(root, "work")).toMatchObject(wanted);
});

const canMount = run("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;

test.runIf(canMount)("a full disk is reported, and costs none of the earlier copies", () => {
  const root = installedProject();
  write(root, { "notes/a.md": "notes\n" });
  const log = tempFolder();
  const script =
    `mkdir ${COPIES} && mount -t tmpfs -o size=256k none ${COPIES} && harness/riegel undo && rm -r notes && harness/riegel undo
    head -c 1000000 /dev/zero >${COPIES}/filler; echo new >new.md
    harness/riegel undo 2>${log}/list; rm ${COPIES}/filler; harness/riegel undo --last`;
  const { status, stdout } = run("unshare", ["-rm", "sh", "-c", script], { cwd: root });
  expect(read(log, "list")).toMatch(/no new copies could be taken: ENOSPC/);
  expect([status, read(root, "notes/a.md")], stdout).toEqual([0, "notes\n"]);
});

test("takt's markers are not kept, so one that is taken back is not reported and cannot return", async () => {
  const root = installedProject({ "tidy.cjs": "require('fs').rmSync('.takt', { recursive: true })" });
  write(root, { ".takt/.gitignore": "*\n", ".takt/tested": "{}\n" });
  await prompt(root);
  expect(call(root, "node tidy.cjs").after.stdout).not.toContain("wiped");
  await settled(root);
  launcher(root, ["undo", "--last"]);
  expect(existsSync(join(root, ".takt/tested"))).toBe(false);
});

test("what repair puts back is no loss", async () => {
  const root = installedProject();
  await prompt(root);
  const off = '{ "hooks": { "destructive_guard": { "enabled": false } } }';
  call(root, "node off.js", () => write(root, { "harness/data/harness-hooks.jsonc": off }));
  await settled(root);
  expect(call(root, "harness/riegel repair").result.stdout).toContain("restored harness/data/harness-hooks.jsonc");
  await settled(
    root,
    () => existsSync(join(root, COPIES, "losses")) && readdirSync(join(root, COPIES, "losses")).length > 0,
  );
  const kinds = (...args) =>
    JSON.parse(launcher(root, ["undo", "--json", ...args]).stdout).losses.map(({ kind }) => kind);
  expect([kinds(), kinds("--all")]).toEqual([[], ["change"]]);
});
