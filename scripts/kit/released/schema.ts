/** `#kit/schema.ts` under the names that version 0.1.0 gave it. */
export * from "../formats/schema.ts";
export { withKnownSpelling as respelled } from "../formats/schema.ts";
