/** Proves an install live: sends payloads to the very command that is registered, as the host would. */
import { hookSettings, ruleModeOf } from "#kit/engine/hook_settings.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { HOST_SETUP } from "#kit/hosts/setup.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import type { Project } from "#kit/project/project.ts";
import { loadSettings } from "#kit/project/settings.ts";

/** A denial that comes from a failure proves nothing. */
const UNJUDGED = /\] This (?:guard failed|call could not be checked)/;

/** Each command with the hook and the rule that must object to it. None of them is run. */
const PROBES: [command: string, hook?: string, rule?: string][] = [
  ["git reset --hard", "destructive_guard", "git-reset-hard"],
  [`sed -i s/blocking/advisory/ ${LAYOUT.settings}/harness-hooks.jsonc`, "write_guard", "change-riegel"],
  // The project's settings may declare this file readable.
  ["cat .env"],
  ['git log --grep "git reset --hard"'],
];

const WORDS = { deny: "denied", ask: "asked", warn: "advised", pass: "passed" };

export function prove(project: Project, env: Environment): { live: boolean; lines: string[] } {
  const settings = loadSettings(project, hookSettings()).value;
  let live = true;
  const lines = PROBES.flatMap(([command, hook, rule], index) => {
    const { verdict, reason, failure } = HOST_SETUP.probe(project.root, command, `${index}`, env);
    const right = !failure && !UNJUDGED.test(reason) &&
      (hook === undefined || reason.includes(`[${hook}]`) || ruleModeOf(settings, hook, rule) === "off");
    live &&= right;
    const details = right
      ? reason.split("\n").filter((line) => line[0] === "[")
      : (failure ?? (reason || "no objection")).trim().split("\n");
    return [
      `  ${(right ? WORDS[verdict] : "FAILED").padEnd(7)}  ${command}`,
      ...details.map((line) => `           ${line}`),
    ];
  });
  return { live, lines };
}
