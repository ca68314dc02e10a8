/** What the engine and the hooks need from a host, the program that runs the agent. `hosts/` has one adapter for each. */
import type { Environment } from "../fs/real_path.ts";
import type { Run } from "../shell/model.ts";
import type { Decision } from "./decision.ts";
import type { HostRequest } from "./request.ts";

export interface Reply {
  stdout: string;
  stderr: string;
  exitCode: 0 | 2;
}

/** A made-up call, for `explain`, a rule's examples and the like. */
export type Sample =
  | { command: string }
  | { write: string; content: string }
  | { edit: string; from: string; to: string }
  | { read: string }
  | { skill: string }
  | { tool: string; input?: Record<string, unknown> };

/** All that matters about one of a host's settings files. It holds no values from it, as they may be secrets. */
export interface HookSummary {
  /** Why the host would not load the file. */
  broken?: string;
  /** The keys that switch hooks off. */
  switches: string[];
  /** For each registered hook, its event and whose it is. */
  hooks: { identity: string; event: string; ours: boolean }[];
}

/** The files and options by which a host's hooks are switched off. */
export interface OffSwitches {
  /** The settings files of a project, and the user's. Paths are absolute. */
  files(root: string, env: Environment): string[];
  /** Whether a path is such a file in any project. */
  isProjectFile(path: string): boolean;
  /** The file, from a project's root, that registers Riegel for every clone. */
  sharedFile: string;
  /** Whether Riegel's lines in this file only repeat those of the shared one. */
  repeatsShared(path: string): boolean;
  /** The host's own switches as they show in a part of such a file, for an edit whose whole result is unknown. */
  inText: RegExp[];
  summarize(text: string, path?: string): HookSummary;
  /** The settings file that a ConfigChange event is about, and how it would now turn the session's hooks off. */
  afterChange(
    request: Pick<HostRequest, "details"> & { cwd: string },
    root: string,
    env: Environment,
  ): { file: string; problems: string[] } | undefined;
  /** Whether a command starts this host without its hooks. */
  startsUnguarded(run: Run): boolean;
}

/**
 * `questions`: a hook cannot put one to the user. `exit status`: the end of a command does not tell it.
 * `early context`: text for the model is dropped before a call. `quick ends`: its line cannot end a call in the shell.
 * `held stops`: a turn cannot be kept going.
 */
export type Lack = "held stops" | "questions" | "exit status" | "early context" | "quick ends";

export interface Host {
  /** As `--hosts` and the records name it. */
  name: string;
  /** As people call it. */
  title: string;
  /** What it cannot do that Claude Code can. */
  lacks?: Lack[];
  /** Throws a Refusal for a payload that cannot be used. `event` is the one that the hook was registered for. */
  parse(payload: string, event?: string): HostRequest;
  /** A request with no payload behind it: a made-up call, or without `sample` a bare event. */
  request(event: string, sample?: Sample): HostRequest;
  /** `wasHeld`: a hook has kept this turn going already. */
  reply(event: string, decision: Decision, wasHeld?: boolean): Reply;
  /** The parameters in which a retry may differ and still be the same call. */
  incidentalInput: string[];
  /** Tells a hook where the session was started. */
  startFolderVariable: string;
  /** Tells a hook of a plugin that is used alone where that plugin is. */
  pluginFolderVariable: string;
  /** Tells a hook the number of the host's process. */
  processVariable: string;
  /** Tells a command which session's agent has started it, or with the value 1 only that one has. */
  sessionVariable: string;
  /** The user's folder of the host's own files, and the one in it where an agent drafts plans. */
  userFolder(env: Environment): string;
  plansFolder(env: Environment): string;
  /** The files of a project that instruct its agents, from its root. They need not exist. */
  instructionFiles(root: string): string[];
  /** Whether an agent type has no tool that writes. `plugins` is the folder of Riegel's plugins. */
  isReadOnlyAgent(type: string, where: { root: string; plugins: string; env: Environment }): Promise<boolean>;
  offSwitches: OffSwitches;
}
