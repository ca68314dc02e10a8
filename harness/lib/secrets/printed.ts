/** Finds the secrets that a command would print: from variables, from the whole environment, and from other tools. */
import { describeRun, isKnown, parseOptions, type Run } from "#kit/activity.ts";
import { peek } from "#kit/fs/files.ts";
import { ask, type Call, deny, type Verdict } from "#kit/hook.ts";
import { readingOf } from "#kit/shell/programs/shipping/tool.ts";
import { named, whereOf } from "../packs/judge.ts";
import { isAmong, nameOf, type PlacedRun, startersOf } from "../packs/runs.ts";
import { subcommandOf } from "../packs/subcommand.ts";
import { printedBy } from "./in_code.ts";
import { Output, type SecretText } from "./output.ts";
import { INSPECTIONS, type PrintingVerbs, SAYS_SECRET, TOKEN_VERBS } from "./printing_verbs.ts";
import { secretAt } from "./secret_files.ts";
import { assignmentIn, holdsSecret, SAMPLE_LINES } from "./variables.ts";

const OPEN: SecretText = { lines: SAMPLE_LINES, isOpen: true };
/** These hand a program secrets that are kept elsewhere. */
const INJECTS = /^(?:doppler|op|infisical|railway|berglas|aws-vault|chamber)$/;
const UNSEEN = 'Use it without printing it, or show only whether it is set, as `echo "${NAME:+set}"` does.';

type Values = Record<string, string | undefined>;

const valuesIn = (path: string): Values =>
  Object.fromEntries(
    (peek(path) ?? "").split("\n").filter((line) => line[0] !== "#").map(assignmentIn).filter((each) => !!each),
  );

/** The secret files that the command loads into its environment. */
function loadedFiles({ run, shell }: PlacedRun, call: Call): string[] {
  const byCode = run.code !== undefined && (run.program === "bun" || (run.args.join() + run.code).includes("dotenv"));
  const paths = shell.accesses.filter(({ loaded, step = 0 }) => loaded && step <= shell.runs.indexOf(run) + 1).map((
    { path },
  ) => path);
  return [...paths, ...byCode ? [`${run.cwd}/.env`] : []].filter((path) => secretAt(path, false, call).length > 0);
}

/** What the run's environment holds. On another machine nothing is known of it. */
function environmentOf(placed: PlacedRun, call: Call): { values: Values; secrets: SecretText | undefined } {
  const { run, place } = placed;
  const files = loadedFiles(placed, call);
  const starters = startersOf(run);
  const isBare = place?.kind === "new container" &&
    !starters.some(({ args }) => args.some((arg) => arg.startsWith("--env-file")));
  const isOpen = place ? !isBare : starters.some(({ program }) => INJECTS.test(program));
  const values: Values = place || isOpen ? {} : Object.assign({ ...call.env }, ...files.map(valuesIn));
  const lines = Object.entries(values).filter(([name, value]) => holdsSecret(name, value)).map((pair) =>
    pair.join("=")
  );
  return { values, secrets: isOpen || (files.length && !lines.length) ? OPEN : lines.length ? { lines } : undefined };
}

/** The variables that a run lists, where none stands for all. Undefined if it lists nothing. */
function listedBy({ run, shell }: PlacedRun): string[] | undefined {
  const { program, args } = run;
  const options = parseOptions(args, "-u");
  if (options.has("--help", "--version")) return undefined;
  if (program === "printenv") return options.operands;
  if (program === "env") {
    const child = shell.runs.find(({ parent }) => parent === run);
    const isAlone = !child ||
      (!isKnown(child.path) && child.args.length === 0 && shell.accesses.some(({ loaded }) => loaded));
    return isAlone && !options.has("-i") && args[0] !== "-" ? [] : undefined;
  }
  if (/^(?:g?awk|jq)$/.test(program)) {
    const [code = ""] = parseOptions(
      args.filter((_, at) => ![1, 2].some((back) => /^--arg/.test(args[at - back]))),
      "-F -v",
    ).operands;
    const uses = [...code.matchAll(
      program === "jq"
        ? /(?:\$ENV|(?<![.\w"$])env)\b(?:\.(\w+))?(?![.\w:]| ?\| ?keys)/g
        : /\bprintf?\b[^;}]*ENVIRON\[(?:"(\w+)")?/g,
    )];
    return uses.length === 0 ? undefined : uses.every(([, name]) => name) ? uses.map(([, name]) => name) : [];
  }
  if (program === "ps") return /^[a-z]*e[a-z]*$/.test(args[0] ?? "") ? [] : undefined;
  if (program === "set") return args.length ? undefined : [];
  if (!/^(?:export|declare|typeset)$/.test(program)) return undefined;
  return options.has("-p") && program !== "export"
    ? options.operands
    : args.every((arg) => /^-[px]+$/.test(arg))
    ? []
    : undefined;
}

function tracesLoading({ run, shell }: PlacedRun, call: Call): boolean {
  const start = shell.runs.indexOf(run);
  return /^(?:set|(?:ba|z)?sh)$/.test(run.program) && /^-\w*x/.test(run.args[0] ?? "") &&
    shell.accesses.some(({ loaded, step = 0, path, by }) =>
      loaded && step > start && /^(?:source|\.)$/.test(by) && secretAt(path, false, call).length
    );
}

function judgeEnvironment(placed: PlacedRun, output: Output, call: Call): Verdict | undefined {
  const { run } = placed;
  const listed = listedBy(placed);
  const rule = { id: "print-environment" };
  if (tracesLoading(placed, call)) {
    return deny("`set -x` would print each secret as it is loaded", "Load the file first.", rule);
  }
  if (!listed && run.code === undefined) return undefined;
  const subject = run.code === undefined
    ? describeRun(run) + whereOf(placed)
    : `The code given to ${named(run.program)}`;
  const { values, secrets } = environmentOf(placed, call);
  const isSecret = (name: string): boolean =>
    !(name in run.env && isKnown(run.env[name])) && holdsSecret(name, values[name]);
  const printsResult = /^(?:node|bun)/.test(run.program) && run.args.some((arg) => /^(?:-pe?|--print)$/.test(arg));
  const name = listed ? listed.length ? listed.find(isSecret) : "" : printedBy(run.code!, printsResult, isSecret);
  if (name) {
    const isShown = output.showsOutputOf(run, { lines: [values[name] ?? name], isOpen: true, isBare: true });
    return isShown
      ? deny(`${subject} would print ${named(name)}, which holds a secret`, UNSEEN, { id: "print-variable" })
      : undefined;
  }
  if (name === undefined || !secrets || !output.showsOutputOf(run, secrets)) return undefined;
  const what = secrets.isOpen
    ? "which may hold secrets"
    : `with secrets such as ${named(secrets.lines[0].split("=")[0])}`;
  const instead = "List only the names, with `env | cut -d= -f1`, or print the one variable that you need.";
  return (placed.place ? ask : deny)(`${subject} would print the environment, ${what}`, instead, rule);
}

function judgeVariables(runs: PlacedRun[], output: Output, call: Call): Verdict[] {
  const seen = new Set<string>();
  return runs.flatMap((placed) =>
    [...placed.run.builtFrom ?? [], ...placed.run.fedBy ?? []].flatMap((source) => {
      if (!("variable" in source) || seen.has(source.variable)) return [];
      const name = source.variable;
      seen.add(name);
      const value = environmentOf(placed, call).values[name];
      const text = { lines: [`${name}=${value}`], isOpen: true };
      const isShown = holdsSecret(name, value) &&
        output.showsFrom((each) => "variable" in each && each.variable === name, text);
      return isShown
        ? [deny(`This would print $${named(name)}, which holds a secret`, UNSEEN, { id: "print-variable" })]
        : [];
    })
  );
}

function printsBy(table: PrintingVerbs[], run: Run, output: Output): boolean {
  const name = nameOf(run);
  return table.filter(({ programs }) => isAmong(programs, name)).some((row) => {
    const reading = readingOf(run, row);
    if (!reading?.match(row.forms) || row.unless?.(reading.options, run)) return false;
    const { field, formats = [] } = row;
    const given = reading.options.values(...formats);
    const isWhole = given.length === 0 || /^(?:json|yaml)$/.test(given[0]);
    return (given.length === 0 || given.some((format) => field!.test(format))) &&
      output.showsOutputOf(run, { ...OPEN, field: isWhole ? field : undefined });
  });
}

/** An option that unmasks secrets counts in any program, and a subcommand in one that no row lists. */
function saysSo(run: Run, runs: PlacedRun[]): boolean {
  const words = subcommandOf(run, runs);
  const isListed = [...TOKEN_VERBS, ...INSPECTIONS].some(({ programs }) => isAmong(programs, nameOf(run)));
  return !!words && !!readingOf(run, { except: "-o|--output|--out|--out-file" }) &&
    (run.args.some((arg) => /^--(?:reveal|show-(?:secret|password|token)[\w-]*)$/.test(arg)) ||
      (!isListed && SAYS_SECRET.test(words)));
}

function judgeTool(placed: PlacedRun, runs: PlacedRun[], output: Output): Verdict | undefined {
  const { run, place } = placed;
  const subject = (): string => describeRun(run) + whereOf(placed);
  const isSure = printsBy(TOKEN_VERBS, run, output);
  if (isSure || (saysSo(run, runs) && output.showsOutputOf(run, OPEN))) {
    const instead = "Hand it straight to the program that needs it, as in `TOKEN=$(...) program`, or through a pipe.";
    return (isSure ? deny : ask)(`${subject()} ${isSure ? "would" : "may"} print a secret`, instead, {
      id: "print-token",
    });
  }
  if (!printsBy(INSPECTIONS, run, output)) return undefined;
  // Compose fills its file in from .env, so without one it shows nothing new.
  const isPlain = !place && run.args.includes("config") && !run.args.includes("--env-file") &&
    !Object.entries(valuesIn(`${run.cwd}/.env`)).some(([name, value]) => holdsSecret(name, value));
  const instead = "Ask for the field that you need, with --format, -o jsonpath or jq, or for names only.";
  return isPlain
    ? undefined
    : ask(`${subject()} would print settings that usually hold secrets`, instead, { id: "print-inspection" });
}

export function judgePrinted(runs: PlacedRun[], call: Call): Verdict[] {
  const output = new Output(runs);
  return [
    ...runs.flatMap((placed) => judgeEnvironment(placed, output, call) ?? judgeTool(placed, runs, output) ?? []),
    ...judgeVariables(runs, output, call),
  ];
}
