/** The scratch projects that the benchmark compares. */
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { git } from "#kit/git/process.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { shellLine } from "#kit/util/quote.ts";
import { packageFolder, SOURCE_ROOT } from "../source.ts";

/** A repository with no hooks. */
export function plainProject(root: string): string {
  for (const folder of ["src", ".claude"]) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, "empty.cjs"), "");
  writeFileSync(join(root, "src/a.ts"), "export const a = 1;\n".repeat(200));
  writeFileSync(`${root}.jsonl`, "");
  git(root, ["init", "-q"]);
  return root;
}

export function installedProject(root: string): string {
  const install = [join(SOURCE_ROOT, "scripts/bin.js"), "install", plainProject(root)];
  const { status, stderr } = spawnSync("node", install, { encoding: "utf8" });
  if (status !== 0) throw new Refusal(`the install failed: ${stderr}`);
  return root;
}

export function peerLine(): string {
  const peer = packageFolder("cc-safety-net");
  if (!peer) throw new Refusal("cc-safety-net is not installed; run npm ci");
  return shellLine(["node", join(peer, "dist/bin/cc-safety-net.js"), "hook", "--claude-code"]);
}

/** A repository in which this line runs before every call. */
export function projectWithHook(root: string, command: string): string {
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command }] }] };
  writeFileSync(join(plainProject(root), ".claude/settings.json"), JSON.stringify({ hooks }));
  return root;
}
