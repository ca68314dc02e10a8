/**
 * Finds the scripts on disk that a run starts: a shell script that is new or changed, and a package's scripts. What is
 * committed the team has agreed to, while a new script is what an agent writes after a denial.
 */
import { peek, statOf } from "../../fs/files.ts";
import { type Environment, findUp, isInside, isScratch } from "../../fs/real_path.ts";
import { remembered } from "../../git/answers.ts";
import { committedBytes, git } from "../../git/process.ts";
import { findRepository, type Repository } from "../../git/repository.ts";
import { layoutAt } from "../../project/layout.ts";
import { basename, dirname, relative, resolve } from "../../util/path.ts";
import { isKnown, type Run, type RunRecorder } from "../model.ts";
import { scriptCalledBy } from "../programs/package_scripts.ts";

const MAX_SCRIPT_BYTES = 2 ** 16;
const SHELLS = /^(?:ba|z|da|k|a)?sh$/;
const SHELL_HEAD = /^#!.*\b(?:ba|z|da|k)?sh\b/;
/** Package managers write the scripts in these folders. */
const INSTALLED = /\/(?:node_modules|\.?venv|vendor|\.tox|\.git)\//;

export interface Script {
  /** For messages. */
  name: string;
  /** Undefined when it is too large to read. */
  code: string | undefined;
  cwd: string;
  /** `$0`, `$1`... */
  args: string[];
  isCommitted: boolean;
}

function scriptsIn(manifest: string | undefined): Record<string, string> {
  try {
    const all = Object.entries(JSON.parse(manifest?.trim() ?? "{}").scripts ?? {});
    return Object.fromEntries(all.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
  } catch {
    // The package manager refuses such a file too.
    return {};
  }
}

/** Git is asked again only once the file has been touched or HEAD has moved. */
function aboutFile<T>(path: string, { gitDir }: Repository, ask: () => T): T | undefined {
  const files = [path, `${gitDir}/logs/HEAD`, `${gitDir}/reftable/tables.list`];
  return remembered({ name: `committed ${path}`, files, ask: () => ({ value: ask() }) });
}

export class ScriptFiles {
  private readonly open = new Set<string>();
  private hasFailed = false;

  constructor(private readonly root: string, private readonly env: Environment) {}

  get isReading(): boolean {
    return this.open.size > 0;
  }

  /** Calls `read`, unless the script has called itself. After one that is too complex, no more time goes on others. */
  reading(key: string, read: () => boolean): boolean {
    if (this.open.has(key) || this.hasFailed) return !this.hasFailed;
    this.open.add(key);
    this.hasFailed = !read();
    this.open.delete(key);
    return !this.hasFailed;
  }

  startedBy(run: Run, does: RunRecorder): Script[] {
    if (!run.path.includes("/")) return this.ofPackage(run, does);
    return this.changedFile(run, run.path, run.args, SHELLS.test(run.parent?.program ?? ""));
  }

  sourcedBy(run: Run, path: string): Script[] {
    return basename(path).includes(".env") ? [] : this.changedFile(run, path, run.args.slice(1), true);
  }

  private changedFile({ cwd }: Run, typed: string, args: string[], byShell: boolean): Script[] {
    const path = isKnown(cwd + typed) ? resolve(cwd, typed) : undefined;
    if (!path || INSTALLED.test(path) || isInside(path, layoutAt(this.root).code)) return [];
    const isOurs = isInside(path, this.root);
    if ((!isOurs && !isScratch(path, this.env)) || !statOf(path)?.isFile()) return [];
    const code = peek(path, MAX_SCRIPT_BYTES);
    const isShell = code?.startsWith("#!") ? SHELL_HEAD.test(code) : byShell || path.endsWith(".sh");
    if (!isShell) return [];
    const repository = findRepository(dirname(path));
    const isCommitted = repository && aboutFile(path, repository, () => {
      const name = relative(repository.top, path);
      return git(repository.top, ["status", "--porcelain", "--ignored", "--", `:(literal)${name}`]) === "";
    });
    // Without git, a project's new scripts cannot be told from its old ones.
    if (repository ? isCommitted : isOurs) return [];
    return [{ name: typed, code, cwd, args: [typed, ...args], isCommitted: false }];
  }

  private ofPackage(run: Run, does: RunRecorder): Script[] {
    const called = scriptCalledBy(run, does);
    if (!called || !isKnown(called.folder)) return [];
    const textAt = (folder: string): string | undefined =>
      does.written(`${folder}/package.json`) ?? peek(`${folder}/package.json`);
    let text: string | undefined;
    const cwd = findUp(called.folder, (folder) => (text = textAt(folder)) !== undefined);
    const scripts = scriptsIn(text);
    if (!cwd || !Object.hasOwn(scripts, called.name)) return [];
    const path = `${cwd}/package.json`;
    const repository = findRepository(cwd);
    const changedNames = (): string[] => {
      const committed = scriptsIn(committedBytes(cwd, "package.json")?.toString());
      return Object.keys(scripts).filter((name) => scripts[name] !== committed[name]);
    };
    const isAsOnDisk = does.written(path) === undefined;
    const changed = !repository ? [] : isAsOnDisk ? aboutFile(path, repository, changedNames)! : changedNames();
    return [`pre${called.name}`, called.name, `post${called.name}`].filter((name) => Object.hasOwn(scripts, name)).map((
      name,
    ) => {
      const args = name === called.name ? called.args : [];
      const code = scripts[name] + (args.length ? ' "$@"' : "");
      return {
        name: `the package script ${name}`,
        code,
        cwd,
        args: ["sh", ...args],
        isCommitted: !changed.includes(name),
      };
    });
  }
}
