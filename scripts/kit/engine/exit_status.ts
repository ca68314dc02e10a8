/** How the dispatcher tells the shell line that started it that it has judged. */

/**
 * With this flag the dispatcher reports "no objection" as ANSWERED, which the line turns into 0.
 * An emptied or overwritten file exits 0 by itself, and so is told from one that has judged.
 */
export const REGISTERED_FLAG = "--registered";
export const ANSWERED = 80;
/** The guards are running as a plugin, whose own folder is not theirs to write in. */
export const PLUGIN_FLAG = "--plugin";

/** `riegel run` ends its output with these words and the command's exit status. */
export const STATUS_LINE = "riegel run: exit status";
