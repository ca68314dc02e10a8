/** Runs a command and records how it ended, for a host that does not tell its hooks. */
import { spawnSync } from "node:child_process";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { STATUS_LINE } from "#kit/engine/exit_status.ts";
import { recordLine } from "#kit/evidence/record_runs.ts";
import { takeSnapshot } from "#kit/evidence/snapshots.ts";
import { sessionOf } from "#kit/hosts/hosts.ts";
import { messageOf, UsageError } from "#kit/util/errors.ts";
import { shellLine } from "#kit/util/quote.ts";

export const script = command({
  summary: "Runs a command, and records its exit status as evidence for rules and takt.",
  operands: "<command...>",
  takesCommand: true,
  details: "A single operand is a line for the shell. The exit status is the command's.",
  run({ operands, cwd, env, err, project }): number {
    const line = operands.length === 1 ? operands[0] : shellLine(operands);
    if (!line.trim()) throw new UsageError("the command is empty");
    const { status, error } = spawnSync("bash", ["-c", line], { cwd, env, stdio: "inherit" });
    if (error) throw error;
    try {
      if (status !== null) {
        recordLine({ project: project(), cwd, env, session: sessionOf(env) }, line, status, takeSnapshot);
      }
    } catch (cause) {
      err(
        `run: this could not be recorded here (${
          messageOf(cause)
        }). A hook can, if the line is nothing but this command.\n`,
      );
    }
    err(`\n${STATUS_LINE} ${status ?? "unknown"}\n`);
    return status ?? 1;
  },
});

runScriptIfMain(import.meta, script);
