/**
 * The JSONC files under `harness/data/`. A broken one never opens a gate or locks anyone out: its last valid copy holds.
 * Nor does a held change: the last accepted version holds.
 *
 * ```ts
 * const limits = settingsFile("limits.jsonc", () => ({ max: z.optional(z.number()) }));
 * call.settings(limits).max;
 * ```
 */
import { Buffer } from "node:buffer";
import { isBlank, parse } from "../formats/jsonc.ts";
import { fits, type Infer, type Schema, validate, withKnownSpelling, z } from "../formats/schema.ts";
import { decode, peek, readValidText, replaceFile } from "../fs/files.ts";
import { remembered } from "../git/answers.ts";
import { committedBytes } from "../git/process.ts";
import { messageOf, Refusal } from "../util/errors.ts";
import { contentHash } from "../util/hash.ts";
import { once } from "../util/lazy.ts";
import { join } from "../util/path.ts";
import { excerpt, printable } from "../util/quote.ts";
import { type Accepted, acceptedOf, isIntact } from "./accepted_files.ts";
import { ABSENT, fileKey, stateOf } from "./file_state.ts";
import { standingChanges } from "./held_changes.ts";
import { holdersBesides } from "./holders.ts";
import { codeRootOf, installs } from "./installs.ts";
import { LAYOUT, layoutAt, settingsPath } from "./layout.ts";
import { openCalls } from "./open_calls.ts";
import { openState, type Project, projectAt, treeKey } from "./project.ts";
import { type Retention, retention } from "./records.ts";
import { layered, onlyTightens } from "./settings_layers.ts";
import { isTrusted } from "./trust.ts";
import { weighChanges } from "./weigh_changes.ts";

export const MAX_SETTINGS_BYTES = 2 ** 20;
const MAX_PROBLEM_LENGTH = 800;
const LONG_TEXT = 10_000;

export interface SettingsFile<T> {
  name: string;
  schema(): Schema;
  /** Throws when the text is not valid. `knownValid`: this very text has passed before, and is the file's in the project at `root`. */
  parse(text: string, knownValid?: boolean, root?: string): T;
}

export interface LoadedSettings<T> {
  value: T;
  /** For the user, when the file is broken. */
  problem?: string;
  /** Present when the file is valid and its last valid copy is not up to date. */
  save?: () => void;
  /** The file differs from an earlier valid copy. */
  changed?: boolean;
  /** The file has a change that is not accepted, and the value is from before it. */
  isHeld?: boolean;
}

type Shape = Record<string, Schema>;

function carefully(text: string): unknown {
  return isBlank(text) ? {} : parse(text);
}

/**
 * The native parser is far quicker to start, but cannot name a line or notice a repeated key. Whole-line comments are
 * dropped for it, as no JSON string spans lines. For any other kind it fails, and the careful parser takes over.
 */
function quickly(text: string): unknown {
  try {
    return JSON.parse(text.replace(/(?:^|\n)[ \t]*\/\/[^\n]*/g, ""));
  } catch {
    return undefined;
  }
}

/** Whether the file fits as it is spelt. To check hundreds of rules on every call would cost a quarter of its time. */
function wasPlain(schema: Schema, root: string, name: string): boolean {
  const path = join(layoutAt(root).settings, name);
  const ask = (): { value: boolean } => ({ value: fits(schema, carefully(readValidText(path) ?? "")) });
  // Other code may have other schemas.
  const files = [path, layoutAt(codeRootOf(root)).manifest];
  return !!remembered({ name: `fits ${path}`, files, ask });
}

/** Every key must be optional: an absent or empty file means the defaults. `check` throws for what a schema cannot say. */
export function settingsFile<S extends Shape>(
  name: string,
  shape: () => S,
  check?: (value: Infer<ReturnType<typeof z.strictObject<S>>>, knownValid: boolean) => void,
): SettingsFile<Infer<ReturnType<typeof z.strictObject<S>>>> {
  type Value = Infer<ReturnType<typeof z.strictObject<S>>>;
  const schema = once(() =>
    z.strictObject({ $schema: z.optional(z.string()), version: z.optional(z.literal(1)), ...shape() })
  );
  return {
    name,
    schema,
    parse(text, knownValid, root): Value {
      const written = (knownValid ? quickly(text) : undefined) ?? carefully(text);
      const isPlain = knownValid && root && text.length > LONG_TEXT
        ? wasPlain(schema(), root, name)
        : fits(schema(), written);
      const value = (isPlain ? written : validate(schema(), withKnownSpelling(schema(), written))) as Value;
      check?.(value, !!knownValid);
      return value;
    },
  };
}

/** The one file as it is now. Throws a Refusal that names the file and the cause. */
export function readSettingsFile<T>(
  root: string,
  file: SettingsFile<T>,
  lastValid?: string,
): { value: T; text: string | undefined } {
  try {
    const text = readValidText(join(layoutAt(root).settings, file.name), MAX_SETTINGS_BYTES);
    return { value: file.parse(text ?? "", text === lastValid, root), text };
  } catch (error) {
    throw new Refusal(
      `${root === installs.user ? layoutAt(root).settings : LAYOUT.settings}/${file.name}: ${
        printable(excerpt(messageOf(error), MAX_PROBLEM_LENGTH))
      }`,
    );
  }
}

/** The settings that count as they are now: the user's, and over them the project's if it is trusted. `text` is the project's. */
export function readSettings<T>(
  root: string,
  file: SettingsFile<T>,
  lastValid?: string,
): { value: T; text: string | undefined } {
  const { user, away } = installs;
  if ((!user && !away) || root === user) return readSettingsFile(root, file, lastValid);
  const users = user ? readSettingsFile(user, file).value : file.parse("");
  if (!onlyTightens(file.name) && !isTrusted(projectAt(root))) return { value: users, text: undefined };
  const own = readSettingsFile(root, file, lastValid);
  return { ...own, value: layered(file.name, users, own.value) };
}

export const LAST_VALID_COPIES: Retention = retention("settings", { days: 365 });

export function lastValidPath(project: Project, name: string): string {
  return join(project.state, LAST_VALID_COPIES.folder, `${treeKey(project)}-${name}`);
}

function attempt<T>(file: SettingsFile<T>, text: () => string | undefined, knownValid = false): T | undefined {
  try {
    const found = text();
    return found === undefined ? undefined : file.parse(found, knownValid);
  } catch {
    return undefined;
  }
}

function committedText({ root }: Project, name: string): string | undefined {
  const bytes = committedBytes(root, settingsPath(name));
  return bytes && decode(bytes);
}

/** The accepted text of a file that now says `text`, if it differs and the change is held. */
function heldVersion(project: Project, name: string, text: string | undefined): { text?: string } | undefined {
  const path = join(project.root, settingsPath(name));
  const found = acceptedOf(project, path);
  const textOf = ({ content, state }: Accepted): string | undefined =>
    content ? decode(content) : state === ABSENT ? "" : undefined;
  if (found && text !== undefined && textOf(found) === text) return undefined;
  // In this order, as whoever closes a call has written down its changes first.
  const [calls, { held, damaged }] = [openCalls(project), standingChanges(project)];
  if (calls.length + held.length + damaged.length === 0) return undefined;
  const accepted = found && isIntact(found) ? found : undefined;
  const kept = accepted ? textOf(accepted) : peek(lastValidPath(project, name)) ?? committedText(project, name) ?? "";
  if (kept === text) return undefined;
  const before = accepted?.state ?? contentHash(Buffer.from(kept ?? ""));
  const wasHeld = damaged.some(({ id }) => id === fileKey(project.state, path));
  const change = { path, before, after: stateOf(path), sort: "setting" as const, wasHeld };
  if (change.after === before) return { text: kept };
  return "held" in weighChanges(project, project.root, [change], calls, held)[0] ? { text: kept } : undefined;
}

function loadFile<T>(project: Project, file: SettingsFile<T>, evenIfHeld: boolean): LoadedSettings<T> {
  const copyPath = lastValidPath(project, file.name);
  const copy = peek(copyPath);
  const lastValid = (): T | undefined =>
    attempt(file, () => copy) ?? attempt(file, () => committedText(project, file.name));
  let read: ReturnType<typeof readSettingsFile<T>> | undefined;
  let problem = "";
  try {
    read = readSettingsFile(project.root, file, copy);
  } catch (error) {
    problem = messageOf(error).replace(/[^?]$/, "$&.");
  }
  const holders = evenIfHeld ? [] : [project, ...project.root === installs.user ? holdersBesides(project) : []];
  const held = holders.map((each) => heldVersion(each, file.name, read && (read.text ?? ""))).find(Boolean);
  const kept = held && attempt(file, () => held.text);
  if (!read) {
    const last = kept ?? lastValid();
    const fallback = last ? "its last valid copy" : "the defaults, as there is no valid copy,";
    return { value: last ?? file.parse(""), problem: `${problem} Riegel uses ${fallback} until you fix it.` };
  }
  if (held) return { value: kept ?? lastValid() ?? file.parse(""), isHeld: true };
  const { value, text = "" } = read;
  if (evenIfHeld || text === (copy ?? "")) return { value };
  const save = (): void => {
    openState(project, LAST_VALID_COPIES.folder);
    replaceFile(copyPath, text);
  };
  return { value, save, changed: copy !== undefined };
}

/** With `evenIfHeld`, the files count as they are written. An untrusted project's are held for good: only what tightens applies. */
export function loadSettings<T>(project: Project, file: SettingsFile<T>, evenIfHeld = false): LoadedSettings<T> {
  const { user, away } = installs;
  const own = loadFile(project, file, evenIfHeld);
  if ((!user && !away) || project.root === user) return own;
  const users: LoadedSettings<T> = user
    ? loadFile({ ...project, root: user, repository: undefined }, file, evenIfHeld)
    : { value: file.parse("") };
  const counts = evenIfHeld || onlyTightens(file.name) || Object.keys(own.value as object).length === 0 ||
    isTrusted(project);
  return {
    value: counts ? layered(file.name, users.value, own.value) : users.value,
    problem: [users.problem, own.problem].filter(Boolean).join(" ") || undefined,
    save: (users.save ?? own.save) && (() => (users.save?.(), own.save?.())),
    changed: users.changed || own.changed,
    isHeld: users.isHeld || own.isHeld || !counts,
  };
}
