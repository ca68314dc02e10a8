/** `#kit/reach.ts` under the names that version 0.1.0 gave it. */
export * from "../shell/access_match.ts";
export { type MatchContext as Site, touchedPath as reached } from "../shell/access_match.ts";
export { type PathSet as Place } from "../globs/path_patterns.ts";
