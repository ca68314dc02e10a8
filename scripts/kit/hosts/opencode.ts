/** The adapter for OpenCode. Its payloads come from Riegel's own module there, which `setup/opencode_module.ts` writes. */
import type { Host } from "../engine/host.ts";
import type { HostRequest } from "../engine/request.ts";
import { homeFolder } from "../fs/real_path.ts";
import { STARTER } from "../project/layout.ts";
import { join, resolve } from "../util/path.ts";
import { hostOf, relied } from "./shared/adapter.ts";
import { PATCH_TOOL } from "./shared/patch.ts";
import { replyWith, textsOf } from "./shared/replies.ts";
import {
  endedWith,
  type Fields,
  mcpName,
  objectIn,
  renamed,
  requestFrom,
  textOf,
  type Tool,
} from "./shared/requests.ts";

function toolOf(name: string, input: unknown, servers: string[]): Tool {
  switch (name) {
    case "bash":
      return renamed("Bash", input);
    case "write":
      return renamed("Write", input, { file_path: "filePath" });
    case "edit":
      return renamed("Edit", input, {
        file_path: "filePath",
        old_string: "oldString",
        new_string: "newString",
        replace_all: "replaceAll",
      });
    case "read":
      return renamed("Read", input, { file_path: "filePath" });
    case "grep":
      return renamed("Grep", input, { glob: "include" }, { output_mode: "content" });
    case PATCH_TOOL:
    case "patch":
      return { patch: Object(input).patchText };
    case "task":
      return renamed("Agent", input);
    case "skill":
      return renamed("Skill", input, { skill: "name" });
    default:
      return renamed(mcpName(name, "_", servers, name.startsWith("plan_") ? -1 : name.indexOf("_")), input);
  }
}

function requestOf(payload: Fields, event = textOf(payload.hook_event_name) ?? "PreToolUse"): HostRequest {
  const { tool, args, directory, exit, servers } = payload;
  const folder = tool === "bash" ? textOf(Object(args).workdir) : undefined;
  return requestFrom(payload, {
    event,
    tool: typeof tool === "string" ? toolOf(tool, args, Array.isArray(servers) ? servers.map(String) : []) : undefined,
    fields: { cwd: resolve(textOf(directory) ?? ".", folder ?? ".") },
    ended: tool === "bash" ? endedWith(typeof exit === "number" ? exit : undefined) : undefined,
  });
}

export const opencode: Host = hostOf({
  name: "opencode",
  title: "OpenCode",
  lacks: ["questions", "held stops"],
  parse: (payload, event) => requestOf(objectIn(payload), event),
  reply(event, decision) {
    const { reason, notices } = textsOf(decision);
    const field = decision.outcome === "deny" && event === "PreToolUse" ? "reason" : "context";
    return replyWith({ [field]: reason || undefined, notice: notices.join("\n") || undefined });
  },
  incidentalInput: ["description", "timeout"],
  startFolderVariable: "PWD",
  processVariable: "RIEGEL_HOST_PID",
  sessionVariable: "OPENCODE",
  userFolder: (env) => resolve(env.XDG_CONFIG_HOME || join(homeFolder(env), ".config"), "opencode"),
  instructions: ["AGENTS.md", "CLAUDE.md"],
  projectFiles: [".opencode/plugins/riegel.js"],
  userFiles: ["plugins/riegel.js"],
  inText: [],
  // OpenCode skips a module that does not load, so any change to it may switch it off.
  summarize: (text) => ({
    switches: [],
    hooks: text.includes(STARTER) ? [relied("plugin", text.replaceAll("\r\n", "\n"))] : [],
  }),
  starts: {
    programs: /^opencode(?:-ai)?$/,
    args: /^--pure$/,
    variables: /^(?:OPENCODE_(?:DISABLE_PROJECT_CONFIG|PURE)|XDG_CONFIG_HOME)$/,
  },
});
