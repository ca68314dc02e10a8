/** The hooks themselves: their latency, their failures, and those that never fire. */
import { listHooks } from "#kit/engine/registry.ts";
import { plural } from "#kit/util/text.ts";
import { LATENCY_SAMPLE } from "../usage_log.ts";
import { hooksOff } from "./analysis.ts";
import { Groups, listTable, shown, Spread, tableOf, Tally, text, tooFew } from "./counting.ts";
import type { Lens, LoggedEvent } from "./lens.ts";

function timings(name: string, groups: Groups<Spread>): Record<string, string | number | null>[] {
  return [...groups].map(([key, ms]) => ({
    [name]: shown(key),
    samples: ms.count,
    p50_ms: ms.percentile(50),
    p95_ms: ms.percentile(95),
  }))
    .sort((a, b) => (b.p95_ms ?? 0) - (a.p95_ms ?? 0));
}

export const health: Lens = {
  name: "health",
  open(scope) {
    const hooks = listHooks(scope.units);
    const [byHook, byEvent] = [new Groups(() => new Spread()), new Groups(() => new Spread())];
    const failures = new Groups(() => ({ count: 0, last: undefined as LoggedEvent | undefined }));
    const heard = new Tally();
    let samples = 0;
    return {
      on: {
        ...Object.fromEntries(
          hooks.filter(({ tier }) => tier === "telemetry").map(({ name }) => [name, () => heard.add(name)]),
        ),
        hook_latency({ on, process_ms, hooks: times }): void {
          samples++;
          byEvent.at(text(on)).add(process_ms);
          for (const name in Object(times)) byHook.at(name).add((times as Record<string, unknown>)[name]);
        },
      },
      trace(entry): void {
        if (entry.event === "hook_failure") {
          const failure = failures.at(text(entry.hook));
          failure.count++;
          failure.last = entry;
        } else if (entry.event !== "gate_config_loaded") heard.add(entry.hook);
      },
      report() {
        const off = hooksOff(scope);
        const quiet = hooks.filter(({ name }) => !off.includes(name) && !heard.of(name) && !failures.has(name));
        const neverFired = quiet.filter(({ name }) => !byHook.has(name)).map(({ name }) => name);
        const neverSpoke = quiet.filter(({ name, tier }) => byHook.has(name) && tier !== "telemetry").map(({ name }) =>
          name
        );
        const failed = [...failures].map(([hook, { count, last }]) => (
          { hook: shown(hook), count, last: last!.ts.slice(0, 10), last_cause: shown(text(last!.note)) }
        )).sort((a, b) => b.count - a.count);
        const total = failed.reduce((sum, { count }) => sum + count, 0);
        const [latency, events] = [timings("hook", byHook), timings("event", byEvent)];
        return {
          verdict: `${plural(total, "hook failure")}; ${neverFired.length} of ${
            plural(hooks.length, "hook")
          } never seen to fire.`,
          tone: total ? "bad" : samples ? "good" : "none",
          tables: [
            tableOf("Failures", failed),
            tableOf("The whole process, by event", events, "p95_ms"),
            tableOf("Slowest hooks", latency.slice(0, scope.top), "p95_ms"),
            listTable("Never seen to fire", "hooks", neverFired),
            listTable("Ran, and never objected", "hooks", neverSpoke),
          ],
          data: {
            samples,
            latency,
            events,
            failures: failed,
            never_fired: neverFired,
            never_objected: neverSpoke,
            switched_off: off,
          },
          notMeasured: [
            ...tooFew(samples, "timed event"),
            `latency of denied calls, and of all but one in ${LATENCY_SAMPLE} shell, write and read calls: a hook may have run unseen`,
          ],
        };
      },
    };
  },
};
