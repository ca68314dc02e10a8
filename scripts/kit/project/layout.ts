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
  };
}

/** From a project's root: the paths as the manifest, git and messages give them. */
export const LAYOUT: Layout = layoutIn("harness");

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
