/** The adapter for Codex. */
import { parse as parseToml } from "smol-toml";
import { STATUS_LINE } from "../engine/exit_status.ts";
import type { HookSummary, Host } from "../engine/host.ts";
import type { HostRequest } from "../engine/request.ts";
import { homeFolder } from "../fs/real_path.ts";
import { join, resolve } from "../util/path.ts";
import { handlersIn, hostOf, relied, summaryOf } from "./shared/adapter.ts";
import { PATCH_TOOL } from "./shared/patch.ts";
import { nestedContext, usualReply } from "./shared/replies.ts";
import { endedWith, type Fields, objectIn, renamed, requestFrom, textOf, type Tool } from "./shared/requests.ts";

const WITH_CONTEXT = /^(?:SessionStart|UserPromptSubmit|PreToolUse|PostToolUse)$/;
/** A line that is nothing but `riegel run`, whose last words can therefore only be that script's own. */
const PLAIN_RUN = /^\s*(?:[\w./~-]*\/)?riegel run [^;&|<>$`()\n#]*$/;

function toolOf(name: string, input: unknown): Tool {
  if (name === PATCH_TOOL) return { patch: Object(input).command ?? input };
  if (name === "view_image") return renamed("Read", input, { file_path: "path" });
  if (name.endsWith("spawn_agent")) return renamed("Agent", input, { prompt: "message", subagent_type: "agent_type" });
  return renamed(name, input);
}

export function codexRequest(payload: Fields, event = textOf(payload.hook_event_name) ?? "PreToolUse"): HostRequest {
  const { tool_name: name, tool_input: input, tool_response: output } = payload;
  const last = PLAIN_RUN.test(Object(input).command) ? textOf(output)?.trimEnd().split("\n").at(-1) : undefined;
  const status = last?.startsWith(STATUS_LINE) ? /\d+$/.exec(last)?.[0] : undefined;
  return requestFrom(payload, {
    event,
    tool: typeof name === "string" ? toolOf(name, input) : undefined,
    ended: name === "Bash" ? endedWith(status ? Number(status) : undefined) : undefined,
  });
}

function inConfig({ features, hooks, projects }: Fields): Partial<HookSummary> {
  const states = Object.entries<Fields>(Object(Object(hooks).state));
  const trusted = Object.entries<Fields>(Object(projects)).filter(([, each]) => each?.trust_level === "trusted");
  return {
    switches: [
      ...Object(features).hooks === false ? ["features.hooks"] : [],
      ...states.filter(([, state]) => state?.enabled === false).map(([key]) => `hooks.state."${key}".enabled`),
    ],
    hooks: [
      // What is typed into a terminal that a command has left open reaches no hook.
      ...Object(features).unified_exec_tty === false ? [relied("unified_exec_tty", false)] : [],
      ...states.filter(([, state]) => state?.trusted_hash).map(([key, { trusted_hash }]) =>
        relied("reviewed", [key, trusted_hash])
      ),
      ...trusted.map(([folder]) => relied("trusted folder's", folder)),
    ],
  };
}

/** Codex drops the whole file for an unknown key, or a value of the wrong type. */
function inHooksFile(settings: Fields): Partial<HookSummary> {
  const stray = Object.keys(settings).find((key) => key !== "hooks" && key !== "description");
  const isWrong = handlersIn(settings).some(({ handler: { timeout = 0, command = "" } }) =>
    typeof timeout !== "number" || typeof command !== "string"
  );
  return { broken: stray ? `unknown key "${stray}"` : isWrong ? "a hook has a value of the wrong type" : undefined };
}

export const codex: Host = hostOf({
  name: "codex",
  title: "Codex",
  lacks: ["questions", "exit status"],
  parse: (payload, event) => codexRequest(objectIn(payload), event),
  reply(event, decision) {
    const own = event.replace("Failure", "");
    return usualReply(event, decision, (text) => WITH_CONTEXT.test(own) ? nestedContext(own, text) : undefined);
  },
  incidentalInput: [],
  // The payload's `cwd` is the model's choice. The hook itself starts where the session did.
  startFolderVariable: "PWD",
  sessionVariable: "CODEX_SESSION_ID",
  userFolder: (env) => resolve(env.CODEX_HOME || join(homeFolder(env), ".codex")),
  instructions: ["AGENTS.md"],
  projectFiles: [".codex/hooks.json", ".codex/config.toml"],
  userFiles: ["hooks.json", "config.toml"],
  inText: [/^\s*(?:features\.)?hooks\s*=\s*false/m],
  summarize: (text, path) =>
    path?.endsWith(".toml") ? summaryOf(text, inConfig, parseToml) : summaryOf(text, inHooksFile, JSON.parse),
  starts: {
    programs: /^codex$/,
    args: /^(?:--disable[= ]hooks|--ignore-user-config|(?:-c|--config=?)? ?features\.hooks ?= ?false)$/,
    variables: /^CODEX_HOME$/,
  },
});
