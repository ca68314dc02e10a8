/** `#kit/places.ts` under the names that version 0.1.0 gave it. */
export * from "../fs/real_path.ts";
export { realPath as physical } from "../fs/real_path.ts";
