/**
 * Small things to do with text.
 *
 * ```ts
 * plural(2, "retry", "retries"); // "2 retries"
 * ```
 */
export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

/** A regular expression for exactly this text, outside a character class. */
export const escapeRegExp = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

/** Counted from 1. An offset of -1, for what was not found, gives the first line. */
export const lineAt = (text: string, offset: number): number => text.slice(0, Math.max(offset, 0)).split("\n").length;
