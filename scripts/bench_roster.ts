/** Times spire's roster on many domains, each with a handoff at a commit of its own. */
import { spawnSync } from "node:child_process";
import process from "node:process";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { replaceFile } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { scratchFolder } from "#kit/testing/scratch.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { median } from "./lib/bench/median.ts";
import { buildTree, writeTree } from "./lib/build/dist.ts";

const DEFAULT_DOMAINS = 500;
const ROUNDS = 5;

/** Two commits touch each domain's code. Its handoff names the first, so each has a drift of one. */
function projectWith(count: number): string {
  const root = scratchFolder();
  const commits = Array.from(
    { length: 2 * count },
    (_, index) =>
      `commit refs/heads/main\ncommitter A <a@example.com> ${1.7e9 + index} +0000\ndata 0\n` +
      `M 644 inline src/d${index % count}/a.ts\ndata <<END\n${index}\nEND\n`,
  );
  git(root, ["init", "-q", "-b", "main"]);
  git(root, ["fast-import", "--quiet"], commits.join("\n"));
  git(root, ["rev-list", "--reverse", "main"])!.split("\n").slice(0, count).forEach((commit, index) => {
    const folder = join(root, `.workpad/adepts/d${index}`);
    replaceFile(
      join(folder, "CLAUDE.md"),
      `---\nsummary: One part\nstatus: active\ncovers: ["src/d${index}/**"]\n---\n`,
    );
    replaceFile(join(folder, "handoff.md"), `---\ncommit: ${commit}\n---\n`);
    replaceFile(join(folder, "journal/2026-01-01-09-start.md"), "Started.\n");
  });
  return root;
}

function timed(cwd: string, args: string[]): { seconds: number; out: string } {
  const start = performance.now();
  const { stdout } = spawnSync(process.execPath, args, { cwd, env: { PATH: process.env.PATH }, encoding: "utf8" });
  return { seconds: (performance.now() - start) / 1000, out: stdout };
}

export const script = command({
  summary: "Times spire's roster on a made-up project, beside bare Node.",
  options: { "--domains <n>": `how many (${DEFAULT_DOMAINS})` },
  async run(context): Promise<void> {
    const { print } = context;
    const count = context.count("domains") ?? DEFAULT_DOMAINS;
    const [built, root] = [scratchFolder(), projectWith(count)];
    writeTree(built, (await buildTree()).tree);
    const [bare, roster] = [["-e", ""], [join(built, "plugins/spire/skills/adepts/roster.js"), "--json"]].map((args) =>
      median(Array.from({ length: ROUNDS }, () => timed(root, args)), ({ seconds }) => seconds)
    );
    const right = JSON.parse(roster.out).adepts.filter(({ drift }: { drift: unknown }) => drift === 1).length;
    if (right !== count) throw new Refusal(`the roster has the right drift for only ${right} of ${count} domains`);
    print(
      `${count} domains: ${roster.seconds.toFixed(2)} s, ${(roster.seconds / bare.seconds).toFixed(0)} x bare node`,
    );
  },
});

runScriptIfMain(import.meta, script);
