/** Holds a remediation to its scope, and keeps agents from writing what zeugnis's verdicts rest on. */
import { exists, peek, statOf } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { type Call, compliance, deny, firstOf, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { join } from "#kit/util/path.ts";
import { guarded, roleOf, SCOPE, SETTINGS, SWITCH } from "../../lib/guarding.ts";
import { OLD_OUTPUT, OUTPUT } from "../../lib/output.ts";

const OUTSIDE_SCOPE: Rule = {
  id: "outside-scope",
  purpose: "Refuses an auditor's edits, and a fix's edits outside its scope or past its budget.",
  stops: [{ scenario: "an auditor" }, { scenario: "another file" }, { scenario: "a second edit" }],
  passes: [{ scenario: "the one edit" }],
};

const CHANGE_AUDIT_RECORDS: Rule = {
  id: "change-audit-records",
  purpose: "Refuses changes to the records that only zeugnis's scripts write.",
  stops: ["echo {} > analysis/zeugnis/ledger.json"],
  passes: ["cat analysis/zeugnis/ledger.json"],
};
const CHANGE_AUDIT_SETTINGS: Rule = {
  id: "change-audit-settings",
  purpose: "Refuses changes to zeugnis's settings.",
  stops: ["echo {} > .claude/zeugnis.jsonc"],
  passes: ["cat .claude/zeugnis.jsonc"],
};

const RECORDS =
  /^(?:ledger\.(?:json|lock)|remediation_scope\.json|[^/]+_summary\.json|(?:hand-ins|scope-edits)(?:\/.*)?|.*\/\.zeugnis-mutation-copy\.json)$/i;

function judgeRecords(change: Call["changes"][number], root: string, call: Call): Verdict | undefined {
  if (change.metadata && change.by !== "touch") return;
  const base = join(root, OUTPUT);
  // Cleaning or restoring the whole project forges nothing.
  const sweeps = change.by === "git" && (change.tree || change.pick);
  if (sweeps && change.path !== base && isInside(base, change.path)) return;
  // Throwing a copy away, with its marker, opens nothing.
  if (change.kind === "delete" && isInside(change.path, join(base, "mutation"))) return;
  const matches = (path: string): boolean => RECORDS.test(path);
  const record = touchedPath(change, { base, matches }, call) ??
    (change.kind === "write" ? touchedPath(change, { base: join(root, OLD_OUTPUT), matches }, call) : undefined);
  if (record && (!change.pick || (change.affects?.(peek(record) ?? "") ?? true))) {
    const instead = "Use the audit's script, cycle_engine or remediation_scope.";
    return deny(
      `${change.by} would change ${call.show(record)}, which only zeugnis's scripts write`,
      instead,
      CHANGE_AUDIT_RECORDS,
    );
  }
  const settings = join(root, SETTINGS);
  const isSetting = (change.kind === "write" || exists(settings)) && !change.pick &&
    touchedPath(change, { base: settings }, call);
  const switchesOff = call.host.offSwitches.isProjectFile(change.path) && change.content?.includes(SWITCH) &&
    !peek(change.path)?.includes(SWITCH);
  if (isSetting || switchesOff) {
    return deny(
      `${change.by} would change zeugnis's settings in ${call.show(change.path)}`,
      "Leave that to the user.",
      CHANGE_AUDIT_SETTINGS,
    );
  }
}

export const hook = compliance({
  purpose: "Holds a zeugnis remediation to one edit in one file, and guards zeugnis's records.",
  rules: [CHANGE_AUDIT_RECORDS, CHANGE_AUDIT_SETTINGS, OUTSIDE_SCOPE],
  on: { PreToolUse: ["shell", "write"] },
  liveWhen: [OUTPUT],
  judge: (call) =>
    guarded("edit_scope_guard", call, async (root) => {
      if (call.changes.length === 0) return;
      const forged = firstOf(call.changes.map((change) => judgeRecords(change, root, call)));
      const role = roleOf(call);
      if (!role && !statOf(join(root, SCOPE), false)) return forged;
      const scoped = (await import("../../lib/scope/rules.ts")).judgeScope(call, root, role);
      return firstOf([forged, scoped && { ...scoped, rule: OUTSIDE_SCOPE.id }]);
    }),
});

runIfMain(import.meta, hook);
