/**
 * The shell lines that Claude Code is given, one for each event.
 *
 * ```ts
 * projectHandler("PreToolUse", "built"); // { type: "command", timeout: 30, onFailure: "block" }
 * ```
 */
import { ANSWERED, PLUGIN_FLAG, REGISTERED_FLAG } from "../../engine/exit_status.ts";
import type { InstallForm } from "../../install/manifest.ts";
import { LAYOUT, USER_FOLDER } from "../../project/layout.ts";

export interface Handler {
  type: "command";
  command: string;
  timeout: number;
  onFailure?: "block";
  statusMessage?: string;
}

const SPARSE = `Riegel is OFF here: this sparse checkout leaves out ${LAYOUT.code}/. ` +
  `To guard it, run: git sparse-checkout add ${LAYOUT.code}`;
/** Where this file registers Riegel with Copilot, the lines for Claude Code have nothing to do there. */
export const COPILOT_FILE = ".github/hooks/riegel.json";
const TIMEOUT_S = 30;
const BLOCKS_ON_FAILURE = ["PreToolUse", "ConfigChange"];

/** Hooks use no network, and Node would read OpenSSL's settings and any extra certificates (100 ms) at every start. */
const NODE = "NODE_OPTIONS= NODE_EXTRA_CA_CERTS= OPENSSL_CONF=/dev/null node";

function handler(event: string, before: string, start: string, remedy: string, onFailure = "", feed = ""): Handler {
  const blocks = BLOCKS_ON_FAILURE.includes(event);
  const message =
    `Riegel's hooks could not run. The user can check that Node 20.6 or later is on PATH and ${remedy}, ` +
    "or start Claude Code with RIEGEL_DISABLE=1.";
  // A crash in Node exits with anything but 2, which is a denial and has been explained already.
  const command = `${before}; ${feed}${NODE} ${start} ${event} ${REGISTERED_FLAG}; ` +
    `case $? in ${ANSWERED}) exit 0;; 2) exit 2;; esac; ${onFailure}echo "${message}" >&2; exit ${blocks ? 2 : 1}`;
  // Along with the reason for a held stop, Claude Code shows the model this name, or else the whole line.
  const name = event.endsWith("Stop") && { statusMessage: "Riegel" };
  return { type: "command", command, timeout: TIMEOUT_S, ...(blocks && { onFailure: "block" as const }), ...name };
}

/** Finds `harness/` at or above the folder that the session started in, and is silent when there is none. */
export function projectHandler(event: string, form: InstallForm, hosts: string[] = []): Handler {
  // A sparse checkout can have the registration without the code. Any other project without it is uninstalled.
  const sparse = event !== "SessionStart"
    ? ""
    : `{ git -C "\${CLAUDE_PROJECT_DIR:-$PWD}" ls-files -t ${LAYOUT.manifest} 2>/dev/null | ` +
      `grep -q ^S && echo '${JSON.stringify({ systemMessage: SPARSE })}'; `;
  const find = `d=\${CLAUDE_PROJECT_DIR:-$PWD}; until [ -d "$d/${LAYOUT.hooks}" ]; do ` +
    `{ [ -e "$d/.git" ] || [ "$d" = "\${d%/*}" ]; } && ${sparse ? `${sparse}exit 0; }` : "exit 0"}; d=\${d%/*}; done`;
  const trace = (record: string): string => `/bin/sh "$d/${LAYOUT.hooks}/trace.sh" "$d" ${record} >/dev/null 2>&1; `;
  const disabled = event === "SessionStart" ? trace("gate_env_override RIEGEL_DISABLE=1") : "";
  const aside = hosts.includes("copilot")
    ? `[ -n "$COPILOT_PROJECT_DIR" ] && [ -f "$d/${COPILOT_FILE}" ] && exit 0; `
    : "";
  const before = `${find}; ${aside}if [ "$RIEGEL_DISABLE" = 1 ]; then ${disabled}exit 0; fi`;
  const tsx = `"$d/${LAYOUT.code}/node_modules/tsx/dist/cli.mjs" --tsconfig "$d/${LAYOUT.code}/tsconfig.json"`;
  const start = form === "built" ? `"$d/${LAYOUT.hooks}/dispatch.js"` : `${tsx} "$d/${LAYOUT.hooks}/dispatch.ts"`;
  const remedy = `run ${
    form === "built" ? "" : `npm install --prefix ${LAYOUT.code} and `
  }${LAYOUT.launcher} repair in a terminal`;
  const onFailure = trace(`hook_failure '${event} could not run'`);
  if (event !== "PostToolUse") return handler(event, before, start, remedy, onFailure);
  const script = `"$d/${LAYOUT.hooks}/call_end.sh"`;
  return handler(
    event,
    `${before}; p=$(cat); [ -r ${script} ] && . ${script}`,
    start,
    remedy,
    onFailure,
    'printf %s "$p" | ',
  );
}

/** For an install that lies in no project: the user's own, or with `isPlugin` the guards as a plugin. */
export function awayHandler(event: string, isPlugin = false): Handler {
  const root = isPlugin ? "${CLAUDE_PLUGIN_ROOT}" : `$HOME/${USER_FOLDER}`;
  const trace = event === "SessionStart"
    ? `/bin/sh "$d/${LAYOUT.hooks}/trace.sh" "$d" gate_env_override RIEGEL_DISABLE=1 >/dev/null 2>&1; `
    : "";
  const before =
    `d="${root}"; [ -d "$d/${LAYOUT.hooks}" ] || exit 0; if [ "$RIEGEL_DISABLE" = 1 ]; then ${trace}exit 0; fi`;
  const start = `"$d/${LAYOUT.hooks}/dispatch.js"`;
  const remedy = isPlugin ? "reinstall the plugin" : "run riegel install --user again";
  const script = `"$riegel_code/${LAYOUT.hooks}/call_end.sh"`;
  // A project's own install ends its calls itself.
  const ends =
    `; p=$(cat); riegel_code=$d; d=\${CLAUDE_PROJECT_DIR:-$PWD}; until [ -e "$d/.git" ] || [ "$d" = "\${d%/*}" ]; do d=\${d%/*}; done; ` +
    `[ -e "$d/.git" ] && [ ! -d "$d/${LAYOUT.hooks}" ] && [ -r ${script} ] && . ${script}; d=$riegel_code`;
  const made = event === "PostToolUse"
    ? handler(event, before + ends, start, remedy, "", 'printf %s "$p" | ')
    : handler(event, before, start, remedy);
  return isPlugin
    ? { ...made, command: made.command.replace(REGISTERED_FLAG, `${REGISTERED_FLAG} ${PLUGIN_FLAG}`) }
    : made;
}

/** Leaves, with shell built-ins alone, unless one of the paths is above us or above a linked work tree's git folder. */
function unlessLive(paths: string[]): string {
  const has = paths.map((path) => path[0] === "$" ? `[ -n "${path}" ]` : `[ -e "$1/${path}" ]`).join(" || ");
  const linked = '[ -z "$2" ] && [ -f "$1/.git" ] && read -r k g <"$1/.git" && ' +
    '{ case $g in /*) ;; *) g=$1/$g;; esac; live "$g" once; }';
  return `live() { while :; do { ${has}; } && return; ${linked} && return; ` +
    '[ "$1" = "${1%/*}" ] && return 1; set -- "${1%/*}" "$2"; done; }; ' +
    'live "$PWD" || live "${CLAUDE_PROJECT_DIR:-$PWD}" || exit 0';
}

/** For a plugin that is used alone. `liveWhen`: its hooks for this event are inert without one of these paths. */
export function pluginHandler(event: string, liveWhen?: string[]): Handler {
  const before = `[ "$RIEGEL_DISABLE" = 1 ] && exit 0${liveWhen ? `; ${unlessLive(liveWhen)}` : ""}`;
  return handler(event, before, '"${CLAUDE_PLUGIN_ROOT}/hooks/dispatch.js"', "reinstall the plugin");
}

/** Whether a handler in a settings file is one of Riegel's, of any version. */
export function isOurHandler(value: unknown): boolean {
  const command = (value as { command?: unknown } | null)?.command;
  return typeof command === "string" && command.includes(`$d/${LAYOUT.hooks}/dispatch.`);
}
