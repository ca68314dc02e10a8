/** Claims a task, and with it files, so that two agents do not take the same work. */
import { command, type Context, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { foldsCase } from "#kit/fs/real_path.ts";
import { namesFile, overlap, patternsFrom } from "#kit/globs/claim_patterns.ts";
import { openState, type Project, rootsOf } from "#kit/project/project.ts";
import { loadSettings } from "#kit/project/settings.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { crypto } from "#kit/util/lazy.ts";
import { excerpt, printable, shellLine } from "#kit/util/quote.ts";
import { DEFAULT_LEASE_S } from "../lib/claims/files.ts";
import {
  type Caller,
  describeExpiry,
  describeHolder,
  isHolder,
  scriptCaller,
  sweepCallers,
} from "../lib/claims/holder.ts";
import { knownClaims } from "../lib/claims/known.ts";
import { type Claim, isLive, ledgerFolder, readLedger, type Snapshot, TASK_ID } from "../lib/claims/ledger.ts";
import { remoteLedger } from "../lib/claims/remote.ts";
import { claimFor, decide, type Outcome, type Request } from "../lib/claims/requests.ts";
import { teamSettings } from "../lib/settings/team.ts";
import { mirrorClaim } from "../lib/tasks/mirror.ts";

const MAX_LEASE_S = 365 * 86_400;
/** Each lost swap means that a rival's change went through, so only a crowd of this size exhausts them. */
const MAX_SWAPS = 200;
/** The options that only some verbs take. */
const VERBS: Record<string, string[]> = {
  acquire: ["paths", "lease-s"],
  renew: ["paths", "lease-s", "claim-id"],
  release: ["claim-id"],
  reclaim: ["paths", "lease-s", "no-reacquire"],
  status: [],
  list: [],
};

type Refused = Extract<Outcome, { ok: false }>;
type Done = Extract<Outcome, { ok: true }>;

const stateOf = (claim: Claim | undefined): string => !claim ? "UNCLAIMED" : isLive(claim) ? "CLAIMED" : "STALE";

/** An agent sees only the ids of its own claims. */
function shown(claim: Claim | undefined, caller: Caller): Partial<Claim> | null {
  if (!claim) return null;
  const { claim_id, owner: _owner, needs_id: _needsId, ...open } = claim;
  return !caller.session || isHolder(claim, caller) ? { ...open, claim_id } : open;
}

function describe(claim: Claim): string {
  const where = claim.remote === undefined ? "" : ` on ${printable(claim.remote)}`;
  const paths = claim.paths.length ? `, reserving ${printable(excerpt(claim.paths.join(", "), 600))}` : "";
  return `${describeHolder(claim)} ${describeExpiry(claim)}${where}${paths}`;
}

function statusLine(claim: Claim, caller: Caller): string {
  const id = shown(claim, caller)?.claim_id;
  return `${claim.task_id}  ${stateOf(claim)}  ${describe(claim)}${id ? `; id ${printable(id)}` : ""}`;
}

function explanation({ reason, claim, clash }: Refused, { task, verb, caller }: Request, remote?: string): string {
  if (reason === "lost_race") return `the claims kept changing, and ${task} is as it was; try again`;
  if (!claim) return `${task} is not claimed${verb === "release" ? "" : "; use acquire"}`;
  const held = `${claim.task_id} is held by ${describe(claim)}`;
  const refresh = claim.remote !== undefined && claim.remote !== remote
    ? ` That is as last fetched; \`claims list ${shellLine(["--remote", claim.remote])}\` fetches again.`
    : "";
  const byId = `\`claims ${shellLine([verb, task, "--claim-id", printable(claim.claim_id)])}\``;
  const others = !isLive(claim)
    ? "It has expired, so reclaim can take it."
    : caller.session
    ? "Only its holder, or a human at a terminal, may do this."
    : `To ${verb} it all the same, run ${byId}.`;
  return {
    exists: isHolder(claim, caller) && caller.session ? `${held}. It is yours: use renew to extend it.` : `${held}.`,
    not_stale: `${held}, and has not expired.`,
    paths_overlap: `${printable(clash?.join(" overlaps ") ?? "")}: ${held}.`,
    claim_id_mismatch: `that is not the id of the present claim: ${held}.`,
    claim_id_required:
      `${held}. An earlier holder may have the same name, so give the --claim-id that acquire printed.`,
    not_holder: `${held}. ${others}`,
    unclaimed: "",
  }[reason] + refresh;
}

function requestFrom(context: Context, project: Project, verb: Request["verb"], task: string): Request {
  const lists = [...context.values("paths"), ...context.operands.slice(2)];
  const { value: team, problem } = loadSettings(project, teamSettings);
  if (problem) context.err(`claims: ${problem}\n`);
  const fold = foldsCase(project.root) ? (text: string): string => text.toLowerCase() : (text: string): string => text;
  return {
    verb,
    task,
    caller: scriptCaller(project, context.env, task),
    newId: crypto().randomUUID().replaceAll("-", ""),
    claimId: context.value("claim-id")?.trim(),
    lease: context.count("lease-s", MAX_LEASE_S),
    defaultLease: Math.min(team.claims?.lease_s ?? DEFAULT_LEASE_S, MAX_LEASE_S),
    paths: lists.length ? patternsFrom(lists, context.cwd, rootsOf(project)) : undefined,
    clearOnly: context.flag("no-reacquire"),
    overlap: (first, second) => overlap(fold(first), fold(second), (pattern) => namesFile(pattern, project.root)),
  };
}

/** Where the change is made. Only `acquire` chooses: the other verbs follow a claim to where it is kept. */
function remoteFor(context: Context, project: Project, { verb, task, claimId }: Request): string | undefined {
  const given = context.value("remote");
  if (verb === "acquire") return given;
  if (given !== undefined) remoteLedger(project, context.env, given)();
  const known = knownClaims(project);
  const claim = claimFor(known.filter(({ claim_id }) => claim_id === claimId), task) ?? claimFor(known, task);
  const movesThere = verb === "reclaim" && !context.flag("no-reacquire");
  if (given !== undefined && claim && claim.remote === undefined && verb === "renew") {
    throw new Refusal(
      `${task} is claimed on this machine only; renew it without --remote, or release it and acquire it there`,
    );
  }
  return movesThere ? given ?? claim?.remote : claim ? claim.remote : given;
}

function carryOut(project: Project, request: Request, remote: string | undefined, read: () => Snapshot): Outcome {
  const located = (claim: Claim): Claim => ({ ...claim, remote });
  let sent: Done | undefined;
  for (let swaps = 0; swaps < MAX_SWAPS; swaps++) {
    const { ledger, swap } = read();
    // A push whose answer was lost may have gone through before the next rival's.
    if (sent && ledger.claims.some(({ claim_id }) => claim_id === request.newId)) return sent;
    const others = knownClaims(project).filter((claim) => claim.file !== undefined || claim.remote !== remote);
    const outcome = decide(request, ledger, others);
    if (!outcome.ok) {
      return {
        ...outcome,
        claim: outcome.claim && (others.includes(outcome.claim) ? outcome.claim : located(outcome.claim)),
      };
    }
    sent = { ...outcome, claim: located(outcome.claim) };
    openState(project, "claims");
    if (swap(outcome.next)) return sent;
  }
  return { ok: false, reason: "lost_race" };
}

/** The claim stands whatever happens here. */
async function record(context: Context, project: Project, request: Request, { claim, previous }: Done): Promise<void> {
  const { verb, task, caller: { actor, session } } = request;
  const trace = (event: string, note: string): void => {
    try {
      appendTrace(project, { actor, session, event, hook: "claims", target: task, note });
      sweepCallers(project);
    } catch (error) {
      context.err(`claims: could not write the trace: ${messageOf(error)}\n`);
    }
  };
  if (verb === "renew" || verb === "release") {
    return trace(verb === "renew" ? "claim_renewed" : "claim_released", describe(claim));
  }
  if (previous || request.clearOnly) trace("claim_reclaimed", `from ${describe(previous ?? claim)}`);
  if (request.clearOnly) return;
  trace("claim_acquired", describe(claim));
  const { mirrored, why } = await mirrorClaim(project, context.env, claim);
  if (mirrored) trace("claim_mirrored", "posted to the task store");
  else if (why) context.err(`claims: the claim stands, but was not posted to the task store: ${why}\n`);
}

async function change(context: Context, project: Project, request: Request): Promise<number> {
  const { verb, task, caller } = request;
  const remote = remoteFor(context, project, request);
  const read = remote === undefined
    ? () => readLedger(ledgerFolder(project))
    : remoteLedger(project, context.env, remote);
  const outcome = carryOut(project, request, remote, read);
  if (!outcome.ok) {
    const message = explanation(outcome, request, remote);
    context.report({ ok: false, reason: outcome.reason, claim: shown(outcome.claim, caller), message }, []);
    if (!context.flag("json")) context.err(`claims: ${message}\n`);
    return 1;
  }
  const { claim, previous } = outcome;
  const ended = verb === "release" || request.clearOnly;
  const done = verb === "renew" ? "Renewed" : previous ? "Took over" : "Claimed";
  context.report(
    { ok: true, state: ended ? "UNCLAIMED" : "CLAIMED", claim: shown(claim, caller) },
    ended
      ? [`${verb === "release" ? "Released" : "Cleared"} ${task}.`]
      : [`${done} ${task}: ${describe(claim)}.`, `Claim id: ${printable(claim.claim_id)}`],
  );
  await record(context, project, request, outcome);
  return 0;
}

function look(context: Context, project: Project, verb: string, task: string | undefined): void {
  const remote = context.value("remote");
  if (remote !== undefined) remoteLedger(project, context.env, remote)();
  const caller = scriptCaller(project, context.env, task ?? "");
  const known = knownClaims(project);
  if (verb === "status") {
    const claim = claimFor(known, task!);
    const line = claim ? statusLine(claim, caller) : `${task}  UNCLAIMED`;
    context.report({ ok: true, state: stateOf(claim), claim: shown(claim, caller) }, [line]);
    return;
  }
  const claims = known.filter((claim) =>
    (task === undefined || claimFor([claim], task)) && (isLive(claim) || claimFor(known, claim.task_id) === claim)
  );
  context.report(
    { ok: true, claims: claims.map((claim) => ({ ...shown(claim, caller), state: stateOf(claim) })) },
    claims.length ? claims.map((claim) => statusLine(claim, caller)) : ["No claims."],
  );
}

export const script = command({
  summary: "Claims a task and reserves its files, so that two agents do not take the same work.",
  operands: `<${Object.keys(VERBS).join("|")}> [task] [path...]`,
  options: {
    "--paths <globs>": "reserve these files or folders, separated by commas",
    "--lease-s <seconds>": "how long the claim lasts; four hours unless team.jsonc says otherwise",
    "--claim-id <id>": "renew or release only the claim with this id",
    "--no-reacquire": "with reclaim: clear the expired claim and take none",
    "--remote <name>": "keep the claim in this git remote, for all its clones",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  run(context): Promise<number> | void {
    const [verb, task, ...more] = context.operands as [string, string?, ...string[]];
    if (!Object.hasOwn(VERBS, verb)) throw new UsageError(unknownName("verb", verb, Object.keys(VERBS)));
    const stray = Object.values(VERBS).flat().find((name) => context.flag(name) && !VERBS[verb].includes(name));
    if (stray) throw new UsageError(`${verb} takes no --${stray}`);
    // The shell turns an unquoted `--paths src/*` into several words.
    if (more.length && !context.flag("paths")) throw new UsageError("too many arguments; paths go after --paths");
    if (task === undefined ? verb !== "list" : !TASK_ID.test(task)) {
      throw new UsageError(`${verb} needs a task id: 1 to 200 letters, digits, dots, dashes or underscores`);
    }
    const project = context.project();
    if (verb === "status" || verb === "list") return look(context, project, verb, task);
    return change(context, project, requestFrom(context, project, verb as Request["verb"], task!));
  },
});

runScriptIfMain(import.meta, script);
