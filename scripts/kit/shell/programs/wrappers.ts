/** Programs that run another command. */
import { Buffer } from "node:buffer";
import { rootOfScript } from "../../project/layout.ts";
import { powerShellAsBash } from "../dialects/powershell.ts";
import { isKnown, type Program, type ProgramTable, UNKNOWN } from "../model.ts";
import { parseOptions } from "../options.ts";

/** How to find the command among a wrapper's arguments. A project describes its own wrappers with this. */
export interface WrapperSpec {
  /** The subcommand that runs it, such as `run` or `tool run`. Without one, the wrapper always does. */
  verbs?: string[];
  /** Options that take a value. */
  valued?: string[];
  /** How many operands stand before the command, such as timeout's duration. */
  skip?: number;
}

interface Traits extends WrapperSpec {
  /** Options whose value is the folder to run in. */
  chdir?: string[];
  /** Options whose value is shell code. */
  code?: string[];
  /** Options with which it runs nothing. */
  inert?: string[];
  /** It hands its operands to a shell, joined by spaces. */
  joins?: boolean;
  /** The command is a package name, perhaps with a version. */
  packaged?: boolean;
  /** It has a `create` verb for scaffolders. */
  creates?: boolean;
  /** Any subcommand but these is taken for an installed program's name. */
  ownVerbs?: string[];
  /** Where there is a `--`, the command is what follows it. */
  afterDashes?: boolean;
}

const words = (text: string): string[] => text.split(" ");

function wrapper(traits: Traits): Program {
  return (run, does) => {
    const { verbs, chdir = [], code = [], inert = [] } = traits;
    const valued = [...traits.valued ?? [], ...chdir, ...code].join(" ");
    const stages = [parseOptions(run.args, valued, true)];
    const rest = (): string[] => stages[stages.length - 1].operands;
    const pass = (count: number): void => void stages.push(parseOptions(rest().slice(count), valued, true));
    if (verbs || traits.packaged) does.opaque();
    // `npm create vite` runs the package create-vite.
    if (traits.creates && /^(?:create|init)$/.test(rest()[0]) && /^vite|^vue/.test(rest()[1])) {
      return does.run([`create-${rest()[1].replace(/@.*/, "")}`, ...rest().slice(2).filter((arg) => arg !== "--")]);
    }
    if (traits.ownVerbs && rest()[0] === "workspace") pass(2);
    // `yarn run` falls back on an installed program.
    if (run.program === "yarn" && rest()[0] === "run") pass(1);
    const verb = verbs?.map(words).find((parts) => parts.every((part, index) => rest()[index] === part));
    if (verb) pass(verb.length);
    else if (verbs && (!traits.ownVerbs || traits.ownVerbs.includes(rest()[0]))) return;
    if (traits.afterDashes && run.args.includes("--")) {
      stages.push(parseOptions(run.args.slice(run.args.indexOf("--"))));
    } else if (traits.skip) pass(traits.skip);
    if (stages.some((stage) => stage.has(...inert))) return;
    const values = (names: string[]): string[] => stages.flatMap((stage) => stage.values(...names));
    const argv = rest().slice(rest()[0] === "-" ? 1 : 0);
    const env: Record<string, string> = {};
    // `ruff==0.5` is a package.
    while ((traits.packaged ? /^\w+=(?!=)/ : /^\w+=/).test(argv[0] ?? "")) {
      const [name, value] = argv.shift()!.split(/=(.*)/s);
      env[name] = value;
    }
    const launch = { cwd: values(chdir).at(-1), env };
    if (values(code).length || traits.joins) return does.script([...values(code), ...argv].join(" "), launch);
    if (traits.packaged && argv.length) argv[0] = argv[0].replace(/(?<=[^/])(?:@|==)[^/]*$/, "");
    return does.run(argv, launch);
  };
}

export function wrapperTable(specs: Record<string, WrapperSpec>): ProgramTable {
  return Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, wrapper(spec)]));
}

const shell: Program = (run, does) => {
  const args = run.args.map((arg) => /^\+[a-zA-Z]+$/.test(arg) ? `-${arg.slice(1)}` : arg);
  const options = parseOptions(args, "-o -O --rcfile --init-file", true);
  const operands = run.args.slice(args.length - options.operands.length);
  const [first, ...rest] = operands;
  if (options.has("-n", "--version", "--help")) return;
  if (options.has("-c", "--command")) return does.script(first ?? "", { args: rest.length ? rest : undefined });
  if (first === undefined || options.has("-s") || first === "-" || first === "/dev/stdin") {
    if (!isKnown(run.stdin ?? "")) does.opaque();
    return does.script(run.stdin ?? "", { stdin: null, args: [run.program, ...operands] });
  }
  const code = does.written(first);
  if (code !== undefined) return does.script(code, { args: operands });
  does.opaque();
  return does.run([first.includes("/") ? first : `./${first}`, ...rest]);
};

const powerShell: Program = ({ args, stdin }, does) => {
  const at = args.findIndex((arg) => /^--?(?:c(?:om\w*)?|e(?:c|nc\w*)?)$/i.test(arg));
  const given = args.slice(at + 1).join(" ");
  if (at < 0 || !isKnown(given)) return does.opaque("what a PowerShell script does");
  const code = /^-+e/i.test(args[at]) ? Buffer.from(given, "base64").toString("utf16le") : given;
  return does.script(powerShellAsBash(code === "-" ? stdin ?? "" : code));
};

/** Linux's takes the command in `-c`. That of macOS takes it after the file for the transcript. */
const script: Program = ({ args }, does) => {
  const [file, ...argv] = parseOptions(args, "-c --command -t -T", true).operands;
  const isMacOs = argv.length > 0 && argv[0][0] !== "-";
  if (file) does.write(file);
  const code = isMacOs ? undefined : parseOptions(args, "-c --command").value("-c", "--command");
  return code === undefined ? does.run(argv) : does.script(code);
};

/** Its long options take one dash or two. */
const xcrun: Program = (run, does) => {
  const args = run.args.map((arg) => arg.replace(/^-(?=(?:sdk|toolchain|find)$)/, "--"));
  const options = parseOptions(args, "--sdk --toolchain", true);
  if (options.given.some(([name]) => /^(?:-f|--find|--show-.*)$/.test(name))) return;
  return does.run(run.args.slice(args.length - options.operands.length));
};

const asUser: Program = (run, does) => {
  const options = parseOptions(run.args, "-c --command -s --shell -g -G -u --user");
  const code = options.value("-c", "--command");
  if (code !== undefined) return does.script(code);
  return options.has("-u") ? does.run(options.operands) : does.script(run.stdin ?? "", { stdin: null });
};

/** After this many items, the command is read only once more, with an unknown item. */
const MAX_ITEMS = 500;

function capped(items: string[]): string[] {
  return items.length > MAX_ITEMS ? [...items.slice(0, MAX_ITEMS), UNKNOWN] : items;
}

const xargs: Program = (run, does) => {
  const valued = "-a --arg-file -d --delimiter -E -e? -I -i? -J -L -l? -n --max-args -P --max-procs -s -R -S";
  const options = parseOptions(run.args, valued, true);
  const argv = options.operands.length ? options.operands : ["echo"];
  const marker = options.value("-I", "-i", "-J", "--replace") || (options.has("-i", "--replace") ? "{}" : undefined);
  const input = options.has("-a", "--arg-file") ? UNKNOWN : run.stdin ?? UNKNOWN;
  const byLine = marker !== undefined || options.has("-0", "--null", "-d", "--delimiter");
  const items = byLine
    ? input.split("\n").filter(Boolean)
    : (input.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((item) => item.replace(/["']/g, ""));
  if (marker === undefined && options.value("-n", "--max-args") !== "1") {
    return does.run([...argv, ...items], { stdin: null });
  }
  return capped(items).map((item) =>
    does.run(marker ? argv.map((arg) => arg.split(marker).join(item)) : [...argv, item], { stdin: null })
  ).join("");
};

const parallel: Program = (run, does) => {
  const { operands } = parseOptions(run.args, "-j --jobs -n -N -a --halt --joblog --timeout --delay", true);
  const cut = operands.includes(":::") ? operands.indexOf(":::") : operands.length;
  const items = cut < operands.length ? operands.slice(cut + 1) : (run.stdin ?? UNKNOWN).split("\n").filter(Boolean);
  const code = operands.slice(0, cut).join(" ");
  const template = code.includes("{}") ? code.replaceAll("{}", '"$1"') : `${code} "$1"`;
  for (const item of capped(items)) does.script(code ? template : item, { args: ["sh", item], stdin: null });
};

const behindDotenv = wrapper({ valued: words("-e -f -c -v -p --env-file"), afterDashes: true });

const dotenv: Program = (run, does) => {
  const args = run.args.slice(run.args[0] === "run" ? 1 : 0);
  const files = parseOptions(args, "-e -f -c -v -p --env-file", true).values("-e", "-f", "--env-file");
  for (const path of files.length ? files : [".env"]) does.read(path, { loaded: true });
  return behindDotenv({ ...run, args }, does);
};

/** It runs a command and shortens the output. A few of its verbs are its own names for one. */
const rtk: Program = ({ args }, does) => {
  const [verb = "", ...rest] = parseOptions(args, "", true).operands;
  if (/^(?:err|test|summary)$/.test(verb)) return does.script(rest.join(" "));
  if (verb === "proxy") return does.run(rest);
  return does.run([/^(?:read|smart|json|log)$/.test(verb) ? "cat" : verb, ...rest]);
};

const NODE_VALUED = words("-p --package -w --workspace --filter -F --registry --cache --loglevel --userconfig");
const NODE_OWN_VERBS = words(
  "add install i ci remove rm uninstall un update up upgrade link unlink publish pack patch test t init create why " +
    "list ls outdated audit config set info view import prune rebuild store cache env version help npm build pm",
);
const UV_VALUED = words(
  "--with -w --with-editable --with-requirements --python -p --project --package --extra --group --only-group " +
    "--no-group --env-file --from --index --index-url --default-index --extra-index-url --config-file --cache-dir --spec",
);

export const WRAPPERS: ProgramTable = {
  "sh bash zsh dash ksh ash fish": shell,
  "pwsh powershell": powerShell,
  "su runuser": asUser,
  xargs,
  parallel,
  "sudo doas": wrapper({
    valued: words("-u --user -g --group -h --host -p --prompt -C -R -r -t -T -U"),
    chdir: ["-D", "--chdir"],
    inert: words("-l --list -v --validate -V"),
  }),
  "env cross-env": wrapper({
    valued: words("-u --unset -P -a"),
    chdir: ["-C", "--chdir"],
    code: ["-S", "--split-string"],
  }),
  timeout: wrapper({ valued: words("-k --kill-after -s --signal"), skip: 1 }),
  nice: wrapper({ valued: ["-n", "--adjustment"] }),
  ionice: wrapper({ valued: words("-c --class -n --classdata") }),
  stdbuf: wrapper({ valued: words("-i -o -e") }),
  "taskset chrt gosu": wrapper({ skip: 1 }),
  "nohup builtin noglob nocorrect setsid unbuffer chronic busybox shx fakeroot corepack winpty": wrapper({}),
  arch: wrapper({ valued: words("-arch -d -e") }),
  "sandbox-exec": wrapper({ valued: words("-f -n -p -D") }),
  launchctl: wrapper({ verbs: ["asuser", "bsexec"], skip: 1 }),
  xcrun,
  caffeinate: wrapper({ valued: ["-t", "-w"] }),
  command: wrapper({ inert: ["-v", "-V"] }),
  exec: wrapper({ valued: ["-a"] }),
  time: wrapper({ valued: words("-f --format -o --output") }),
  "strace ltrace": wrapper({ valued: words("-e -o -p -s -P -E -u") }),
  "xvfb-run": wrapper({ valued: words("-s --server-args -n -e -f -w") }),
  flock: wrapper({ valued: words("-w --timeout --wait -E"), code: ["-c", "--command"], skip: 1 }),
  script,
  watch: wrapper({ valued: ["-n", "--interval"], joins: true }),
  "dotenv dotenvx env-cmd": dotenv,
  "doppler op infisical railway devbox berglas": wrapper({ verbs: ["run"], code: ["--command"], afterDashes: true }),
  "aws-vault chamber": wrapper({ verbs: ["exec"], skip: 1, afterDashes: true }),
  sshpass: wrapper({ valued: words("-p -f -d -P") }),
  "nix-shell": wrapper({ code: ["--run", "--command"], valued: words("-p -A -I") }),
  rtk,
  // Riegel's own `run`, by the launcher or as a script.
  "riegel riegel.ts run.js run.ts": ({ program, path, args }, does) => {
    does.opaque();
    const words = program.startsWith("riegel")
      ? args[0] === "run" && args.slice(1)
      : /(?:^|\/)scripts\/run\./.test(path) && rootOfScript(does.resolve(path)) !== undefined && args;
    const argv = words ? words.slice(words[0] === "--" ? 1 : 0) : [];
    if (argv.length === 1) return does.script(argv[0]);
    // The words go to a shell, so assignments and its own keywords may stand before the program.
    const start = argv.findIndex((word) => !/^(?:\w+\+?=|coproc$)/.test(word));
    const env = Object.fromEntries(
      argv.slice(0, start).filter((word) => word !== "coproc").map((word) => word.split(/\+?=(.*)/s, 2)),
    );
    if (start >= 0) return does.run(argv.slice(start), { env });
  },
  "npx bunx pnpx": wrapper({ valued: NODE_VALUED, code: ["-c", "--call"], packaged: true }),
  npm: wrapper({
    verbs: ["exec", "x"],
    valued: [...NODE_VALUED, "--prefix"],
    code: ["-c", "--call"],
    packaged: true,
    creates: true,
  }),
  "pnpm yarn": wrapper({
    creates: true,
    verbs: ["exec", "dlx"],
    ownVerbs: [...NODE_OWN_VERBS, "run"],
    valued: NODE_VALUED,
    chdir: words("-C --dir --cwd"),
    packaged: true,
  }),
  uv: wrapper({ verbs: ["run", "tool run"], valued: UV_VALUED, chdir: ["--directory"], packaged: true }),
  uvx: wrapper({ valued: UV_VALUED, packaged: true }),
  pipx: wrapper({ verbs: ["run"], valued: UV_VALUED, packaged: true }),
  "poetry pipenv pdm hatch rye pixi": wrapper({
    verbs: ["run"],
    valued: words("-e -p -P"),
    chdir: ["-C", "--directory"],
  }),
  "conda mamba micromamba": wrapper({ verbs: ["run"], valued: words("-n --name -p --prefix"), chdir: ["--cwd"] }),
  "bundle rbenv pyenv asdf": wrapper({ verbs: ["exec"] }),
  mise: wrapper({ verbs: ["exec", "x"], code: ["-c", "--command"], chdir: ["-C", "--cd"], afterDashes: true }),
  direnv: wrapper({ verbs: ["exec"], skip: 1 }),
};
