/**
 * Puts the stage gate into git's pre-push hook, beside whatever is there, and takes it out again.
 *
 * ```ts
 * const { edits, warnings } = prePushPlan(project, true);
 * applyHookEdits(edits);
 * ```
 */
import { Buffer } from "node:buffer";
import { chmodSync, mkdirSync, renameSync, rmdirSync, symlinkSync } from "node:fs";
import { entriesOf, isFolder, peek, readBytes, removeFile, replaceFile, statOf } from "../fs/files.ts";
import { isInside, realPath } from "../fs/real_path.ts";
import { git } from "../git/process.ts";
import { mainCheckout, type Repository } from "../git/repository.ts";
import { LAYOUT } from "../project/layout.ts";
import type { Project } from "../project/project.ts";
import { basename, dirname, isAbsolute, join, relative, resolve } from "../util/path.ts";
import { shellLine } from "../util/quote.ts";

/** Without `text`, `from` or `link`, the path is removed. */
export interface HookEdit {
  path: string;
  text?: string;
  mode?: number;
  from?: string;
  link?: string;
}

const EXECUTABLE = 0o755;
const BLOCK = /^# Riegel: start (\[.*\])\r?\n[^]*?^# Riegel: end\r?\n/m;
const OWN = "#!/bin/sh\n# Riegel made this file.\n";
const KEPT = "pre-push.before-riegel";
/** A hook that serves several events tells them apart by the name that it is called by. */
const ALIAS = "before-riegel/pre-push";
const READS_ITS_NAME = /basename[^\n]*(?:\$\{?0|argv|PROGRAM_NAME|__file__)|\$\{0##|argv\[0\]\)\.(?:name|stem)/i;
const IS_SHELL = /^(?:#![^\n]*\b(?:ba|da|k|z)?sh\b|(?!#!)[^\0]*$)/;
/** Husky 8 runs its file a second time from this line, so the gate goes after it. */
const PREAMBLE = /^(?:.*\r?\n)*?\. .*husky\.sh"?\r?\n|^#!.*\r?\n/;

const callsKept = (name: string): string =>
  `kept="$(dirname -- "$0")/${name}"\nif [ -x "$kept" ]; then "$kept" "$@" || exit; fi\n`;

/** Git starts the hook at the top of the work tree that pushes; `roots` are the installs below it. */
function block(roots: string[]): string {
  return `# Riegel: start ${JSON.stringify(roots)}
riegel_refs=$(cat)
for riegel_root in ${shellLine(roots)}; do
  (
    for name in $(env | sed -n 's/^\\(HARNESS_[A-Za-z0-9_]*\\)=.*/\\1/p'); do unset "$name"; done
    [ -d "./$riegel_root/${LAYOUT.hooks}" ] || exit 0
    cd "./$riegel_root" || exit
    if [ "\${RIEGEL_DISABLE-}" = 1 ]; then
      sh ${LAYOUT.hooks}/trace.sh "$PWD" gate_env_override 'RIEGEL_DISABLE=1 git push' >/dev/null 2>&1 || :
      exit 0
    fi
    if ! command -v node >/dev/null; then
      echo "Riegel's stage gate needs Node 20.6 or later on PATH. RIEGEL_DISABLE=1 pushes without it." >&2
      exit 1
    fi
    { [ -z "$riegel_refs" ] || printf '%s\\n' "$riegel_refs"; } | sh ${LAYOUT.launcher} gate --pre-push "$@"
  ) || exit
done
# What follows reads the refs again.
if [ -z "$riegel_refs" ]; then exec </dev/null; else exec <<RIEGEL_REFS; fi
$riegel_refs
RIEGEL_REFS
# Riegel: end
`;
}

/** One character a byte, so that a hook in any encoding stays as it is. */
const bytesOf = (text: string): string => Buffer.from(text).toString("latin1");

function rootsIn(text: string): string[] {
  try {
    return JSON.parse(Buffer.from(BLOCK.exec(text)?.[1] ?? "[]", "latin1").toString()).map(String);
  } catch {
    return [];
  }
}

function withGate(text: string, root: string, wanted: boolean): string {
  const roots = [...rootsIn(text).filter((each) => each !== root), ...wanted ? [root] : []].sort();
  const lines = roots.length ? bytesOf(block(roots)) : "";
  if (BLOCK.test(text)) return text.replace(BLOCK, () => lines);
  const at = text.startsWith(OWN) ? OWN.length : text.match(PREAMBLE)?.[0].length ?? 0;
  return text.slice(0, at) + lines + text.slice(at);
}

/** A shell script takes the gate's lines in. Anything else is set aside, and called by a script of ours. */
function adding(path: string, root: string, runBySh: boolean, warnings: string[]): HookEdit[] {
  const stat = statOf(path, false);
  const own = (rest = ""): HookEdit => ({ path, text: withGate(OWN + rest, root, true), mode: EXECUTABLE });
  const kept = join(dirname(path), KEPT);
  const text = stat?.isFile() ? readBytes(path)!.toString("latin1") : "";
  const runs = runBySh || ((stat?.mode ?? 0) & 0o100) !== 0;
  if (stat?.isFile() && (BLOCK.test(text) || (runs && (runBySh || IS_SHELL.test(text))))) {
    const next = withGate(text, root, true);
    return next === text && runs ? [] : [{ path, text: next, mode: runs ? stat.mode : EXECUTABLE }];
  }
  const tail = READS_ITS_NAME.test(peek(stat ? path : kept) ?? "") ? ALIAS : KEPT;
  if (!stat) return [own(statOf(kept, false) ? callsKept(tail) : "")];
  if (statOf(kept, false)) {
    warnings.push(
      `${path} and ${kept} both exist; remove the one that is out of date, then run ${LAYOUT.launcher} repair.`,
    );
    return [];
  }
  const alias = tail === ALIAS ? [{ path: join(dirname(path), ALIAS), link: `../${KEPT}` }] : [];
  return [{ path: kept, from: path }, ...alias, own(callsKept(tail))];
}

function removing(path: string, root: string): HookEdit[] {
  const stat = statOf(path, false);
  const text = stat?.isFile() ? readBytes(path)!.toString("latin1") : "";
  if (!rootsIn(text).includes(root)) return [];
  const next = withGate(text, root, false);
  const [kept, alias] = [KEPT, ALIAS].map((name) => join(dirname(path), name));
  if (![OWN, OWN + callsKept(KEPT), OWN + callsKept(ALIAS)].includes(next)) {
    return [{ path, text: next, mode: stat!.mode }];
  }
  if (next === OWN || !statOf(kept, false)) return [{ path }];
  return [{ path, from: kept }, ...statOf(alias, false) ? [{ path: alias }] : []];
}

/** The folder in which git looks for this work tree's hooks, and whether other repositories use it too. */
function hookFolder(repository: Repository): { folder: string; shared: boolean } {
  const { top, commonDir } = repository;
  const setting = git(top, ["config", "--show-scope", "--type=path", "--get", "core.hooksPath"]);
  const [scope, value = join(commonDir, "hooks")] = setting?.replace(/\n$/, "").split("\t") ?? [];
  const folder = resolve(top, value);
  const homes = [top, commonDir, mainCheckout(repository) ?? top].map((each) => realPath(each));
  const global = (scope === "global" || scope === "system") && isAbsolute(value);
  return { folder, shared: global || !homes.some((home) => isInside(realPath(folder), home)) };
}

/** It only reads. With `wanted` false, the edits take this install's gate out. */
export function prePushPlan(project: Project, wanted: boolean): { edits: HookEdit[]; warnings: string[] } {
  const { repository } = project;
  const warnings: string[] = [];
  if (!repository) return { edits: [], warnings };
  const root = relative(repository.top, project.root) || ".";
  const { folder, shared } = hookFolder(repository);
  // Husky 9 rewrites `.husky/_` at every `npm install`, and runs the tracked files above it with sh.
  const isHusky9 = basename(folder) === "_";
  const husky = join(isHusky9 ? dirname(folder) : join(repository.top, ".husky"), "pre-push");
  const hook = isHusky9 ? husky : join(folder, "pre-push");
  if (!wanted) {
    const hooks = [join(repository.commonDir, "hooks/pre-push"), husky, ...shared ? [] : [hook]];
    const paths = new Set(hooks.flatMap((path) => [path, `${path}.legacy`]));
    return { edits: [...paths].flatMap((path) => removing(path, root)), warnings };
  }
  if (shared) {
    const cause = `git takes its hooks from ${realPath(folder)}, which is not this repository's own`;
    return { edits: [], warnings: [`${cause}, so the stage gate is not in the pre-push hook.`] };
  }
  // pre-commit rewrites its hook too, and runs this neighbour first, with the same arguments and input.
  const target = peek(hook)?.includes("File generated by pre-commit") ? `${hook}.legacy` : hook;
  const edits = adding(target, root, isHusky9, warnings);
  // Husky takes over at the next `npm install`.
  const awaitsHusky = folder === join(repository.commonDir, "hooks") && isFolder(dirname(husky));
  if (awaitsHusky) edits.push(...adding(husky, root, true, warnings));
  if (isHusky9 && !isFolder(folder)) warnings.push("husky is not set up in this work tree, so git runs no hook here.");
  return { edits, warnings };
}

export function applyHookEdits(edits: HookEdit[]): void {
  for (const { path, text, mode, from, link } of edits) {
    if (from !== undefined) renameSync(from, path);
    else if (text !== undefined) {
      replaceFile(path, Buffer.from(text, "latin1"), mode);
      chmodSync(path, mode!);
    } else {
      removeFile(path);
      if (link !== undefined) {
        mkdirSync(dirname(path), { recursive: true });
        symlinkSync(link, path);
      } else if (path.endsWith(ALIAS) && entriesOf(dirname(path)).length === 0) rmdirSync(dirname(path));
    }
  }
}
