/** Interpreters: finds the code or the script that one is given. */
import type { Program, ProgramTable, RunRecorder } from "../model.ts";
import { parseOptions } from "../options.ts";
import { readSnippet } from "./snippet.ts";
import { inPlaceEdit } from "./substitutions.ts";

interface Language {
  /** Options whose value is code. */
  code: string;
  valued?: string;
  /** Options with which it runs nothing. */
  inert?: string;
  /** `#` starts a comment; otherwise `//` does. */
  hashComments: boolean;
  /** Backticks run a command. */
  backticks?: boolean;
}

/** The script becomes a run of its own, under its file's name. */
function runScript([script, ...args]: string[], does: RunRecorder): void {
  does.run([script.includes("/") ? script : `./${script}`, ...args]);
}

function interpreter(language: Language): Program {
  return (run, does) => {
    const options = parseOptions(run.args, `${language.code} ${language.valued ?? ""}`, true);
    if (options.has("--version", "--help", ...(language.inert ?? "").split(" "))) return;
    does.opaque();
    const inline = options.values(...language.code.split(" "));
    const [script = "-", ...rest] = options.operands;
    const code = inline.length ? inline.join("\n") : script === "-" ? run.stdin : does.written(script);
    const argv = inline.length ? options.operands : rest;
    for (const path of options.values("--env-file")) does.read(path, { loaded: true });
    if (code !== undefined) does.interprets(code);
    if (code !== undefined) readSnippet(code, { ...language, argv, env: run.env }, does);
    else if (script !== "-") runScript(options.operands, does);
    if (!language.backticks) return;
    for (const path of argv) {
      if (options.has("-i")) does.write(path, inPlaceEdit(code ?? "", !!options.value("-i")));
      else if (options.has("-n", "-p")) does.read(path);
    }
  };
}

const pythonCode = interpreter({ code: "-c", valued: "-W -X", inert: "-V", hashComments: true });

const python: Program = (run, does) => {
  const first = run.args.findIndex((arg, index) =>
    /^-[A-Za-z]*[mc]/.test(arg) || !/^-/.test(arg) && !/^-[WX]$/.test(run.args[index - 1] ?? "")
  );
  const module = /^-[A-Zbdiqsuv]*m(.*)/.exec(run.args[first] ?? "");
  if (module) return does.run([...module[1] ? [module[1]] : [], ...run.args.slice(first + 1)]);
  // After -c and its code, every word belongs to the code.
  const args = /^-\w*c$/.test(run.args[first] ?? "") ? run.args.toSpliced(first + 2, 0, "--") : run.args;
  return pythonCode({ ...run, args }, does);
};

const nodeCode = interpreter({
  code: "-e --eval -p --print -pe",
  valued: "-r --require --import --loader --env-file -C --conditions --input-type --tsconfig --cwd",
  inert: "-v -c --check",
  hashComments: false,
});

const node: Program = (run, does) => {
  const args = run.args.filter((arg, index) => arg !== "-p" || run.args[index + 1] !== "-e");
  return nodeCode({ ...run, args }, does);
};

const BUN_VERBS =
  /^(?:add|a|install|i|ci|remove|rm|update|upgrade|link|unlink|publish|patch|test|init|create|c|build|pm|outdated|audit|info|why|repl|exec)$/;

/** Deno and Bun put a verb first. */
const runtime: Program = (run, does) => {
  const [verb, ...rest] = parseOptions(run.args, "--cwd", true).operands;
  does.opaque();
  if (verb === "x") return does.run(["bunx", ...rest]);
  if (verb === "eval") return node({ ...run, args: ["-e", ...parseOptions(rest, "", true).operands] }, does);
  if (verb === "run") return node({ ...run, args: rest.filter((arg) => !/^(?:-[A-Z]$|--allow-)/.test(arg)) }, does);
  if (/^-[ep]$/.test(run.args[0] ?? "") || /\.[cm]?[jt]s$/.test(verb ?? "")) return node(run, does);
  if (verb === "fmt" && !rest.includes("--check")) does.run(["prettier", "--write", ...rest]);
  // Like yarn, Bun takes a verb that is not its own for an installed program.
  else if (run.program === "bun" && verb && !BUN_VERBS.test(verb)) return does.run([verb, ...rest]);
};

const jsonTool: Program = ({ args }, does) => {
  const [input = "", output = ""] = parseOptions(args, "--indent").operands;
  does.read(input);
  does.write(output);
};

export const INTERPRETERS: ProgramTable = {
  "python pypy py": python,
  "json.tool": jsonTool,
  "node nodejs tsx ts-node": node,
  "deno bun": runtime,
  perl: interpreter({
    code: "-e -E",
    valued: "-i? -M? -m? -I -F?",
    inert: "-v -c",
    hashComments: true,
    backticks: true,
  }),
  ruby: interpreter({ code: "-e", valued: "-i? -r -I -F?", inert: "-v -c", hashComments: true, backticks: true }),
  php: interpreter({ code: "-r", valued: "-d", inert: "-v -l", hashComments: false }),
};
