import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { takeLock } from "../scripts/kit/fs/locks.ts";
import { read, REPO, tempFolder, write } from "./support/projects.ts";

const dead = () => `${spawnSync("true").pid}`;

/** Takes each lock that it is told on stdin. It dawdles before it deletes a file, which holds any race open. */
const RACER = `
const fs = require("node:fs");
const { unlinkSync } = fs;
fs.unlinkSync = (path) => (Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * 8), unlinkSync(path));
const { takeLock } = require("./locks.cjs");
require("node:readline").createInterface(process.stdin).on("line", (path) => console.log(takeLock(path)));`;

test("of four processes that find a dead one's lock, exactly one takes it", async () => {
  const folder = tempFolder();
  const entryPoints = [join(REPO, "scripts/kit/fs/locks.ts")];
  buildSync({ entryPoints, bundle: true, platform: "node", outfile: join(folder, "locks.cjs") });
  write(folder, { "racer.cjs": RACER });
  const racers = [1, 2, 3, 4].map(() =>
    spawn(process.execPath, [join(folder, "racer.cjs")], { stdio: ["pipe", "pipe", "inherit"] })
  );
  const answers = racers.map(({ stdout }) => createInterface(stdout));
  const [holder, winners] = [dead(), []];
  for (let round = 0; round < 100; round++) {
    write(folder, { [`lock-${round}`]: holder });
    const lines = Promise.all(answers.map((each) => once(each, "line")));
    for (const { stdin } of racers) stdin.write(`${folder}/lock-${round}\n`);
    winners.push((await lines).filter(([line]) => line === "true").length);
  }
  for (const { stdin } of racers) stdin.end();
  expect(new Set(winners)).toEqual(new Set([1]));
});

test("a process that died while taking a lock over blocks nobody", () => {
  const folder = tempFolder();
  write(folder, { lock: dead(), "lock.takeover": dead() });
  expect([takeLock(join(folder, "lock")), takeLock(join(folder, "lock"))]).toEqual([true, false]);
  expect([readdirSync(folder), read(folder, "lock")]).toEqual([["lock"], `${process.pid}`]);
});
