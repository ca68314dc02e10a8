/**
 * Refuses a push whose commits hold a live-looking token or private key, those that the same command makes included.
 * What lies past a limit of the scan is put to the user; a push from a repository that cannot be known gets a warning.
 */
import { isKnown } from "#kit/activity.ts";
import { type GitCall, gitCalls, repositoryOf } from "#kit/git.ts";
import { refsBelow } from "#kit/git/repository.ts";
import { ask, type Call, compliance, deny, runIfMain, type Verdict, warn } from "#kit/hook.ts";
import { resolve } from "#kit/util/path.ts";
import { PUSH_SECRET, PUSH_UNSCANNED } from "../../lib/gate/push_rules.ts";

const ALONE = "Then push in a command of its own.";

async function judgePush(push: GitCall, calls: GitCall[], call: Call): Promise<Verdict[]> {
  const repository = repositoryOf(push);
  const isNew = calls.slice(0, calls.indexOf(push))
    .some(({ verb, cwd, operands }) => verb === "init" && resolve(cwd, operands[0] ?? ".") === push.cwd);
  if (!repository || (isNew && repository.top !== push.cwd)) {
    const what = "This push is not checked for secrets, as its repository cannot be known or does not exist yet";
    return [warn(what, "Push in a command of its own, from a folder that is spelled out.", PUSH_UNSCANNED)];
  }
  const { pushContent } = await import("../../lib/push/content.ts");
  const { describeSecrets, secretsInCommits } = await import("../../lib/push/secret_scan.ts");
  const { remote, tips, pending, guessed } = pushContent(push, calls, repository, call.changes);
  const found = secretsInCommits(repository.top, tips, ["--remotes"], pending);
  if (found.some(({ unchecked }) => !unchecked)) {
    if (!guessed) return [deny(describeSecrets(found), ALONE, PUSH_SECRET)];
    return [
      ask(
        `The ref that is pushed cannot be known, so every branch was read. ${describeSecrets(found)}`,
        ALONE,
        PUSH_SECRET,
      ),
    ];
  }
  if (found.length) return [ask(describeSecrets(found), "", PUSH_UNSCANNED)];
  const elsewhere = refsBelow(repository, "refs/remotes/").some((ref) => !ref.startsWith(`refs/remotes/${remote}/`));
  if (!elsewhere || !isKnown(remote)) return [];
  // What another remote has may be a fork's public upstream, or a private backup. Only the user knows which.
  const passedOn = secretsInCommits(repository.top, tips, [`--remotes=${remote}`]).filter((each) => !each.unchecked);
  return passedOn.length
    ? [ask(`Another remote has these commits already. ${describeSecrets(passedOn)}`, ALONE, PUSH_SECRET)]
    : [];
}

export const hook = compliance({
  purpose: "Refuses a push whose unpushed commits hold a live token or private key.",
  needsPast: "the commits that were unpushed then",
  rules: [PUSH_SECRET, PUSH_UNSCANNED],
  on: { PreToolUse: ["shell"] },
  judge(call) {
    const calls = gitCalls(call.shell);
    const pushes = calls.filter(({ verb }) => verb === "push");
    if (pushes.length === 0) return;
    return Promise.all(pushes.map((push) => judgePush(push, calls, call))).then((verdicts) => verdicts.flat());
  },
});

runIfMain(import.meta, hook);
