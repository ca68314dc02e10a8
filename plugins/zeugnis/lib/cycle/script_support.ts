/** What the cycle's scripts share. */
import type { Context } from "#kit/cli/command.ts";
import { isFolder } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, Unreadable, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";

export function rootFrom({ cwd }: Context, given = "."): string {
  if (!isFolder(resolve(cwd, given))) throw new Unreadable(`${given}: no such folder`);
  return realPath(resolve(cwd, given));
}

export function required({ value }: Context, name: string): string {
  const given = value(name);
  if (!given?.trim()) throw new UsageError(`--${name} is missing`);
  return given;
}

/** Runs `<verb> <root>` and prints its answer as JSON. Every refusal exits 2. */
export async function runVerb(
  verbs: Record<string, (root: string, context: Context) => unknown>,
  context: Context,
): Promise<void> {
  const [verb, root] = context.operands;
  if (!Object.hasOwn(verbs, verb)) throw new UsageError(unknownName("verb", verb, Object.keys(verbs)));
  try {
    context.print(JSON.stringify(await verbs[verb](rootFrom(context, root), context), null, 2));
  } catch (error) {
    throw error instanceof Refusal ? new Unreadable(error.message) : error;
  }
}
