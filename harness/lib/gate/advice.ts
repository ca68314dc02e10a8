/** Where the gate only advises, it does so once. */
import { sayOnce } from "#kit/engine/say_once.ts";
import type { Effect } from "#kit/hook.ts";
import type { Project } from "#kit/project/project.ts";
import { type Retention, retention } from "#kit/project/records.ts";

export const ADVICE: Retention = retention("advice", { days: 30 });

export function adviceFor(project: Project, topic: string, call?: string): Effect | undefined {
  return sayOnce(project, ADVICE.folder, `${topic}.json`, call);
}
