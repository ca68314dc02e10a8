/** How the dispatcher tells the shell line that started it that it has judged. */

/**
 * With this flag the dispatcher reports "no objection" as ANSWERED, which the line turns into 0.
 * An emptied or overwritten file exits 0 by itself, and so is told from one that has judged.
 */
export const REGISTERED_FLAG = "--registered";
export const ANSWERED = 80;
