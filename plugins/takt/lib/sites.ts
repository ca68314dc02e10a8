/** Finds the declarations that apply in a folder. */
import { Refusal } from "#kit/errors.ts";
import { exists } from "#kit/files.ts";
import type { Call } from "#kit/hook.ts";
import { modulePath } from "#kit/main.ts";
import { join, resolve } from "#kit/path.ts";
import { isInside, physical } from "#kit/places.ts";
import { findProject, foldersAround, type Project, projectAt, rootsOf } from "#kit/project.ts";
import { shellLine } from "#kit/quote.ts";
import { DECLARATION, type Declaration, readDeclaration } from "./declaration.ts";

export interface Site {
  root: string;
  /** The same folder in every work tree, the deepest first. */
  trees: string[];
  /** Undefined when it is broken; `problem` then says how. */
  declaration?: Declaration;
  problem?: string;
}

/** All of them, nearest first, so that one in a subfolder cannot hide another. A work tree's copy replaces the main one. */
function sitesAround(project: Project, ...starts: (string | undefined)[]): Site[] {
  const sites: Site[] = [];
  for (const root of foldersAround(project, ...starts)) {
    if (!exists(join(root, DECLARATION))) continue;
    if (sites.some(({ trees }) => trees.some((tree) => physical(tree) === physical(root)))) continue;
    const trees = rootsOf(projectAt(root)).sort((a, b) => b.length - a.length);
    try {
      sites.push({ root, trees, declaration: readDeclaration(root) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      sites.push({ root, trees, problem: error.message });
    }
  }
  return sites;
}

export const sitesOf = (call: Call): Site[] => sitesAround(call.project, call.cwd, call.env.CLAUDE_PROJECT_DIR);

export const treeOf = ({ root, trees }: Site, path: string): string =>
  trees.find((tree) => isInside(path, tree)) ?? root;

/** For scripts. */
export function nearestSite(cwd: string): Site | undefined {
  return sitesAround(findProject(cwd), cwd)[0];
}

export const isDisabled = ({ env }: Pick<Call, "env">): boolean => env.TAKT_DISABLE_GUARD === "1";

/** A line that runs one of takt's scripts, in the rig or in the plugin alone. `meta` is a hook's. */
export function scriptLine(call: Call, meta: ImportMeta, script: string, ...args: string[]): string {
  if (exists(join(call.project.root, "harness/plugins/takt"))) return call.riegel(shellLine([script, ...args]));
  const plugin = call.env.CLAUDE_PLUGIN_ROOT ?? resolve(modulePath(meta), "../../..");
  const built = join(plugin, `scripts/${script}.js`);
  return shellLine([...exists(built) ? ["node", built] : ["npx", "tsx", built.replace(/js$/, "ts")], ...args]);
}
