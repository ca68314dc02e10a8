/** Signals that reach more than the agent's own processes. */
import { isKnown, parseOptions, type Run } from "#kit/activity.ts";
import { type Family, rows, type Use } from "../packs/family.ts";
import { isRun, upstream } from "../packs/runs.ts";

/** Interpreters, shells, browsers, editors, agents and shared servers: many unrelated programs run under each name. */
const BROAD = new RegExp(
  `^(?:.?.?|${
    [
      "node|nodejs|npm|npx|yarn|pnpm|bun|deno|python[\\d.]*|java|ruby|perl|php|php-fpm|dotnet|beam.smp|cargo|electron",
      "bash|zsh|fish|tmux|screen|ssh|sshd|ssh-agent|git|terminal|iterm2?|systemd|init|xorg|gnome-shell|windowserver|loginwindow",
      "(?:google.)?chrome|chromium|firefox|safari|code|cursor|vim|nvim|emacs|claude|codex",
      "docker|dockerd|containerd|postgres|postgresql|mysqld?|mongod|redis|redis-server|nginx|apache2|httpd|server|dev|app|test",
    ].join("|")
  })(?:\\.exe)?$`,
  "i",
);
const PGREP_VALUED = "-u -U -g -G -P -s -t -F --signal --parent --pidfile --euid --uid";

const isBroad = (pattern: string): boolean =>
  isKnown(pattern) &&
  pattern.split(/\\?\|/).some((name) => BROAD.test(name.replace(/\.[*+]|[[\]()^$]|\\b/g, "").trim()));

/** Whether `pkill`, `pgrep`, `killall` or `pidof` picks by a broad name, or by none. */
function picksBroadly({ program, args }: Run): boolean {
  const options = parseOptions(args.filter((arg) => !/^-(?:\d+|[A-Z]{3,}\d?)$/.test(arg)), PGREP_VALUED);
  if (
    options.has("-P", "--parent", "-F", "--pidfile", "-g", "-n", "--newest") ||
    (program === "pkill" && options.has("-s"))
  ) return false;
  return options.operands.length
    ? options.operands.some(isBroad)
    : options.has("-u", "-U", "--euid", "--uid", "--user");
}

function killsBroadly({ run }: Use): boolean {
  const { program, args } = run;
  if (args.includes("-0") || args.includes("-l") || /^(?:-s|--signal) 0/.test(args.join(" "))) return false;
  if (program !== "kill") return program === "killall5" || picksBroadly(run);
  if (args.slice(1).includes("-1") || args.at(-1) === "1") return true;
  const sources = upstream(run.builtFrom).filter(isRun);
  const filters = sources.flatMap(({ program, args }) => {
    const options = parseOptions(args);
    if (/^(?:e?grep|rg)$/.test(program)) return options.has("-v") ? [] : options.operands.slice(0, 1);
    if (program === "ps") return args.filter((_, at) => args[at - 1] === "-C");
    return program === "awk" ? /\/(.+?)\//.exec(options.operands[0] ?? "")?.[1] ?? [] : [];
  });
  const lists = sources.filter(({ program, args }) =>
    program === "ps" ? !args.some((arg) => /^(?:-p|--p?pid)$/.test(arg)) : /^(?:pgrep|pidof)$/.test(program)
  );
  return filters.every(isBroad) && lists.some((each) => each.program === "ps" || picksBroadly(each));
}

export const PROCESSES: Family = rows({
  rule: "kill-by-name",
  what: "would also end programs that you did not start, perhaps this session",
  instead: "List them with `pgrep -af`, and kill your own by process id or by port.",
  find: killsBroadly,
}, { "kill pkill killall killall5": {}, tmux: { forms: "kill-server !-L !-S", find: undefined } });
