/** What keeping copies for `undo` adds to a call, in a large repository. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { entriesOf, exists } from "#kit/fs/files.ts";
import { runGit } from "#kit/git/process.ts";
import { readManifest } from "#kit/install/manifest.ts";
import { COPIES_NAME } from "#kit/project/undo_copies.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sleepSync } from "#kit/util/stdio.ts";
import { median } from "./lib/bench/median.ts";
import { installedProject, peerLine } from "./lib/bench/projects.ts";

const [FILES, ROUNDS, FILES_A_FOLDER, UNCOMMITTED] = [100_000, 40, 100, 200];
const WARM_UP_ROUNDS = 2;
const MAX_WAIT_MS = 60_000;

function fill(root: string, files: number): void {
  const add = (folder: string, count: number): void => {
    mkdirSync(`${root}/${folder}`, { recursive: true });
    for (let at = 0; at < count; at++) writeFileSync(`${root}/${folder}/${at}.txt`, `line ${at}\n`);
  };
  for (let at = 0; at < files; at += FILES_A_FOLDER) add(`src/${at}`, Math.min(FILES_A_FOLDER, files - at));
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
  for (const args of [["add", "-A"], [...identity, "commit", "-qnm", "Start"]]) {
    runGit(root, args, { timeoutMs: 600_000 });
  }
  add("drafts", UNCOMMITTED);
}

function timed(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** Waits until the background has done its work and gone. */
function settle(root: string, isDone: () => boolean): void {
  const folder = `${root}/.git/${COPIES_NAME}`;
  for (
    const end = Date.now() + MAX_WAIT_MS;
    !isDone() || entriesOf(`${folder}/queue`).length || exists(`${folder}/lock`);
  ) {
    if (Date.now() > end) throw new Refusal("the background took no copy");
    sleepSync(5);
  }
}

export const script = command({
  summary: "Times a call's hook lines in a large repository, with and without the copies for undo.",
  options: {
    "--files <n>": `how many committed files (${FILES})`,
    "--rounds <n>": `how many calls of each kind (${ROUNDS})`,
  },
  run({ count, print }): void {
    const folder = mkdtempSync(`${tmpdir()}/riegel-bench-`);
    try {
      const [root, off] = ["on", "off"].map((name) => installedProject(`${folder}/${name}`));
      writeFileSync(`${off}/harness/data/harness-hooks.jsonc`, '{ "hooks": { "work_keeper": { "enabled": false } } }');
      fill(root, count("files") ?? FILES);
      fill(off, 1);
      const { PreToolUse, PostToolUse } = readManifest(root).registration;
      let calls = 0;
      const send = (cwd: string, line: string, hook_event_name: string, text: string): void => {
        const call = {
          session_id: "bench",
          cwd,
          tool_use_id: `${calls}`,
          tool_name: "Bash",
          tool_input: { command: text },
        };
        const env = { PATH: process.env.PATH, HOME: folder, CLAUDE_PROJECT_DIR: cwd };
        const { status, stderr } = spawnSync("/bin/sh", ["-c", line], {
          cwd,
          env,
          input: JSON.stringify({ hook_event_name, ...call }),
        });
        if (status !== 0) throw new Refusal(`${hook_event_name} failed: ${stderr}`);
      };
      const whole = (cwd: string, text: string): void => {
        calls++;
        send(cwd, PreToolUse.command, "PreToolUse", text);
        send(cwd, PostToolUse.command, "PostToolUse", text);
      };
      const blobs = (): number => entriesOf(`${root}/.git/${COPIES_NAME}/blobs`).length;
      const times = new Map<string, number[]>();
      for (let round = -WARM_UP_ROUNDS; round < (count("rounds") ?? ROUNDS); round++) {
        const time = (name: string, work: () => unknown): void => {
          const ms = timed(work);
          if (round >= 0) times.set(name, [...times.get(name) ?? [], ms]);
        };
        time("cc-safety-net", () => send(root, peerLine(), "PreToolUse", "make all"));
        time("make, without copies", () => whole(off, "make all"));
        const earlier = blobs();
        writeFileSync(`${root}/drafts/round${round}.txt`, `round ${round}\n`);
        time("make, with copies", () => whole(root, "make all"));
        time("its copy, in the background", () => settle(root, () => blobs() > earlier));
        time("before rm of a folder", () => send(root, PreToolUse.command, "PreToolUse", "rm -r src/0"));
      }
      const peer = median(times.get("cc-safety-net")!);
      for (const [name, all] of times) {
        print(
          `${name.padEnd(30)}${median(all).toFixed(0).padStart(6)} ms  ${
            (median(all) / peer).toFixed(2)
          } x cc-safety-net`,
        );
      }
    } finally {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  },
});

runScriptIfMain(import.meta, script);
