/** Reads many git objects with few processes. */
import type { Buffer } from "node:buffer";
import { gitBytes, type GitEnv } from "#kit/git/process.ts";
import { Refusal } from "#kit/util/errors.ts";

const BATCH_BYTES = 2 ** 24;

export interface GitObject {
  id: string;
  type: string;
  size: number;
}

/** Git's output; a failure throws. A push sends the real objects, so `git replace` must not stand in for them. */
function gitOutput(cwd: string, args: string[], lines?: string[], env?: GitEnv): Buffer {
  const output = gitBytes(cwd, ["--no-replace-objects", ...args], lines?.map((line) => `${line}\n`).join(""), env);
  if (!output) throw new Refusal(`git ${args[0]} failed in ${cwd}`);
  return output;
}

export function gitLines(cwd: string, args: string[], lines?: string[], env?: GitEnv): string[] {
  return gitOutput(cwd, args, lines, env).toString().split(args.includes("-z") ? "\0" : "\n").filter(Boolean);
}

/** For each name its object, or undefined where there is none. */
export function lookUp(cwd: string, names: string[], env?: GitEnv): (GitObject | undefined)[] {
  if (names.length === 0) return [];
  return gitLines(cwd, ["cat-file", "--batch-check"], names.map((name) => name.replaceAll("\n", " ")), env).map(
    (line) => {
      const [, id, type, size] = /^([0-9a-f]+) (\w+) (\d+)$/.exec(line) ?? [];
      return id ? { id, type, size: Number(size) } : undefined;
    },
  );
}

/** Each object with its content, in order, holding only a batch in memory. */
export function* contentsOf<T extends GitObject>(cwd: string, objects: T[], env?: GitEnv): Generator<[T, Buffer]> {
  for (let start = 0, end = 0; start < objects.length; start = end) {
    for (let bytes = 0; end < objects.length && bytes < BATCH_BYTES; end++) bytes += objects[end].size;
    const batch = objects.slice(start, end);
    const output = gitOutput(cwd, ["cat-file", "--batch"], batch.map(({ id }) => id), env);
    let at = 0;
    for (const object of batch) {
      at = output.indexOf("\n", at) + 1;
      yield [object, output.subarray(at, at + object.size)];
      at += object.size + 1;
    }
  }
}
