/**
 * Names who is acting, for the records. It is a label, not a proof of identity.
 *
 * ```ts
 * actorOf(project, env, "p:worker").endsWith("/agent:p:worker"); // true
 * ```
 */
import { peek } from "../fs/files.ts";
import { type Environment, homeFolder } from "../fs/real_path.ts";
import { configValue } from "../git/repository.ts";
import { join } from "../util/path.ts";
import type { Project } from "./project.ts";

function gitEmail({ repository }: Project, env: Environment): string | undefined {
  const home = homeFolder(env);
  const global = (file: string): string | undefined =>
    peek(file)?.match(/^\s*\[user\][^[]*?^\s*email\s*=\s*"?([^\s"]+)/im)?.[1];
  return (repository && configValue(repository, "user", "email")) ?? global(join(home, ".gitconfig")) ??
    global(join(env.XDG_CONFIG_HOME || join(home, ".config"), "git/config"));
}

export function actorOf(project: Project, env: Environment, agentType?: string): string {
  if ([env.CI, env.GITLAB_CI, env.GITHUB_ACTIONS].some((value) => value && value !== "false" && value !== "0")) {
    return "ci";
  }
  const user = env.HARNESS_USER || gitEmail(project, env) || env.USER || env.LOGNAME || "unknown";
  const agent = env.HARNESS_AGENT || agentType;
  return `user:${user}${agent ? `/agent:${agent}` : ""}`;
}
