/** What each request does to a ledger. It only decides: the caller swaps the result in, and asks again if it was late. */
import { Refusal } from "#kit/util/errors.ts";
import { retiredName } from "./files.ts";
import { type Caller, isHolder } from "./holder.ts";
import { type Claim, isFor, isLive, type Ledger } from "./ledger.ts";

const MAX_CLAIMS = 1000;
const KEEP_EXPIRED_MS = 30 * 86_400_000;

export interface Request {
  verb: "acquire" | "reclaim" | "renew" | "release";
  task: string;
  caller: Caller & { actor: string };
  /** The id that a new claim gets. */
  newId: string;
  claimId?: string;
  lease?: number;
  defaultLease: number;
  paths?: string[];
  /** For `reclaim`: clear the expired claim, and take none. */
  clearOnly?: boolean;
  overlap(first: string, second: string): boolean;
}

export type Reason =
  | "exists"
  | "unclaimed"
  | "not_stale"
  | "claim_id_mismatch"
  | "claim_id_required"
  | "not_holder"
  | "paths_overlap"
  | "lost_race";

export type Outcome =
  | { ok: false; reason: Reason; claim?: Claim; clash?: [wanted: string, reserved: string] }
  | { ok: true; claim: Claim; previous?: Claim; next: Ledger };

/** The claim that counts for a task: the one that lasts longest. */
export function claimFor(claims: Claim[], task: string): Claim | undefined {
  return claims.filter((claim) => isFor(claim, task))
    .sort((a, b) => Date.parse(b.expires_ts) - Date.parse(a.expires_ts))[0];
}

function objection(claim: Claim, { caller, claimId }: Request): Reason | undefined {
  const holds = isHolder(claim, caller);
  if (claimId === undefined) {
    if (!holds || claim.owner !== caller.owner) return "not_holder";
    return claim.needs_id ? "claim_id_required" : undefined;
  }
  if (claimId !== claim.claim_id) return "claim_id_mismatch";
  // A claim file names no session, so there the id and the user are all that can be asked for.
  const [user, asker] = [claim, caller].map(({ owner }) => owner.split("/agent:")[0]);
  return holds || !caller.session || (claim.file && user === asker) ? undefined : "not_holder";
}

function freshClaim({ task, caller, newId, paths = [], lease, defaultLease }: Request, previous?: Claim): Claim {
  const now = new Date().toISOString();
  const lease_s = lease ?? defaultLease;
  const claim: Claim = { task_id: task, ...caller, ts: now, claim_id: newId, expires_ts: now, lease_s, paths };
  const sameAgent = claim.session && claim.session === previous?.session && claim.agent_id === previous.agent_id;
  const mistakable = previous && !sameAgent && previous.owner === claim.owner && isHolder(claim, previous);
  // All CI jobs share one name.
  return mistakable || (claim.owner === "ci" && !claim.session) ? { ...claim, needs_id: true } : claim;
}

/** `others` are the claims that count but are kept elsewhere. */
export function decide(request: Request, ledger: Ledger, others: Claim[]): Outcome {
  const { verb, task } = request;
  const all = [...ledger.claims, ...others];
  const takes = verb === "acquire" || verb === "reclaim";
  const named = all.find((claim) => !takes && isFor(claim, task) && claim.claim_id === request.claimId);
  const best = claimFor(all, task);
  const current = verb === "release" || (best && !isLive(best)) || (named && isLive(named)) ? named ?? best : best;
  if (!current && verb !== "acquire") return { ok: false, reason: "unclaimed" };
  const reason = takes
    ? current && isLive(current) && (verb === "acquire" ? "exists" : "not_stale")
    : objection(current!, request);
  if (reason) return { ok: false, reason, claim: current };

  const rest = ledger.claims.filter((claim) =>
    (claim !== current && (!isFor(claim, task) || isLive(claim))) &&
    Date.now() - Date.parse(claim.expires_ts) < KEEP_EXPIRED_MS
  );
  const replaced = others.filter((claim) =>
    claim.file && isFor(claim, task) && (claim.claim_id === current?.claim_id || !isLive(claim))
  );
  const nextWith = (...added: Claim[]): Ledger => ({
    ...ledger,
    generation: ledger.generation + 1,
    claims: [...rest, ...added],
    retired: [...new Set([...ledger.retired, ...replaced.map(retiredName)])],
  });
  if (verb === "release" || request.clearOnly) return { ok: true, claim: current!, next: nextWith() };

  const base = takes ? freshClaim(request, current) : { ...current!, ...current!.file && request.caller };
  const lease_s = request.lease ?? base.lease_s;
  const claim: Claim = {
    ...base,
    lease_s,
    expires_ts: new Date(Date.now() + lease_s * 1000).toISOString(),
    paths: request.paths ?? base.paths,
    file: undefined,
    remote: undefined,
  };
  for (const other of all.filter((each) => each !== current && isLive(each))) {
    for (const wanted of claim.paths) {
      const reserved = other.paths.find((path) => request.overlap(wanted, path));
      if (reserved !== undefined) {
        return { ok: false, reason: "paths_overlap", claim: other, clash: [wanted, reserved] };
      }
    }
  }
  const crowded = rest.length >= MAX_CLAIMS;
  if (crowded) rest.splice(0, rest.length, ...rest.filter(isLive));
  if (rest.length >= MAX_CLAIMS) throw new Refusal(`there are ${MAX_CLAIMS} live claims already; release some first`);
  return { ok: true, claim, previous: takes ? current : undefined, next: nextWith(claim) };
}
