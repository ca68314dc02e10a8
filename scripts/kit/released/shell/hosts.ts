/** `#kit/programs/shipping/hosts.ts` under the names that version 0.1.0 gave it. */
export * from "../../shell/programs/shipping/clouds.ts";
export { CLOUDS as HOSTS } from "../../shell/programs/shipping/clouds.ts";
