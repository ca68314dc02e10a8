/** Which script of which `package.json` a package manager is asked to run. */
import type { Run, RunRecorder } from "../model.ts";
import { parseOptions } from "../options.ts";

const MANAGERS = ["npm", "pnpm", "yarn", "bun"];
const FOLDER = ["--prefix", "-C", "--dir", "--cwd"];
const WORKSPACE = ["--workspace", "--filter", "-F"];
const NPM_SHORTHANDS = /^(?:test|start|stop|restart)$/;
/** A script of one of these names does not replace the manager's own command. */
const OWN_VERBS = /^(?:add|install|i|ci|remove|update|upgrade|link|publish|pack|init|create|exec|dlx|x|audit|version)$/;
const USUAL_WORKSPACES = [".", "packages", "apps", "services"];

export function scriptCalledBy(
  { program, args }: Run,
  does: RunRecorder,
): { name: string; folder: string; args: string[] } | undefined {
  if (!MANAGERS.includes(program)) return undefined;
  const isNpm = program === "npm";
  const workspaceOptions = isNpm ? [...WORKSPACE, "-w"] : WORKSPACE;
  const options = parseOptions(args, [...FOLDER, ...workspaceOptions].join(" "));
  const byName = options.operands[0] === "workspace";
  const workspace = byName ? options.operands[1] : options.value(...workspaceOptions);
  const [verb = "", next] = options.operands.slice(byName ? 2 : 0);
  const isShort = isNpm ? NPM_SHORTHANDS.test(verb) : !OWN_VERBS.test(verb) && !(program === "bun" && verb === "test");
  const name = /^run(?:-script)?$/.test(verb) ? next : isShort ? verb : undefined;
  if (!name) return undefined;
  const start = options.value(...FOLDER) ?? ".";
  const folder = workspace === undefined
    ? start
    : USUAL_WORKSPACES.map((each) => `${start}/${each}/${workspace.replace(/^@[^/]+\//, "")}`).find(does.isFolder);
  // npm keeps the options before `--` for itself, and the other managers pass them on.
  const passed = isNpm
    ? args.slice(args.includes("--") ? args.indexOf("--") + 1 : args.length)
    : args.slice(args.indexOf(name) + 1).filter((arg) => arg !== "--");
  return folder === undefined ? undefined : { name, folder: does.resolve(folder), args: passed };
}
