/**
 * Refuses changes to paths that another agent's claim reserves, and the release or renewal of another's claim.
 * A change to a path that cannot be known passes. Claims on a remote count as they were last fetched.
 */
import { type Access, isKnown, parseOptions } from "#kit/activity.ts";
import { riegelVerb } from "#kit/engine/riegel_calls.ts";
import { exists } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { type Call, compliance, deny, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { shellLine } from "#kit/util/quote.ts";
import { claimsFolder, isFor, isLive, ledgerClaims } from "../../lib/claims/ledger.ts";

const RESERVED_PATH: Rule = {
  id: "reserved-path",
  purpose: "Refuses a change to a path that another agent's claim reserves.",
  stops: [{ scenario: "a sibling's claim" }],
  passes: [{ scenario: "its own claim" }, { scenario: "an expired claim" }],
};
const OTHERS_CLAIM: Rule = {
  id: "others-claim",
  purpose: "Refuses to release or renew a claim that another agent holds.",
  stops: [{ scenario: "a subagent releases its parent's" }],
  passes: [{ scenario: "its own release" }],
};

type Request = { verb: string; task: string };

const VALUED = "--paths --lease-s --claim-id --remote --root";

/** What the call asks of the claims script. */
function requestsIn({ shell }: Call): Request[] {
  return shell.runs.filter(({ path, args }) => path.includes("claims") || args[0] === "claims").flatMap((run) => {
    const found = riegelVerb(run);
    const options = parseOptions(found?.verb === "claims" ? found.args : [], VALUED);
    const [verb, task] = options.operands;
    const changes = ["acquire", "reclaim", "renew", "release"].includes(verb) && !options.has("--help", "-h");
    return changes && task && isKnown(task) ? [{ verb, task }] : [];
  });
}

/** Deleting another work tree whole is clearing up: the reserved files live on in the others. */
function removesWorkTree({ kind, tree, pick, path }: Access, call: Call): boolean {
  return kind === "delete" && !!tree && !pick && !isInside(call.project.root, path) &&
    call.roots().some((root) => isInside(root, path));
}

async function before(call: Call, requests: Request[]): Promise<Verdict[]> {
  const live = ledgerClaims(call.project).filter(isLive);
  if (requests.length === 0 && live.every(({ paths }) => paths.length === 0)) return [];
  const holders = await import("../../lib/claims/holder.ts");
  const { describeExpiry, describeHolder, isHolder, mayWrite, noteCaller, ownerOf } = holders;
  const { session = "unnamed", agentId: agent_id, agentType: agent_type } = call;
  const caller = { session, agent_id, owner: ownerOf(call.project, call.env) };

  const verdicts = requests.map(({ verb, task }): Verdict => {
    const claims = verb === "renew" || verb === "release" ? live.filter((claim) => isFor(claim, task)) : [];
    if (claims.length === 0 || claims.some((claim) => isHolder(claim, caller))) {
      return { effects: [noteCaller(call.project, session, task, { call: call.id, agent_id, agent_type })] };
    }
    return deny(
      `${task} is held by ${describeHolder(claims[0])} ${
        describeExpiry(claims[0])
      }, and only its holder may ${verb} it`,
      "Take other work. If the holder is gone, ask the user to release it in their own terminal.",
      OTHERS_CLAIM,
    );
  });

  const foreign = call.changes.length ? live.filter((claim) => claim.paths.length && !mayWrite(claim, caller)) : [];
  if (foreign.length === 0) return verdicts;
  const { reservedPlace } = await import("#kit/globs/claim_patterns.ts");
  const roots = call.roots();
  const changes = call.changes.filter((change) => !removesWorkTree(change, call));
  for (const claim of foreign) {
    const places = roots.flatMap((root) => claim.paths.map((path) => reservedPlace(path, root, call.foldsCase())));
    for (const change of changes) {
      const hit = places.reduce<string | undefined>(
        (found, place) => found ?? touchedPath(change, place, call),
        undefined,
      );
      if (hit === undefined) continue;
      const refresh = claim.remote === undefined
        ? ""
        : ` That is as last fetched; \`${
          call.riegel(`claims list --remote ${shellLine([claim.remote])}`)
        }\` fetches again.`;
      verdicts.push(deny(
        `${change.by} would change ${call.show(hit)}, which ${
          describeHolder(claim)
        } has reserved for ${claim.task_id} ${describeExpiry(claim)}`,
        `Work on other files, or tell the user that you need this one.${refresh}`,
        RESERVED_PATH,
      ));
      break;
    }
  }
  return verdicts;
}

async function after({ project, session = "unnamed", id }: Call, requests: Request[]): Promise<Verdict> {
  const { forgetCaller } = await import("../../lib/claims/holder.ts");
  return { effects: requests.map(({ task }) => ({ run: () => forgetCaller(project, session, task, id) })) };
}

export const hook = compliance({
  purpose: "Refuses changes to paths that another agent has reserved, and the release or renewal of another's claim.",
  needsPast: "the claims of that moment",
  rules: [RESERVED_PATH, OTHERS_CLAIM],
  on: { PreToolUse: ["shell", "write"], PostToolUse: ["shell"], PostToolUseFailure: ["shell"] },
  needsEnd: (call) => requestsIn(call).length > 0,
  judge(call) {
    if (call.event !== "PreToolUse") {
      // Reading the command again would cost every call time, and a note that is missed here only grows old.
      return call.command?.includes("claims") ? after(call, requestsIn(call)) : undefined;
    }
    const requests = requestsIn(call);
    if (requests.length || (call.changes.length && exists(claimsFolder(call.project)))) {
      return before(call, requests);
    }
  },
});

runIfMain(import.meta, hook);
