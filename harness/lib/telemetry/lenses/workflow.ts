/** Declared chains of skills against the actual ones, hop by hop. */
import { readSettings } from "#kit/project/settings.ts";
import { plural } from "#kit/util/text.ts";
import { chainSettings, DEFAULT_CHAINS, isSameSkill } from "../skill_chains.ts";
import { Groups, MIN_SAMPLE, tableOf, Tally, text, tooFew } from "./counting.ts";
import type { Lens } from "./lens.ts";

const ARROW = " → ";
/** Of a session's chain, as it is shown. Every hop is counted. */
const MAX_STEPS = 12;

export const workflow: Lens = {
  name: "workflow",
  title: "workflow_chains",
  open({ project, top }) {
    const { chains = DEFAULT_CHAINS } = readSettings(project.root, chainSettings).value;
    const declared = chains.flatMap((chain) => chain.slice(1).map((to, index) => [chain[index], to]));
    const declaredChains = [...new Set(declared.map((hop) => hop.join(ARROW)))];
    const sessions = new Groups(() => ({ last: "", steps: [] as string[] }));
    const names = new Groups(() => ({ name: "" }));
    const actual = new Tally();
    return {
      on: {
        skill_invocation({ session, skill }): void {
          if (!session) return;
          const name = names.at(text(skill)).name ||= chains.flat().find((each) => isSameSkill(each, text(skill))) ??
            text(skill);
          const state = sessions.at(session);
          if (name === state.last) return;
          if (state.last) actual.add(state.last + ARROW + name);
          if (state.steps.length <= MAX_STEPS) state.steps.push(state.steps.length < MAX_STEPS ? name : "…");
          state.last = name;
        },
      },
      report() {
        const common = new Tally();
        for (const { steps } of sessions.values()) if (steps.length > 1) common.add(steps.join(ARROW));
        const isDeclared = (chain: string): boolean =>
          declared.some((hop) => chain.split(ARROW).every((name, index) => isSameSkill(name, hop[index] ?? "")));
        const seen = actual.top().map(([chain, count]) => ({ chain, count }));
        const deviations = seen.filter(({ chain }) => !isDeclared(chain));
        const strays = deviations.reduce((sum, { count }) => sum + count, 0);
        const hops = declaredChains.map((chain) => ({ chain, count: actual.of(chain) }));
        const sufficient = sessions.size >= MIN_SAMPLE;
        return {
          verdict: sufficient
            ? `${actual.total - strays} of ${plural(actual.total, "hop")} between skills followed a declared chain.`
            : `No verdict: it takes ${MIN_SAMPLE} sessions that used a skill.`,
          tone: !sufficient || !actual.total ? "none" : strays ? "warn" : "good",
          figures: [["sessions analyzed", sessions.size], ["sufficient", `${sufficient}`], ["gated", `${!sufficient}`]],
          tiles: [["sessions analyzed", sessions.size], ["hops", actual.total], ["undeclared hops", strays]],
          tables: [
            common.table("Common chains", "chain", top),
            tableOf("Declared hops", hops, "count"),
            tableOf("Deviations (undeclared chains)", deviations.slice(0, top), "count"),
          ],
          data: {
            sessions_analyzed: sessions.size,
            sufficient,
            min_sessions: MIN_SAMPLE,
            common_chains: common.list("chain", top),
            declared_chains: declaredChains,
            deviations,
            gated: !sufficient,
            declared_hops: hops,
          },
          notMeasured: [...tooFew(sessions.size, "session"), "chains that go on in another session"],
        };
      },
    };
  },
};
