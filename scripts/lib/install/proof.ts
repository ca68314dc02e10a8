/** Proves an install live: sends payloads to the very command that is registered, as the host would. */
import { hookSettings, ruleModeOf } from "#kit/engine/hook_settings.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { DEFAULT_HOST, hostNamed } from "#kit/hosts/hosts.ts";
import { HOST_SETUP, isUsers, registrationFile } from "#kit/hosts/setup.ts";
import { probe } from "#kit/hosts/setup/probe.ts";
import { hostsIn, type Manifest } from "#kit/install/manifest.ts";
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

export function prove(project: Project, manifest: Manifest, env: Environment): { live: boolean; lines: string[] } {
  const settings = loadSettings(project, hookSettings()).value;
  let live = true;
  const [hosts, forUser] = [hostsIn(manifest).map(hostNamed), isUsers(manifest)];
  const file = registrationFile(DEFAULT_HOST, project.root, forUser, env);
  const lines = (hosts.includes(DEFAULT_HOST) ? PROBES : []).flatMap(([command, hook, rule], index) => {
    const { verdict, reason, failure } = HOST_SETUP.probe(project.root, command, `${index}`, env, file);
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
  const [command, hook, rule] = PROBES[0];
  const others = hosts.filter((host) => host !== DEFAULT_HOST).flatMap((host) => {
    const said = probe(host, project.root, command, forUser, env);
    const objects = said.includes(`[${hook}]`) && !UNJUDGED.test(said);
    const right = objects || (!said.includes("could not") && ruleModeOf(settings, hook!, rule) === "off");
    live &&= right;
    const word = !right ? "FAILED" : objects ? "stopped" : WORDS.pass;
    return [
      `  ${word.padEnd(7)}  ${command}, from ${host.title}`,
      ...right ? [] : [`           ${said.trim() || "no objection"}`],
    ];
  });
  return { live, lines: [...lines, ...others] };
}
