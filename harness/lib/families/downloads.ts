/** Code that is run as it comes from the network. */
import { isKnown, parseOptions, type Run } from "#kit/activity.ts";
import type { Source } from "#kit/shell/model.ts";
import { resolve } from "#kit/util/path.ts";
import type { Family, Use } from "../packs/family.ts";
import { isRun, startersOf, upstream } from "../packs/runs.ts";

const SHELL = /^(?:(?:ba|z|da|k|a|fi)?sh|source|\.|eval)$/;
const LOOPBACK = /^(?:\w+:\/\/)?(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|$)|^file:/;

const downloads = (source: Source): boolean =>
  isRun(source) && /^(?:curl|wget|https?|xh|fetch)$/.test(source.program) &&
  !source.args.some((arg) => LOOPBACK.test(arg));

/** A script that the same command has fetched, with no check of its digest or signature. */
function isFetched(script: string, { run, shell }: Use): boolean {
  const path = isKnown(run.cwd + script) && resolve(run.cwd, script);
  const isChecked = shell.runs.some(({ program }) => /^(?:sha\d*sum|gpgv?|cosign|minisign)$/.test(program));
  return !isChecked &&
    shell.accesses.some(({ kind, path: written, step = 0, writers = [shell.runs[step - 1]] }) =>
      kind === "write" && written === path && step <= shell.runs.indexOf(run) &&
      writers.some((each) => each && downloads(each))
    );
}

/** Whether the download is the code. To `python3 -c` or `node app.js` it is only data. */
function runsDownload(use: Use): boolean {
  const { run } = use;
  const isShell = SHELL.test(run.program);
  const options = parseOptions(run.args, isShell ? "-o -O" : "-c -e -E -p -r -m -W -X -I --eval --print", true);
  const fromWords = (each: Run): boolean => upstream(each.builtFrom).some(downloads);
  const isBuilt = [run, ...startersOf(run)].some(fromWords);
  if (isShell && options.has("-n")) return false;
  const inline = run.program === "eval" || (isShell && options.has("-c"))
    ? options.operands[0]
    : options.value("-c", "-e", "-E", "-p", "-r", "-m", "--eval", "--print");
  if (inline !== undefined) return isBuilt && !isKnown(inline.trim()[0] ?? "");
  const [script = "-"] = isShell && options.has("-s") ? [] : options.operands.filter((word) => word !== "run");
  if (script === "-" || script === "/dev/stdin") {
    return !isKnown(run.stdin?.trim()[0] ?? "") && upstream(run.fedBy).some(downloads);
  }
  return script.startsWith("/dev/fd/") ? isBuilt : isFetched(script, use);
}

export const DOWNLOADS: Family = [{
  rule: "run-download",
  programs: "sh bash zsh dash ksh ash fish source . eval python node deno bun perl ruby php pwsh",
  find: runsDownload,
  what: "would run code from the network that nobody has read",
  instead: "Save it to a file and read it first, or use a package manager.",
}];
