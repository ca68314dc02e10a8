/** `#kit/time_box.ts` under the names that version 0.1.0 gave it. */
export * from "../process/run_with_timeout.ts";
export {
  type RunOptions as Box,
  type RunResult as Boxed,
  runWithTimeout as runBoxed,
} from "../process/run_with_timeout.ts";
