/** `#kit/tool_accesses.ts` with all that it exported in version 0.1.0. */
export * from "../hosts/claude/file_tools.ts";
export type { ToolAccess } from "../engine/request.ts";
