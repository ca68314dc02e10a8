/** The skills' way to the project's own scripts, from any folder. It never reaches those that are the human's. */
import { spawnSync } from "node:child_process";
import process from "node:process";
import type { Surroundings } from "#kit/cli/command.ts";
import { exists } from "#kit/fs/files.ts";
import { findUp } from "#kit/fs/real_path.ts";
import { isMain, modulePath } from "#kit/process/entry_point.ts";
import { layoutAt, rootOfScript } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { writeAll } from "#kit/util/stdio.ts";

const VERBS = ["plan", "claims", "verify", "review_decision", "gate", "status", "replay", "rules"];

export const script = { summary: `Runs one of these in the project around this folder: ${VERBS.join(", ")}.` };

export function forward([verb = "--help", ...args]: string[], { cwd, env, out, err }: Surroundings): number {
  if (verb === "--help" || verb === "-h") return out(`${script.summary}\n\nusage: rig <script> [its arguments]\n`), 0;
  if (!VERBS.includes(verb)) return err(`rig: ${unknownName("script", verb, VERBS)}\n`), 2;
  // The user's own install serves every folder, and never starts a project's code.
  const own = rootOfScript(modulePath(import.meta));
  const root = own && exists(layoutAt(own).away) ? own : findUp(cwd, isInstalledAt);
  if (!root) {
    return err(`rig: Riegel is not installed at or above ${cwd}. The user can install it with: riegel install\n`), 1;
  }
  return spawnSync("/bin/sh", [layoutAt(root).launcher, verb, ...args], { cwd, env, stdio: "inherit" }).status ??
    1;
}

if (isMain(import.meta)) {
  const streams = { out: (text: string) => writeAll(1, text), err: (text: string) => writeAll(2, text) };
  process.exitCode = forward(process.argv.slice(2), { cwd: process.cwd(), env: process.env, ...streams });
}
