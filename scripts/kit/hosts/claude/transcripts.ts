/**
 * Claude Code's transcripts, and other files of lines that are too long to hold in memory.
 *
 * ```ts
 * for (const file of transcriptFiles(payload.transcript_path)) readLines(file, (line) => count(line));
 * ```
 */
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { entriesOf, exists, filesBelow } from "../../fs/files.ts";
import { type Environment, homeFolder } from "../../fs/real_path.ts";
import { join } from "../../util/path.ts";

const CHUNK_BYTES = 2 ** 20;
const MAX_LINE_BYTES = 2 ** 26;
/** Claude Code cuts a project folder's name here, and adds a hash. */
const MAX_NAME_LENGTH = 200;

/**
 * Calls `onLine` for each whole line from the byte `from` on, stopping soon after `maxBytes`, and returns the offset
 * after the last one. A line over 64 MB is given as "…", which no reader takes for a record.
 */
export function readLines(file: string, onLine: (line: string) => void, from = 0, maxBytes = Infinity): number {
  const descriptor = openSync(file, "r");
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let [position, done] = [from, from];
  let begun: Buffer[] = [];
  try {
    for (
      let count;
      done - from < maxBytes && (count = readSync(descriptor, chunk, 0, CHUNK_BYTES, position)) > 0;
      position += count
    ) {
      const bytes = chunk.subarray(0, count);
      let start = 0;
      for (let end; (end = bytes.indexOf(10, start)) >= 0; start = end + 1, done = position + start) {
        if (position + end - done > MAX_LINE_BYTES) onLine("…");
        else {onLine(
            begun.length
              ? Buffer.concat([...begun, bytes.subarray(start, end)]).toString()
              : bytes.toString("utf8", start, end),
          );}
        begun = [];
      }
      if (start < count && position - done <= MAX_LINE_BYTES) begun.push(Buffer.from(bytes.subarray(start)));
    }
    return done;
  } finally {
    closeSync(descriptor);
  }
}

/** A session's own transcript and those of its subagents, as far as they exist. */
export function transcriptFiles(main: string): string[] {
  const folder = join(main.replace(/\.jsonl$/, ""), "subagents");
  const others = filesBelow(folder).filter((path) => /(?:^|\/)agent-[^/]*\.jsonl$/.test(path)).map((path) =>
    join(folder, path)
  );
  return [...exists(main) ? [main] : [], ...others];
}

export function sessionsIn(folder: string): string[] {
  return entriesOf(folder).filter(({ name }) => name.endsWith(".jsonl")).map(({ name }) => join(folder, name)).sort();
}

/** The first folder that a transcript names. */
function startOf(transcript: string): string | undefined {
  let cwd: string | undefined;
  readLines(transcript, (line) => cwd ??= /"cwd":("(?:\\.|[^"\\])*")/.exec(line)?.[1], 0, 1);
  return cwd && JSON.parse(cwd);
}

/** The transcripts of the sessions that were started in one of these folders, or below it. */
export function sessionsOf(roots: string[], env: Environment): string[] {
  const projects = join(env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude"), "projects");
  const names = roots.map((root) => root.replace(/[^a-zA-Z0-9]/g, "-").slice(0, MAX_NAME_LENGTH));
  // The name alone cannot tell `app/web` from `app-web`.
  const isOurs = (cwd: string | undefined): boolean =>
    roots.some((root) => cwd === undefined || `${cwd}/`.startsWith(`${root}/`));
  return entriesOf(projects).filter(({ name }) => names.some((start) => name === start || name.startsWith(`${start}-`)))
    .flatMap(({ name }) => sessionsIn(join(projects, name))).filter((file) => isOurs(startOf(file)));
}
