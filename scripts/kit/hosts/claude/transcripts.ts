/**
 * Finds Claude Code's transcripts.
 */
import { entriesOf, exists, filesBelow } from "../../fs/files.ts";
import { readLines } from "../../fs/lines.ts";
import { type Environment, homeFolder } from "../../fs/real_path.ts";
import { join } from "../../util/path.ts";

/** Claude Code cuts a project folder's name here, and adds a hash. */
const MAX_NAME_LENGTH = 200;

/** A session's own transcript and those of its subagents, as far as they exist. */
export function transcriptFiles(main: string): string[] {
  const folder = join(main.replace(/\.jsonl$/, ""), "subagents");
  const others = filesBelow(folder).filter((path) => /(?:^|\/)agent-[^/]*\.jsonl$/.test(path)).map((path) =>
    join(folder, path)
  );
  return [...exists(main) ? [main] : [], ...others];
}

export function sessionsIn(folder: string): string[] {
  return entriesOf(folder).filter(({ name }) => name.endsWith(".jsonl")).map(({ name }) => join(folder, name)).sort();
}

/** The first folder that a transcript names. */
function startOf(transcript: string): string | undefined {
  let cwd: string | undefined;
  readLines(transcript, (line) => cwd ??= /"cwd":("(?:\\.|[^"\\])*")/.exec(line)?.[1], 0, 1);
  return cwd && JSON.parse(cwd);
}

/** The transcripts of the sessions that were started in one of these folders, or below it. */
export function sessionsOf(roots: string[], env: Environment): string[] {
  const projects = join(env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude"), "projects");
  const names = roots.map((root) => root.replace(/[^a-zA-Z0-9]/g, "-").slice(0, MAX_NAME_LENGTH));
  // The name alone cannot tell `app/web` from `app-web`.
  const isOurs = (cwd: string | undefined): boolean =>
    roots.some((root) => cwd === undefined || `${cwd}/`.startsWith(`${root}/`));
  return entriesOf(projects).filter(({ name }) => names.some((start) => name === start || name.startsWith(`${start}-`)))
    .flatMap(({ name }) => sessionsIn(join(projects, name))).filter((file) => isOurs(startOf(file)));
}
