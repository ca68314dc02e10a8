/** Writes beats as a takt declaration, and never at the cost of one that a person wrote. */
import { isDeepStrictEqual } from "node:util";
import { parse } from "#kit/formats/jsonc.ts";
import { isObject } from "#kit/formats/schema.ts";
import { peek, readText } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import type { Beat } from "./beats.ts";

export const DECLARATION = ".claude/takt.local.md";

const MAX_BYTES = 2 ** 20;
const BLOCK = /^(```json[ \t]*\r?\n)([^]*?)^```/im;
const HEAD =
  "# Order of work\n\nemit_beats wrote this. It replaces the beats listed under `arbeitsplan`, and keeps whatever you add.\n\n";

function blockOf(text: string): Record<string, unknown> | undefined {
  try {
    const value = parse(BLOCK.exec(text)?.[2] ?? "");
    return isObject(value) ? value : undefined;
  } catch {
    // Whatever it is, it is not ours.
    return undefined;
  }
}

function generated(file: string, text: string): Record<string, unknown> {
  const value = blockOf(text);
  if (value && "arbeitsplan" in value) return value;
  throw new Refusal(
    `${file} was not written by emit_beats, and is left as it is. Run without --write, and add the beats to it.`,
  );
}

/** Those of `beats` that takt will find in `file`, just as they are. */
export function declaredIn(file: string, beats: Beat[], runId: string | undefined): Beat[] {
  const declared = blockOf(peek(file, MAX_BYTES) ?? "");
  const listed: unknown[] = Array.isArray(declared?.beats) ? declared.beats : [];
  const isOfRun = ({ require }: Beat): boolean => !require.includes("/");
  return beats.filter((beat) =>
    listed.some((each) => isDeepStrictEqual(each, beat)) && (!isOfRun(beat) || declared!.runId === runId)
  );
}

/** With `file`, it builds on what is there. */
export function declarationText(beats: Beat[], runId: string | undefined, file?: string): string {
  const before = file && readText(file, MAX_BYTES);
  const old = before ? generated(file, before) : {};
  const listed = isObject(old.arbeitsplan) ? old.arbeitsplan.beats : undefined;
  // The original's declarations list none, and all their beats are generated.
  const added = Array.isArray(listed) && Array.isArray(old.beats)
    ? old.beats.filter((beat) => !listed.includes(beat?.id))
    : [];
  const fresh = beats.filter(({ id }) => !added.some((beat) => beat?.id === id));
  const value = {
    version: 1,
    ...old,
    runId,
    arbeitsplan: { beats: fresh.map(({ id }) => id) },
    beats: [...fresh, ...added],
  };
  // No text may close the fence.
  const block = `\`\`\`json\n${JSON.stringify(value, null, 2).replaceAll("```", "\\u0060``")}\n\`\`\``;
  return before ? before.replace(BLOCK, () => block) : `${HEAD}${block}\n`;
}
