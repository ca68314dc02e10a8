/** What git does to files, and the commands that it runs in turn. */
import { isFolder } from "../../fs/files.ts";
import { currentBranch, findRepository } from "../../git/repository.ts";
import { hasWildcard, matcher } from "../../globs/shell_patterns.ts";
import { isKnown, type Picker, type Program, type ProgramTable, type RunRecorder, UNKNOWN } from "../model.ts";
import { parseOptions } from "../options.ts";
import { applyDiff, fileText } from "./editors.ts";
import { move } from "./files.ts";
import { type GitCall, gitCallOf, restoredPaths } from "./git_call.ts";
import { grep } from "./text.ts";

const READS =
  "status diff log show blame grep ls-files ls-tree ls-remote cat-file rev-parse rev-list describe shortlog help " +
  "version merge-base show-ref for-each-ref check-ignore name-rev diff-tree diff-index range-diff cherry count-objects";
const CHANGES =
  "add am apply archive bisect branch checkout checkout-index cherry-pick clean clone commit config fetch filter-branch " +
  "gc init merge mv notes prune pull push read-tree rebase reflog remote reset restore revert rm sparse-checkout stash " +
  "submodule switch symbolic-ref tag update-index update-ref worktree";

const among = (names: string, verb: string): boolean => ` ${names} `.includes(` ${verb} `);

/** The paths, or placeholders, that the pathspecs select. Git matches wildcards itself, and they cross folders. */
function selected(pathspecs: string[], call: GitCall, does: RunRecorder, always = false): string[] {
  const negative = /^:(?:[!^]|\(exclude\))/;
  const under = (spec: string): Picker => {
    const matches = matcher(spec.replace(/^\.(?:\/|$)|\/$/g, "").replaceAll("**/", "*") || "*");
    return (relative) => relative.split("/").some((_, index, names) => matches(names.slice(0, index + 1).join("/")));
  };
  const excluded = pathspecs.filter((spec) => negative.test(spec)).map((spec) => under(spec.replace(negative, "")));
  const positive = pathspecs.filter((spec) => !negative.test(spec));
  return (positive.length || !(always || excluded.length) ? positive : ["."]).map((typed) => {
    if (!isKnown(typed)) return isKnown(typed[0]) && typed[0] !== "/" ? `${call.cwd}/${typed}` : typed;
    const top = /^:(?:\/|\(top\))/.exec(typed);
    const folder = top ? findRepository(does.resolve(call.cwd))?.top ?? call.cwd : call.cwd;
    const spec = typed.slice(top?.[0].length ?? 0);
    if (spec[0] === "/") return spec;
    if (!always && !excluded.length && !hasWildcard(spec)) return `${folder}/${spec}`;
    const included = under(spec);
    return does.select(
      folder,
      (name, isFolder) =>
        !isFolder && !/^(?:\.git|state)\//.test(name) && included(name, false) &&
        !excluded.some((test) => test(name, false)),
    );
  });
}

/** Git hands the settings of its command line on to an alias. */
function passedOn({ config }: GitCall): Record<string, string> {
  return Object.fromEntries(
    [...config].filter(([key]) => !key.startsWith("alias.")).flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]),
  );
}

/** The output of the few git queries that a command may go on to use as a path or a ref. */
function answer(call: GitCall, does: RunRecorder): string | undefined {
  const asked = `${call.verb} ${call.args.join(" ")}`;
  const repository = among("rev-parse branch", call.verb) && isKnown(call.cwd) ? findRepository(call.cwd) : undefined;
  if (asked === "rev-parse --show-toplevel") return repository?.top;
  if (call.verb === "rev-parse" && among("--git-dir --git-common-dir --absolute-git-dir", call.args.join())) {
    return repository?.commonDir;
  }
  if (asked === "branch --show-current" || asked === "rev-parse --abbrev-ref HEAD") {
    return repository && currentBranch(repository);
  }
  if (call.verb === "diff" && call.has("--name-only")) return `${call.cwd}/${UNKNOWN}\n`;
  if (call.verb === "grep" && call.has("-l", "--name-only", "--files-with-matches")) {
    const [patterns, pathspecs] = call.has("-e")
      ? [call.values("-e"), call.operands]
      : [call.operands.slice(0, 1), call.operands.slice(1)];
    const flags = call.given.map(([name]) => name).filter((name) =>
      /^-[iwEFP]$|^--(?:ignore-case|fixed-strings|\w+-regexp)$/.test(name)
    );
    const args = [
      "-l",
      ...flags,
      ...patterns.flatMap((each) => ["-e", each]),
      ...selected(pathspecs, call, does, true),
    ];
    return grep({ ...call.run, program: "grep", args }, does) ?? undefined;
  }
  if (call.verb === "ls-files" && !call.has("-m", "--modified", "-o", "--others", "-d", "--deleted", "-i")) {
    return `${selected(call.operands, call, does, true).join("\n")}\n`;
  }
}

function reportFiles(call: GitCall, does: RunRecorder): void {
  const { verb, operands, cwd } = call;
  const at = (path: string): string => path[0] === "/" || !isKnown(path[0] ?? "") ? path : `${cwd}/${path}`;
  // `--ours` and `--theirs` are meant for the files in conflict, and we cannot tell which those are.
  const extent = call.has("--ours", "--theirs") ? { blind: true } : { tree: true };
  for (const path of selected(restoredPaths(call).paths, call, does)) does.write(path, extent);
  if (verb === "rm" && !call.has("--cached")) {
    for (const path of selected(operands, call, does)) does.remove(path, { tree: call.has("-r") });
  } else if (verb === "mv") move({ ...call, operands: operands.map(at), has: () => false }, does);
  else if (verb === "stash" && (operands[0] === "push" || call.dashes === 0)) {
    for (const path of selected(operands.slice(call.dashes === 0 ? 0 : 1), call, does)) {
      does.write(path, { tree: true });
    }
  } else if (verb === "checkout-index") operands.forEach((path) => does.write(at(path)));
  else if (verb === "merge-file" && !call.has("-p", "--stdout")) does.write(at(operands[0] ?? ""));
  else if (verb === "clone" && operands.length > 1 && !isFolder(does.resolve(at(operands[1])))) {
    does.write(at(operands[1]));
  } else if ((verb === "apply" && !call.has("--check", "--stat", "--numstat", "--cached")) || verb === "am") {
    const diffs = operands.length
      ? operands.map((path) => path === "-" ? call.run.stdin : fileText(at(path), does))
      : [call.run.stdin];
    for (const diff of diffs) applyDiff(diff, Number(call.value("-p") ?? 1), cwd, does);
  } else if (verb === "config" && operands.length > 1 && !call.has("--get", "--get-all")) {
    for (const path of call.values("-f", "--file")) does.write(at(path));
  } else if (
    (among("show cat-file diff blame", verb) || (verb === "log" && call.has("-p", "--patch"))) &&
    !call.has("--stat", "--name-only", "--name-status", "--quiet", "-e")
  ) {
    for (const operand of operands) does.read(at(operand.replace(/^[^:]*:/, "")));
  }
  for (const path of call.values("--output", ...verb === "archive" ? ["-o"] : [])) does.write(at(path));
}

function reportCommands(call: GitCall, does: RunRecorder): void {
  const { verb, args, cwd } = call;
  if (verb === "submodule" && args.includes("foreach")) {
    const { operands } = parseOptions(args.slice(args.indexOf("foreach") + 1), "", true);
    if (operands.length > 1) does.run(operands, { cwd: `${cwd}/${UNKNOWN}` });
    else does.script(operands[0] ?? "", { cwd: `${cwd}/${UNKNOWN}` });
  } else if (verb === "bisect" && args[0] === "run") does.run(args.slice(1), { cwd });
  else if (verb === "rebase") call.values("-x", "--exec").forEach((code) => does.script(code, { cwd }));
}

const git: Program = (run, does) => {
  const call = gitCallOf(run, does.env);
  if (!call || call.dryRun || call.verb === "") return;
  // Rules that name an option match on the run.
  run.args = [...run.args.slice(0, run.args.length - call.args.length), ...call.args];
  if (among(CHANGES, call.verb)) run.effect = "other";
  else if (!among(READS, call.verb)) {
    const alias = call.settings(`alias.${call.verb}`).at(-1);
    const args = ["git", ...call.args];
    // Git refuses an alias that calls itself; the mark keeps us from following one for ever.
    const mark = `RIEGEL_ALIAS_${call.verb}`;
    if (alias === undefined || mark in run.env) does.opaque();
    else {return does.script(`${alias[0] === "!" ? alias.slice(1) : `git ${alias}`} "$@"`, {
        cwd: call.cwd,
        args,
        env: { ...passedOn(call), [mark]: "" },
      });}
  }
  const lists = among("branch tag remote", call.verb) && call.operands.length === 0 &&
    !call.has("-d", "-D", "-m", "-M");
  if (lists || (among("stash worktree reflog", call.verb) && among("list show", call.operands[0]))) run.effect = "none";
  reportFiles(call, does);
  reportCommands(call, does);
  return answer(call, does);
};

export const GIT: ProgramTable = { git };
