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

const OFF = '{"disableAllHooks": true}';
const unnamed = (source: string, path: string): Detailed => ({
  name: `${source} without a path`,
  files: { [path]: OFF },
  call: { hook_event_name: "ConfigChange", source },
});
const inSession = (variable: string, value: string, change: Detailed): Detailed => ({
  ...change,
  before: ({ env, root }) => env[variable] = value.replace("<root>", root),
});

const SWITCHES = "../../../scripts/kit/hosts/claude/off_switches.ts";

guardSelftest(import.meta, hook, {
  deny: [
    { ...local("disableAllHooks", '{"disableAllHooks": true}'), says: ["(it sets disableAllHooks)", "Undo it"] },
    local("with a byte order mark", '\ufeff{"disableAllHooks": true}\r\n'),
    local("RIEGEL_DISABLE", '{"env": {"RIEGEL_DISABLE": 1}}'),
    changed("the user's settings", "user_settings", "../home/.claude/settings.json", '{"disableAllHooks": true}'),
    { ...shared("registration removed", "{}"), says: "PreToolUse registration is missing" },
    { ...shared("no longer JSON", "{"), says: "it cannot be loaded" },
    unnamed("project_settings", ".claude/settings.json"),
    unnamed("local_settings", ".claude/settings.local.json"),
    unnamed("user_settings", "../home/.claude/settings.json"),
    changed("a source that is new", "flag_settings", "more.json", OFF),
    { ...shared("two faults", OFF), says: "disableAllHooks; " },
    inSession("CLAUDE_PROJECT_DIR", "<root>/src", local("the registration of a session in a subfolder", "{}")),
  ],
  pass: [
    shared("registration intact"),
    local("a new permission", '{"permissions": {"allow": ["Bash(ls)"]}}'),
    local("switched on", '{"disableAllHooks": false, "env": {"RIEGEL_DISABLE": "0", "DEBUG": "1"}}'),
    changed("a skill", "skills", "skills/SKILL.md", "disableAllHooks"),
    changed("the administrator's settings", "policy_settings", "managed.json", OFF),
    changed("a file that holds no settings", "skills", "skills/example.txt", OFF),
    unnamed("skills", ".claude/settings.local.json"),
    local("a broken file without the registration", "{"),
    inSession("RIEGEL_DISABLE", "1", local("a variable that the session has", '{"env": {"RIEGEL_DISABLE": 1}}')),
  ],
  sabotages: [
    { edit: ["filter(isNew)", "filter(() => false)"], in: SWITCHES, breaks: ["disableAllHooks", "RIEGEL_DISABLE"] },
    {
      edit: ["const registers = isInstalledAt(root)", "const registers = false"],
      in: SWITCHES,
      breaks: ["registration removed", "no longer JSON"],
    },
    { edit: ["problems.length === 0", "false"], breaks: ["a new permission"] },
  ],
});
