/** Finds the declarations that apply in a folder. */
import { exists } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import type { Call } from "#kit/hook.ts";
import { modulePath } from "#kit/process/entry_point.ts";
import { codeRootOf } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { findProject, foldersAround, type Project, projectAt, rootsOf } from "#kit/project/project.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join, resolve } from "#kit/util/path.ts";
import { shellLine } from "#kit/util/quote.ts";
import { DECLARATION, type Declaration, readDeclaration } from "./declaration.ts";

export interface FoundDeclaration {
  root: string;
  /** The same folder in every work tree, the deepest first. */
  trees: string[];
  /** Undefined when it is broken; `problem` then says how. */
  declaration?: Declaration;
  problem?: string;
}

/** All of them, nearest first, so that one in a subfolder cannot hide another. A work tree's copy replaces the main one. */
function declarationsAround(project: Project, ...starts: (string | undefined)[]): FoundDeclaration[] {
  const found: FoundDeclaration[] = [];
  for (const root of foldersAround(project, ...starts)) {
    if (!exists(join(root, DECLARATION))) continue;
    if (found.some(({ trees }) => trees.some((tree) => realPath(tree) === realPath(root)))) continue;
    const trees = rootsOf(projectAt(root)).sort((a, b) => b.length - a.length);
    try {
      found.push({ root, trees, declaration: readDeclaration(root) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      found.push({ root, trees, problem: error.message });
    }
  }
  return found;
}

export const declarationsFor = (call: Call): FoundDeclaration[] =>
  declarationsAround(call.project, call.cwd, call.startFolder);

export const treeOf = ({ root, trees }: FoundDeclaration, path: string): string =>
  trees.find((tree) => isInside(path, tree)) ?? root;

/** For scripts. */
export function nearestSite(cwd: string): FoundDeclaration | undefined {
  return declarationsAround(findProject(cwd), cwd)[0];
}

export const isDisabled = ({ env }: Pick<Call, "env">): boolean => env.TAKT_DISABLE_GUARD === "1";

/** A line that runs one of takt's scripts, in the rig or in the plugin alone. `meta` is a hook's. */
export function scriptLine(call: Call, meta: ImportMeta, script: string, ...args: string[]): string {
  if (exists(join(layoutAt(codeRootOf(call.project.root)).plugins, "takt"))) {
    return call.riegel(shellLine([script, ...args]));
  }
  const plugin = call.env[call.host.pluginFolderVariable] ?? resolve(modulePath(meta), "../../..");
  const built = join(plugin, `scripts/${script}.js`);
  return shellLine([...exists(built) ? ["node", built] : ["npx", "tsx", built.replace(/js$/, "ts")], ...args]);
}
