import { type Detailed, guardSelftest } from "#kit/guard_cases.ts";
import { hook } from "./config_change_guard.ts";

function changed(name: string, source: string, file_path: string, text?: string): Detailed {
  const files = text === undefined ? undefined : { [file_path]: text };
  return { name, files, call: { hook_event_name: "ConfigChange", source, file_path } };
}

const local = (name: string, text: string): Detailed =>
  changed(name, "local_settings", ".claude/settings.local.json", text);
const shared = (name: string, text?: string): Detailed =>
  changed(name, "project_settings", ".claude/settings.json", text);

guardSelftest(import.meta, hook, {
  deny: [
    local("disableAllHooks", '{"disableAllHooks": true}'),
    local("with a byte order mark", '\ufeff{"disableAllHooks": true}\r\n'),
    local("RIEGEL_DISABLE", '{"env": {"RIEGEL_DISABLE": 1}}'),
    changed("the user's settings", "user_settings", "../home/.claude/settings.json", '{"disableAllHooks": true}'),
    { ...shared("registration removed", "{}"), says: "PreToolUse registration is missing" },
    shared("no longer JSON", "{"),
  ],
  pass: [
    shared("registration intact"),
    local("a new permission", '{"permissions": {"allow": ["Bash(ls)"]}}'),
    local("switched on", '{"disableAllHooks": false, "env": {"RIEGEL_DISABLE": "0", "DEBUG": "1"}}'),
    changed("a skill", "skills", "skills/SKILL.md", "disableAllHooks"),
  ],
  sabotages: [
    { edit: ["filter(isNew)", "filter(() => false)"], breaks: ["disableAllHooks", "RIEGEL_DISABLE"] },
    {
      edit: ["const registers = isInstalledAt(root)", "const registers = false"],
      breaks: ["registration removed", "no longer JSON"],
    },
    { edit: ["problems.length === 0", "false"], breaks: ["a new permission"] },
  ],
});
