/** In a project that has only Riegel's settings, a session that Riegel is missing from says so. */
import type { Host } from "../../engine/host.ts";
import { usersText } from "../../formats/json_edit.ts";
import { peek } from "../../fs/files.ts";
import { LAYOUT, USER_FOLDER } from "../../project/layout.ts";
import { messageOf, Refusal } from "../../util/errors.ts";
import { join } from "../../util/path.ts";
import { hostNamed } from "../hosts.ts";
import type { Listed } from "../shared/adapter.ts";
import { withEntries } from "./hook_files.ts";

const NOTICE =
  `Riegel is OFF here: this project has rules in ${LAYOUT.settings}/, and you have no install to enforce them. Run: riegel install --user --hosts`;

/** The hosts that show a hook's message at a session's start, each with the user's file in which Riegel would be. */
const USER_FILES: Record<string, string> = {
  claude: '"${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"',
  codex: '"${CODEX_HOME:-$HOME/.codex}/hooks.json"',
  gemini: "~/.gemini/settings.json",
};

const isNotice = ({ handler }: Pick<Listed, "handler">): boolean => String(handler.command).includes(NOTICE);

function lineFor(name: string): string {
  const registered = `{ [ -d ~/${USER_FOLDER}/${LAYOUT.hooks} ] && grep -qsF ${USER_FOLDER} ${USER_FILES[name]}; }`;
  const asPlugin = `grep -qs '"guards@riegel": *true' ${USER_FILES[name]} .claude/settings*.json`;
  return `[ ! -d ${LAYOUT.settings} ] || [ -d ${LAYOUT.hooks} ] || ${registered} || ${asPlugin} || ` +
    `echo '${JSON.stringify({ systemMessage: `${NOTICE} ${name}` })}'`;
}

export const showsNotices = ({ name }: Host): boolean => Object.hasOwn(USER_FILES, name);

const fileOf = (root: string, name: string): string => join(root, hostNamed(name).offSwitches.sharedFile);

export const hostsWithNotice = (root: string): string[] =>
  Object.keys(USER_FILES).filter((name) => peek(fileOf(root, name))?.includes(NOTICE));

/** Adds to `edits` what leaves exactly these hosts with the notice. */
export function setNotices(root: string, edits: Map<string, string>, hosts: string[]): void {
  for (const name of Object.keys(USER_FILES)) {
    const path = fileOf(root, name);
    if (!hosts.includes(name) && !peek(path)?.includes(NOTICE)) continue;
    const wanted = hosts.includes(name)
      ? [{ event: "SessionStart", handler: { type: "command", command: lineFor(name) } }]
      : [];
    try {
      const before = edits.get(path) ?? usersText(path);
      const after = withEntries(before, wanted, true, isNotice);
      if (after !== before) edits.set(path, after);
    } catch (error) {
      throw new Refusal(`${path}: ${messageOf(error)}`);
    }
  }
}

export const dropNotices = (root: string, edits: Map<string, string>): void => setNotices(root, edits, []);
