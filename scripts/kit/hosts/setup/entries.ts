/**
 * What each host but Claude Code is given. Codex turns a hook off until it is reviewed again whenever its entry changes,
 * so an entry says only how to find `start.sh`, and must stay the same from one release to the next.
 */
import { ANSWERED } from "../../engine/exit_status.ts";
import type { Host } from "../../engine/host.ts";
import { LAYOUT, STARTER, USER_FOLDER } from "../../project/layout.ts";
import { CURSOR_EVENTS } from "../cursor.ts";
import { GEMINI_EVENTS, HOOK_NAME } from "../gemini.ts";
import type { Listed } from "../shared/adapter.ts";
import { refusal } from "../shared/replies.ts";
import type { Fields } from "../shared/requests.ts";

const TIMEOUT_S = 30;
const same = (events: string): Record<string, string> =>
  Object.fromEntries(events.split(" ").map((event) => [event, event]));
const USUAL = "SessionStart UserPromptSubmit PreToolUse PostToolUse SubagentStart SubagentStop Stop SessionEnd";

export interface HookFormat {
  /** The host's names for Riegel's events. */
  events: Record<string, string>;
  handler(command: string, isGate: boolean): Fields;
  /** Handlers stand in groups, as in Claude Code. Otherwise the file has a version. */
  isGrouped: boolean;
}

export const FORMATS: Record<string, HookFormat> = {
  codex: {
    events: same(USUAL),
    handler: (command, isGate) => ({
      type: "command",
      command,
      timeout: TIMEOUT_S,
      ...isGate && { onFailure: "block" },
    }),
    isGrouped: true,
  },
  gemini: {
    events: GEMINI_EVENTS,
    handler: (command) => ({ name: HOOK_NAME, type: "command", command, timeout: TIMEOUT_S * 1000 }),
    isGrouped: true,
  },
  copilot: {
    events: same(`${USUAL} PostToolUseFailure`),
    handler: (command) => ({ type: "command", command, timeoutSec: TIMEOUT_S }),
    isGrouped: false,
  },
  cursor: {
    events: CURSOR_EVENTS,
    handler: (command, isGate) => ({ command, timeout: TIMEOUT_S, ...isGate && { failClosed: true } }),
    isGrouped: false,
  },
};

/** It has no quote, as it stands in a shell line. */
export const failureText = (forUser: boolean): string =>
  "The hooks of Riegel could not run, or took too long. The user can check that Node 20.6 or later is on PATH and run " +
  `${
    forUser ? "riegel install --user again" : `${LAYOUT.launcher} repair in a terminal`
  }, or start the agent with RIEGEL_DISABLE=1.`;

/** Gemini CLI fills in the variables that its own environment has, so these lines use none but names of their own. */
function lineFor({ name }: Host, event: string, forUser: boolean): string {
  const isGate = event === "PreToolUse";
  const failure = failureText(forUser);
  const pass = name === "cursor" && isGate ? `{ echo '{"permission":"allow"}'; exit 0; }` : "exit 0";
  const has = `[ -d "$riegel_d/${LAYOUT.hooks}" ]`;
  const find = forUser
    ? `riegel_d=~/${USER_FOLDER}; ${has} || ${pass}`
    : `riegel_d=$(pwd); until ${has}; do { [ -e "$riegel_d/.git" ] || [ "$riegel_d" = / ]; } && ${pass}; riegel_d=$(dirname "$riegel_d"); done`;
  const failed = !isGate
    ? { systemMessage: failure }
    : name === "cursor"
    ? { permission: "deny", user_message: failure, agent_message: failure }
    : refusal(failure);
  return `${find}; [ "x$RIEGEL_DISABLE" = x1 ] && ${pass}; riegel_o=$(/bin/sh "$riegel_d/${STARTER}" ${name} ${event}); ` +
    `if [ $? = ${ANSWERED} ]; then printf %s "$riegel_o"; else echo '${JSON.stringify(failed)}'; fi`;
}

export function entriesFor(host: Host, forUser: boolean): Omit<Listed, "path">[] {
  const { events, handler } = FORMATS[host.name];
  return Object.entries(events).map(([ours, event]) => ({
    event,
    handler: handler(lineFor(host, ours, forUser), ours === "PreToolUse"),
  }));
}
