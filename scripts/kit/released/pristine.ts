/** `#kit/pristine.ts` under the names that version 0.1.0 gave it. */
export * from "../install/restore_copy.ts";
export {
  keepRestoreCopy as keepPristine,
  restoreCopyBytes as pristineBytes,
  restoreCopyManifests as pristineManifests,
} from "../install/restore_copy.ts";
