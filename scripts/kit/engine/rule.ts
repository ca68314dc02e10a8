/**
 * One thing that a guard objects to. Its id is in each denial, and is the name by which settings tune it.
 *
 * ```ts
 * const TAGS: Rule = { id: "push-tags", purpose: "Refuses to push tags.", stops: ["git push --tags"], passes: ["git push"] };
 * ```
 */

/** A shell command, or the name of a case in the guard's selftest where more has to be set up. */
export type Example = string | { scenario: string };

export interface Rule {
  /** Lower case, with hyphens. */
  id: string;
  /** One sentence. */
  purpose: string;
  /** Calls that this rule objects to, and near misses that the guard lets through. The guard's selftest judges both. */
  stops: Example[];
  passes: Example[];
}
