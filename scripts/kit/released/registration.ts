/** `#kit/registration.ts` with all that it exported in version 0.1.0. */
export * from "../hosts/claude/hook_command.ts";
export { ANSWERED, REGISTERED_FLAG } from "../engine/exit_status.ts";
export type { InstallForm as Form } from "../install/manifest.ts";
