/** When each host has last called in a project, and why it may be passing Riegel over. */
import { hostCalls } from "#kit/engine/arrivals.ts";
import { exists } from "#kit/fs/files.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { HOST_NAMES, hostNamed } from "#kit/hosts/hosts.ts";
import { isUsers, registrationFile, registrationProblems, switchProblems } from "#kit/hosts/setup.ts";
import { doubtsAbout } from "#kit/hosts/setup/skipping.ts";
import { hostsIn, readManifest } from "#kit/install/manifest.ts";
import { codeRootOf } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import type { Project } from "#kit/project/project.ts";

export interface HostStatus {
  host: string;
  title: string;
  installed: boolean;
  /** To the minute. */
  last_call: string | null;
  may_skip: string[];
}

export function hostStatuses(project: Project, env: Environment): HostStatus[] {
  const root = codeRootOf(project.root);
  const manifest = exists(layoutAt(root).manifest) ? readManifest(root) : undefined;
  return HOST_NAMES.map(hostNamed).flatMap((host): HostStatus[] => {
    const [{ name, title }, forUser] = [host, isUsers(manifest)];
    const [at, installed] = [hostCalls.writtenAt(project, name), !!manifest && hostsIn(manifest).includes(name)];
    const may_skip = !installed ? [] : [
      ...registrationProblems(root, manifest!, env, [name]),
      ...switchProblems(host, project.root, env),
      ...doubtsAbout(host, project.root, registrationFile(host, root, forUser, env), forUser, env),
    ];
    return at || installed
      ? [{ host: name, title, installed, last_call: at ? new Date(at).toISOString() : null, may_skip }]
      : [];
  });
}
