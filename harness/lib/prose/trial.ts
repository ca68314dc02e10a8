/** Shows what drafted rules would have stopped, in past sessions and in recent commits. */
import type { TranscriptCalls } from "#kit/engine/host_setup.ts";
import type { HookEntry } from "#kit/engine/verdict.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { HOST_SETUP } from "#kit/hosts/setup.ts";
import { callsIn, sessionsOf } from "#kit/hosts/setup/past_calls.ts";
import { type Project, rootsOf } from "#kit/project/project.ts";
import { excerpt } from "#kit/util/quote.ts";
import { replayer } from "../replay/replay.ts";
import { commitsIn, History, showsInHistory } from "../rules/history.ts";
import { canBeReplayed } from "../rules/match.ts";
import { type Rule, ruleSettings } from "../rules/rules.ts";

const MAX_TARGET_LENGTH = 120;

/** A list is undefined where that source cannot show the rule. */
export interface Trial {
  rule: string;
  calls?: string[];
  commits?: string[];
}

export interface Trials {
  calls: number;
  commits: number;
  rules: Trial[];
  /** What could not be judged. */
  problems: string[];
}

/** `guard` is the hook that applies rules. */
export async function trialsOf(
  rules: Rule[],
  project: Project,
  env: Environment,
  guard: HookEntry,
  commitCount: number,
): Promise<Trials> {
  const trials = new Map(
    rules.map((
      rule,
    ): [string, Trial] => [rule.id, {
      rule: rule.id,
      calls: canBeReplayed(rule) ? [] : undefined,
      commits: showsInHistory(rule) ? [] : undefined,
    }]),
  );
  const reading: TranscriptCalls = { unreadable: 0, problems: [], seen: new Set() };
  const judge = replayer(project, env, [guard], new Map([[ruleSettings.name, { rules }]]));
  let calls = 0;
  for (const file of sessionsOf(rootsOf(project), env).flatMap(HOST_SETUP.transcriptFiles)) {
    for (const past of callsIn(file, "", reading, project.root)) {
      const { objections, failures, target } = await judge(past);
      for (const { rule = "" } of objections) trials.get(rule)?.calls?.push(excerpt(target(), MAX_TARGET_LENGTH));
      reading.problems.push(...failures);
      calls++;
    }
  }
  const top = project.repository?.top;
  // The oldest commit of a shallow clone seems to add every file.
  const commits = top && git(top, ["rev-parse", "-q", "--verify", "HEAD"])
    ? commitsIn(top, `-${commitCount}`, "HEAD").filter(({ parent }) => parent)
    : [];
  const history = top && new History(project, env, rules);
  for (const commit of history ? commits : []) {
    const { id, parent, message } = commit;
    const found = history
      ? [...await history.inMessage(commit), ...await history.inDiff(`commit ${id.slice(0, 8)}`, parent, id, id)]
      : [];
    for (const { rule, action, reason } of found) {
      if (action === "unchecked") reading.problems.push(reason);
      else trials.get(rule)!.commits!.push(`${id.slice(0, 8)} ${excerpt(message.split("\n")[0], MAX_TARGET_LENGTH)}`);
    }
  }
  const unreadable = reading.unreadable ? [`${reading.unreadable} lines of transcripts could not be read`] : [];
  return {
    calls,
    commits: commits.length,
    rules: [...trials.values()],
    problems: [...new Set(reading.problems), ...unreadable],
  };
}
