/** Speaks when the model stops after changing code that no test run has followed, in a project that has tests. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { exists, peek } from "#kit/fs/files.ts";
import { type Call, nudge, runIfMain } from "#kit/hook.ts";
import { join } from "#kit/util/path.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { isCode } from "../../lib/nudges/edit_diff.ts";
import { didSince, nameOfRun, notesOf } from "../../lib/nudges/work_notes.ts";

const CAUSE = "untested";
const COMMENT = /^(?:\/\/|\/\*|\*[ /]|\*$|# |#$)/;

/** The project's test commands; none when it has tests but no known command, and undefined when it has no tests. */
async function commandsOf(call: Call): Promise<string[] | undefined> {
  const { root } = call.project;
  const { checksOf } = await import("../../lib/gate/checks.ts");
  const { checks } = call.settings((await import("../../lib/gate/check_settings.ts")).checkSettings);
  try {
    return checksOf(checks, (path) => peek(join(root, path))).filter(({ skip }) => !skip).map(({ run }) => run);
  } catch {
    return ["test", "tests", "spec", "src/test"].some((folder) => exists(join(root, folder))) ? [] : undefined;
  }
}

/** The ledger has a pass on this code, or a rule of the project's says at this stop what must run. */
async function isSettled(call: Call, commands: string[]): Promise<boolean> {
  const { momentsOf, ruleSettings } = await import("../../lib/rules/rules.ts");
  const { lackOfRun, wholeTree } = await import("#kit/evidence/ask_runs.ts");
  const isRuled = call.settings(ruleSettings).rules?.some((rule) =>
    momentsOf(rule).includes("stop") && [rule.needs?.ran].flat(2).some((command) => commands.includes(command!))
  );
  const top = call.project.repository?.top;
  return isRuled || (!!top && commands.length > 0 && !lackOfRun(call, { commands }, { inputs: wholeTree(top) }));
}

export const hook = nudge({
  purpose: "Says so when the model stops with changed code that no test run has followed.",
  on: { Stop: ["*"] },
  async judge(call) {
    const untested = (await changesFor(call, CAUSE)).filter(({ name, added, removed, note }) =>
      isCode(name) && [...added, ...removed].some((line) => !COMMENT.test(line)) && !didSince(call, "test", note)
    ).sort((a, b) => b.note - a.note);
    const commands = untested.length ? await commandsOf(call) : undefined;
    if (!commands) return;
    if (await isSettled(call, commands)) return;
    const { readShell } = await import("#kit/shell/reader/read_shell.ts");
    const own = commands.flatMap((command) => readShell(command, { cwd: call.project.root, env: call.env }).runs).map(
      nameOfRun,
    );
    if (notesOf(call).slice(untested[0].note).some(({ runs }) => runs?.some((run) => own.includes(run)))) return;
    const how = commands.length === 1
      ? `\`${commands[0]}\``
      : commands.length
      ? `\`${call.riegel("verify")}\``
      : "the tests";
    return nudgeOnce(
      call,
      CAUSE,
      `No test has run since ${
        call.show(untested[0].path)
      } changed. Run ${how}, or tell the user that the change is untested.`,
    );
  },
});

runIfMain(import.meta, hook);
