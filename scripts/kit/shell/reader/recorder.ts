/** Collects what a command does, keeps the reader within its limits, and remembers what earlier parts have made. */
import { isFolder } from "../../fs/files.ts";
import { findUp } from "../../fs/real_path.ts";
import { dirname, resolve } from "../../util/path.ts";
import {
  type Access,
  type AccessDetail,
  type InnerShell,
  isKnown,
  MAX_NESTING,
  type Picker,
  type Place,
  SELECTED,
  type Shell,
  TooComplex,
  UNKNOWN,
} from "../model.ts";
import { Flow } from "./flow.ts";
import { Statuses } from "./statuses.ts";

/** The work that one command may cause, in characters of expanded text. It keeps a verdict to about a second. */
const MAX_WORK = 16_000_000;
/** What other steps add to that work, in proportion to the time that the reader and the guards spend on them. */
export const COST = {
  command: 1500,
  git: 30_000,
  selection: 30_000,
  word: 300,
  folderEntry: 30,
  pathSegment: 20,
  variable: 20,
};
/** After this much work, a loop's body is read only once more, with an unknown item. */
const LOOP_WORK = 4_000_000;

const STREAM = /^\/dev\/(?:null|zero|tty|std(?:in|out|err)|u?random|fd\/\d+|(?:tcp|udp)\/.*)$/;
const SELECTION = new RegExp(`${SELECTED}(\\d+)${SELECTED}`, "g");

export class ShellRecorder {
  /** The reading of the whole command. */
  readonly outermost: Shell = { runs: [], accesses: [], unknown: [] };
  /** The reading that is being added to. */
  shell: Shell | InnerShell = this.outermost;
  readonly flow = new Flow();
  readonly statuses = new Statuses();
  contents = new Map<string, string>();
  links = new Map<string, string>();
  folders = new Set<string>();
  private readonly selections: { root: string; pick: Picker }[] = [];
  private depth = 0;
  private work = 0;

  nested<T>(work: () => T): T {
    if (++this.depth > MAX_NESTING) throw new TooComplex(`it is nested more than ${MAX_NESTING} levels deep`);
    const result = work();
    this.depth--;
    return result;
  }

  get isElsewhere(): boolean {
    return "place" in this.shell && this.shell.place.kind !== "script";
  }

  /** Records what `work` does as done in that place; without one, as part of the command itself. */
  at<T>(place: Place | undefined, work: () => T): T {
    const { shell, contents, links, folders } = this;
    const inner = place && { runs: [], accesses: [], unknown: [], place };
    if (inner) (this.outermost.inner ??= []).push(inner);
    this.shell = inner ?? this.outermost;
    if (this.isElsewhere) [this.contents, this.links, this.folders] = [new Map(), new Map(), new Set()];
    try {
      return work();
    } finally {
      Object.assign(this, { shell, contents, links, folders });
    }
  }

  /** Whether `work` stayed within the limits. If not, the rest of the command is read as if it had cost nothing. */
  fits(work: () => void): boolean {
    const [depth, done] = [this.depth, this.work];
    try {
      work();
      return true;
    } catch (error) {
      if (!(error instanceof TooComplex)) throw error;
      [this.depth, this.work] = [depth, done];
      return false;
    }
  }

  charge(cost: number): void {
    if ((this.work += cost) > MAX_WORK) throw new TooComplex("it has too many commands or arguments, once expanded");
  }

  get canUnroll(): boolean {
    return this.work < LOOP_WORK;
  }

  unknown(why: string): void {
    if (!this.shell.unknown.includes(why)) this.shell.unknown.push(why);
  }

  select(root: string, pick: Picker): string {
    this.charge(COST.selection);
    return SELECTED + (this.selections.push({ root, pick }) - 1) + SELECTED;
  }

  selection(word: string): { root: string; pick: Picker } | undefined {
    return word[0] === SELECTED && word.at(-1) === SELECTED ? this.selections[Number(word.slice(1, -1))] : undefined;
  }

  /** Absolute and normalised, unless its beginning is unknown. */
  resolve(cwd: string, typed: string): string {
    const path = isKnown(typed)
      ? typed
      : typed.replace(SELECTION, (_, index) => `${this.selections[index].root}/${UNKNOWN}`);
    if (path !== "" && !isKnown(path[0])) return path;
    if (path[0] !== "/" && cwd[0] !== "/") return `${UNKNOWN}/${path}`;
    this.charge(cwd.length);
    return resolve(cwd, path);
  }

  isFolder(path: string): boolean {
    return this.folders.has(path) || isFolder(path);
  }

  /** The path with a link that the command itself has made replaced by its target. */
  private throughLinks(path: string, keepsLink: boolean): string {
    if (this.links.size === 0 || path[0] !== "/") return path;
    const link = findUp(keepsLink ? dirname(path) : path, (folder) => this.links.has(folder));
    return link === undefined ? path : this.links.get(link) + path.slice(link.length);
  }

  access(
    kind: Access["kind"],
    by: string,
    cwd: string,
    typed: string,
    detail: AccessDetail & Pick<Access, "writers"> = {},
  ): void {
    if (typed === "" || typed === "-") return;
    const selection = this.selection(typed);
    const keepsLink = !!detail.keepsLink && !/\/\.?$/.test(typed);
    const path = this.throughLinks(selection?.root ?? this.resolve(cwd, typed), keepsLink);
    if (path.startsWith("/dev/") && STREAM.test(path)) return;
    this.charge(path.split("/").length * COST.pathSegment);
    if (!isKnown(path) && kind !== "read") this.unknown(`which path ${by} changes`);
    const step = this.shell.runs.length;
    this.shell.accesses.push({
      ...detail,
      ...(selection && { pick: selection.pick }),
      keepsLink,
      kind,
      path,
      by,
      step,
    });
    if (kind === "read" || detail.metadata) return;
    const before = detail.replaces ? "" : this.contents.get(path) ?? UNKNOWN;
    if (detail.content === undefined || detail.inexact) this.contents.delete(path);
    else this.contents.set(path, before + detail.content);
    if (!detail.inexact) this.charge(detail.content?.length ?? 0);
  }
}
