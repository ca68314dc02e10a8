/** The guard that zirkel's skills call at each decision. It prints JSON. Exit 0 pass, 2 rule broken, 3 usage or I/O. */
import process from "node:process";
import { parseArguments } from "#kit/cli/arguments.ts";
import type { Surroundings } from "#kit/cli/command.ts";
import { parseDocument } from "#kit/formats/json_documents.ts";
import { jsonSchemaOf } from "#kit/formats/json_schema.ts";
import { isObject, problemsOf } from "#kit/formats/schema.ts";
import { readText } from "#kit/fs/files.ts";
import { sessionOf } from "#kit/hosts/hosts.ts";
import { isMain } from "#kit/process/entry_point.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf, Unreadable, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { mask } from "#kit/util/secrets.ts";
import { readStdin, writeAll } from "#kit/util/stdio.ts";
import { branchCap, branchScores, negotiate } from "../lib/branches.ts";
import { type Check, demand, type Folders, Violation } from "../lib/check.ts";
import { clarify, decompose, phaseOrder, stageDispatch, stageOutput, trace } from "../lib/planning.ts";
import { ground, investigate, map, rung, selfConsistency, verify } from "../lib/reasoning.ts";
import { progressOf, solvingIn } from "../lib/records.ts";
import { calibrate, candidates, critique, revisePlan, reviseReport } from "../lib/revision.ts";
import { runChecks } from "../lib/run_checks.ts";
import { recordInRun } from "../lib/run_rules.ts";
import { placeAround, runId, writeScope } from "../lib/state.ts";

const MAX_INPUT_BYTES = 2 ** 20;
const MAX_PROBLEMS = 20;
const VALUED = ["--in", "--run", "--from", "--to", "--output-dir", "--session"];
const WITHOUT_INPUT = ["state-read", "solve-begin"];

const CHECKS: Record<string, Check<unknown, object>> = {
  clarify,
  decompose,
  "branch-cap": branchCap,
  "branch-scores": branchScores,
  "revise-plan": revisePlan,
  "revise-report": reviseReport,
  calibrate,
  candidates,
  critique,
  map,
  rung,
  "self-consistency": selfConsistency,
  verify,
  trace,
  negotiate,
  ground,
  "phase-order": phaseOrder,
  "stage-dispatch": stageDispatch,
  "stage-output": stageOutput,
  investigate,
  "write-scope": writeScope,
};

export const script = { summary: "Checks one step of reasoning, given as JSON." };

const USAGE = `${script.summary}

usage: zirkel <check> [- | <file> | --in <file>] [options]
  --schema      print the input's JSON Schema
  --run <id>    record the check in this run, and hold it to the run's order and caps
  --from <file>, --to <file>, --output-dir <folder>    for the state verbs

checks: ${Object.keys({ ...CHECKS, ...runChecks({}) }).join(", ")}
`;

function inputOf(source: string, cwd: string, stdin: () => string | undefined): unknown {
  const text = source === "-" ? stdin() : readText(resolve(cwd, source), MAX_INPUT_BYTES);
  if (text === undefined) {
    throw new UsageError(
      source === "-" ? `the input is larger than ${MAX_INPUT_BYTES} bytes` : `${source}: no such file`,
    );
  }
  try {
    return parseDocument(text, "input");
  } catch (error) {
    throw error instanceof Unreadable ? new Violation([`${error.message}; expected one JSON object`]) : error;
  }
}

/** The run that this session is solving, so that leaving `--run` out lifts no cap and loses no output. */
function impliedRun(place: Folders, session: string | undefined, check: string): string | undefined {
  const revises = check.startsWith("revise-");
  if (!revises && check !== "investigate" && check !== "stage-output") return;
  const { run, halted } = solvingIn(place, session) ?? {};
  return run && !halted && !(revises && progressOf(place, run).unchecked.includes("Execute")) ? run : undefined;
}

function answer(args: string[], { cwd, env }: Surroundings, stdin: () => string | undefined): object {
  const { operands: [name, source, ...rest], given, has, value } = parseArguments(args, VALUED);
  const stray = given.find(([option, text]) =>
    option !== "--schema" && (!VALUED.includes(option) || text === undefined)
  );
  if (stray || rest.length) {
    throw new UsageError(stray ? `${stray[0]} is unknown, or lacks its value` : "too many arguments");
  }
  const session = value("--session") ?? sessionOf(env);
  const checks = {
    ...CHECKS,
    ...runChecks({
      session,
      run: value("--run"),
      from: value("--from"),
      to: value("--to"),
      outputDir: value("--output-dir"),
    }),
  };
  if (!name) throw new UsageError("<check> is missing");
  if (!Object.hasOwn(checks, name)) throw new UsageError(unknownName("check", name, Object.keys(checks)));
  if (has("--schema")) return jsonSchemaOf(checks[name].schema);
  const input = WITHOUT_INPUT.includes(name) ? {} : inputOf(value("--in") ?? source ?? "-", cwd, stdin);
  demand(isObject(input), "input", `expected a JSON object; \`zirkel ${name} --schema\` shows its shape`);
  const place = placeAround(cwd);
  const isRecorded = Object.hasOwn(CHECKS, name);
  const run = value("--run") ?? (isRecorded ? input.run_id : undefined) ??
    impliedRun(place, session, name);
  if (!run && name === "stage-output") throw new UsageError("stage-output needs --run <id>");
  demand(
    run === undefined || !problemsOf(runId, run).length,
    "run_id",
    "expected letters, digits, dots, dashes or underscores",
  );
  const result = checks[name].run(input, place) as Record<string, unknown>;
  return {
    ok: true,
    check: name,
    result,
    run: run && isRecorded ? recordInRun(place, run as string, name, input, result) : undefined,
  };
}

export function zirkel(args: string[], around: Surroundings, stdin: () => string | undefined): number {
  if (args.includes("--help") || args.includes("-h")) return around.out(USAGE), 0;
  try {
    return around.out(`${JSON.stringify(answer(args, around, stdin))}\n`), 0;
  } catch (error) {
    const isViolation = error instanceof Violation;
    const text = mask(isViolation ? error.problems.slice(0, MAX_PROBLEMS).join(" | ") : messageOf(error));
    around.out(
      `${JSON.stringify({ ok: false, check: args[0] ?? null, [isViolation ? "violation" : "error"]: text })}\n`,
    );
    if (error instanceof UsageError) around.err(`zirkel: ${text}\n\n${USAGE}`);
    return isViolation ? 2 : 3;
  }
}

if (isMain(import.meta)) {
  const streams = { out: (text: string) => writeAll(1, text), err: (text: string) => writeAll(2, text) };
  process.exitCode = zirkel(
    process.argv.slice(2),
    { cwd: process.cwd(), env: process.env, ...streams },
    () => readStdin(MAX_INPUT_BYTES),
  );
}
