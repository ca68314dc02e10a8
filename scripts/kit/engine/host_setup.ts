/** What the installer and the scripts need from a host. It is apart from `Host`, so that hooks do not load it. */
import type { Environment } from "../fs/real_path.ts";
import type { Manifest } from "../install/manifest.ts";
import type { Project } from "../project/project.ts";
import type { Action } from "./decision.ts";
import type { Host } from "./host.ts";
import type { HostRequest } from "./request.ts";

/** The lines that a host is given, by event. The manifest holds them. */
export type Registration = Manifest["registration"];

export interface PastCall {
  /** Undefined for Claude Code. */
  host?: Host;
  request: HostRequest;
  ts: string;
  branch?: string;
}

export interface TranscriptCalls {
  /** Lines that are torn, and calls whose input is not valid. */
  unreadable: number;
  problems: string[];
  /** A resumed or forked session repeats its earlier calls. */
  seen: Set<string>;
}

/** What the registered hook answered to a made-up command. */
export interface ProbeAnswer {
  verdict: Action | "pass";
  reason: string;
  /** Why it gave no answer, if it gave none. */
  failure?: string;
}

/** What an agent may use of one plugin without a prompt. */
export interface Allowance {
  plugin: string;
  /** Paths inside the plugin, each perhaps followed by a verb. */
  scripts: string[];
  skills: string[];
  workflows: string[];
}

export interface HostSetup {
  host: Host;
  /** The settings files that hold the registration, from the project's root: the committed one, and each clone's own. */
  sharedFile: string;
  localFile: string;
  /** Where a link makes the host load a plugin, from the project's root. */
  skillsFolder: string;
  registration(events: string[], form: Manifest["form"], hosts?: string[], forUser?: boolean): Registration;
  /** New texts by absolute path, after which exactly `wanted` is registered. Throws, naming a file that does not parse. */
  registrationEdits(project: Project, wanted: Registration): Map<string, string>;
  /** Adds to `edits` the rules that allow `wanted`. With none wanted, it takes out those that name one of `plugins`. */
  editAllowRules(root: string, edits: Map<string, string>, plugins: string[], wanted: Allowance[]): void;
  /** How one settings file departs from `wanted`. Throws when the host would not load it. */
  registrationProblems(path: string, wanted: Registration): string[];
  /** The keys in one settings file that switch hooks off. Throws when the host would not load it. */
  switchesIn(path: string): string[];
  userFile(env: Environment): string;
  /** How an organisation's settings keep a project's hooks from running. */
  managedProblems(env: Environment): string[];
  /** Sends a command to the registered hook as the host would, without running it. */
  probe(root: string, command: string, id: string, env: Environment, file?: string): ProbeAnswer;
  /** The transcripts of the sessions in these folders, those in a folder of transcripts, and one with its subagents'. */
  sessionsOf(roots: string[], env: Environment): string[];
  sessionsIn(folder: string): string[];
  transcriptFiles(session: string): string[];
  callsIn(transcript: string, since: string, found: TranscriptCalls): PastCall[];
}
