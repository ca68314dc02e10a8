/** `#kit/trips.ts` as version 0.1.0 had it. */
export { ABSENT, type Change, LOST, stateOf } from "../project/file_state.ts";
export { earlierTrips as trips, type OpenTrip, openTrips } from "../project/held_changes.ts";
