import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { builtPlugin, newRepository, write } from "./support/projects.ts";

const FOLDER = "analysis/zeugnis/symbol_index";
const project = () => newRepository(undefined, { "a.py": "def f(x):\n    pass\n".repeat(500) });
const index = async (root) =>
  JSON.parse(
    (await promisify(execFile)(process.execPath, [
      join(builtPlugin("zeugnis"), "scripts/symbol_index.js"),
      root,
      "--json",
    ])).stdout,
  );

test("racing callers wait for a live builder, and once it is killed exactly one of them builds", async () => {
  const root = project();
  const builder = spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)"]);
  write(root, { [`${FOLDER}/build-1.lock`]: JSON.stringify({ version: 1, pid: builder.pid }) });
  const callers = [1, 2, 3, 4].map(() => index(root));
  const first = await Promise.race([...callers, new Promise((done) => setTimeout(done, 2000, "waiting"))]);
  builder.kill("SIGKILL");
  await once(builder, "exit");
  const results = await Promise.all(callers);
  expect(first).toBe("waiting");
  expect(results.map(({ built }) => built).sort()).toEqual([false, false, false, true]);
  expect(results.map(({ symbolCount }) => symbolCount)).toEqual([500, 500, 500, 500]);
  expect(readdirSync(join(root, FOLDER))).toEqual(["index.json"]);
});
