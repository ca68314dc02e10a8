/** `#kit/payload.ts` with all that it exported in version 0.1.0. */
export * from "../hosts/claude/payload.ts";
export type { CallKind, Payload } from "../engine/request.ts";
