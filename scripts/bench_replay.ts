/** Times `replay` on a made-up transcript, whose commands are those of the test corpus. None of them is run. */
import { spawnSync } from "node:child_process";
import process from "node:process";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { readText, replaceFile } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { scratchFolder } from "#kit/testing/scratch.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { SOURCE_ROOT } from "./lib/source.ts";

const DEFAULT_CALLS = 10_000;
const CORPUS = "test/fixtures/commands.jsonl";

function transcript(cwd: string, count: number): string {
  const rows = readText(join(SOURCE_ROOT, CORPUS))?.trim().split("\n");
  if (!rows) throw new Refusal(`${CORPUS} is missing; run this in a clone`);
  return Array.from({ length: count }, (_, index) => {
    // No two are the same, so that nothing can be remembered.
    const input = { command: `${JSON.parse(rows[index % rows.length]).command}\necho ${index}` };
    const content = [{ type: "tool_use", id: `call-${index}`, name: "Bash", input }];
    return `${JSON.stringify({ type: "assistant", cwd, message: { content } })}\n`;
  }).join("");
}

export const script = command({
  summary: "Times replay on a made-up transcript, beside a replay of one call.",
  options: { "--calls <n>": `how many (${DEFAULT_CALLS})` },
  run(context): void {
    const { print } = context;
    const count = context.count("calls") ?? DEFAULT_CALLS;
    const [root, folder] = [scratchFolder(), scratchFolder()];
    git(root, ["init", "-q"]);
    // The first run warms the build's cache.
    const [, one, many] = [1, 1, count].map((calls) => {
      replaceFile(join(folder, "session.jsonl"), transcript(root, calls));
      const args = [join(SOURCE_ROOT, "scripts/bin.js"), "replay", root, "--transcripts", folder];
      const start = performance.now();
      const { stdout, stderr } = spawnSync("node", args, {
        env: { PATH: process.env.PATH, HOME: folder },
        encoding: "utf8",
      });
      if (!stdout.startsWith(`Of ${calls} call`)) throw new Refusal(`replay answered: ${stdout}${stderr}`);
      return (performance.now() - start) / 1000;
    });
    print(`${count} calls: ${many.toFixed(1)} s, ${(many / one).toFixed(1)} x one call`);
  },
});

runScriptIfMain(import.meta, script);
