/**
 * Puts the user's own settings under a project's.
 *
 * ```ts
 * layered("write-guard.jsonc", { extra_guarded: ["a"] }, { extra_guarded: ["b"] }); // { extra_guarded: ["a", "b"] }
 * ```
 */
import { isObject } from "../formats/schema.ts";

/** These say how a team works, so a project's file takes the place of the user's. */
const OF_THE_TEAM = /^(?:checks|stage-policy|team|task-store)\./;

/** Nothing in it can loosen a guard, so it counts whether or not its project is trusted. */
export const onlyTightens = (name: string): boolean => name === "rules.jsonc";

/** Lists are joined, and where both give a value the project's counts. */
function merged(users: unknown, projects: unknown): unknown {
  if (Array.isArray(users) && Array.isArray(projects)) return [...users, ...projects];
  if (!isObject(users) || !isObject(projects)) return projects ?? users;
  return Object.fromEntries(
    Object.keys({ ...users, ...projects }).map((key) => [key, merged(users[key], projects[key])]),
  );
}

export function layered<T>(name: string, users: T, projects: T): T {
  return OF_THE_TEAM.test(name) && Object.keys(projects as object).length > 0 ? projects : merged(users, projects) as T;
}
