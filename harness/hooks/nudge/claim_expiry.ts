/** Speaks when one of the session's claims is near its end. */
import { nudgeOnce, NUDGES_A_SESSION } from "#kit/engine/nudges.ts";
import { exists } from "#kit/fs/files.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { ledgerFolder, readLedger } from "../../lib/claims/ledger.ts";
import { isAtRest } from "../../lib/nudges/call_changes.ts";

const NEAR_S = 15 * 60;
/** A short lease is near its end only in this last part. */
const NEAR_SHARE = 1 / 4;

export const hook = nudge({
  purpose: "Says so when one of the session's claims is about to expire.",
  on: { PostToolUse: ["write"], Stop: ["*"] },
  isForeseeable: true,
  judge(call) {
    const folder = ledgerFolder(call.project);
    if (!exists(folder) || !isAtRest(call)) return;
    const { session, agentId } = call;
    return readLedger(folder).ledger.claims.flatMap((claim) => {
      const left = (Date.parse(claim.expires_ts) - Date.now()) / 1000;
      const own = claim.session && claim.session === session && (!agentId || agentId === claim.agent_id);
      if (!own || left <= 0 || left > Math.min(NEAR_S, claim.lease_s * NEAR_SHARE)) return [];
      const text = `Your claim on ${claim.task_id} expires in ${Math.ceil(left / 60)} min. Run \`${
        call.riegel(`claims renew ${claim.task_id}`)
      }\`, or release it if you are done.`;
      return nudgeOnce(call, `claim ${claim.claim_id} ${claim.expires_ts}`, text, NUDGES_A_SESSION / 3) ?? [];
    });
  },
});

runIfMain(import.meta, hook);
