// The kit's public surface: what a team's own guard in harness/local/ can rely on. An editor takes its types from here.
// Riegel's own source is checked without this file, which would stand in for the real modules.

declare module "#kit/activity.ts" {
  /** One program that a command starts. A wrapper such as `sudo` and the program behind it are one run each. */
  export interface Run {
    /** The program's bare name. */
    program: string;
    /** The program as typed. */
    path: string;
    args: string[];
    cwd: string;
    /** The variables that the command itself exports to it. */
    env: Record<string, string>;
    /** What is piped to it, where that is known. */
    stdin: string | undefined;
    /** `none`: it changes nothing beyond its accesses. `other`: it does, in a known way. `opaque`: nobody can tell. */
    effect: "none" | "other" | "opaque";
  }

  /** Something that a call does to a path. The path is absolute unless its beginning is unknown. */
  export interface Access {
    kind: "read" | "write" | "delete";
    path: string;
    /** The program or tool that does it. */
    by: string;
    /** It includes everything below the path. */
    tree?: boolean;
    /** The text that is written, as far as it is known. */
    content?: string;
  }

  export interface Shell {
    runs: Run[];
    accesses: Access[];
    /** What could not be worked out, in words. */
    unknown: string[];
  }

  export interface Options {
    operands: string[];
    /** `-f` is also found in `-rf`. */
    has(...names: string[]): boolean;
    values(...names: string[]): string[];
    /** The last value given. */
    value(...names: string[]): string | undefined;
  }

  /** `valued` lists the options that take a value, with spaces between them. */
  export function parseOptions(args: readonly string[], valued?: string): Options;
  /** False for a word with a part that cannot be known before the command runs, such as `$(cat name)`. */
  export function isKnown(word: string): boolean;
  /** A word as people should see it, with `…` for what is unknown. */
  export function shown(word: string): string;
  /** A run for a message: in backticks, shortened, and with secrets masked. */
  export function describeRun(run: Pick<Run, "program" | "args">): string;
  /** A test for a shell pattern, such as `release/*`. */
  export function matcher(pattern: string): (text: string) => boolean;
}

declare module "#kit/git.ts" {
  import type { Options, Run, Shell } from "#kit/activity.ts";

  /** A git command, with aliases resolved. Its options and operands are those after the verb. */
  export interface GitCall extends Options {
    run: Run;
    verb: string;
    args: string[];
    /** Where it runs, after any `-C`. */
    cwd: string;
  }

  export interface PushedRef {
    remote: string;
    /** What is sent; "" for a deletion. */
    source: string;
    /** The branch or tag on the remote, without `refs/heads/`. */
    name: string;
    force: "no" | "lease" | "yes";
  }

  /** Every git command that does something. Dry runs and requests for help are left out. */
  export function gitCalls(shell: Shell): GitCall[];
  /** The branch that is checked out when `call` runs. `calls` is what `gitCalls` returned. */
  export function branchAt(call: GitCall, calls: GitCall[]): string;
  /** What a `git push` sends where. */
  export function pushedRefs(call: GitCall, calls: GitCall[]): PushedRef[];
}

declare module "#kit/hook.ts" {
  import type { Access, Shell } from "#kit/activity.ts";

  /** One event of an agent's, the same for every host. */
  export interface Call {
    /** Such as `PreToolUse`, `PostToolUse`, `SessionStart` or `Stop`. */
    readonly event: string;
    readonly kind: "shell" | "write" | "read" | "mcp" | "other";
    /** The host's own name for the tool; "" when the event has none. */
    readonly tool: string;
    /** The tool's own parameters, as an MCP server defines them, say. */
    readonly input: Record<string, unknown>;
    /** The text of a shell call. Ask `shell` what it does. */
    readonly command: string | undefined;
    /** What the command does; empty for a call that runs no shell. */
    readonly shell: Shell;
    /** What the call does to files, by shell or by tool. */
    readonly accesses: Access[];
    /** The writes and deletions among the accesses. */
    readonly changes: Access[];
    /** Set when work is handed to a subagent, a skill or a workflow. */
    readonly dispatch: { kind: "agent" | "skill" | "workflow"; name?: string } | undefined;
    /** How the tool call went, once it has run. */
    readonly result: { error?: string; exitCode?: number; interrupted: boolean };
    /** For `Stop` and `SubagentStop`. `wasHeld`: a hook has kept this turn going once already. */
    readonly turnEnd: { lastMessage?: string; wasHeld: boolean };
    readonly cwd: string;
    readonly project: { root: string };
    /** The hook's environment, which is the one that the host was started with. */
    readonly env: Record<string, string | undefined>;
    /** The same for the events before and after one tool call. */
    readonly id: string | undefined;
    readonly session: string | undefined;
    /** Only a subagent has an id. */
    readonly agentId: string | undefined;
    readonly agentType: string | undefined;
    /** What the host sent. A guard that reads it works in that host only. */
    readonly payload: Record<string, unknown>;
    /** A path for a message: from the project's root, and safe to print. */
    show(path: string): string;
  }

  /** A shell command, or the name of a case in the guard's selftest. */
  export type Example = string | { scenario: string };

  /** One thing that a guard objects to. Denials name its id, and settings tune it by that. */
  export interface Rule {
    id: string;
    purpose: string;
    /** Calls that it objects to, and near misses that pass. The selftest judges both. */
    stops: Example[];
    passes: Example[];
  }

  /** A write that a hook wants. It runs only if no hook denies the call. */
  export interface Effect {
    run(): boolean | void;
  }

  export interface Verdict {
    action?: "deny" | "ask" | "warn";
    reason?: string;
    /** A line for the user rather than the model. */
    notice?: string;
    effects?: Effect[];
  }

  type Answer = Verdict | Verdict[] | undefined | void;

  interface Definition {
    /** One line, for `harness/riegel hooks`. */
    purpose: string;
    /** For each event, the calls to judge: `shell`, `write`, `read`, `mcp`, `agent`, `skill`, `workflow` or `*`. */
    on: Record<string, string[]>;
    rules?: Rule[];
    /** It only reads. Whatever it wants written, it returns as an effect. */
    judge(call: Call): Answer | Promise<Answer>;
  }

  export interface Hook extends Definition {
    tier: "compliance" | "nudge" | "telemetry";
  }

  /** May deny or ask. Its own failure denies. */
  export function compliance(definition: Definition): Hook;
  /** May add a line of context for the model. Its own failure is silent, and recorded. */
  export function nudge(definition: Definition): Hook;
  /** May write records. Its own failure is silent. */
  export function telemetry(definition: Definition): Hook;

  export function deny(what: string, instead: string, rule?: Rule): Verdict;
  export function ask(what: string, instead: string, rule?: Rule): Verdict;
  export function warn(what: string, instead: string, rule?: Rule): Verdict;
  /** The first of several objections to one thing. The others count where settings tune its rule down. */
  export function firstOf(verdicts: (Verdict | false | undefined)[]): Verdict | undefined;

  /** Run directly, the guard's file then judges a payload on stdin. */
  export function runIfMain(meta: ImportMeta, hook: Hook): void;
}

declare module "#kit/guard_cases.ts" {
  import type { Hook } from "#kit/hook.ts";

  /** The fields of a Claude Code payload. */
  type Fields = Record<string, unknown>;

  /** A shell command, a command with what the answer must say, or any call in a project with files of its own. */
  type GuardCase =
    | string
    | [command: string, ...says: string[]]
    | { name: string; call: Fields; files?: Record<string, string>; says?: string | string[] };

  export interface GuardTable {
    deny?: GuardCase[];
    ask?: GuardCase[];
    warn?: GuardCase[];
    pass?: GuardCase[];
    /** Files that every case's project has. */
    files?: Record<string, string>;
    /** Each edits a copy of the guard's source, and names the cases that must then fail. */
    sabotages: { edit: [from: string, to: string]; breaks: string[] }[];
  }

  export function guardSelftest(meta: ImportMeta, hook: Hook, table: GuardTable): void;
  export function bash(command: string, more?: Fields): Fields;
  export function tool(name: string, input: Fields, more?: Fields): Fields;
}
