// What becomes of state/ when its writers are killed, or it cannot be written.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { bash, cleanEnv, installedProject, read, REPO, run, send, traceOf } from "./support/projects.ts";

const RESET = bash("git reset --hard");
const NOBODY = 65534;
const SIZE = 4_000_000;
const WRITER = `
  import { writeSync } from "node:fs";
  import { replaceFile } from "#kit/fs/files.ts";
  import { projectAt } from "#kit/project/project.ts";
  import { appendTrace } from "#kit/project/trace.ts";
  const project = projectAt(process.argv[1]);
  const texts = ["a", "b"].map((letter) => Buffer.alloc(${SIZE}, letter));
  for (let round = 0;; round++) {
    replaceFile(project.state + "/whole", texts[round % 2]);
    appendTrace(project, { actor: "writer", event: "note" });
    if (round === 0) writeSync(1, "started");
  }`;

test("kill -9 in mid-write leaves whole files, and guards that work", async () => {
  const root = installedProject();
  for (const delay of [3, 11, 29]) {
    const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", WRITER, root], {
      cwd: REPO,
      env: cleanEnv(),
      stdio: ["ignore", "pipe", "inherit"],
    });
    const exit = once(child, "exit");
    await Promise.race([once(child.stdout, "data"), exit]);
    await setTimeout(delay);
    child.kill("SIGKILL");
    expect((await exit)[1]).toBe("SIGKILL");
    const text = read(root, "state/whole");
    expect([text.length, text.at(-1)]).toEqual([SIZE, text[0]]);
  }
  expect(send(root, RESET).decision).toBe("deny");
  expect(traceOf(root).at(-1)).toMatchObject({ event: "gate_block" });
  expect(send(root, bash("npm test"))).toMatchObject({ status: 0, stdout: "" });
});

test("with a read-only state/ a denial stays one, work goes on, and the user is told", ({ onTestFinished }) => {
  // File modes do not bind root, so there the hook runs as nobody, in a folder that is its own.
  const uid = process.getuid() || NOBODY;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "riegel-read-only-")));
  onTestFinished(() => {
    run("chmod", ["-R", "u+w", folder]);
    rmSync(folder, { recursive: true });
  });
  const root = installedProject({}, join(folder, "project"));
  run("chown", ["-R", `${uid}`, folder]);
  run("chmod", ["-R", "a-w", join(root, "state")]);
  const [denied, passed] = [RESET, bash("npm test")].map((call) => send(root, call, { uid, env: { HOME: folder } }));
  expect([denied.status, passed.status]).toEqual([2, 0]);
  expect(denied.reason).toMatch(/^\[destructive_guard\]/);
  expect(denied.answer.systemMessage).toMatch(/Could not write the trace: EACCES/);
  expect(passed.answer.systemMessage).toMatch(/EACCES.*unchecked/);
});
