/** The cycle's ledger: its format, and changing it one writer at a time. */
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { readDocument } from "#kit/formats/json_documents.ts";
import { filled, type Infer, validate, whole, z } from "#kit/formats/schema.ts";
import { createExclusive, exists, peek, removeFile, statOf } from "#kit/fs/files.ts";
import { errorCode, messageOf, Refusal, Unreadable } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { outputPath, storedPath, writeOutput } from "../output.ts";
import { BOUNDS } from "../settings.ts";

const MAX_LEDGER_BYTES = 2 ** 26;
const LOCK_STALE_MS = 60_000;
const LOCK_WAIT_MS = 30_000;

export const MODES = ["fix", "propose"] as const;
const text = z.optional(z.string());

const entry = z.looseObject({
  status: z.enum(["open", "closed", "escalated"]),
  domain: filled(),
  category: text,
  severity: text,
  evidence: text,
  reopenCount: z.optional(whole(0)),
  title: text,
  blockReason: text,
  /** Why a human has closed it. */
  resolution: text,
  closedAt: text,
  /** The audit's script has listed it, so its absence from a later summary means something. */
  audited: z.optional(z.boolean()),
});

const pass = z.looseObject({
  passNumber: whole(0),
  domain: filled(),
  closed: whole(0),
  fixOrDraftOutcomes: whole(0),
  mode: z.optional(z.enum(MODES)),
  at: text,
  /** Its audit has been run again, and found every fix to hold. */
  rechecked: z.optional(z.boolean()),
  outcomes: z.optional(z.array(z.looseObject({ findingId: z.string(), outcome: z.string() }))),
});

const schema = z.looseObject({
  version: z.optional(z.literal(1)),
  totalPasses: whole(0),
  passes: z.array(pass),
  findings: z.record(z.string(), entry),
  invocation: z.optional(z.looseObject({
    /** How many passes the ledger held when it began. */
    after: whole(0),
    mode: z.optional(z.enum(MODES)),
    maxPasses: whole(1, BOUNDS.maxPasses.ceiling),
    maxReopens: whole(1, BOUNDS.maxReopens.ceiling),
    converged: z.optional(z.boolean()),
  })),
});

export type Ledger = Infer<typeof schema>;
export type TrackedFinding = Infer<typeof entry>;
export type Pass = Infer<typeof pass>;

/** An absent ledger is an empty one; a broken one throws, and is never replaced. */
export function readLedger(root: string): Ledger {
  const file = storedPath(root, "ledger.json");
  const value = exists(file) ? readDocument(file, MAX_LEDGER_BYTES) : { totalPasses: 0, passes: [], findings: {} };
  try {
    const ledger = validate(schema, value);
    // An id such as "constructor" must not find something that is not there.
    return { ...ledger, findings: Object.assign(Object.create(null), ledger.findings) };
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}

function isAbandoned(lock: string, owner: string): boolean {
  try {
    process.kill(Math.max(Number.parseInt(owner) || process.pid, 1), 0);
  } catch (error) {
    if (errorCode(error) === "ESRCH") return true;
  }
  return Date.now() - (statOf(lock)?.mtimeMs ?? Date.now()) > LOCK_STALE_MS;
}

async function acquire(lock: string): Promise<void> {
  const deadline = Date.now() + LOCK_WAIT_MS;
  while (!createExclusive(lock, `${process.pid} ${Math.random()}`)) {
    const owner = peek(lock);
    const claim = `${lock}.${sha256(owner ?? "").slice(0, 16)}`;
    // Of those who find the same abandoned lock, only one may remove it.
    if (owner !== undefined && isAbandoned(lock, owner) && createExclusive(claim, "")) {
      if (peek(lock) === owner) removeFile(lock);
      removeFile(claim);
    } else if (Date.now() > deadline) throw new Refusal(`${lock} is held by another process, so nothing was recorded`);
    else await sleep(5 + Math.random() * 20);
  }
}

/** Saves what `change` has done to the ledger, unless it throws. `saved` runs before the next writer's turn. */
export async function changeLedger<T>(
  root: string,
  change: (ledger: Ledger) => T,
  saved?: (result: T) => void,
): Promise<T> {
  const lock = outputPath(root, "ledger.lock");
  await acquire(lock);
  try {
    const ledger = readLedger(root);
    const result = change(ledger);
    writeOutput(root, "ledger.json", `${JSON.stringify({ version: 1, ...ledger }, null, 2)}\n`);
    saved?.(result);
    return result;
  } finally {
    removeFile(lock);
  }
}
