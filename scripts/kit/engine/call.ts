/**
 * One hook event, as hooks see it. What costs anything is worked out on first use and shared by all hooks.
 *
 * ```ts
 * const call = new Call(host, host.request("PreToolUse", { command: "rm a.txt" }), env);
 * call.changes.map((access) => call.show(access.path)); // ["a.txt"]
 * ```
 */
import process from "node:process";
import { exists, peek } from "../fs/files.ts";
import { type Environment, foldsCase, homeFolder, isInside } from "../fs/real_path.ts";
import { actorOf } from "../project/actor.ts";
import { type OpenTrip, openTrips } from "../project/held_changes.ts";
import { findProject, foldersAround, launcherLine, type Project, rootsOf } from "../project/project.ts";
import { projectSettings } from "../project/project_settings.ts";
import { type LoadedSettings, loadSettings, type SettingsFile } from "../project/settings.ts";
import { appendTrace } from "../project/trace.ts";
import { hide, secretsOfCommand, unread } from "../shell/command_secrets.ts";
import { type Shell, shown } from "../shell/model.ts";
import { readShell } from "../shell/reader/read_shell.ts";
import { once } from "../util/lazy.ts";
import { relative, resolve } from "../util/path.ts";
import { excerpt, printable } from "../util/quote.ts";
import type { Host } from "./host.ts";
import type {
  CallKind,
  Dispatch,
  EventDetails,
  HostRequest,
  Payload,
  ToolAccess,
  ToolResult,
  TurnEnd,
} from "./request.ts";

const MAX_SHOWN_PATH = 200;

export class Call {
  readonly event: string;
  /** The tool's name in Claude Code where that has such a tool; "" when there is none. */
  readonly tool: string;
  readonly kind: CallKind;
  readonly cwd: string;
  /** Where the session was started, if the host tells. */
  readonly startFolder: string | undefined;
  readonly project: Project;
  /** The same for the events before and after one tool call. */
  readonly id: string | undefined;
  readonly session: string | undefined;
  /** Only a subagent has an id. The main agent has a type too when the session was started as one. */
  readonly agentId: string | undefined;
  readonly agentType: string | undefined;
  /** The text of a shell call. */
  readonly command: string | undefined;
  /** The tool's own parameters, as an MCP server defines them, say. */
  readonly input: Record<string, unknown>;
  readonly dispatch: Dispatch | undefined;
  readonly result: ToolResult;
  readonly turnEnd: TurnEnd;
  readonly details: EventDetails;
  /** What the host sent. A guard that reads it works in that host only, so none of Riegel's does. */
  readonly payload: Payload;
  /** The branch that is checked out, for a call from the past. */
  readonly branch?: string;
  /** The files are no longer as they were at the call, so only what it says itself can be judged. */
  readonly isPast: boolean = false;
  /** The settings files that have been asked for. */
  readonly loaded = new Map<string, LoadedSettings<unknown>>();
  /** How long each hook took to load and judge, in milliseconds. */
  readonly timings = new Map<string, number>();
  /** The project's root in every work tree. */
  readonly roots: () => string[] = once(() => rootsOf(this.project));
  readonly foldsCase: () => boolean = once(() => foldsCase(this.project.root));
  /** The trips that stand, in any work tree. */
  readonly trips: () => OpenTrip[] = once(() => openTrips(this.project));
  /** Held changes to the settings count too. */
  readonly takesHeld: boolean = false;
  private readonly surroundings = once(() => foldersAround(this.project, this.cwd, this.startFolder));
  /** Undefined when the command cannot be read. */
  private readonly secrets = once(() => {
    try {
      return this.command === undefined ? [] : secretsOfCommand(this.command, this.shell);
    } catch {
      return undefined;
    }
  });
  private reading?: { shell: Shell } | { error: unknown };
  private fileAccesses?: ToolAccess[];

  constructor(
    readonly host: Host,
    private readonly request: HostRequest,
    readonly env: Environment,
    project?: Project,
  ) {
    this.event = request.event;
    this.tool = request.tool;
    this.kind = request.kind;
    this.startFolder = env[host.startFolderVariable] || undefined;
    this.cwd = resolve(request.cwd || this.startFolder || process.cwd());
    this.project = project ?? findProject(this.cwd, this.startFolder);
    this.id = request.id;
    this.session = request.session;
    this.agentId = request.agentId;
    this.agentType = request.agentType;
    this.command = request.command;
    this.input = request.input;
    this.dispatch = request.dispatch;
    this.result = request.result;
    this.turnEnd = request.turnEnd;
    this.details = request.details;
    this.payload = request.payload;
  }

  /** What the command does; empty for a call that runs no shell. */
  get shell(): Shell {
    if (this.command === undefined) return { runs: [], accesses: [], unknown: [] };
    try {
      const { cwd, env } = this;
      this.reading ??= {
        shell: readShell(this.command, {
          cwd,
          env,
          wrappers: this.settings(projectSettings).wrappers,
          root: this.project.root,
          dialect: this.request.dialect,
        }),
      };
    } catch (error) {
      this.reading = { error };
    }
    if ("error" in this.reading) throw this.reading.error;
    return this.reading.shell;
  }

  /** What the call does to files, by shell or by tool. */
  get accesses(): ToolAccess[] {
    if (this.kind !== "write" && this.kind !== "read") return this.shell.accesses;
    const place = (path: string): string => resolve(this.cwd, path.replace(/^~(?=\/|$)/, () => homeFolder(this.env)));
    return this.fileAccesses ??= this.request.fileAccesses(place);
  }

  /** The writes and deletions among the accesses. */
  get changes(): ToolAccess[] {
    return this.accesses.filter(({ kind }) => kind !== "read");
  }

  /** What the call is about, for the records. */
  get target(): string | undefined {
    if (this.command === undefined) return this.request.path;
    return this.secrets() ? this.masked(this.command) : unread(this.command);
  }

  /** A text without the secrets that this call's command holds. */
  masked(text: string): string {
    return hide(text, this.secrets() ?? []);
  }

  settings<T>(file: SettingsFile<T>): T {
    if (!this.loaded.has(file.name)) this.loaded.set(file.name, loadSettings(this.project, file, this.takesHeld));
    return this.loaded.get(file.name)!.value as T;
  }

  /** This call under the settings as they are written, whether or not they are accepted. */
  withHeldSettings(): Call {
    return Object.assign(Object.create(this), { takesHeld: true, loaded: new Map(), timings: new Map() });
  }

  /** The event that this call will cause if it succeeds, and takes `ms` milliseconds. */
  atItsEnd(ms: number): Call {
    const path = this.kind === "write" ? this.changes[0]?.path : undefined;
    const previousText = path && peek(path);
    const result = { ...this.result, ms, previousText, overwrote: !!path && exists(path) };
    return Object.assign(Object.create(this), { event: "PostToolUse", result, timings: new Map() });
  }

  /** The nearest folder that has `path`: around the call, around the session's start, or in the main checkout. */
  holderOf(path: string): string | undefined {
    return this.surroundings().find((folder) => exists(`${folder}/${path}`));
  }

  /** A path as it reads best in a message. */
  show(path: string): string {
    const { root } = this.project;
    return printable(excerpt(shown(isInside(path, root) ? relative(root, path) || "." : path), MAX_SHOWN_PATH));
  }

  /** A line that runs one of Riegel's scripts from the call's folder. */
  riegel(args: string, root = this.project.root): string {
    return launcherLine(root, this.cwd, args);
  }

  /** Appends to the trace. It writes, so a hook calls it only inside an effect. */
  trace(event: string, fields: Record<string, string | undefined>): void {
    const { session, id: tool_use_id } = this;
    const actor = actorOf(this.project, this.env, this.agentType);
    const tool = this.tool || this.event;
    appendTrace(this.project, {
      actor,
      host: this.host.name,
      session,
      event,
      tool,
      tool_use_id,
      cwd: this.cwd,
      target: this.target,
      ...fields,
    });
  }
}
