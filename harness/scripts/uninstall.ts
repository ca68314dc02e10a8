/** Removes Riegel from a project, with all that deleting `harness/` leaves behind. */
import { readlinkSync, rmdirSync, rmSync } from "node:fs";
import { Refusal } from "#kit/errors.ts";
import { entriesOf, isFolder, removeFile, statOf } from "#kit/files.ts";
import { LOCAL_SETTINGS } from "#kit/host_settings.ts";
import { rewrite, usersText } from "#kit/json_edit.ts";
import { registrationEdits } from "#kit/local_registration.ts";
import { withMarkedLines } from "#kit/marked_lines.ts";
import { join, relative, resolve } from "#kit/path.ts";
import { physical } from "#kit/places.ts";
import { findProject, isInstalledAt, isOurState, type Project, projectAt, rootsOf } from "#kit/project.ts";
import { printable } from "#kit/quote.ts";
import { command, runIfMain } from "#kit/script.ts";
import { toolIgnores } from "#kit/tool_ignores.ts";
import { requireHuman } from "../lib/human.ts";

const SKILLS = ".claude/skills/";

/** New texts by path; undefined removes the path. */
function removalsFor(project: Project, keepRecords: boolean): Map<string, string | undefined> {
  const { root, repository, state } = project;
  const plan = new Map<string, string | undefined>();
  const texts = [
    ...registrationEdits(project, {}),
    ...[...toolIgnores(root, []).edits].map(([name, text]) => [join(root, name), text]),
  ];
  for (const [path, text] of texts) {
    plan.set(path, /^\ufeff?\s*(?:\{\s*\})?\s*$/.test(text) && statOf(path, false)?.isFile() ? undefined : text);
  }
  for (const entry of entriesOf(join(root, SKILLS)).filter((each) => each.isSymbolicLink())) {
    const link = join(root, SKILLS, entry.name);
    if (readlinkSync(link).endsWith(`harness/plugins/${entry.name}`)) plan.set(link, undefined);
  }
  if (isInstalledAt(root)) plan.set(join(root, "harness"), undefined);
  if (rootsOf(project).some((other) => other !== root && isInstalledAt(other))) return plan;
  if (isOurState(state) && !keepRecords) plan.set(state, undefined);
  const local = join(root, LOCAL_SETTINGS);
  // A local settings file that stays has to stay out of git, too.
  if (repository && (!statOf(local) || (plan.has(local) && plan.get(local) === undefined))) {
    const exclude = join(repository.commonDir, "info/exclude");
    const text = withMarkedLines(usersText(exclude), []);
    if (text !== usersText(exclude)) plan.set(exclude, text);
  }
  return plan;
}

export const script = command({
  summary: "Removes Riegel, its registration and its records from a project.",
  operands: "[project]",
  options: { "--keep-records": "keep state/, with the trace", "--dry-run": "only say what would go" },
  run(context): void {
    const [named] = context.operands;
    if (named !== undefined && !isFolder(resolve(context.cwd, named))) throw new Refusal(`${named}: no such folder`);
    const project = named === undefined
      ? findProject(context.home ?? context.cwd)
      : projectAt(physical(resolve(context.cwd, named)));
    const dry = context.flag("dry-run");
    if (!dry) requireHuman(project, context.env);
    const plan = removalsFor(project, context.flag("keep-records"));
    for (const [path, text] of plan) {
      context.print(printable(`${text === undefined ? "remove" : "update"} ${relative(project.root, path)}`));
      if (dry) continue;
      if (text !== undefined) rewrite(path, text);
      else if (statOf(path, false)?.isDirectory()) rmSync(path, { recursive: true });
      else removeFile(path);
    }
    for (
      const folder of dry || plan.size === 0
        ? []
        : [join(project.root, SKILLS), join(project.root, ".claude"), join(project.state, "..")]
    ) {
      if (folder !== project.root && statOf(folder, false)?.isDirectory() && entriesOf(folder).length === 0) {
        rmdirSync(folder);
      }
    }
    context.print(
      plan.size === 0 ? "Nothing of Riegel is here." : dry ? "Dry run: nothing was changed." : "Riegel is removed.",
    );
  },
});

runIfMain(import.meta, script);
