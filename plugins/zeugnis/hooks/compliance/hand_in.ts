/** Writes down when each auditor starts and what it answers, under the id that the host gave it. */
import { validate, z } from "#kit/formats/schema.ts";
import { compliance, deny, type Rule, runIfMain } from "#kit/hook.ts";
import { messageOf } from "#kit/util/errors.ts";
import { DOMAINS, locationOf } from "../../lib/findings/findings.ts";
import { contentOf, record } from "../../lib/findings/hand_ins.ts";
import { readSummary } from "../../lib/findings/summary.ts";
import { OUTPUT } from "../../lib/output.ts";

const UNREADABLE_ANSWER: Rule = {
  id: "unreadable-answer",
  purpose: "Sends an auditor back once when its answer has no JSON block that can be read.",
  stops: [{ scenario: "prose alone" }],
  passes: [{ scenario: "a block after prose" }],
};

const AUDITOR = /^zeugnis:.*-auditor$/;

const answerSchema = z.looseObject({
  verdicts: z.optional(z.array(z.looseObject({ id: z.string(), confirmed: z.boolean() }))),
});

function verdictsIn(answer: string): { id: string; confirmed: boolean }[] {
  const block = [...answer.matchAll(/^\s*```json\s*\n([^]*?)^\s*```/gim)].at(-1)?.[1];
  return validate(answerSchema, JSON.parse(block ?? answer)).verdicts ?? [];
}

export const hook = compliance({
  purpose:
    "Records each zeugnis auditor's verdicts under its real id, and asks once for an answer that cannot be read.",
  rules: [UNREADABLE_ANSWER],
  on: { SubagentStart: ["*"], SubagentStop: ["*"] },
  liveWhen: [OUTPUT],
  judge(call) {
    const { agentId: agent, agentType: type = "", turnEnd: { lastMessage = "", wasHeld: askedAlready } } = call;
    const root = call.holderOf(OUTPUT)!;
    if (agent === undefined || !AUDITOR.test(type)) return;
    if (call.event === "SubagentStart") {
      return { effects: [{ run: () => record(root, "starts", agent, { agent, type }) }] };
    }
    let verdicts;
    try {
      verdicts = verdictsIn(lastMessage);
    } catch (error) {
      const cause = error instanceof SyntaxError ? "it has no valid JSON" : messageOf(error);
      if (askedAlready) return { notice: `${type}'s answer could not be read (${cause}), so it verifies nothing.` };
      return deny(
        `Your answer cannot be read: ${cause}`,
        'End with one json block: { "findings": [...], "verdicts": [{ "id", "confirmed" }] }.',
        UNREADABLE_ANSWER,
      );
    }
    const known = verdicts.length ? DOMAINS.flatMap((domain) => readSummary(root, domain)?.findings ?? []) : [];
    return verdicts.map(({ id, confirmed }) => {
      const finding = known.find((each) => each.id === id);
      if (!finding) return { notice: `${type} gave a verdict on a finding that no summary lists; it is dropped.` };
      const content = contentOf(root, locationOf(finding.evidence).file);
      return {
        effects: [{ run: () => record(root, "verdicts", `${id}-${agent}`, { agent, id, confirmed, content }) }],
      };
    });
  },
});

runIfMain(import.meta, hook);
