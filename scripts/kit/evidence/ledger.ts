/**
 * The one ledger of evidence, in the records' `evidence/`: which commands succeeded on which content, and what each
 * session has read, loaded and been answered. Only hooks and `verify` write it.
 *
 * ```ts
 * addFact(project, "s1", { fact: "skill", name: "review" });
 * factsOf(project, "s1").map(({ name }) => name); // ["review"]
 * ```
 */
import { fits, type Infer, type Schema, z } from "../formats/schema.ts";
import { appendLine, entriesOf, readText, statOf } from "../fs/files.ts";
import { openState, type Project } from "../project/project.ts";
import { type RecordKind, recordKind, recordName, type Retention, retention } from "../project/records.ts";
import { sha256 } from "../util/hash.ts";
import { once } from "../util/lazy.ts";
import { join } from "../util/path.ts";
import { type Snapshot, snapshotSchema } from "./snapshots.ts";

const KEPT = { days: 30 };
/** Runs go to numbered files of about this size, and the last two count. */
const RUN_FILE_BYTES = 2 ** 17;

const runSchema = once(() =>
  z.object({
    v: z.literal(1),
    program: z.string(),
    /** With its variables, and with secrets masked. */
    command: z.string(),
    /** The ids of the awaited commands that it does. Masking may hide that from `command`. */
    does: z.optional(z.array(z.string())),
    /** Where it ran, from the top of the work tree. */
    folder: z.string(),
    result: z.enum(["passed", "failed", "unknown"]),
    /** Names the snapshot of the files as the run left them. */
    content: z.optional(z.string()),
    session: z.optional(z.string()),
  })
);
export type RecordedRun = Infer<ReturnType<typeof runSchema>>;

export const commandId = (command: string): string => sha256(command).slice(0, 12);

const factSchema = once(() =>
  z.object({
    v: z.literal(1),
    fact: z.string(),
    name: z.string(),
    value: z.optional(z.union([z.string(), z.number()])),
    /** The subagent, and the tool call, that it is about. */
    agent: z.optional(z.string()),
    call: z.optional(z.string()),
  })
);
export type Fact = Omit<Infer<ReturnType<typeof factSchema>>, "v">;

const RUNS = retention("evidence/runs", { ...KEPT, count: 2 });
const SESSIONS = retention("evidence/sessions", KEPT);
const contents: RecordKind<Snapshot & { v: 1 }> = recordKind(
  "evidence/contents",
  () => z.object({ v: z.literal(1), base: z.string(), files: z.record(z.string(), z.string()) }),
  KEPT,
);
/** What the inputs were when a marker or a document was made. */
export const madeFrom: RecordKind<{ v: 1; content: Snapshot }> = recordKind(
  "evidence/made",
  () => z.object({ v: z.literal(1), content: snapshotSchema() }),
  { days: 365 },
);
/** For each call under way that may leave evidence, the paths that other calls have written meanwhile. */
export const RUNNING: Retention = retention("evidence/running", { days: 1, count: 50 });

export const LEDGER: Retention[] = [RUNS, SESSIONS, contents, madeFrom, RUNNING];

/** A torn line is no evidence. */
function linesOf<T>(file: string, schema: Schema<T>): T[] {
  return (readText(file) ?? "").split("\n").flatMap((line) => {
    try {
      const value = line && JSON.parse(line);
      return fits(schema, value) ? [value as T] : [];
    } catch {
      return [];
    }
  });
}

function runFiles({ state }: Project): number[] {
  return entriesOf(join(state, RUNS.folder)).map(({ name }) => parseInt(name)).filter((number) => number > 0)
    .sort((a, b) => a - b);
}

export function addRun(project: Project, run: Omit<RecordedRun, "v" | "content">, snapshot?: Snapshot): void {
  const content = snapshot && sha256(JSON.stringify(snapshot)).slice(0, 24);
  if (snapshot) contents.replace(project, content!, { v: 1, ...snapshot });
  const file = (number: number): string => join(openState(project, RUNS.folder), `${number}.jsonl`);
  const last = runFiles(project).at(-1) ?? 1;
  const isFull = (statOf(file(last))?.size ?? 0) > RUN_FILE_BYTES;
  appendLine(file(last + +isFull), JSON.stringify({ v: 1, ...run, content }));
}

/** The latest first. */
export function recordedRuns(project: Project): RecordedRun[] {
  return runFiles(project).slice(-2)
    .flatMap((number) => linesOf(join(project.state, RUNS.folder, `${number}.jsonl`), runSchema())).reverse();
}

/** Undefined when it was not taken, has been swept, or is damaged. */
export function contentOf(project: Project, { content }: RecordedRun): Snapshot | undefined {
  try {
    return content === undefined ? undefined : contents.read(project, content);
  } catch {
    return undefined;
  }
}

/** The folder of one session's evidence, from the records' folder. */
export const sessionFolder = (session = "unnamed"): string =>
  `${SESSIONS.folder}/${recordName(session).replaceAll(".", "_")}`;

export function addFact(project: Project, session: string | undefined, fact: Fact): void {
  appendLine(join(openState(project, sessionFolder(session)), "facts.jsonl"), JSON.stringify({ v: 1, ...fact }));
}

/** The oldest first. */
export function factsOf(project: Project, session: string | undefined): Fact[] {
  return linesOf(join(project.state, sessionFolder(session), "facts.jsonl"), factSchema());
}
