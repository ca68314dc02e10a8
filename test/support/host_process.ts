// Starts the pinned Claude Code in scratch folders.
import { runHost } from "../../scripts/lib/bench/real_host.ts";
import { cleanEnv, tempFolder, write } from "./projects.ts";

export const jsonLines = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));

/** A home folder for Claude Code. Linked plugins load only in the folders that it trusts. */
export function hostHome(...trusted) {
  const home = tempFolder();
  const projects = Object.fromEntries(trusted.map((folder) => [folder, { hasTrustDialogAccepted: true }]));
  write(home, { ".claude/.claude.json": JSON.stringify({ projects }) });
  return home;
}

/** Runs `claude <args>` against the mock. `requests` is what the mock received; `through` goes before the binary. */
export function claude(
  args,
  { cwd = tempFolder(), home = hostHome(), folder = tempFolder(), script = {}, env = {}, through = [] } = {},
) {
  const { PATH: _path, HOME: _home, ...identity } = cleanEnv();
  return runHost(args, { cwd, home, folder, script, through, env: { ...identity, ...env } });
}
