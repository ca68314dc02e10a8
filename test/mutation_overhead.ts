// What mutation_harden adds to Stryker's own time, on one generated shard:
// npm run build && npx tsx test/mutation_overhead.ts [files]
import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import process from "node:process";
import { scratchProject } from "#kit/testing/scratch.ts";
import { REPO } from "./support/projects.ts";

const files = { ".gitignore": "node_modules\n", "package.json": '{"type":"module","scripts":{"test":"vitest run"}}' };
for (let n = 0; n < Number(process.argv[2] ?? 16); n++) {
  files[`lib/fee${n}.js`] = `export function fee(weight, rush) {
  if (weight <= 0) throw new Error("no weight");
  const base = weight > 10 ? weight * 2 : ${n + 5};
  return rush && weight < 50 ? base + 7 : base;
}\n`;
  files[`test/fee${n}.test.js`] = `import { expect, test } from "vitest";
import { fee } from "../lib/fee${n}.js";
test("fee", () => expect([fee(1, false), fee(20, true)]).toEqual([${n + 5}, 47]));\n`;
}
const project = scratchProject(files);
project.commit();
symlinkSync(`${REPO}/node_modules`, `${project.root}/node_modules`);

/** Seconds on the clock and of processor time, the step's children included. */
function timed(...args) {
  const started = Date.now();
  const script = ["node", `${REPO}/dist/plugins/zeugnis/scripts/mutation_harden.js`];
  const { stdout, status } = spawnSync("bash", ["-c", '"$@" >&2 && times', "-", ...script, ...args], {
    cwd: project.root,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`${args[0]} failed`);
  const cpu = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + 60 * +m + +s, 0);
  return { clock: (Date.now() - started) / 1000, cpu };
}

const start = timed("--help");
const prepare = timed("prepare", "lib", "--run-id", "r");
const shard = timed("run-shard", "stryker", "--jobs", "1");
const collect = timed("collect", "--jobs", "1");
const results = `${project.root}/analysis/zeugnis/mutation/r/records/shard-stryker.results.json`;
const { counts, rechecks } = JSON.parse(readFileSync(results, "utf8"));
console.log(`${counts.total} mutants; re-checked: ${JSON.stringify(rechecks)}`);
for (const by of ["cpu", "clock"]) {
  const [tool, ours] = [shard[by] - start[by], prepare[by] + start[by] + collect[by]];
  console.log(`${by}: tool ${tool.toFixed(1)} s, ours ${ours.toFixed(1)} s, added ${(100 * ours / tool).toFixed(1)}%`);
}
