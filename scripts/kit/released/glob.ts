/** `#kit/glob.ts` under the names that version 0.1.0 gave it. */
export * from "../globs/path_patterns.ts";
export { includesPath as holds, pathSetOf as placeOf } from "../globs/path_patterns.ts";
