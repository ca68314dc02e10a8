/** Gives a project Riegel's settings alone, for a team whose members each have an install of their own. */
import { rewrite, setJson } from "#kit/formats/json_edit.ts";
import { entriesOf, readText, statOf } from "#kit/fs/files.ts";
import { hostNamed } from "#kit/hosts/hosts.ts";
import { hostsWithNotice, setNotices, showsNotices } from "#kit/hosts/setup/notices.ts";
import { LAYOUT, layoutAt, settingsPath } from "#kit/project/layout.ts";
import { hasSettingsAt, isInstalledAt, projectAt } from "#kit/project/project.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import { SOURCE_ROOT } from "../source.ts";
import { commitLine, ignoredWarnings } from "./notes.ts";
import { type Choices, chosenHosts } from "./plan.ts";

/** Those that most teams edit. Any other can be added later. */
const FILES = ["project", "rules", "harness-hooks", "write-guard", "checks", "stage-policy", "team"];

export function installSettings(
  root: string,
  { profile, hosts }: Choices,
  dry: boolean,
  cwd: string,
): { lines: string[]; warnings: string[] } {
  const { code } = layoutAt(root);
  if (isInstalledAt(root)) {
    throw new Refusal(
      `${root} has a full install. Uninstall it, restore ${LAYOUT.settings}/ from git, and run this again`,
    );
  }
  if (entriesOf(code).length && !hasSettingsAt(root)) throw new Refusal(`${code} exists and is not Riegel's`);
  const edits = new Map<string, string>();
  for (const name of FILES.map((each) => settingsPath(`${each}.jsonc`))) {
    const [path, isSet] = [join(root, name), profile && name.endsWith("/project.jsonc")];
    // The editor's schemas come with a full install only.
    const text = readText(path) ?? setJson(readText(join(SOURCE_ROOT, name))!, ["$schema"], undefined);
    if (!statOf(path) || isSet) edits.set(path, isSet ? setJson(text, ["profile"], profile) : text);
  }
  const names = chosenHosts(hosts ?? (hostsWithNotice(root).join() || undefined));
  setNotices(root, edits, names);
  if (!dry) edits.forEach((text, path) => rewrite(path, text));
  const [project, touched] = [projectAt(root), [...edits.keys()]];
  const commit = dry ? undefined : commitLine(project, { touched, links: new Map() }, cwd);
  return {
    lines: [
      touched.length
        ? `${dry ? "Would write" : "Writing"} Riegel's settings in ${root}`
        : `${root} has Riegel's settings already`,
      ...touched.map((path) => `  ${relative(root, path)}`),
      "",
      "They count for whoever has run `riegel install --user`. Until that person runs `riegel trust` here, they only tighten.",
      ...commit ? ["", "Commit them:", `  ${commit}`] : [],
    ],
    warnings: [
      ...names.map(hostNamed).filter((host) => !showsNotices(host)).map(({ title }) =>
        `${title} shows no message when Riegel is missing.`
      ),
      ...project.repository ? ignoredWarnings(root, touched.map((path) => relative(root, path))) : [],
    ],
  };
}
