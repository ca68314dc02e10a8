/** The calls and prompts after which a copy is taken. They wait in a queue, and tell which command a loss is due to. */
import { isKnown, type Run } from "#kit/activity.ts";
import { riegelVerb } from "#kit/engine/riegel_calls.ts";
import { type Infer, validate, z } from "#kit/formats/schema.ts";
import { peek, removeFile } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import type { Repository } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { recordName } from "#kit/project/records.ts";
import { quickHash } from "#kit/util/hash.ts";
import { once } from "#kit/util/lazy.ts";
import { excerpt } from "#kit/util/quote.ts";
import { namesIn, pathIn, treeAround, treeOf, writeIn } from "./folder.ts";

const MAX_COMMAND = 300;
const MAX_NAMED = 500;

const causeSchema = once(() => {
  const paths = z.array(z.string());
  return z.object({
    v: z.literal(1),
    id: z.string(),
    /** `edit`: a file tool, which changes only what it names. `look`: a prompt, or a session's start. */
    kind: z.enum(["call", "edit", "look"]),
    from: z.number(),
    to: z.number(),
    /** The command, with secrets masked. */
    by: z.optional(z.string()),
    session: z.optional(z.string()),
    /** Nothing but a script of Riegel's can have done it, and those keep what they replace. */
    isRiegel: z.optional(z.boolean()),
    /** The work trees to look at, and the paths that the call names. */
    tops: paths,
    writes: paths,
    deletes: paths,
    /** Its marker in `due/`. */
    marker: z.string(),
  });
});

export type Cause = Infer<ReturnType<typeof causeSchema>>;

export const markerOf = (call: Call): string => recordName(call.id ?? `prompt-${call.session}`);

function onlyTidies({ shell: { runs }, changes }: Call): boolean {
  const tidies = (run: Run | undefined): boolean =>
    !!run && /^(?:repair|arbeitsplan)$/.test(riegelVerb(run)?.verb ?? "");
  return changes.length === 0 && runs.some(tidies) &&
    runs.every((run, at) => run.effect === "none" || tidies(run) || (run.program === "node" && tidies(runs[at + 1])));
}

/** `to` is when the call ended. */
export function causeOf(call: Call, to: number): Cause {
  const changes = call.changes.filter(({ path, blind, metadata }) => isKnown(path) && !blind && !metadata).slice(
    0,
    MAX_NAMED,
  );
  const named = (kind: string): string[] =>
    changes.filter((each) => each.kind === kind && !each.pick).map(({ path, keepsLink }) => realPath(path, !keepsLink));
  const folders = new Set([
    ...changes.map(({ path }) => path),
    ...call.shell.runs.map(({ cwd }) => cwd).filter(isKnown),
  ]);
  const kind = !call.tool ? "look" : call.kind === "write" ? "edit" : "call";
  return {
    v: 1,
    id: `${to}-${quickHash(`${call.session} ${call.id}`)}`,
    kind,
    from: kind === "look" ? to : to - (call.result.ms ?? to),
    to,
    by: kind === "look" ? undefined : excerpt(
      call.command ? call.target! : [call.tool, ...changes.map(({ path }) => call.show(path))].join(" "),
      MAX_COMMAND,
    ),
    session: call.session,
    isRiegel: onlyTidies(call) || undefined,
    tops: [...new Set([treeOf(call), ...[...folders].flatMap((path) => treeAround(path, call) ?? [])])],
    writes: named("write"),
    deletes: named("delete"),
    marker: markerOf(call),
  };
}

export const enqueue = (repository: Repository, cause: Cause): void =>
  writeIn(repository, "queue", `${cause.id}.json`, JSON.stringify(cause));

/** The oldest first. One that cannot be read only asks for a look. */
export function queued(repository: Repository): Cause[] {
  return namesIn(repository, "queue").sort().map((name) => {
    const id = name.replace(/\.json$/, "");
    try {
      return { ...validate(causeSchema(), JSON.parse(peek(pathIn(repository, "queue", name)) ?? "")), id };
    } catch {
      return { v: 1, id, kind: "look", from: 0, to: 0, tops: [], writes: [], deletes: [], marker: id };
    }
  });
}

export function dequeue(repository: Repository, { id, marker }: Cause): void {
  for (const name of [id, `${id}.json`]) removeFile(pathIn(repository, "queue", name));
  removeFile(pathIn(repository, "due", recordName(marker)));
}
