/** `#kit/shell/types.ts` under the names that version 0.1.0 gave it. */
export * from "../../shell/model.ts";
export { type RunRecorder as Does } from "../../shell/model.ts";
