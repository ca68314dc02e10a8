/**
 * All claims in one file, in numbered generations. A change is the exclusive creation of the next number, which makes it
 * one compare-and-swap: there is no lock for a killed process to leave behind.
 */
import { linkSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { type Infer, validate, z } from "#kit/formats/schema.ts";
import { readText, removeFile } from "#kit/fs/files.ts";
import type { Project } from "#kit/project/project.ts";
import { errorCode, messageOf, Refusal } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { join } from "#kit/util/path.ts";

export const MAX_LEDGER_BYTES = 2 ** 21;
export const TASK_ID = /^(?!\.+$)[\w.-]{1,200}$/;
const KEPT_GENERATIONS = 8;
const MAX_READS = 100;

function claimSchema() {
  const time = z.string().check(z.refine((text) => !Number.isNaN(Date.parse(text)), { error: "is not a time" }));
  const inside = z.refine<string>((text) => !/^\/|(?:^|\/)\.\.(?:\/|$)/.test(text), { error: "leaves the project" });
  return z.looseObject({
    task_id: z.string().check(z.refine((text) => TASK_ID.test(text), { error: "is not a task id" })),
    actor: z.string(),
    ts: time,
    claim_id: z.string(),
    expires_ts: time,
    lease_s: z.number(),
    /** Patterns from the project's root. */
    paths: z.array(z.string().check(inside)),
    /** The actor as the environment alone names it, without a subagent's type. */
    owner: z.string(),
    /** Absent for a claim made at a terminal. */
    session: z.optional(z.string()),
    agent_id: z.optional(z.string()),
    /** Whoever held the task before cannot be told from this holder, so only the id shows which of them is asking. */
    needs_id: z.optional(z.boolean()),
    /** Where it was found, if not in this machine's ledger: on a remote, or in a claim file. */
    remote: z.optional(z.string()),
    file: z.optional(z.string()),
  });
}

const ledgerSchema = once(() =>
  z.looseObject({
    v: z.literal(1),
    generation: z.number(),
    claims: z.array(claimSchema()),
    /** The ids in claim files that have been released or replaced. */
    retired: z.array(z.string()),
  })
);

export type Claim = Infer<ReturnType<typeof claimSchema>>;
export type Ledger = Infer<ReturnType<typeof ledgerSchema>>;

/** A ledger as it was read, and the way to put another in its place. */
export interface Snapshot {
  ledger: Ledger;
  /** False when somebody else has changed it since. */
  swap(next: Ledger): boolean;
}

export const EMPTY_LEDGER: Ledger = { v: 1, generation: 0, claims: [], retired: [] };

export const claimsFolder = ({ state }: Project): string => join(state, "claims");

/** This machine's ledger, or its copy of a remote's. */
export function ledgerFolder(project: Project, remote?: string): string {
  return join(claimsFolder(project), remote === undefined ? "ledger" : `remote-${encodeURIComponent(remote)}`);
}

export const isLive = (claim: Claim): boolean => Date.parse(claim.expires_ts) > Date.now();
export const isFor = (claim: Claim, task: string): boolean => claim.task_id.toLowerCase() === task.toLowerCase();

export function parseLedger(text: string, where: string, remedy: string): Ledger {
  let value: { v?: unknown } | undefined;
  try {
    value = JSON.parse(text);
    return validate(ledgerSchema(), value);
  } catch (error) {
    if (Number(value?.v) > 1) throw new Refusal(`${where} was written by a newer Riegel; upgrade this one`);
    throw new Refusal(`${where} is damaged (${value === undefined ? "it is not JSON" : messageOf(error)}); ${remedy}`);
  }
}

export function ledgerText(ledger: Ledger): string {
  const text = `${JSON.stringify(validate(ledgerSchema(), ledger))}\n`;
  if (new TextEncoder().encode(text).length <= MAX_LEDGER_BYTES) return text;
  throw new Refusal(`the claims would take more than ${MAX_LEDGER_BYTES} bytes; release some first`);
}

/** A folder that is closed to us throws: unknown is not empty. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return [];
    throw error;
  }
}

const isGeneration = (name: string): boolean => /^\d+\.json$/.test(name);
const newestIn = (folder: string): number =>
  Math.max(0, ...namesIn(folder).filter(isGeneration).map((n) => parseInt(n)));

/** Drafts go first, so that no writer still holds a draft for a number that becomes free again. */
function sweepBehind(folder: string, newest: number): void {
  const names = namesIn(folder);
  const drafts = names.filter((name) => name.endsWith(".draft") && parseInt(name) <= newest);
  const old = names.filter((name) => isGeneration(name) && parseInt(name) <= newest - KEPT_GENERATIONS);
  for (const name of [...drafts, ...old]) removeFile(join(folder, name));
}

function publish(folder: string, number: number, ledger: Ledger): boolean {
  const draft = join(folder, `${number}.${Math.random().toString(36).slice(2)}.draft`);
  mkdirSync(folder, { recursive: true });
  try {
    writeFileSync(draft, ledgerText(ledger), { flag: "wx", flush: true });
    // A slow writer must not win a number that has been used and swept. A sweep from before the draft shows in this
    // look, and a later one takes the draft away.
    if (newestIn(folder) !== number - 1) return false;
    linkSync(draft, join(folder, `${number}.json`));
  } catch (error) {
    if (errorCode(error) === "EEXIST" || errorCode(error) === "ENOENT") return false;
    throw error;
  } finally {
    removeFile(draft);
  }
  try {
    sweepBehind(folder, number);
  } catch {
    // The change has been made, and the next one sweeps again.
  }
  return true;
}

export function readLedger(folder: string): Snapshot {
  for (let reads = 0; reads < MAX_READS; reads++) {
    const number = newestIn(folder);
    const swap = (next: Ledger): boolean => publish(folder, number + 1, next);
    if (number === 0) return { ledger: EMPTY_LEDGER, swap };
    const file = join(folder, `${number}.json`);
    const text = readText(file, MAX_LEDGER_BYTES);
    const remedy = "a human can delete it, which takes back the last change to the claims";
    if (text !== undefined) return { ledger: parseLedger(text, file, remedy), swap };
  }
  throw new Refusal(`${folder}: its newest file cannot be read`);
}

/** The claims of each remote as last fetched. */
export function fetchedClaims(project: Project): Claim[] {
  return namesIn(claimsFolder(project)).filter((name) => name.startsWith("remote-")).flatMap((name) => {
    const remote = decodeURIComponent(name.slice("remote-".length));
    return readLedger(ledgerFolder(project, remote)).ledger.claims.map((claim) => ({ ...claim, remote }));
  });
}

/** Everything but the claim files, which reserve no paths. */
export function ledgerClaims(project: Project): Claim[] {
  return [...readLedger(ledgerFolder(project)).ledger.claims, ...fetchedClaims(project)];
}
