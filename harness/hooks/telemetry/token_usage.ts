/** Records running totals of tokens, so that a record written twice counts nothing twice: the last for a thread holds. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records the tokens of a session and of each subagent, by model.",
  on: { Stop: ["*"], SubagentStop: ["*"], SessionEnd: ["*"] },
  async judge(call) {
    const { transcriptUsage, USAGE } = await import("../../lib/telemetry/transcripts.ts");
    const named = (counts: number[]): object => Object.fromEntries(USAGE.map((name, index) => [name, counts[index]]));
    return transcriptUsage(call).filter(({ grew, totals }) => grew && totals.requests).map(
      ({ agent, totals, partial, save }) => {
        const models = Object.fromEntries(
          Object.entries(totals.tokens).map(([model, counts]) => [model, named(counts)]),
        );
        return record(call, "token_usage", { agent, models, partial }, save);
      },
    );
  },
});

runIfMain(import.meta, hook);
