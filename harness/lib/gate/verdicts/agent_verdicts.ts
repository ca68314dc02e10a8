/** What the hook `review_hand_in` has seen of reviewer agents. No agent may write here. */
import { z } from "#kit/formats/schema.ts";
import { type RecordKind, recordKind } from "#kit/project/records.ts";

export const REVIEW_VERDICTS = ["PASS", "PASS_WITH_RISK", "BLOCKED"];

interface AgentVerdict {
  v: 1;
  agent_id: string;
  change_hash: string;
  verdict?: string;
}

/** The latest verdict on each change, by its hash; and by `startOf`, the change that an agent began with. */
export const agentVerdicts: RecordKind<AgentVerdict> = recordKind(
  "reviews",
  () => z.object({ v: z.literal(1), agent_id: z.string(), change_hash: z.string(), verdict: z.optional(z.string()) }),
  { days: 90 },
);

export const startOf = (agent: string): string => `start-${agent}`;
