/**
 * Where Riegel's code, settings and records are. No other module spells these paths out. It imports nothing, as
 * the built dispatcher needs it before the kit is loaded.
 *
 * ```ts
 * layoutAt("/repo").settings; // "/repo/harness/data"
 * ```
 */

export interface Layout {
  /** The folder that holds all that is installed. */
  code: string;
  hooks: string;
  plugins: string;
  settings: string;
  /** The source of a team's own guards. */
  ownGuards: string;
  launcher: string;
  manifest: string;
  /** Names the hosts besides Claude Code that it is installed for. */
  hosts: string;
  /** Is there in an install that lies in no project. */
  away: string;
  /** Skills in the form that other hosts read. */
  skills: string;
}

function layoutIn(code: string): Layout {
  return {
    code,
    hooks: `${code}/hooks`,
    plugins: `${code}/plugins`,
    settings: `${code}/data`,
    ownGuards: `${code}/local`,
    launcher: `${code}/riegel`,
    manifest: `${code}/manifest.json`,
    hosts: `${code}/hooks/hosts`,
    away: `${code}/hooks/away`,
    skills: `${code}/skills`,
  };
}

/** From a project's root: the paths as the manifest, git and messages give them. */
export const LAYOUT: Layout = layoutIn("harness");

/** The script that the registrations of all hosts but Claude Code start, from the folder that holds the install. */
export const STARTER = `${LAYOUT.hooks}/start.sh`;

/** In the user's home: the folder that holds their own install, as a project's root does. */
export const USER_FOLDER = ".riegel";

/** Where the records are, from a project's root: usually, and where neither that nor git's own folder can be had. */
export const STATE = "state";
export const SPARE_STATE = ".claude/riegel-state";

/** The absolute paths for the project at `root`. */
export function layoutAt(root: string): Layout {
  return layoutIn(`${root === "/" ? "" : root}/${LAYOUT.code}`);
}

/** A settings file, from a project's root. */
export function settingsPath(name: string): string {
  return `${LAYOUT.settings}/${name}`;
}

/** The project that a script of the rig or of one of its plugins would be installed in, going by its path alone. */
export function rootOfScript(path: string): string | undefined {
  return new RegExp(`^(.*)/${LAYOUT.code}/(?:plugins/.*|scripts/[^/]+)$`).exec(path)?.[1];
}
