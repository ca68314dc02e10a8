/** `#kit/registration.ts` under the names that version 0.1.0 gave it. */
export * from "../hosts/claude/hook_command.ts";
export { type InstallForm as Form } from "../hosts/claude/hook_command.ts";
