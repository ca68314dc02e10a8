/**
 * Content hashes.
 *
 * ```ts
 * contentHash(Buffer.from("a\r\n")) === contentHash(Buffer.from("a\n")); // true
 * ```
 */
import { Buffer } from "node:buffer";
import { crypto } from "./lazy.ts";

export function sha256(data: string | Buffer): string {
  return crypto().createHash("sha256").update(data).digest("hex");
}

/** SHA-256 with CRLF read as LF in text, so that a checkout that converts line ends keeps its hashes. */
export function contentHash(bytes: Buffer): string {
  const converted = bytes.includes("\r\n") && !bytes.includes(0);
  return sha256(converted ? Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1") : bytes);
}

/** A short name for a text, for use where loading crypto would cost more than the work. It resists no attacker. */
export function quickHash(text: string): string {
  let [low, high] = [0x811c9dc5, 0];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x1000193);
    high = Math.imul(high, 31) + text.charCodeAt(at) | 0;
  }
  return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`;
}
