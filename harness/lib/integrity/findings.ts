/** Compares touched files with their accepted versions, and accepts at once the changes that can do no harm. */
import type { HookSummary, Host } from "#kit/engine/host.ts";
import { readBytes } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { committedBytes } from "#kit/git/process.ts";
import { includesPath } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { readManifest } from "#kit/install/manifest.ts";
import { restoreCopyManifests } from "#kit/install/restore_copy.ts";
import { type Accepted, acceptedOf, isIntact } from "#kit/project/accepted_files.ts";
import { ABSENT, contentOf } from "#kit/project/file_state.ts";
import type { HeldChange } from "#kit/project/held_changes.ts";
import { layoutAt } from "#kit/project/layout.ts";
import type { OpenCall } from "#kit/project/open_calls.ts";
import { lastValidPath } from "#kit/project/settings.ts";
import type { SortedChange } from "#kit/project/weigh_changes.ts";
import { contentHash, sha256 } from "#kit/util/hash.ts";
import { once } from "#kit/util/lazy.ts";
import { basename, relative } from "#kit/util/path.ts";
import type { Guarded } from "./guarded_paths.ts";
import { repeatsShared, weakenings } from "./settings_weakening.ts";
import type { Watch } from "./watches.ts";

export interface Finding extends SortedChange {
  /** What to store if the change is accepted. */
  version: Accepted;
  /** Why it is accepted whoever made it. With "", nothing has changed and there is only a record to write. */
  harmless?: string;
}

function sortOf(root: string, path: string): SortedChange["sort"] {
  const { code, settings, ownGuards } = layoutAt(root);
  if (isInside(path, settings)) return "setting";
  // Only `build_local` makes the source of a team's guard count.
  return isInside(path, code) && !isInside(path, ownGuards) ? "code" : "other";
}

/** A hook's command line may hold a secret, so only its hash is kept. */
function summaryOf(host: Host, text: string, path: string): HookSummary {
  const summary = host.offSwitches.summarize(text, path);
  return {
    ...summary,
    hooks: summary.hooks.map((hook) => ({ ...hook, identity: sha256(hook.identity).slice(0, 16) })),
  };
}

/** The record that accepts a file as it is now. */
export function versionOf(path: string, host?: Host): Accepted {
  const { state, bytes } = contentOf(path);
  return host
    ? { state, summary: JSON.stringify(summaryOf(host, bytes?.toString() ?? "", path)) }
    : { state, content: bytes };
}

function weakens({ summary: before }: Accepted, { summary: after }: Accepted, path: string): boolean {
  try {
    return weakenings(JSON.parse(before!), JSON.parse(after!), repeatsShared(path)).some(({ foreign }) => !foreign);
  } catch {
    // With the earlier summary damaged, only a switch is known to weaken.
    return JSON.parse(after!).switches.length > 0;
  }
}

function manifestHashes(root: string): Record<string, string> | undefined {
  try {
    return readManifest(root).files;
  } catch {
    // The manifest is watched too, so its damage is reported in its own name.
    return undefined;
  }
}

/** `calls` is asked only after the files have been read: a call that began meanwhile may have changed them. */
export function findingsIn(
  call: Call,
  { root, places, name }: Watch,
  paths: string[],
  { isKnown, held }: { isKnown: boolean; held: HeldChange[] },
  calls: () => OpenCall[],
): Finding[] {
  const { project } = call;
  const manifest = once(() => manifestHashes(root));
  const placeOf = (path: string): Guarded | undefined => places.find((place) => includesPath(place, path));
  return paths.map((path) => ({ path, version: versionOf(path, placeOf(path)?.host) })).flatMap(
    ({ path, version }): Finding[] => {
      const [sort, after, found] = [sortOf(root, path), version.state, acceptedOf(project, path)];
      const accepted = found && isIntact(found) ? found : undefined;
      if (accepted?.state === after && (accepted.summary || !placeOf(path)?.host)) return [];
      const change = (
        before: string,
        harmless?: string,
      ): Finding[] => [{ path, before, after, sort, version, harmless }];
      if (name === "code" && path !== layoutAt(root).manifest) {
        const installed = manifest() ? manifest()![relative(root, path)] ?? ABSENT : after;
        if (installed === after) return [];
        return change(accepted?.state ?? installed);
      }
      if (!accepted && after === ABSENT && !placeOf(path)?.host && sort !== "setting") return [];
      // Settings that have never been seen here are measured against their last valid or committed form.
      const earlier = sort === "setting" && !accepted && !isKnown && calls().length > 0
        ? readBytes(lastValidPath({ ...project, root }, basename(path))) ?? committedBytes(root, relative(root, path))
        : undefined;
      const before = accepted?.state ?? held.find((each) => each.path === path)?.before ??
        (earlier ? contentHash(earlier) : isKnown && !found ? ABSENT : after);
      if (before === after) return change(before, "");
      const place = placeOf(path);
      if (place?.host && !weakens(accepted ?? { state: before }, version, path)) {
        return change(
          before,
          "without weakening a hook",
        );
      }
      const isInstallers = sort === "code" &&
        restoreCopyManifests({ ...project, root }).some((bytes) => contentHash(bytes) === after);
      if (isInstallers) return change(before, "by the installer");
      const isManaged = before === ABSENT || (after !== ABSENT && calls().some((each) => each.manages_hooks));
      return change(before, place?.category === "git hooks" && isManaged ? "as git hooks are installed" : undefined);
    },
  );
}
