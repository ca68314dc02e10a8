/** Where a run's agents may write and read. Every path is judged as written and with links resolved. */
import { type Access, isKnown, shown } from "#kit/activity.ts";
import { isFolder } from "#kit/fs/files.ts";
import { isInside, isScratch, realPath, tempFolders } from "#kit/fs/real_path.ts";
import { gitCalls } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import { covering } from "#kit/globs/scope_patterns.ts";
import { type Call, deny, firstOf, type Rule, type Verdict } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { dirname, join, relative, resolve } from "#kit/util/path.ts";
import { entryOf, keyOf, taking } from "./ledger.ts";
import { RUNS, type RunScope, SCOPE_FILE } from "./scope.ts";

const WRITE_SCOPE: Rule = {
  id: "write-scope",
  purpose: "Refuses a write outside the run's write scope.",
  stops: ["echo x > README.md"],
  passes: ["echo x > src/deep/a.ts"],
};
const REFEREE_OWNED: Rule = {
  id: "referee-owned",
  purpose: "Refuses a change to a file that belongs to the referee, and a verdict that no referee writes.",
  stops: [{ scenario: "referee-owned" }, { scenario: "a verdict by the main conversation" }],
  passes: [{ scenario: "a referee's verdict" }],
};
const RUN_RECORDS: Rule = {
  id: "run-records",
  purpose: "Refuses changes to the run's own records.",
  stops: ["rm analysis/arbeitsplan/run_scope.json"],
  passes: ["cat analysis/arbeitsplan/run_scope.json"],
};
const SHARED_TREE: Rule = {
  id: "shared-tree",
  purpose: "Refuses changes to the shared tree while candidates work in their own.",
  stops: [{ scenario: "the shared tree in a batch" }, { scenario: "landing by hand" }],
  passes: [{ scenario: "its own worktree" }],
};
const OTHERS_WORK: Rule = {
  id: "others-work",
  purpose: "Refuses to write in another agent's worktree, or to read its work.",
  stops: [{ scenario: "a rival's worktree" }, { scenario: "a referee unblinding" }],
  passes: [{ scenario: "its own worktree" }],
};

export const TREE_RULES: Rule[] = [WRITE_SCOPE, REFEREE_OWNED, RUN_RECORDS, SHARED_TREE, OTHERS_WORK];

const MOVES_HISTORY = "commit merge cherry-pick rebase revert am apply pull reset switch checkout".split(" ");
const MAX_PATTERNS_SHOWN = 12;

const worktreesOf = (scope: RunScope): string[] =>
  (scope.candidates ?? []).map(({ worktree }) => resolve(scope.root, worktree));
const within = (path: string, folder: string): boolean => isInside(path, folder) || isInside(path, realPath(folder));
const sharedIsWritable = (scope: RunScope): boolean =>
  scope.sharedTreeWritable ?? !(scope.kind?.startsWith("fanout") || scope.candidates?.length);

/** An agent keeps the first worktree or packet that it writes in, and no other agent gets that one. */
function seated(call: Call, scope: RunScope, seat: string): Verdict {
  const agent = call.agentId;
  if (!agent) return {};
  const lost = `${call.show(seat)} is not this agent's: each agent of a batch works alone, in one folder`;
  const pairs = [[keyOf(scope.phase ?? "", seat), agent], [keyOf(scope.phase ?? "", agent), seat]];
  const open = pairs.filter(([name, by]) => entryOf(scope, "seats", name)?.by !== by);
  if (open.some(([name]) => entryOf(scope, "seats", name))) {
    return deny(lost, "Use the one that your prompt names.", OTHERS_WORK);
  }
  return { effects: open.map(([name, by]) => taking(scope, "seats", [name], { by }, lost)) };
}

function inTree(call: Call, scope: RunScope, access: Access, path: string, tree: string): Verdict | undefined {
  const base = isInside(path, tree) ? tree : realPath(tree);
  const name = shown(relative(base, path));
  const isOwned = covering(scope.refereeOwned, call.foldsCase());
  const makesFixture = scope.kind === "referee-fixture" && !!scope.refereeOwned?.length;
  const patterns = [(makesFixture ? scope.refereeOwned : scope.writeScope) ?? []].flat();
  const inScope = covering(patterns, call.foldsCase());
  const isBarred = (file: string): boolean => !inScope(file) || (!makesFixture && isOwned(file));
  let barred = isBarred(name) ? name : undefined;
  if (isFolder(path) && !access.keepsLink || isFolder(path) && (access.tree || access.pick)) {
    // What an archive or a patch will touch is not known. A worktree's whole change is checked when the phase ends.
    const hit = access.blind ? undefined : touchedPath({ ...access, path }, { base, matches: isBarred }, call);
    barred = hit !== undefined && !isFolder(hit) ? relative(base, hit) : undefined;
  }
  if (barred === undefined || access.by === "mkdir") return;
  if (isOwned(barred)) {
    return deny(
      `${call.show(barred)} belongs to the referee`,
      "Make the code meet it, or report that it is wrong.",
      REFEREE_OWNED,
    );
  }
  // Build output in a worktree is neither checked nor landed.
  if (tree !== scope.root && git(base, ["check-ignore", "-q", "--", barred]) !== undefined) return;
  return deny(
    `${call.show(barred)} is outside the run's write scope (${patterns.slice(0, MAX_PATTERNS_SHOWN).join(", ")})`,
    "Stay inside it, or report that the scope is too narrow. Scratch files go in a temp folder.",
    WRITE_SCOPE,
  );
}

function isFree({ env, host }: Call, { root, workFolder }: RunScope, path: string): boolean {
  if (workFolder && within(path, workFolder)) return false;
  // A project may itself lie in a temp folder, which does not make its neighbours scratch.
  const isNeighbour = within(path, dirname(root)) && dirname(root) !== "/" && !tempFolders(env).includes(dirname(root));
  return isInside(path, "/dev") || within(path, host.plansFolder(env)) || (isScratch(path, env) && !isNeighbour);
}

function judgeChange(call: Call, scope: RunScope, access: Access): (Verdict | undefined)[] {
  const { root, referees } = scope;
  const worktrees = worktreesOf(scope);
  const forms = [...new Set([access.path, realPath(access.path, !access.keepsLink)])];
  const [written, real] = [forms[0], forms.at(-1)!];
  const answerFile = referees?.answerFile ?? "verdict.json";
  const packet = referees?.packets.find((folder) => real === join(realPath(folder), answerFile));
  if (packet) {
    const writer = referees!.answerFile
      ? `${referees!.agentType} writes ${answerFile}`
      : `a referee (${referees!.agentType}) writes a verdict`;
    return (call.agentId ? call.agentType === referees!.agentType : referees!.relayed)
      ? [seated(call, scope, packet)]
      : [deny(`Only ${writer}`, "Dispatch it.", REFEREE_OWNED)];
  }
  const treeOf = (path: string): string | undefined => [...worktrees, root].find((tree) => within(path, tree));
  const tree = treeOf(real);
  if (treeOf(written) && treeOf(written) !== tree) {
    return [
      deny(
        `${call.show(written)} is a link out of its tree, to ${call.show(real)}`,
        "Write a file of your own.",
        WRITE_SCOPE,
      ),
    ];
  }
  if (!tree) {
    return isFree(call, scope, real)
      ? []
      : [deny(`${call.show(real)} is outside run ${scope.runId}`, "Scratch files go in a temp folder.", WRITE_SCOPE)];
  }
  const records = [SCOPE_FILE, `${RUNS}/.gitignore`, `${RUNS}/${scope.runId}`, `.takt/${scope.runId}`];
  const home = worktrees.find((each) => within(call.cwd, each));
  const instead = worktrees.length ? "Write in your candidate's worktree, by its full path." : "Report instead.";
  const name = call.show(written);
  const barred = firstOf([
    tree === root && records.some((path) => touchedPath(access, { base: join(root, path) }, call)) &&
    deny(`${name} holds the records of run ${scope.runId}`, "Only arbeitsplan writes them.", RUN_RECORDS),
    tree === root && !sharedIsWritable(scope) &&
    deny(`${name} is in the shared tree, which run ${scope.runId} keeps read-only`, instead, SHARED_TREE),
    !!home && home !== tree && tree !== root &&
    deny(`${name} is in another candidate's worktree`, `Write in ${call.show(home)}.`, OTHERS_WORK),
  ]);
  const verdicts = forms.filter((path) => within(path, tree)).map((path) => inTree(call, scope, access, path, tree));
  if (barred) return [firstOf([barred, ...verdicts])];
  return tree === root ? verdicts : [...verdicts, seated(call, scope, tree)];
}

export function judgeChanges(call: Call, scope: RunScope): Verdict[] {
  const known = call.changes.filter(({ path }) => isKnown(path[0]));
  const verdicts = known.flatMap((access) => judgeChange(call, scope, access));
  const isShared = (cwd: string): boolean =>
    within(cwd, scope.root) && !worktreesOf(scope).some((tree) => within(cwd, tree));
  const moving = gitCalls(call.shell).find((each) =>
    MOVES_HISTORY.includes(each.verb) && isShared(each.cwd) && !each.has("--check", "--stat", "-b", "--create") &&
    !(each.verb === "switch" && each.has("-c"))
  );
  if (moving && !sharedIsWritable(scope)) {
    const what = `git ${moving.verb} would change the shared tree during run ${scope.runId}`;
    verdicts.push(deny(what, "An accepted candidate gets there through arbeitsplan land.", SHARED_TREE));
  }
  return verdicts.filter((verdict) => verdict !== undefined);
}

/** A referee sees its packet and the project, and a candidate sees no rival. */
export function judgeReads(call: Call, scope: RunScope): Verdict | undefined {
  const agent = call.agentId;
  if (!agent) return;
  const { referees, workFolder, folder } = scope;
  const seats = referees?.packets ?? worktreesOf(scope);
  const own = entryOf(scope, "seats", keyOf(scope.phase ?? "", agent))?.by;
  for (const { path, kind } of call.accesses) {
    if (kind !== "read" || !isKnown(path[0])) continue;
    const real = realPath(path);
    const seat = seats.find((each) => within(real, each));
    const isHidden = seat
      ? own !== undefined && seat !== own
      : referees && [folder, workFolder ?? folder].some((each) => within(real, each));
    if (isHidden) {
      return deny(
        `${call.show(path)} shows other agents' work`,
        "Go by the folder that your prompt names.",
        OTHERS_WORK,
      );
    }
  }
}
