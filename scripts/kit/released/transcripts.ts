/** `#kit/transcripts.ts` with all that it exported in version 0.1.0. */
export * from "../hosts/claude/transcripts.ts";
export { readLines } from "../fs/lines.ts";
