/** Reads files of lines that are too long to hold in memory. */
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";

const CHUNK_BYTES = 2 ** 20;
const MAX_LINE_BYTES = 2 ** 26;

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
