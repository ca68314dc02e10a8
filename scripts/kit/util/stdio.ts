/**
 * Blocking standard streams. Touching `process.stdin` or `process.stdout` would cost a hook about 10 ms.
 */
import { Buffer } from "node:buffer";
import { readSync, writeSync } from "node:fs";
import { errorCode } from "./errors.ts";

export const MAX_PAYLOAD_BYTES = 8 * 2 ** 20;
const CHUNK_BYTES = 65_536;
/** Input past the limit is drained this far, so that its sender does not fail on a closed pipe. */
const MAX_DRAINED_BYTES = 2 ** 28;

/** Retries while a non-blocking stream is not ready. */
function patiently(transfer: () => number): number {
  while (true) {
    try {
      return transfer();
    } catch (error) {
      if (errorCode(error) !== "EAGAIN" && errorCode(error) !== "EINTR") throw error;
      sleepSync(1);
    }
  }
}

/** Undefined when there is more than `maxBytes`. */
export function readStdin(maxBytes: number): string | undefined {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const chunks: Buffer[] = [];
  for (let total = 0; total < MAX_DRAINED_BYTES;) {
    const count = patiently(() => readSync(0, chunk, 0, CHUNK_BYTES, null));
    if (count === 0) return total > maxBytes ? undefined : Buffer.concat(chunks).toString("utf8");
    if ((total += count) <= maxBytes) chunks.push(Buffer.from(chunk.subarray(0, count)));
  }
}

/** A reader that has gone away is no error. */
export function writeAll(descriptor: 1 | 2, text: string): void {
  const bytes = Buffer.from(text);
  try {
    for (let sent = 0; sent < bytes.length;) sent += patiently(() => writeSync(descriptor, bytes, sent));
  } catch (error) {
    if (errorCode(error) !== "EPIPE") throw error;
  }
}

/** Blocks the whole process. */
export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
