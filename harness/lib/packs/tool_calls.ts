/** What an MCP call says about itself: the words of its name, and the texts among its parameters. */
import type { Shell } from "#kit/activity.ts";
import type { Call } from "#kit/hook.ts";
import { readShell } from "#kit/shell/reader/read_shell.ts";
import type { Aim } from "./targets.ts";

const MAX_DEPTH = 4;
const MAX_NAME_LENGTH = 200;
const NAMES_TARGET =
  /^(?:.*(?:database|project|host|namespace|context|env|environment|branch|url|connection|profile|cluster|name|repo)(?:_?(?:id|string))?|db|owner)$/i;

const snakeCase = (name: string): string =>
  name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase().replace(/[^a-z\d]+/g, "_");

/** The tool's name without its server's, and the server's, in lower case with underscores. */
export function toolNames({ tool }: Call): { action: string; server: string } {
  const cut = tool.lastIndexOf("__");
  return { action: snakeCase(tool.slice(cut + 2)), server: snakeCase(tool.slice(0, cut)) };
}

/** Every text in the parameters, with the name of the nearest key. */
export function textsIn(value: unknown, key = "", depth = 0): [key: string, text: string][] {
  if (typeof value === "string") return [[key, value]];
  if (typeof value !== "object" || !value || depth > MAX_DEPTH) return [];
  return Object.entries(value).flatMap(([name, item]) => textsIn(item, Array.isArray(value) ? key : name, depth + 1));
}

export function aimOfTool(call: Call, objects: string[] = []): Aim {
  const named = textsIn(call.input).filter(([key, text]) => NAMES_TARGET.test(key) && text.length < MAX_NAME_LENGTH);
  return { context: [...call.tool.split("__").slice(1, -1), ...named.map(([, text]) => text)], objects };
}

export const isRehearsal = ({ input }: Call): boolean =>
  Object.entries(input).some(([key, value]) => /^dry_?run$/i.test(key) && !!value && value !== "none");

/** What the call runs: its own command, or the one that an MCP tool is given to run. */
export function shellOf(call: Call): Shell {
  if (
    call.kind !== "mcp" ||
    !/(?:^|_)(?:exec|execute|run|call|shell|bash|command|process)(?:_|$)/.test(toolNames(call).action)
  ) {
    return call.shell;
  }
  const commands = textsIn(call.input).filter(([key]) => /^(?:cli_?)?(?:command|cmd)$/i.test(key));
  return readShell(commands.map(([, text]) => text).join("\n"), { cwd: call.cwd, env: call.env });
}
