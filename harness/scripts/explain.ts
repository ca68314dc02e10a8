/** Shows what the reader understood of a call and what each hook says, by the code that enforces. It writes nothing. */
import { describeRun, type Shell } from "#kit/activity.ts";
import { command, type Context, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { Call } from "#kit/engine/call.ts";
import { outcomeOf, reasonWithRule } from "#kit/engine/decision.ts";
import { judge } from "#kit/engine/judge.ts";
import { harnessOf, loadHooks, unitsOf } from "#kit/engine/registry.ts";
import type { HostRequest } from "#kit/engine/request.ts";
import { readText } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { DEFAULT_HOST, senderOf } from "#kit/hosts/hosts.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { MAX_PAYLOAD_BYTES, readStdin } from "#kit/util/stdio.ts";
import { reasonsFor } from "../lib/rules/reasons.ts";

const MAX_LISTED = 40;
const EXIT_CODES = { pass: 0, warn: 0, deny: 3, ask: 4 };

function requestFrom({ operands: [text], value, cwd }: Context, startIn: string): HostRequest {
  const [write, read, file] = [value("write"), value("read"), value("payload")];
  if ([text, write, read, file].filter((given) => given !== undefined).length !== 1) {
    throw new UsageError("give one of: a command in quotes, --write, --read, --payload");
  }
  if ([write, read, file].includes("")) throw new UsageError("the path is empty");
  if (value("content") !== undefined && write === undefined) throw new UsageError("--content goes with --write");
  const sample = text !== undefined
    ? { command: text }
    : write
    ? { write, content: value("content") ?? "" }
    : { read: read! };
  try {
    const given = file === "-" ? readStdin(MAX_PAYLOAD_BYTES) : file && readText(resolve(cwd, file), MAX_PAYLOAD_BYTES);
    if (file && given === undefined) throw new Refusal("it is missing or too large");
    const request = given === undefined ? DEFAULT_HOST.request("PreToolUse", sample) : senderOf(given).parse(given);
    return {
      ...request,
      cwd: request.cwd ?? startIn,
      agentType: request.agentType ?? value("agent"),
      session: request.session ?? value("session"),
    };
  } catch (error) {
    throw new Refusal(`${file ?? "the call"}: ${messageOf(error)}`);
  }
}

function understanding(call: Call): { runs: string[]; accesses: string[]; unknown: string[] } {
  let shell: Shell;
  try {
    shell = { ...call.shell, accesses: call.accesses };
  } catch (error) {
    return { runs: [], accesses: [], unknown: [`everything: ${messageOf(error)}`] };
  }
  const opaque = shell.runs.filter(({ effect }) => effect === "opaque").map(({ program }) =>
    `what else ${call.show(program)} does`
  );
  const reach = ({ pick, tree, blind }: Shell["accesses"][number]): string =>
    pick || blind ? " (some files in it)" : tree ? " (and all in it)" : "";
  return {
    runs: shell.runs.map((run) => describeRun(run) + (run.cwd === call.cwd ? "" : ` in ${call.show(run.cwd)}`)),
    accesses: shell.accesses.map((access) => `${access.kind}s ${call.show(access.path)}${reach(access)}`),
    unknown: [...new Set([...shell.unknown.map((text) => printable(excerpt(text, 200))), ...opaque])],
  };
}

function section(title: string, lines: string[]): string[] {
  const rest = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more`] : [];
  return lines.length ? [title, ...[...lines.slice(0, MAX_LISTED), ...rest].map((line) => `  ${line}`)] : [];
}

export const script = command({
  summary: "Shows what a call does and each hook's verdict on it, without running or recording anything.",
  operands: "[command]",
  options: {
    "--write <path>": "a Write to this file",
    "--content <text>": "what the Write writes",
    "--read <path>": "a Read of this file",
    "--payload <file>": "a hook payload; - for stdin",
    "--agent <type>": "the agent type that makes the call",
    "--session <id>": "the session whose evidence counts",
    "--rule <id>": "of the project's rules, explain only this one",
    "--exit-code": "exit with 3 for a denial and 4 for a question",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  async run(context): Promise<number> {
    const project = context.project();
    const startIn = context.value("root") && !isInside(context.cwd, project.root) ? project.root : context.cwd;
    const call = new Call(DEFAULT_HOST, requestFrom(context, startIn), context.env, project);
    const { outcome, objections, overridden, consulted, notices, silenced = [] } = await judge(
      call,
      await loadHooks(unitsOf(harnessOf(import.meta))),
      "all",
    );
    const names = [...new Set([...consulted, ...objections].map(({ hook }) => hook))];
    const hooks = names.map((name) => {
      const own = objections.filter(({ hook }) => hook === name);
      const quiet = consulted.some(({ hook, off }) => hook === name && off)
        ? "off"
        : overridden.some(({ hook }) => hook === name)
        ? "allowed once"
        : "pass";
      const rules = [...new Set(own.flatMap(({ rule }) => rule ?? []))];
      return { name, verdict: own.length ? outcomeOf(own) : quiet, reasons: own.map(reasonWithRule), rules };
    });
    const understood = understanding(call);
    const [all, only] = [await reasonsFor(call), context.value("rule")];
    const project_rules = all.filter(({ id }) => only === undefined || id === only).sort((a, b) =>
      +b.matches - +a.matches
    );
    if (only !== undefined && !project_rules.length) {
      throw new UsageError(unknownName("rule", only, all.map(({ id }) => id)));
    }
    const width = Math.max(0, ...names.map((name) => name.length));
    context.report({ verdict: outcome, hooks, project_rules, ...understood, notices }, [
      ...section("Runs", understood.runs),
      ...section("Files", understood.accesses),
      ...section("Cannot be known", understood.unknown),
      ...section(
        "Hooks",
        hooks.flatMap(({ name, verdict, reasons }) => [
          `${name.padEnd(width)}  ${verdict}`,
          ...reasons.map((reason) => `    ${printable(reason)}`),
        ]),
      ),
      ...section(
        "The project's rules",
        project_rules.map(({ id, matches, why }) =>
          printable(`${id} ${matches ? "matches" : "does not match"}: ${why}`)
        ),
      ),
      ...section("Rules that apply, but are switched off", [...new Set(silenced.map(({ rule }) => rule))]),
      ...section("Notices", notices),
      `Verdict: ${outcome}`,
    ]);
    return context.flag("exit-code") ? EXIT_CODES[outcome] : 0;
  },
});

runScriptIfMain(import.meta, script);
