/** What the built dispatcher needs to know about Claude Code before it has loaded the kit. It imports nothing. */

/** Names the folder in which a plugin that is used alone may keep files. */
export const PLUGIN_DATA_VARIABLE = "CLAUDE_PLUGIN_DATA";

/** The kind of call that a payload probably is, without parsing it. */
export function guessKind(payload: string): "shell" | "write" | "other" {
  const tool = /"tool_name":\s*"(?:(Bash|Monitor|run_shell_command)|(Write|\w*Edit|apply_patch|write_file|replace))"/
    .exec(payload);
  return !tool ? "other" : tool[1] ? "shell" : "write";
}
