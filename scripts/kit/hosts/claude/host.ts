/** The adapter for Claude Code. */
import type { Host } from "../../engine/host.ts";
import { entriesOf } from "../../fs/files.ts";
import { join } from "../../util/path.ts";
import { offSwitches } from "./off_switches.ts";
import { parsePayload } from "./payload.ts";
import { replyTo } from "./reply.ts";
import { requestOf, toolFieldsOf } from "./request.ts";
import { userFolder } from "./settings_file.ts";

const INSTRUCTIONS = ["CLAUDE.md", "AGENTS.md", "CLAUDE.local.md", ".claude/CLAUDE.md"];
const RULES = ".claude/rules";

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  parse: (payload, event) => requestOf(parsePayload(payload, event)),
  request: (event, sample) => requestOf({ hook_event_name: event, ...sample && toolFieldsOf(sample) }),
  reply: replyTo,
  incidentalInput: ["description", "timeout", "timeout_ms", "run_in_background"],
  startFolderVariable: "CLAUDE_PROJECT_DIR",
  pluginFolderVariable: "CLAUDE_PLUGIN_ROOT",
  processVariable: "CLAUDE_PID",
  sessionVariable: "CLAUDE_CODE_SESSION_ID",
  userFolder,
  plansFolder: (env) => join(userFolder(env), "plans"),
  instructionFiles: (root) => [...INSTRUCTIONS, ...entriesOf(join(root, RULES)).map(({ name }) => `${RULES}/${name}`)],
  async isReadOnlyAgent(type, { root, plugins, env }) {
    const plugin = type.split(":").at(-2);
    const folders = plugin ? [join(plugins, plugin)] : [join(root, ".claude"), userFolder(env)];
    return (await import("./agents.ts")).isReadOnlyAgent(type, folders);
  },
  offSwitches,
};
