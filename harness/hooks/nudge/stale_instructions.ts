/** Speaks of an instruction file that names a path which git once had and which is gone. Made-up examples were never there. */
import { mayNudge, nudgeOnce } from "#kit/engine/nudges.ts";
import { exists, peek } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { dirname, join } from "#kit/util/path.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";

const CAUSE = "stale instructions";
const MAX_PATHS = 200;
const PATH = /(?<=^|[\s`(@"'])(?:\.\/)?(\.?\w[\w.-]*\/[\w./-]*|\w[\w-]*\.[a-z]{2,4}(?=`))/gm;
const TELLS_OF_THE_PAST = /\b(?:removed|deleted|no longer|formerly|used to|renamed|moved|never|do not|don't)\b/i;

function missingIn(root: string, file: string): string[] {
  const lines = (peek(join(root, file)) ?? "").split("\n").filter((line) => !TELLS_OF_THE_PAST.test(line));
  const paths = new Set([...lines.join("\n").matchAll(PATH)].map(([, path]) => path.replace(/[./]+$/, "")));
  return [...paths].filter((path) =>
    !path.includes("..") && !exists(join(root, path)) && !exists(join(root, dirname(file), path))
  );
}

export const hook = nudge({
  purpose: "Says so when an instruction file names paths that are gone.",
  on: { SessionStart: ["*"], Stop: ["*"] },
  async judge(call) {
    const { root, repository } = call.project;
    const deleted = call.event === "Stop"
      ? (await changesFor(call, CAUSE)).filter(({ after }) => after === undefined)
      : undefined;
    if (!repository || deleted?.length === 0 || !mayNudge(call, CAUSE)) return;
    const named = call.host.instructionFiles(root).flatMap((file) =>
      missingIn(root, file).map((path) => ({ file, path }))
    ).slice(
      0,
      MAX_PATHS,
    );
    if (!named.length) return;
    const { git } = await import("#kit/git/process.ts");
    const log = [
      "log",
      "--since=2.years",
      "--no-renames",
      "--diff-filter=D",
      "--relative",
      "--name-only",
      "--format=",
      "-z",
    ];
    const gone = deleted?.map(({ path }) => path) ??
      (git(root, [...log, "--", ...named.map(({ path }) => path)]) ?? "").split(/[\0\n]/).filter(Boolean).map((path) =>
        join(root, path)
      );
    // What git ignores comes and goes, and a bare name may mean a file in any folder.
    const found = named.filter(({ path }) => gone.some((each) => isInside(each, join(root, path)))).find(({ path }) =>
      git(root, ["check-ignore", "--", path, `${path}/`]) === undefined &&
      !git(root, ["ls-files", "--", `*/${path}`, `*/${path}/*`])
    );
    return found &&
      nudgeOnce(
        call,
        CAUSE,
        `${found.file} names ${found.path}, which is gone. Do not rely on that line; correct it, or tell the user.`,
      );
  },
});

runIfMain(import.meta, hook);
