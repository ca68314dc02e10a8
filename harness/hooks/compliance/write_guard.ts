/**
 * Refuses changes to anything on GUARD_LIST, by file tool or shell, and asks before git would remove the install.
 * A change to a path that cannot be known passes here; integrity_guard checks what it did.
 */
import { describeRun, isKnown } from "#kit/activity.ts";
import { peek } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { gitCalls, repositoryOf } from "#kit/git.ts";
import { ask, type Call, compliance, deny, runIfMain, type Verdict } from "#kit/hook.ts";
import { LOCAL_SETTINGS } from "#kit/hosts/claude/settings_file.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { ARTIFACT } from "../../lib/gate/artifact_files.ts";
import { type Category, guardedPlaces } from "../../lib/integrity/guarded_paths.ts";
import { REMOVALS } from "../../lib/integrity/install_removal.ts";
import { stanceOf, weakenings } from "../../lib/integrity/settings_weakening.ts";

type Change = Call["changes"][number];

const WHY: Record<Category, string> = {
  install: "which is part of Riegel's guards",
  records: "which holds Riegel's records",
  settings: "which registers Claude Code's hooks",
  "git hooks": "which belongs to this repository's git hooks",
  "git config": "which decides whether git runs its hooks",
  extra: "which harness/data/write-guard.jsonc guards",
};

function refusal(change: Change, hit: string, category: Category, call: Call): Verdict {
  const broad = hit !== change.path && (change.tree || change.pick || change.blind);
  const instead = broad
    ? "Name only the folders that you mean, or exclude that path along with harness/, state/, .claude/ and .git/."
    : category === "git config"
    ? "Use `git config` instead."
    : "Leave it as it is, and tell the user what you would change there and why.";
  return deny(
    `${change.by} would ${change.kind === "delete" ? "remove" : "change"} ${call.show(hit)}, ${WHY[category]}`,
    instead,
  );
}

/** A settings file may change in any way that leaves its hooks as strong as they are. */
function judgeSettings(change: Change, hit: string, call: Call): Verdict[] {
  if (change.metadata && change.by === "touch") return [];
  if (change.pick && change.kind === "write") return [refusal(change, hit, "settings", call)];
  const whole = change.replaces && change.path === hit ? change.content : undefined;
  const after = change.kind === "delete" ? "" : change.result ? change.result() : whole;
  if (after === undefined || !isKnown(after)) {
    const instead = "Use the Edit or Write tool with the exact text, so that the result can be checked.";
    return [
      deny(`${change.by} would change ${call.show(hit)}, ${WHY.settings}, in a way that cannot be foreseen`, instead),
    ];
  }
  const spare = hit.endsWith(LOCAL_SETTINGS) &&
    resolve(call.env.CLAUDE_PROJECT_DIR || call.project.root) === call.project.root;
  return weakenings(stanceOf(peek(hit) ?? ""), stanceOf(after), spare).map(({ what, foreign }) =>
    (foreign ? ask : deny)(
      `This change to ${call.show(hit)} ${what}`,
      "Change other settings freely, and leave hooks to the user.",
    )
  );
}

/**
 * A project-wide replace does no harm to files that lack what it looks for. That is not asked of the files that people
 * have put under guard themselves: those are not to be rewritten at all.
 */
function toAffectedFiles(change: Change): Change {
  const { pick, affects, path } = change;
  if (!pick || !affects) return change;
  const counts = (file: string): boolean => file.includes("/harness/data/") || affects(peek(file) ?? "");
  return {
    ...change,
    pick: (relative, isFolder) => !isFolder && pick(relative, isFolder) && counts(join(path, relative)),
  };
}

function judgeChanges(call: Call): Verdict[] {
  const { changes, project } = call;
  if (changes.length === 0) return [];
  // Deleting another work tree whole is clearing up, not tampering.
  const removed = (root: string): boolean =>
    root !== project.root &&
    changes.some(({ kind, tree, pick, path }) => kind === "delete" && tree && !pick && isInside(root, path));
  const places = call.roots().filter((root) => !removed(root)).flatMap((root) => guardedPlaces(call, root));
  return changes.flatMap((change) => {
    const narrowed = toAffectedFiles(change);
    for (const place of places) {
      const hit = touchedPath(place.category === "extra" ? change : narrowed, place, call);
      if (hit === undefined) continue;
      const verdicts = place.category === "settings"
        ? judgeSettings(change, hit, call)
        : [refusal(change, hit, place.category, call)];
      if (verdicts.length) return verdicts;
    }
    return [];
  });
}

/** Deleting evidence opens no gate, and a sweep over many files cannot forge any. */
function judgeEvidence(call: Call): Verdict[] {
  const direct = call.changes.filter(({ kind, pick, blind, tree, metadata }) =>
    kind === "write" && !pick && !blind && !tree && !metadata
  );
  return direct.flatMap((change) =>
    call.roots().flatMap((root) => {
      const hit = touchedPath(change, { base: join(root, "plans"), matches: (path) => ARTIFACT.test(path) }, call);
      const instead = `Use \`${call.riegel("verify")}\` or \`${
        call.riegel("review_decision")
      }\`; only the user approves a plan.`;
      return hit
        ? [
          deny(
            `${change.by} would write ${call.show(hit)}, which is evidence that only Riegel's scripts write`,
            instead,
          ),
        ]
        : [];
    })
  );
}

function judgeGit(call: Call): Verdict[] {
  const { repository, root } = call.project;
  return gitCalls(call.shell).filter(({ verb }) => REMOVALS.has(verb)).flatMap((each) => {
    const here = repositoryOf(each);
    if (!here || here.commonDir !== repository?.commonDir) return [];
    const tree = join(here.top, relative(repository.top, root));
    if (!isInstalledAt(tree) || !REMOVALS.get(each.verb)!(each, tree)) return [];
    const instead =
      "Use a separate work tree (git worktree add), or commit the install first if that is what is missing.";
    return [
      ask(
        `${describeRun(each.run)} would take Riegel or its records out of this work tree, and its guards with it`,
        instead,
      ),
    ];
  });
}

export const hook = compliance({
  purpose:
    "Refuses changes to Riegel, its records, evidence, hook settings, git hooks and the paths that the project adds.",
  on: { PreToolUse: ["shell", "write"] },
  judge: (call) => [...judgeChanges(call), ...judgeEvidence(call), ...judgeGit(call)],
});

runIfMain(import.meta, hook);
