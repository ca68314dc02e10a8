/** What a call does to files, where takt needs more than the shell reader reports. */
import { isKnown } from "#kit/activity.ts";
import { isFolder, peek } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { gitCalls } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import type { Call } from "#kit/hook.ts";
import { dirname, join, resolve } from "#kit/util/path.ts";
import { walk } from "./evidence.ts";

export type Change = Call["changes"][number];

/** A project-wide replace leaves alone the files that lack what it looks for. */
function narrowed(change: Change): Change {
  const { pick, affects, path } = change;
  if (!pick || !affects) return change;
  return { ...change, pick: (name, folder) => !folder && pick(name, folder) && affects(peek(join(path, name)) ?? "") };
}

/** The call's changes, and a write for each file that a copied or moved folder brings into one of `trees`. */
export function changesIn({ accesses, changes }: Call, trees: string[]): Change[] {
  const arrivals = accesses.flatMap(({ tree, path, copiedTo, moved, by }, index) => {
    const target = moved ? accesses[index + 1]?.kind === "write" && accesses[index + 1].path : copiedTo;
    if (!tree || !target || !isKnown(path) || !isFolder(path) || !trees.some((top) => isInside(target, top))) return [];
    return walk(path).map((name): Change => ({ kind: "write", by, path: join(target, name) }));
  });
  return [...changes.map(narrowed), ...arrivals];
}

/** The git command that would take an untracked file away. */
export function sweptBy(call: Call, file: string): string | undefined {
  return gitCalls(call.shell).find(({ verb, cwd, dryRun, has, values, operands }) => {
    if (dryRun || !isKnown(cwd)) return false;
    if (verb === "stash") {
      const all = has("-a", "--all");
      if (!all && !has("-u", "--include-untracked") || operands[0] === "show") return false;
      const paths = operands[0] === "save" ? [] : operands.filter((word, index) => index > 0 || word !== "push");
      return (!paths.length || paths.some((path) => isInside(file, resolve(cwd, path)))) &&
        !!git(dirname(file), ["ls-files", "--others", ...all ? [] : ["--exclude-standard"], "--", file]);
    }
    if (verb !== "clean") return false;
    const options = [
      ...["-d", "-x", "-X"].filter((flag) => has(flag)),
      ...values("-e", "--exclude").flatMap((each) => ["-e", each]),
    ];
    const listed = git(cwd, ["-c", "core.quotePath=false", "clean", "-n", ...options, "--", ...operands], "", {
      LC_ALL: "C",
    });
    return [...listed?.matchAll(/^Would remove (.+)$/gm) ?? []].some(([, path]) => isInside(file, resolve(cwd, path)));
  })?.verb;
}
