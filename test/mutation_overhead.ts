// What mutation_harden adds to Stryker's own time, on one generated shard: npx tsx test/mutation_overhead.ts
import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import process from "node:process";
import { scratchProject } from "#kit/scratch.ts";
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
const started = Date.now();
const { stdout } = spawnSync(
  `${REPO}/node_modules/.bin/tsx`,
  [`${REPO}/plugins/zeugnis/scripts/mutation_harden.ts`, "run", "lib", "--jobs", "1", "--json"],
  { cwd: project.root, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] },
);
const wholeMs = Date.now() - started;
const results = JSON.parse(readFileSync(`${project.root}/${JSON.parse(stdout).shards[0].results}`, "utf8"));
const { toolMs, complete, counts, rechecks } = results;
console.log({ mutants: counts.total, complete, rechecks, toolMs, wholeMs, added: wholeMs / toolMs - 1 });
