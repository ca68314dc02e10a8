/** One agent argues for a claim and one against it. Then a judge, who alone sees both arguments, decides. */
import { readText, replaceFile } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { TRIBUNAL_SEATS } from "../../spec/fit.ts";
import type { Phase } from "../../spec/spec.ts";
import { packetSeat } from "../seats.ts";
import type { Run, Seat } from "../state.ts";
import { type Behaviour, spare } from "./behaviour.ts";

const SIDES = ["for", "against"] as const;
const ARGUMENT = "argument.md";
const MAX_ARGUMENT_BYTES = 2 ** 20;

/** What is on trial. */
export interface Court {
  claim(run: Run, phase: Phase): string;
  /** Puts what all three see into a packet. */
  exhibit(run: Run, phase: Phase, folder: string): { labels?: Seat["labels"]; lines: string[] };
  /** How the judge answers. */
  ruling(folder: string, labels: Seat["labels"]): Pick<Seat, "labels" | "answerFile"> & { lines: string[] };
  /** Reads the judge's answer, and stands in for the whole tribunal when the budget has no room for one. */
  plain: Behaviour;
}

function advocate(court: Court, run: Run, phase: Phase, role: typeof SIDES[number]): Seat {
  return packetSeat(run, phase, (folder) => ({
    role,
    agentType: "arbeitsplan:advocate",
    answerFile: ARGUMENT,
    lines: [
      `Argue ${role} this claim: ${court.claim(run, phase)}`,
      ...court.exhibit(run, phase, folder).lines,
      `Write your argument to ${join(folder, ARGUMENT)}. Another agent argues the other side, and a judge decides.`,
    ],
  }));
}

function judge(court: Court, run: Run, phase: Phase): Seat {
  const heard = run.seats.map(({ id, role, folder }) => {
    const text = readText(join(folder!, ARGUMENT), MAX_ARGUMENT_BYTES);
    if (!text?.trim()) {
      throw new Refusal(`${id} has written no ${ARGUMENT}, and the judge must see both sides. ${phase.id} stays open.`);
    }
    return [`${role}.md`, text];
  });
  return packetSeat(run, phase, (folder) => {
    for (const [name, text] of heard) replaceFile(join(folder, name), text);
    const { labels, lines } = court.exhibit(run, phase, folder);
    const ruling = court.ruling(folder, labels);
    const hearing = `Two agents have argued it, in ${
      heard.map(([name]) => join(folder, name)).join(" and ")
    }. Read both, and verify what you rely on.`;
    return {
      ...ruling,
      role: "judge",
      lines: [`Judge this claim: ${court.claim(run, phase)}`, hearing, ...lines, ...ruling.lines],
    };
  });
}

export const tribunalOf = (court: Court): Behaviour => ({
  open: (run, phase, means) =>
    spare(run) < TRIBUNAL_SEATS && (phase.fanOut ?? 1) < TRIBUNAL_SEATS
      ? court.plain.open(run, phase, means)
      : SIDES.map((side) => advocate(court, run, phase, side)),
  async close(run, phase, means) {
    const [{ role }] = run.seats;
    if (role === "for") return [judge(court, run, phase)];
    const note = await court.plain.close(run, phase, means);
    return role ? note : `${note}; the budget had no room for a tribunal, so nobody argued`;
  },
});
