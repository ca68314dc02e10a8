/**
 * Names who is acting, for the records. It is a label, not a proof of identity.
 *
 * ```ts
 * actorOf(project, env, "p:worker").endsWith("/agent:p:worker"); // true
 * ```
 */
import type { Environment } from "../fs/real_path.ts";
import { gitSettings } from "../git/config.ts";
import type { Project } from "./project.ts";

/** A record is worth more than its label, so a git that hangs does not stop it. */
function gitEmail({ repository }: Project, env: Environment): string | undefined {
  try {
    return gitSettings(repository, env, "user.email").at(-1);
  } catch {
    return undefined;
  }
}

export function actorOf(project: Project, env: Environment, agentType?: string): string {
  if ([env.CI, env.GITLAB_CI, env.GITHUB_ACTIONS].some((value) => value && value !== "false" && value !== "0")) {
    return "ci";
  }
  const user = env.HARNESS_USER || gitEmail(project, env) || env.USER || env.LOGNAME || "unknown";
  const agent = env.HARNESS_AGENT || agentType;
  return `user:${user}${agent ? `/agent:${agent}` : ""}`;
}
