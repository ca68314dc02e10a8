/**
 * Says a thing once. A marker among the records remembers that it has been said.
 *
 * ```ts
 * sayOnce(project, "advice", "push")?.run();
 * sayOnce(project, "advice", "push"); // undefined
 * ```
 */
import { createExclusive, peek } from "../fs/files.ts";
import { openState, type Project } from "../project/project.ts";
import { join } from "../util/path.ts";
import type { Effect } from "./decision.ts";

const MAX_NAME_LENGTH = 205;

/**
 * The effect that marks it as said, or undefined when it has been said. With `call`, it may be said again to that same
 * call, so that judging one call twice gives one verdict.
 */
export function sayOnce(project: Project, folder: string, marker: string, call?: string): Effect | undefined {
  const name = marker.replace(/[^\w.-]/g, "_").slice(-MAX_NAME_LENGTH);
  const text = `${JSON.stringify({ v: 1, call })}\n`;
  const earlier = peek(join(project.state, folder, name));
  if (earlier !== undefined && (call === undefined || earlier !== text)) return undefined;
  return { run: () => createExclusive(join(openState(project, folder), name), text) };
}
