/** `#kit/reply.ts` with all that it exported in version 0.1.0. */
export * from "../hosts/claude/reply.ts";
export type { Reply } from "../engine/host.ts";
