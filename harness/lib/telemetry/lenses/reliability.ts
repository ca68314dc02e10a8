/** How scripts, tests and subagents end, and which tools and API calls fail. */
import { plural } from "#kit/util/text.ts";
import { Groups, MAX_KEYS, shown, Spread, tableOf, Tally, text, tooFew } from "./counting.ts";
import type { Lens } from "./lens.ts";

class Runs {
  readonly all = { runs: 0, failed: 0, unknown: 0 };
  private readonly groups = new Groups(() => ({ runs: 0, failed: 0, unknown: 0, ms: new Spread() }));

  add(name: unknown, outcome: unknown, ms: unknown): void {
    const group = this.groups.at(text(name));
    group.ms.add(ms);
    for (const counts of [group, this.all]) {
      counts.runs++;
      if (!outcome || outcome === "unknown") counts.unknown++;
      else if (outcome !== "passed" && outcome !== "success") counts.failed++;
    }
  }

  rows(name: string): Record<string, string | number | null>[] {
    return [...this.groups].sort(([, a], [, b]) => b.failed - a.failed || b.runs - a.runs).map((
      [key, { ms, ...counts }],
    ) => (
      { [name]: shown(key), ...counts, p50_ms: ms.percentile(50), p95_ms: ms.percentile(95) }
    ));
  }
}

export const reliability: Lens = {
  name: "reliability",
  open({ top }) {
    const [scripts, tests, agents] = [new Runs(), new Runs(), new Runs()];
    const [tools, api] = [new Tally(), new Tally()];
    // An agent that is sent back to work stops again; its last end holds.
    const seen = new Map<unknown, { type: unknown; outcome?: unknown; start?: number; ms?: number }>();
    const settle = (): void => {
      for (const { type, outcome, ms } of seen.values()) agents.add(type, outcome, ms);
      seen.clear();
    };
    return {
      on: {
        script_run: ({ script, outcome, ms }) => scripts.add(script, outcome, ms),
        test_run: ({ runner, outcome, ms }) => tests.add(runner, outcome, ms),
        tool_failure: ({ tool }) => tools.add(tool),
        api_failure: ({ error, status }) => api.add(typeof status === "number" ? `${text(error)} (${status})` : error),
        subagent_outcome({ agent, agent_type, outcome, ts }): void {
          if (!agent) return agents.add(agent_type, outcome, undefined);
          if (seen.size >= MAX_KEYS) settle();
          const state = seen.get(agent) ?? { type: agent_type };
          seen.set(agent, state);
          if (outcome === "started") state.start ??= Date.parse(ts);
          else Object.assign(state, { outcome, ms: state.start && Date.parse(ts) - state.start });
        },
      },
      report() {
        settle();
        const sum = (key: keyof Runs["all"]): number => scripts.all[key] + tests.all[key] + agents.all[key];
        const part = ({ all }: Runs, noun: string): string => `${all.failed} of ${plural(all.runs, noun)}`;
        const unknown = sum("unknown") ? ` The end of ${sum("unknown")} is unknown.` : "";
        const data = {
          scripts: scripts.rows("script"),
          tests: tests.rows("runner"),
          subagents: agents.rows("agent_type"),
        };
        return {
          verdict: `Failed: ${part(scripts, "script run")}, ${part(tests, "test run")}, ${
            part(agents, "subagent")
          }.${unknown}`,
          tone: sum("failed") + api.total ? "warn" : sum("runs") > sum("unknown") ? "good" : "none",
          tables: [
            tableOf("Scripts", data.scripts.slice(0, top), "runs"),
            tableOf("Tests", data.tests.slice(0, top), "runs"),
            tableOf("Subagents", data.subagents.slice(0, top), "runs"),
            tools.table("Failed tool calls", "tool", top),
            api.table("API failures", "error", top),
          ],
          data: { ...data, tool_failures: tools.list("tool"), api_failures: api.list("error") },
          notMeasured: [
            ...tooFew(sum("runs"), "run"),
            ...sum("unknown")
              ? [`how ${plural(sum("unknown"), "run")} ended: piped, in the background or never stopped`]
              : [],
            "a run's own time where its command did more, and runs outside Claude Code",
          ],
        };
      },
    };
  },
};
