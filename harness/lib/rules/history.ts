/** Applies rules to commits, for work that no hook has seen. */
import { Call } from "#kit/engine/call.ts";
import { snapshotOf, treeOf } from "#kit/evidence/snapshots.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { DEFAULT_HOST } from "#kit/hosts/hosts.ts";
import type { Project } from "#kit/project/project.ts";
import { Refusal } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { printable } from "#kit/util/quote.ts";
import type { ChangeSet } from "../changes/file_change.ts";
import { treeChanges } from "../changes/tree_changes.ts";
import { recheck } from "./diffs.ts";
import { isFinding, type Outcome, sentenceOf } from "./findings.ts";
import { onChanges } from "./obligations.ts";
import { TooSlow } from "./regexes.ts";
import { isAboutCalls, isAboutFiles, isRechecked, list, type Rule, textKindsOf } from "./rules.ts";
import { textFault } from "./text_conditions.ts";
import { commitTexts, type TextsByKind } from "./texts.ts";

export const MAX_COMMITS = 5000;
/** Keys about the machine or the call, of which a commit keeps nothing. */
const OF_THE_CALL = /^(?:unless_)?(?:env|folder|branch)$/;

export interface Breach {
  rule: string;
  /** `unchecked`: the rule could not be applied. */
  action: Rule["action"] | "unchecked";
  /** Its rule denies. What a human may approve does not fail a check, as the review is where one does. */
  fails: boolean;
  /** Undefined for what is about a whole range. */
  commit?: string;
  reason: string;
}

export interface Commit {
  id: string;
  parent?: string;
  message: string;
}

/** Whether the commits, with the `given` texts of their pull request, can show that the rule was broken. */
export function showsInHistory(rule: Rule, given: TextsByKind = {}): boolean {
  if (isAboutCalls(rule) || Object.keys(rule).some((key) => OF_THE_CALL.test(key))) return false;
  // Commits are neither shipped nor deployed by being proposed.
  if (rule.before && list(rule.before).every((moment) => moment === "ship" || moment === "deploy")) return false;
  if (rule.needs) return !!rule.needs.changed;
  if (isAboutFiles(rule)) return isRechecked(rule) || (!rule.path && !rule.text && !!(rule.changed ?? rule.before));
  return textKindsOf(rule).some((kind) => kind.startsWith("commit") || given[kind] !== undefined);
}

/** Without merges, whose messages git writes. `revisions` are arguments of `git log`. */
export function commitsIn(top: string, ...revisions: string[]): Commit[] {
  const log = git(top, ["log", "-z", "--no-merges", "--no-show-signature", "--format=%H %P%n%B", ...revisions, "--"]);
  if (log === undefined) throw new Refusal(`git cannot list the commits of ${printable(revisions.at(-1)!)}`);
  return log.split("\0").filter(Boolean).map((entry) => {
    const [, id, parent, message] = /^(\w+) (\w*)\n([^]*)/.exec(entry)!;
    return { id, parent: parent || undefined, message };
  });
}

export class History {
  private readonly call: Call;
  private readonly top: string;
  private readonly rules: Rule[];

  constructor(private readonly project: Project, env: Environment, rules: Rule[]) {
    if (!project.repository) throw new Refusal(`${project.root} is not in a git repository`);
    this.top = project.repository.top;
    this.rules = rules.filter((rule) => showsInHistory(rule, { pr_title: "", pr_body: "", branch: "" }));
    this.call = new Call(
      DEFAULT_HOST,
      { ...DEFAULT_HOST.request("Stop"), cwd: project.root, session: "no session" },
      env,
      project,
    );
  }

  private async breaches(
    rules: Rule[],
    judge: (rule: Rule) => Outcome | Promise<Outcome>,
    commit?: string,
  ): Promise<Breach[]> {
    const found: Breach[] = [];
    for (const rule of rules) {
      let outcome: Outcome;
      try {
        outcome = await judge(rule);
      } catch (error) {
        if (!(error instanceof TooSlow)) throw error;
        outcome = { what: "It", why: error.message, isUnchecked: true };
      }
      if (!isFinding(outcome)) continue;
      const reason = `${sentenceOf(rule, outcome)}. ${printable(rule.message)}`;
      const action = outcome.isUnchecked ? "unchecked" : rule.action;
      found.push({ rule: rule.id, action, fails: rule.action === "deny", commit, reason });
    }
    return found;
  }

  inTexts(what: string, texts: TextsByKind, commit?: string): Promise<Breach[]> {
    return this.breaches(this.rules.filter((rule) => !isAboutFiles(rule) && !rule.needs), (rule) => {
      const fault = textFault(rule, texts, this.project.root);
      return fault ? { what, ...fault } : { missed: "" };
    }, commit);
  }

  /** A message that waits to be squashed is not one that stays. */
  inMessage({ id, message }: Commit): Promise<Breach[]> {
    return this.inTexts(
      `Commit ${id.slice(0, 8)}`,
      /^(?:fixup|squash|amend)! /.test(message) ? {} : commitTexts(message),
      id,
    );
  }

  inDiff(whose: string, from: string | undefined, to: string, commit?: string): Promise<Breach[]> {
    const { top, call, project: { root } } = this;
    const changes = once((): ChangeSet => {
      const target = once(() => snapshotOf(top, { tree: treeOf(top, to) }));
      return { top, root, files: treeChanges(top, treeOf(top, from), treeOf(top, to)), target, workTree: target };
    });
    const what = whose[0].toUpperCase() + whose.slice(1);
    return this.breaches(
      this.rules.filter((rule) => isAboutFiles(rule) || rule.needs),
      (rule) =>
        isRechecked(rule) ? recheck(rule, changes(), call, whose) : onChanges(
          { ...rule, needs: rule.needs && { changed: rule.needs.changed } },
          call,
          changes(),
          { what },
          undefined,
          true,
        ),
      commit,
    );
  }

  /** Each commit's message, and all that `head` adds to `base` as one change. */
  async inRange(base: string, head: string, texts: TextsByKind = {}): Promise<Breach[]> {
    if (this.rules.length === 0) return [];
    const fork = git(this.top, ["merge-base", "--end-of-options", base, head])?.trim();
    if (!fork) {
      throw new Refusal(
        printable(
          `git finds no commit that ${base} and ${head} share. Check the name, and fetch the whole history in a shallow clone.`,
        ),
      );
    }
    const commits = commitsIn(this.top, `-${MAX_COMMITS + 1}`, "--end-of-options", `${base}..${head}`);
    if (commits.length > MAX_COMMITS) throw new Refusal(`the range has over ${MAX_COMMITS} commits`);
    const found = await this.inTexts("This branch", texts);
    for (const commit of commits.reverse()) found.push(...await this.inMessage(commit));
    return [...found, ...await this.inDiff("this branch", fork, head)];
  }
}
