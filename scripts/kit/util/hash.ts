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
