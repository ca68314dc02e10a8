/** Remembers which advice has been given, so that it is given once. */
import { z } from "#kit/formats/schema.ts";
import type { Effect } from "#kit/hook.ts";
import type { Project } from "#kit/project/project.ts";
import { recordKind } from "#kit/project/records.ts";

const given = recordKind("advice", () => z.object({ v: z.literal(1), call: z.optional(z.string()) }));

/** The effect that marks it as given; undefined when it has been, to another call than this one. */
export function adviceFor(project: Project, topic: string, call?: string): Effect | undefined {
  const earlier = given.read(project, topic);
  if (earlier && (call === undefined || earlier.call !== call)) return undefined;
  return { run: () => void given.create(project, topic, { v: 1, call }) };
}
