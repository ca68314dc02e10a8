/**
 * Refuses changes to anything on GUARD_LIST, by file tool or shell, and asks before git would remove the install.
 * A change to a path that cannot be known passes here; integrity_guard checks what it did.
 */
import { describeRun, isKnown } from "#kit/activity.ts";
import type { Host } from "#kit/engine/host.ts";
import { peek, statOf } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { gitCalls, repositoryOf } from "#kit/git.ts";
import { ask, type Call, compliance, deny, firstOf, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { LAYOUT, STATE } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { dirname, join, relative, resolve } from "#kit/util/path.ts";
import { ARTIFACT } from "../../lib/gate/artifact_files.ts";
import { type Category, guardedPlaces } from "../../lib/integrity/guarded_paths.ts";
import { REMOVALS } from "../../lib/integrity/install_removal.ts";
import { repeatsShared, weakenings } from "../../lib/integrity/settings_weakening.ts";

const CHANGE_RIEGEL: Rule = {
  id: "change-riegel",
  purpose: "Refuses changes to Riegel's code and settings.",
  stops: ["sed -i s/a/b/ harness/data/harness-hooks.jsonc"],
  passes: ["cat harness/data/harness-hooks.jsonc"],
};
const CHANGE_RECORDS: Rule = {
  id: "change-records",
  purpose: "Refuses changes to Riegel's records.",
  stops: ["echo > state/grants/x"],
  passes: ["echo > src/state.ts"],
};
const WEAKEN_HOOKS: Rule = {
  id: "weaken-hooks",
  purpose: "Refuses a change to the agent's settings that would weaken its hooks, and asks if they are not Riegel's.",
  stops: ["echo '{\"disableAllHooks\":true}' > .claude/settings.local.json"],
  passes: ["touch .claude/settings.json"],
};
const CHANGE_GIT_HOOKS: Rule = {
  id: "change-git-hooks",
  purpose: "Refuses changes to git's hooks, and direct writes to its config file.",
  stops: ["chmod -x .git/hooks/pre-commit", "echo > .git/config"],
  passes: ["git config user.name x"],
};
const CHANGE_GUARDED_PATH: Rule = {
  id: "change-guarded-path",
  purpose: "Refuses changes to the paths that the project lists under extra_guarded.",
  stops: [{ scenario: "Write db/migrations/2.sql x" }],
  passes: [{ scenario: "Write db/migrations.md x" }],
};
const WRITE_EVIDENCE: Rule = {
  id: "write-evidence",
  purpose: "Refuses to write a receipt, an approval or a review by hand.",
  stops: ["echo '{}' > plans/p/artifacts/verification.json"],
  passes: ["echo x > plans/p/artifacts/notes.json"],
};
const GIT_REMOVES_RIEGEL: Rule = {
  id: "git-removes-riegel",
  purpose: "Asks before a git command takes the install out of the work tree.",
  stops: ["git sparse-checkout set src", "git stash --all"],
  passes: ["git checkout -b topic"],
};

type Change = Call["changes"][number];

const GUARDED: Record<Category, { why: string; rule: Rule }> = {
  install: { why: "which is part of Riegel's guards", rule: CHANGE_RIEGEL },
  records: { why: "which holds Riegel's records", rule: CHANGE_RECORDS },
  settings: { why: "which registers the agent's hooks", rule: WEAKEN_HOOKS },
  "git hooks": { why: "which belongs to this repository's git hooks", rule: CHANGE_GIT_HOOKS },
  "git config": { why: "which decides whether git runs its hooks", rule: CHANGE_GIT_HOOKS },
  extra: { why: `which ${LAYOUT.settings}/write-guard.jsonc guards`, rule: CHANGE_GUARDED_PATH },
};

function refusal(change: Change, hit: string, category: Category, call: Call): Verdict {
  const broad = hit !== change.path && (change.tree || change.pick || change.blind);
  const instead = broad
    ? `Name only the folders that you mean, or exclude that path along with ${LAYOUT.code}/, ${STATE}/, ${
      dirname(call.host.offSwitches.sharedFile)
    }/ and .git/.`
    : category === "git config"
    ? "Use `git config` instead."
    : "Leave it as it is, and tell the user what you would change there and why.";
  return deny(
    `${change.by} would ${change.kind === "delete" ? "remove" : "change"} ${call.show(hit)}, ${GUARDED[category].why}`,
    instead,
    GUARDED[category].rule,
  );
}

/** A settings file may change in any way that leaves its hooks as strong as they are. */
function judgeSettings(change: Change, hit: string, host: Host, call: Call): Verdict[] {
  if (change.metadata && change.by === "touch") return [];
  if (change.pick && change.kind === "write") return [refusal(change, hit, "settings", call)];
  const whole = change.replaces && change.path === hit ? change.content : undefined;
  const after = change.kind === "delete" ? "" : change.result ? change.result() : whole;
  if (after === undefined || !isKnown(after)) {
    const instead = "Use a file tool with the exact text, so that the result can be checked.";
    return [
      deny(
        `${change.by} would change ${call.show(hit)}, ${GUARDED.settings.why}, in a way that cannot be foreseen`,
        instead,
        WEAKEN_HOOKS,
      ),
    ];
  }
  const spare = repeatsShared(hit) && resolve(call.startFolder ?? call.project.root) === call.project.root;
  return weakenings(host.offSwitches.summarize(peek(hit) ?? "", hit), host.offSwitches.summarize(after, hit), spare)
    .map((
      { what, foreign },
    ) =>
      (foreign ? ask : deny)(
        `This change to ${call.show(hit)} ${what}`,
        "Change other settings freely, and leave hooks to the user.",
        WEAKEN_HOOKS,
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
  const counts = (file: string): boolean => file.includes(`/${LAYOUT.settings}/`) || affects(peek(file) ?? "");
  return {
    ...change,
    pick: (relative, isFolder) => !isFolder && pick(relative, isFolder) && counts(join(path, relative)),
  };
}

/** A clean-up of empty and temporary files takes nothing from the records that a verdict rests on. */
function toRecordsThatCount(change: Change): Change {
  const { pick, kind, path } = change;
  if (!pick || kind !== "delete") return change;
  const counts = (file: string): boolean => !file.endsWith(".tmp") && statOf(file, false)?.size !== 0;
  return {
    ...change,
    pick: (relative, isFolder) => pick(relative, isFolder) && (isFolder || counts(join(path, relative))),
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
    const found = places.flatMap((place) => {
      const hit = touchedPath(
        place.category === "extra" ? change : place.category === "records" ? toRecordsThatCount(narrowed) : narrowed,
        place,
        call,
      );
      if (hit === undefined) return [];
      const verdicts = place.host
        ? judgeSettings(change, hit, place.host, call)
        : [refusal(change, hit, place.category, call)];
      return verdicts.length ? [verdicts] : [];
    });
    // Only the first place is named. The others count where its rule is tuned down.
    const [first = [], ...later] = found;
    return first.flatMap((verdict) => firstOf([verdict, ...later.flat()]) ?? []);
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
            WRITE_EVIDENCE,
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
        GIT_REMOVES_RIEGEL,
      ),
    ];
  });
}

export const hook = compliance({
  purpose:
    "Refuses changes to Riegel, its records, evidence, hook settings, git hooks and the paths that the project adds.",
  rules: [
    CHANGE_RIEGEL,
    CHANGE_RECORDS,
    WEAKEN_HOOKS,
    CHANGE_GIT_HOOKS,
    CHANGE_GUARDED_PATH,
    WRITE_EVIDENCE,
    GIT_REMOVES_RIEGEL,
  ],
  on: { PreToolUse: ["shell", "write"] },
  judge: (call) => [...judgeChanges(call), ...judgeEvidence(call), ...judgeGit(call)],
});

runIfMain(import.meta, hook);
