/** Times all lenses on a million records, beside a program that only parses them. */
import { spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import process from "node:process";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { openState, projectAt } from "#kit/project/project.ts";
import { scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { sampleSession } from "./lib/bench/sample_records.ts";
import { buildTree, writeTree } from "./lib/build/dist.ts";

const RECORDS_A_SESSION = 49;
const FILE_BYTES = 8 * 2 ** 20;
const AT_EXIT = 'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';
const ONLY_PARSE = `for (const file of process.argv.slice(1))
  for (const line of fs.readFileSync(file, "utf8").split("\\n")) line && JSON.parse(line)`;

export const script = command({
  summary: "Times analyze_telemetry on made-up records.",
  options: { "--records <n>": "at least this many; a million by default" },
  async run({ count, print }): Promise<void> {
    const wanted = count("records") ?? 1e6;
    const [built, { root, env }] = [scratchFolder(), scratchProject()];
    writeTree(built, (await buildTree()).tree);
    const [usage, trace] = ["telemetry", "trace"].map((name) => openState(projectAt(root), name));
    const files = new Set<string>();
    let [records, bytes] = [0, 0];
    for (let index = 0; records < wanted; index++) {
      const lines = sampleSession(index, wanted / RECORDS_A_SESSION + 1);
      const file = join(usage, `usage-${`${Math.floor(bytes / FILE_BYTES) + 1}`.padStart(6, "0")}.jsonl`);
      for (
        const [path, text] of [[file, lines.usage.join("")], [
          join(trace, "trace-20260101.jsonl"),
          lines.trace.join(""),
        ]]
      ) {
        appendFileSync(path, text);
        files.add(path);
        bytes += text.length;
      }
      records += lines.usage.length + lines.trace.length;
    }
    print(`${records} records, ${Math.round(bytes / 2 ** 20)} MB`);
    const runs = {
      "only parsing": ["-e", ONLY_PARSE, ...files],
      "all lenses": [join(built, "harness/scripts/analyze_telemetry.js"), "--root", root, "--format", "html"],
    };
    let base: number | undefined;
    for (const [name, args] of Object.entries(runs)) {
      const start = performance.now();
      const options = { env: { ...env, PATH: process.env.PATH }, encoding: "utf8", maxBuffer: 2 ** 26 } as const;
      const { status, stderr } = spawnSync("node", ["--import", AT_EXIT, ...args], options);
      const seconds = (performance.now() - start) / 1000;
      if (status !== 0) throw new Refusal(`${name} failed: ${stderr}`);
      const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr);
      const cpu = (userCPUTime + systemCPUTime) / 1e6;
      print(
        `${name}: ${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU (${(cpu / (base ??= cpu)).toFixed(1)} times), ${
          Math.round(maxRSS / 1024)
        } MB`,
      );
    }
  },
});

runScriptIfMain(import.meta, script);
