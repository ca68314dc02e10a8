/** A rule's `needs`: what must have happened first, by the ledger of evidence. */
import type { Run } from "#kit/activity.ts";
import { HOW_TO_RUN, type Inputs, lackOfRun, lineFor } from "#kit/evidence/ask_runs.ts";
import { factsOf } from "#kit/evidence/ledger.ts";
import { takeSnapshot } from "#kit/evidence/snapshots.ts";
import { exists } from "#kit/fs/files.ts";
import { findUp, isInside } from "#kit/fs/real_path.ts";
import type { Call } from "#kit/hook.ts";
import { once } from "#kit/util/lazy.ts";
import { basename, dirname, join, relative, resolve } from "#kit/util/path.ts";
import { rootIn, workTreeAround } from "../changes/bases.ts";
import type { ChangeSet } from "../changes/file_change.ts";
import { isContent } from "./diffs.ts";
import type { Finding } from "./findings.ts";
import { fingerprintOf, isNamed } from "./observing.ts";
import { placesOf } from "./places.ts";
import { list, type Rule } from "./rules.ts";

export interface Occasion {
  /** The files that have set the rule off. */
  paths: string[];
  changes?: ChangeSet;
  /** The run of this call that waits. */
  at?: Run;
}

type Lack = Pick<Finding, "why" | "todo" | "isUnchecked">;

const MAX_FILES_EXPANDED = 500;

/** `{dir}` and `{name}` are those of the file that set the rule off; `{nearest}` is the nearest folder above it with the rest. */
function expanded(pattern: string, root: string, paths: string[]): string[] {
  if (!/\{(?:dir|name|nearest)\}/.test(pattern)) return [pattern.trim()];
  const forFile = (path: string): string[] => {
    const rest = pattern.replace("{nearest}/", "");
    const nearest = findUp(dirname(path), (folder) => isInside(folder, root) && exists(join(folder, rest)));
    if (pattern.includes("{nearest}") && !nearest) return [];
    const parts: Record<string, string> = {
      dir: relative(root, dirname(path)) || ".",
      name: basename(path).replace(/(?<=.)\.[^.]*$/, ""),
      nearest: relative(root, nearest ?? root) || ".",
    };
    return [pattern.trim().replace(/\{(dir|name|nearest)\}/g, (_, key) => parts[key]).replace(/^\.\//, "")];
  };
  return [...new Set(paths.slice(0, MAX_FILES_EXPANDED).flatMap(forFile))];
}

/** The content that a command must have seen. Without any, a run earlier in the session will do. */
function inputsOf(rule: Rule, call: Call, root: string, { changes, paths }: Occasion): Inputs | undefined {
  const places = placesOf(call);
  const on = rule.needs!.on ?? rule.changed ?? (rule.before ? "." : []);
  const top = changes?.top ?? workTreeAround(call.project, root);
  if (list(on).length === 0 || !top) return undefined;
  const workTree = changes?.workTree ?? once(() => takeSnapshot(top));
  const includes = (name: string): boolean =>
    isContent(join(top, name), root) && places.include(on, join(top, name)) &&
    (!!rule.needs!.on || !places.include(rule.unless_path, join(top, name)));
  const changed = (changes?.files.map(({ path }) => path) ?? paths).map((path) => relative(top, path));
  return { top, changed, includes, workTree, target: changes?.target ?? workTree };
}

function runLacks(rule: Rule, call: Call, root: string, occasion: Occasion): Lack[] {
  const { ran, failed, folder } = rule.needs!;
  const wanted = [
    ...list(ran).map((each) => ({ commands: list(each), mustFail: false })),
    ...list(failed).map((each) => ({ commands: [each], mustFail: true })),
  ];
  if (wanted.length === 0) return [];
  const inputs = inputsOf(rule, call, root, occasion);
  const top = workTreeAround(call.project, root) ?? root;
  const folders = folder ? expanded(folder, root, occasion.paths).map((name) => resolve(root, name)) : [undefined];
  return wanted.flatMap((need) =>
    folders.flatMap((place): Lack[] => {
      const why = lackOfRun(call, { ...need, folder: place && relative(top, place) }, { inputs, at: occasion.at });
      const where = place
        ? ` in ${call.show(place)}`
        : root === rootIn(call.project, call.project.repository?.top ?? root)
        ? ""
        : ` in ${root}`;
      const how = need.mustFail ? "by itself, and see it fail" : HOW_TO_RUN;
      const line = `\`${lineFor(call, need.commands[0])}\`${where}`;
      const hasFailed = !need.mustFail && /` failed(?: on this content)?$/.test(why ?? "");
      return why ? [{ why, todo: hasFailed ? `Mend what fails, and run ${line} again.` : `Run ${line} ${how}.` }] : [];
    })
  );
}

function changeLacks(rule: Rule, call: Call, root: string, { changes, paths }: Occasion): Lack[] {
  const patterns = list(rule.needs!.changed);
  const changed = [
    ...changes?.files.filter(({ status }) => status !== "deleted").map(({ path }) => path) ?? [],
    ...changes?.earlier ?? [],
  ];
  const isRelative = patterns.some((pattern) => expanded(pattern, root, []).length === 0);
  const sets = patterns.length === 0
    ? []
    : (isRelative ? paths.slice(0, MAX_FILES_EXPANDED).map((path) => [path]) : [[]])
      .map((own) => patterns.flatMap((pattern) => expanded(pattern, root, own)));
  return sets.filter((set) => set.length && !changed.some((path) => placesOf(call).include(set, path)))
    .map((set) => ({ why: `nothing in ${set.join(" or ")} changes with it` }));
}

function factLacks(rule: Rule, call: Call, root: string, { paths }: Occasion): Lack[] {
  const needs = rule.needs!;
  const all = once(() => factsOf(call.project, call.session));
  // A subagent has not seen what its parent has. At a stop, whoever did the work may have read it.
  const own = (kind: string) =>
    all().filter(({ fact, agent }) => fact === kind && (agent === call.agentId || call.event === "Stop"));
  const files = (patterns: string | string[] | undefined): string[] =>
    list(patterns).flatMap((pattern) => expanded(pattern, root, paths));
  const unread = (name: string): Lack[] => {
    const path = resolve(root, name);
    if (!exists(path)) {
      return paths.includes(path) ? [] : [{ why: `${name}, which is to be read first, is missing`, isUnchecked: true }];
    }
    const [reads, content] = [
      own("read").filter((fact) => fact.name === placesOf(call).nameOf(path)),
      fingerprintOf(path),
    ];
    if (reads.some(({ value }) => value === content)) return [];
    return [{
      why: `${name} has ${reads.length ? "changed since it was" : "not been"} read`,
      todo: `Read ${call.show(path)} first, in a call of its own.`,
    }];
  };
  return [
    ...files(needs.read).flatMap(unread),
    ...files(needs.exists).filter((name) => !exists(inGitFolder(call, root, name))).map((name) => ({
      why: `${name} does not exist`,
    })),
    ...list(needs.skill).filter((name) => !own("skill").some((fact) => isNamed(name, fact.name)))
      .map((name) => ({ why: `the skill ${name} has not been loaded`, todo: `Load the skill ${name} first.` })),
    ...list(needs.agent).filter((name) => !all().some((fact) => fact.fact === "agent" && isNamed(name, fact.name)))
      .map((name) => ({
        why: `the agent ${name} has not answered`,
        todo: `Run the agent ${name}, and wait for its answer.`,
      })),
  ];
}

/** In a linked work tree, `.git` is only a pointer. */
function inGitFolder({ project: { repository } }: Call, root: string, name: string): string {
  return repository && name.startsWith(".git/")
    ? join(repository.commonDir, name.slice(".git/".length))
    : resolve(root, name);
}

/** All that is still due, as one; undefined when nothing is. */
export function lackOf(rule: Rule, call: Call, occasion: Occasion): Lack | undefined {
  const root = occasion.changes?.root ?? placesOf(call).rootOf(occasion.paths[0] ?? occasion.at?.cwd ?? call.cwd) ??
    call.project.root;
  const all = [runLacks, changeLacks, factLacks].flatMap((lacks) => lacks(rule, call, root, occasion));
  const due = all.filter(({ isUnchecked }) => !isUnchecked);
  if (due.length === 0) return all[0];
  const distinct = (texts: (string | undefined)[]): string[] =>
    [...new Set(texts.flatMap((text) => text ?? []))].slice(0, 5);
  const todos = distinct(due.map(({ todo }) => todo));
  // How to run a command is said once.
  const brief = todos.map((todo, at) =>
    todos.slice(at + 1).some((later) => later.includes(HOW_TO_RUN)) ? todo.replace(` ${HOW_TO_RUN}`, "") : todo
  );
  return { why: distinct(due.map(({ why }) => why)).join(", and "), todo: brief.join(" ") };
}
