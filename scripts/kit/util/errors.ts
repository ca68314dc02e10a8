/**
 * Errors that are meant for people.
 */

/** Bad input or a refused request: printed without a stack, exit 1. */
export class Refusal extends Error {}

/** The input that a script was given is absent, too large or does not parse: exit 2. */
export class Unreadable extends Refusal {}

/** A command line that makes no sense: printed with the usage, exit 2. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function errorCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}
