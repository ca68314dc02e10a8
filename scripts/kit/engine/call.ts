/**
 * One hook event, as hooks see it. What costs anything is worked out on first use and shared by all hooks.
 *
 * ```ts
 * const call = new Call(payload, process.env);
 * call.changes.map((access) => call.show(access.path));
 * ```
 */
import process from "node:process";
import { exists } from "../fs/files.ts";
import { type Environment, foldsCase, homeFolder, isInside } from "../fs/real_path.ts";
import { type ToolAccess, toolAccesses } from "../hosts/claude/file_tools.ts";
import { type CallKind, kindOf, type Payload } from "../hosts/claude/payload.ts";
import { actorOf } from "../project/actor.ts";
import { findProject, foldersAround, type Project, rootsOf } from "../project/project.ts";
import { projectSettings } from "../project/project_settings.ts";
import { type LoadedSettings, loadSettings, type SettingsFile } from "../project/settings.ts";
import { type OpenTrip, openTrips } from "../project/tamper_alerts.ts";
import { appendTrace } from "../project/trace.ts";
import { type Shell, shown } from "../shell/model.ts";
import { readShell } from "../shell/reader/read_shell.ts";
import { once } from "../util/lazy.ts";
import { join, relative, resolve } from "../util/path.ts";
import { excerpt, printable, shellLine } from "../util/quote.ts";

const MAX_SHOWN_PATH = 200;

export class Call {
  readonly event: string;
  readonly tool: string;
  readonly kind: CallKind;
  readonly cwd: string;
  readonly project: Project;
  /** The text of a shell call. */
  readonly command: string | undefined;
  /** The branch that is checked out, for a call from the past. */
  readonly branch?: string;
  /** The settings files that have been asked for. */
  readonly loaded = new Map<string, LoadedSettings<unknown>>();
  /** How long each hook took to load and judge, in milliseconds. */
  readonly timings = new Map<string, number>();
  /** The project's root in every work tree. */
  readonly roots: () => string[] = once(() => rootsOf(this.project));
  readonly foldsCase: () => boolean = once(() => foldsCase(this.project.root));
  /** Unresolved changes to guarded files, in any work tree. */
  readonly trips: () => OpenTrip[] = once(() => openTrips(this.project));
  private readonly surroundings = once(() => foldersAround(this.project, this.cwd, this.env.CLAUDE_PROJECT_DIR));
  private reading?: { shell: Shell } | { error: unknown };
  private fileAccesses?: ToolAccess[];

  constructor(readonly payload: Payload, readonly env: Environment, project?: Project) {
    this.event = payload.hook_event_name;
    this.tool = payload.tool_name ?? "";
    this.kind = kindOf(this.tool);
    this.cwd = resolve(payload.cwd || env.CLAUDE_PROJECT_DIR || process.cwd());
    this.project = project ?? findProject(this.cwd, env.CLAUDE_PROJECT_DIR);
    this.command = this.kind === "shell" ? payload.tool_input?.command as string | undefined : undefined;
  }

  /** What the command does; empty for a call that runs no shell. */
  get shell(): Shell {
    if (this.command === undefined) return { runs: [], accesses: [], unknown: [] };
    try {
      const { cwd, env } = this;
      this.reading ??= {
        shell: readShell(this.command, { cwd, env, wrappers: this.settings(projectSettings).wrappers }),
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
    return this.fileAccesses ??= toolAccesses(this.tool, this.payload.tool_input ?? {}, place);
  }

  /** The writes and deletions among the accesses. */
  get changes(): ToolAccess[] {
    return this.accesses.filter(({ kind }) => kind !== "read");
  }

  /** What the call is about, for the records. */
  get target(): string | undefined {
    const { file_path, notebook_path, path } = this.payload.tool_input ?? this.payload;
    return this.command ?? [file_path, notebook_path, path].find((value): value is string => typeof value === "string");
  }

  settings<T>(file: SettingsFile<T>): T {
    if (!this.loaded.has(file.name)) {
      // A command must not be judged by settings that it has just written itself.
      const path = join(this.project.root, "harness/data", file.name);
      const held = this.event.startsWith("PostToolUse") || this.trips().some(({ paths }) => paths.includes(path));
      this.loaded.set(file.name, loadSettings(this.project, file, held));
    }
    return this.loaded.get(file.name)!.value as T;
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
    return `${shellLine([relative(this.cwd, join(root, "harness/riegel")).replace(/^riegel$/, "./riegel")])} ${args}`;
  }

  /** Appends to the trace. It writes, so a hook calls it only inside an effect. */
  trace(event: string, fields: Record<string, string | undefined>): void {
    const { session_id: session, agent_type, tool_use_id } = this.payload;
    const actor = actorOf(this.project, this.env, agent_type);
    const tool = this.tool || this.event;
    appendTrace(this.project, {
      actor,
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
