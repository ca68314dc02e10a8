/** Runs the plain tests in a copy, with or without one mutant in the source. */
import { readFileSync, statSync } from "node:fs";
import { JS_FILE, parseJs } from "#kit/formats/js_ast.ts";
import { replaceFile } from "#kit/fs/files.ts";
import type { RunResult } from "#kit/process/run_with_timeout.ts";
import type { Mutant, Workspace } from "./adapter.ts";
import { adapterNamed } from "./adapters.ts";
import { inside, runIn } from "./copies.ts";
import { spliced } from "./edits.ts";

/** How long tests that take `cleanMs` may take with a mutant, before that counts as a hang. */
export const patience = (cleanMs: number): number => 3 * cleanMs + 10_000;

export function sourcesOf({ copy }: Workspace, { file, edit }: Mutant): { original: string; mutated: string } {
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
export function flawOf(workspace: Workspace, mutant: Mutant): string | undefined {
  const { original, mutated } = sourcesOf(workspace, mutant);
  if (mutated === original || mutant.edit.end > original.length) return "the mutant does not change this source";
  const breaks = JS_FILE.test(mutant.file) && syntaxErrors(mutated, mutant.file) > syntaxErrors(original, mutant.file);
  return breaks ? "the source does not parse with the mutant in it" : undefined;
}

export async function trial(
  workspace: Workspace,
  tests: string[],
  mutant: Mutant | undefined,
  timeoutMs: number,
): Promise<RunResult> {
  const command = adapterNamed(workspace.shard.tool).testCommand(workspace, tests);
  if (!mutant) return runIn(workspace, command, timeoutMs);
  const path = inside(workspace.copy, mutant.file);
  const [bytes, { mode }] = [readFileSync(path), statSync(path)];
  replaceFile(path, sourcesOf(workspace, mutant).mutated, mode);
  try {
    return await runIn(workspace, command, timeoutMs);
  } finally {
    replaceFile(path, bytes, mode);
  }
}
