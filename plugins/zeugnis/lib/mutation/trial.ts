/** Runs the plain tests in a copy, with or without one mutant in the source. */
import { readFileSync, statSync } from "node:fs";
import { replaceFile } from "#kit/files.ts";
import type { Boxed } from "#kit/time_box.ts";
import { JS_FILE, parseJs } from "#kit/js.ts";
import type { Mutant, Site } from "./adapter.ts";
import { adapterNamed } from "./adapters.ts";
import { inside, runIn } from "./copies.ts";
import { spliced } from "./edits.ts";

/** How long tests that take `cleanMs` may take with a mutant, before that counts as a hang. */
export const patience = (cleanMs: number): number => 3 * cleanMs + 10_000;

export function sourcesOf({ copy }: Site, { file, edit }: Mutant): { original: string; mutated: string } {
  const original = readFileSync(inside(copy, file), "utf8");
  return { original, mutated: spliced(original, edit) };
}

function syntaxErrors(text: string, file: string): number {
  try {
    return (parseJs(text, file) as { errors?: unknown[] }).errors?.length ?? 0;
  } catch {
    return Infinity;
  }
}

/** Any test fails on source that does not parse, which would show nothing. */
export function flawOf(site: Site, mutant: Mutant): string | undefined {
  const { original, mutated } = sourcesOf(site, mutant);
  if (mutated === original || mutant.edit.end > original.length) return "the mutant does not change this source";
  const breaks = JS_FILE.test(mutant.file) && syntaxErrors(mutated, mutant.file) > syntaxErrors(original, mutant.file);
  return breaks ? "the source does not parse with the mutant in it" : undefined;
}

export async function trial(
  site: Site,
  tests: string[],
  mutant: Mutant | undefined,
  timeoutMs: number,
): Promise<Boxed> {
  const command = adapterNamed(site.shard.tool).testCommand(site, tests);
  if (!mutant) return runIn(site, command, timeoutMs);
  const path = inside(site.copy, mutant.file);
  const [bytes, { mode }] = [readFileSync(path), statSync(path)];
  replaceFile(path, sourcesOf(site, mutant).mutated, mode);
  try {
    return await runIn(site, command, timeoutMs);
  } finally {
    replaceFile(path, bytes, mode);
  }
}
