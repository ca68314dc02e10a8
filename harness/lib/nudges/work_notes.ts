/** What a session has done, for the nudges: `state/work/<session>/notes.jsonl`. It holds paths and hashes, no content. */
import { isKnown, type Run } from "#kit/activity.ts";
import { markerOf, sessionKey } from "#kit/engine/nudges.ts";
import { stampOf } from "#kit/fs/file_stamp.ts";
import { appendLine, peek } from "#kit/fs/files.ts";
import type { Call, Effect } from "#kit/hook.ts";
import { openState } from "#kit/project/project.ts";
import { type Retention, retention } from "#kit/project/records.ts";
import { runnerOf } from "../telemetry/test_runners.ts";

const MAX_BYTES = 2 ** 22;
const MAX_A_NOTE = 100;
const DAY_MS = 86_400_000;
const IN_PLACE = ["sed", "perl", "awk"];

export interface Note {
  v: 1;
  at: number;
  /** When a shell call began, and how long it took. */
  from?: number;
  ms?: number;
  agent?: string;
  type?: string;
  /** Absolute paths, of files or folders. */
  edits?: string[];
  /** Those of the edits that were typed, and not made by a generator. */
  typed?: string[];
  /** Hashes: of the command, of its error, and of each program's `nameOfRun`. */
  command?: string;
  error?: string;
  runs?: string[];
  deeds?: Deed[];
}

export type Deed = "test" | "audit" | "install" | "decide" | "backlog";

/** A script of the project's own that is named like this is taken for a test run: doubt makes for silence. */
const TEST_WORD =
  /(?:^|[\W_])(?:(?:self|unit|py|nex|vi|doc)?tests?|specs?|e2e|verify)(?:$|[\W_])|(?:^|\/)\.?ci(?:\/|\.sh|$)/;
const NEVER_TESTS = /^(?:git|gh|cp|mv|rm|tsc|eslint|prettier|ruff|black|mypy|biome|pip3?|curl)$/;
const MANIFESTS: Record<string, string> = {
  npm: "package.json",
  pnpm: "package.json",
  yarn: "package.json",
  bun: "package.json",
  uv: "pyproject.toml",
  poetry: "pyproject.toml",
  pdm: "pyproject.toml",
  cargo: "Cargo.toml",
  go: "go.mod",
  bundle: "Gemfile",
};

const wordsOf = ({ args }: Run): string[] => args.filter((arg) => arg[0] !== "-").slice(0, 3);

export const nameOfRun = (run: Run): string => markerOf(`${run.program} ${wordsOf(run)[0] ?? ""}`);

function deedOf(run: Run): Deed | undefined {
  const { program, path, args } = run;
  const words = wordsOf(run);
  const [verb = ""] = words;
  const script = (program === "riegel" ? verb : program).replace(/\.[jt]s$/, "");
  if (args.some((arg) => /^--(?:help|version|collect-only)$/.test(arg))) return undefined;
  if (runnerOf(run)) return "test";
  if (script === "decide") return "decide";
  if (/^(?:dependency_audit|pip-audit|govulncheck|osv-scanner|bundle-audit|snyk)$/.test(script)) return "audit";
  if (/^(?:gh|glab|jira|task_store)$/.test(script)) return words.includes("create") ? "backlog" : undefined;
  if (Object.hasOwn(MANIFESTS, program)) {
    if (verb === "audit" || verb === "deny") return "audit";
    if (/^(?:|i|install|add|remove|rm|uninstall|update|up|lock|sync|get|mod)$/.test(verb)) return "install";
    if (verb === "ci") return undefined;
  }
  if (NEVER_TESTS.test(program) || words.some((word) => /^(?:fmt|lint|format|clippy|vet)$/.test(word))) {
    return undefined;
  }
  const named = [path.startsWith("/") ? program : path, ...words].some((word) =>
    word.length < 200 && TEST_WORD.test(word)
  );
  const checks = /^(?:make|just|gradlew?|mvnw?)$/.test(program) && words.includes("check");
  return named || checks ? "test" : undefined;
}

/** For a call that has run. Numbers are left out of an error, as times and ports differ from run to run. */
export function noteOf(call: Call): Note {
  const { agentId, agentType, result: { error, interrupted, ms } } = call;
  const changes = call.changes.filter(({ path, metadata, by, tree, kind }) =>
    !metadata && isKnown(path) && !path.startsWith("/dev/") && !(by.startsWith("git") && tree && kind === "write")
  );
  const runs = call.shell.runs.filter(({ effect }) => effect !== "none").slice(0, MAX_A_NOTE);
  const deeds = runs.map(deedOf);
  const manifests = runs.filter((_, index) => deeds[index] === "install").map(({ cwd, program }) =>
    `${cwd}/${MANIFESTS[program]}`
  );
  return {
    v: 1,
    at: Date.now(),
    // A note that is made beforehand has a placeholder for the duration.
    ...runs.length > 0 && ms !== undefined && { from: Date.now() - (ms < DAY_MS ? ms : 0), ms },
    ...agentId !== undefined && { agent: agentId, type: agentType },
    edits: [...changes.map(({ path }) => path), ...manifests].slice(0, MAX_A_NOTE),
    typed: changes.filter(({ by }) => call.kind === "write" || IN_PLACE.includes(by)).map(({ path }) => path).slice(
      0,
      MAX_A_NOTE,
    ),
    command: call.command && markerOf(call.command.trim()),
    error: error !== undefined && !interrupted ? markerOf(error.slice(-4000).replace(/\d+/g, "")) : undefined,
    runs: runs.map(nameOfRun),
    deeds: deeds.filter((deed) => !!deed),
  };
}

export const WORK_NOTES: Retention = retention("work", { days: 30 });

export const workFolder = (call: Call): string => `${WORK_NOTES.folder}/${sessionKey(call)}`;

/** The effect that adds a note. */
export function noting(call: Call, note: Note): Effect {
  const file = (): string => `${openState(call.project, workFolder(call))}/notes.jsonl`;
  const size = (): number | undefined => stampOf(`${call.project.state}/${workFolder(call)}/notes.jsonl`)?.size;
  const line = JSON.stringify(note);
  return {
    quiet: true,
    run: () => void ((size() ?? 0) <= MAX_BYTES && appendLine(file(), line)),
    asLine: () => (size() ?? 0) <= MAX_BYTES ? { file: file(), line } : undefined,
  };
}

const read = new WeakMap<Call, Note[]>();

/** Oldest first. Notes that have outgrown their limit count as none: with their end missing they would mislead. */
export function notesOf(call: Call): Note[] {
  if (!read.has(call)) {
    const lines = peek(`${call.project.state}/${workFolder(call)}/notes.jsonl`, MAX_BYTES)?.split("\n") ?? [];
    read.set(
      call,
      lines.flatMap((line) => {
        try {
          const note: Note = JSON.parse(line);
          return note.v === 1 ? [note] : [];
        } catch {
          return [];
        }
      }),
    );
  }
  return read.get(call)!;
}

/** Whether the session did that in the note at `index`, or later. */
export function didSince(call: Call, deed: Deed, index = 0): boolean {
  return notesOf(call).slice(index).some(({ deeds }) => deeds?.includes(deed));
}
