/** Keeps installs out of audits and remediations, and mutation tools inside their copies. */
import { describeRun, isKnown, parseOptions, type Run } from "#kit/activity.ts";
import { exists, isFolder } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { type Call, compliance, deny, firstOf, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { formOf } from "#kit/shell/programs/command_forms.ts";
import { join, resolve } from "#kit/util/path.ts";
import { closeLine, guarded, roleOf, SCOPE, SETTINGS } from "../../lib/guarding.ts";
import { MUTATORS } from "../../lib/installs/mutators.ts";
import { markedCopyOf } from "../../lib/marked_copy.ts";
import { OUTPUT } from "../../lib/output.ts";

const MUTATE_OUTSIDE_COPY: Rule = {
  id: "mutate-outside-copy",
  purpose: "Refuses a mutation tool outside a marked copy.",
  stops: ["mutmut run"],
  passes: ["mutmut results"],
};
const STEER_CYCLE: Rule = {
  id: "steer-cycle",
  purpose: "Refuses the cycle's scripts to its agents, and resolving a finding to every agent.",
  stops: ["harness/riegel cycle_engine resolve . --finding-id a"],
  passes: ["harness/riegel cycle_engine plan-next-pass ."],
};
const INSTALL_PACKAGE: Rule = {
  id: "install-package",
  purpose: "Refuses to install, remove or publish a package during an audit or a fix.",
  stops: [{ scenario: "zeugnis:dependency-auditor: npm add x" }],
  passes: ["npm install"],
};

const ELSEWHERE = ["-C", "-d", "--dir", "--manifest-path"];

function staysInCopy({ cwd, args }: Run, call: Call): boolean {
  const copy = isFolder(cwd) ? markedCopyOf(cwd) : undefined;
  const targets = parseOptions(args, ELSEWHERE.join(" ")).values(...ELSEWHERE);
  // Were its folder removed first, the `cd` would fail and the tool would run in the project.
  return !!copy && !call.changes.some(({ kind, path, pick }) => kind === "delete" && !pick && isInside(cwd, path)) &&
    targets.every((target) => markedCopyOf(resolve(cwd, target)));
}

function judgeMutation(run: Run, call: Call): Verdict | undefined {
  const named = run.path.startsWith("@stryker-mutator/") ? { ...run, program: "stryker" } : run;
  if (!formOf(named, [MUTATORS]) || staysInCopy(run, call)) return;
  const where = isKnown(run.cwd) ? "outside a marked copy" : "in a folder that cannot be known";
  const instead = `Run it inside a marked copy under ${OUTPUT}/mutation/, after a plain \`cd <copy> &&\`.`;
  return deny(`${describeRun(run)} would rewrite source code ${where}`, instead, MUTATE_OUTSIDE_COPY);
}

function judgeScripts(run: Run, call: Call): Verdict | undefined {
  const [script, ...args] = run.program.startsWith("riegel") ? run.args : [run.program, ...run.args];
  const name = /^(remediation_scope|cycle_engine)(?:\.[jt]s)?$/.exec(script ?? "")?.[1];
  if (!name || args.includes("--help")) return;
  if (roleOf(call)) {
    return deny(`${name} belongs to the cycle, not to its agents`, "Say in your answer what you need.", STEER_CYCLE);
  }
  const [verb = ""] =
    parseOptions(args, "--finding-id --reason --pass-json --mode --max-passes --max-reopens").operands;
  if (name === "cycle_engine" && (verb === "resolve" || !isKnown(verb))) {
    return deny("Only a human resolves a finding", "Ask the user to run that in their own terminal.", STEER_CYCLE);
  }
}

async function judgeInstalls(call: Call, root: string): Promise<Verdict | undefined> {
  const [role, isOpen] = [roleOf(call), exists(join(root, SCOPE))];
  if (!role && !isOpen && !exists(join(root, SETTINGS))) return;
  const run = (await import("../../lib/installs/installs.ts")).installIn(call);
  if (!run) return;
  const what = `${describeRun(run)} would install, remove or publish a package`;
  if (role) {
    return deny(
      `${what}, which no zeugnis agent may`,
      "Read the manifest, and say in your answer what is missing.",
      INSTALL_PACKAGE,
    );
  }
  if (isOpen) {
    return deny(
      `${what} while a remediation scope is open`,
      `Close it first: ${closeLine(call, root)}\n`,
      INSTALL_PACKAGE,
    );
  }
  if ((await import("../../lib/settings.ts")).readSettings(root).refuseInstalls === "always") {
    return deny(`${what}, which ${SETTINGS} forbids`, "Ask the user to run it.", INSTALL_PACKAGE);
  }
}

export const hook = compliance({
  purpose: "Refuses installs during a zeugnis audit or fix, and mutation tools outside a marked copy.",
  rules: [MUTATE_OUTSIDE_COPY, STEER_CYCLE, INSTALL_PACKAGE],
  on: { PreToolUse: ["shell"] },
  liveWhen: [OUTPUT],
  judge: (call) =>
    guarded("bash_scope_guard", call, (root) => {
      const runs = call.shell.runs.filter(({ effect }) => effect !== "none");
      if (runs.length === 0) return;
      const found = runs.flatMap((run) => [judgeMutation(run, call), judgeScripts(run, call)]);
      return judgeInstalls(call, root).then((install) => firstOf([...found, install]));
    }),
});

runIfMain(import.meta, hook);
