/** `#kit/shell/report.ts` under the names that version 0.1.0 gave it. */
export * from "../../shell/reader/recorder.ts";
export { MAX_NESTING } from "../../shell/model.ts";
export { ShellRecorder as Report } from "../../shell/reader/recorder.ts";
