/** Times zeugnis's audits on a repository, beside bare Node and beside four copies of it. */
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync } from "node:fs";
import process from "node:process";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { isFolder } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { scratchFolder } from "#kit/testing/scratch.ts";
import { Refusal } from "#kit/util/errors.ts";
import { basename, join, resolve } from "#kit/util/path.ts";
import { median } from "./lib/bench/median.ts";
import { buildTree, writeTree } from "./lib/build/dist.ts";

const AUDITS = [
  "dependency_audit --offline",
  "assertion_audit",
  "contract_drift",
  "agentic_reliability",
  "audit --offline --no-cache",
];
const COPIES = 4;

function seconds(args: string[], rounds: number): number {
  const times = Array.from({ length: rounds }, () => {
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, {
      env: { PATH: process.env.PATH },
      maxBuffer: 2 ** 28,
    });
    if (status !== 0) throw new Refusal(`${args.join(" ")} failed: ${stderr}`);
    return (performance.now() - start) / 1000;
  });
  return median(times);
}

export const script = command({
  summary: "Times the four audits on a copy of a repository, on four copies, and on a small diff.",
  operands: "<repository>",
  options: { "--rounds <n>": "the median of this many runs; 3 by default" },
  async run({ operands, cwd, count, print }): Promise<void> {
    const [source, rounds] = [resolve(cwd, operands[0]), count("rounds") ?? 3];
    if (!isFolder(source)) throw new Refusal(`${source}: no such folder`);
    const [built, one, many] = [scratchFolder(), scratchFolder(), scratchFolder()];
    writeTree(built, (await buildTree()).tree);
    const filter = (path: string): boolean => ![".git", "node_modules"].includes(basename(path));
    for (const target of [one, ...Array.from({ length: COPIES }, (_, index) => join(many, `copy-${index}`))]) {
      cpSync(source, target, { recursive: true, filter });
    }
    const bare = seconds(["-e", ""], rounds);
    print(`${"".padEnd(28)}seconds  x bare node  ${COPIES} copies / 1`);
    for (const audit of AUDITS) {
      const [name, ...flags] = audit.split(" ");
      const [small, large] = [one, many].map((root) =>
        seconds([join(built, `plugins/zeugnis/scripts/${name}.js`), root, ...flags], rounds)
      );
      print(
        audit.padEnd(28) + small.toFixed(2).padStart(7) + (small / bare).toFixed(0).padStart(13) +
          (large / small).toFixed(1).padStart(14),
      );
    }
    for (
      const words of [["init", "-q"], ["add", "-A"], [
        "-c",
        "user.name=bench",
        "-c",
        "user.email=none",
        "commit",
        "-qm",
        "Base",
      ]]
    ) git(one, words);
    const sources = git(one, ["ls-files", "*.ts", "*.js", "*.py"])!.trim().split("\n");
    const args = [join(built, "plugins/zeugnis/scripts/audit.js"), one, "--offline", "--base", "HEAD"];
    seconds(args, 1);
    // Each round changes three more files, so the cache has never seen them as they are.
    const small = median(Array.from({ length: rounds }, (_, round) => {
      for (const share of [0.25, 0.5, 0.75]) {
        appendFileSync(join(one, sources[(Math.floor(share * sources.length) + round) % sources.length]), "\n");
      }
      return seconds(args, 1);
    }));
    print(
      "audit --base, small diff".padEnd(28) + small.toFixed(2).padStart(7) + (small / bare).toFixed(0).padStart(13),
    );
  },
});

runScriptIfMain(import.meta, script);
