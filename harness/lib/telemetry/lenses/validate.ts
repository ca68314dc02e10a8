/** What the gates decided, who set them aside, and who acted. */
import { listHooks } from "#kit/engine/registry.ts";
import { plural } from "#kit/util/text.ts";
import { Groups, shown, tableOf, Tally, text, tooFew } from "./counting.ts";
import type { Lens, LoggedEvent } from "./lens.ts";

const DECISIONS = new Map<string, "blocked" | "asked" | "advised" | "overridden">([
  ["gate_block", "blocked"],
  ["gate_ask", "asked"],
  ["gate_advisory", "advised"],
  ["gate_override", "overridden"],
]);
const WAYS_OUT = ["gate_override", "gate_env_override", "gate_skip", "grant_written", "gate_config_loaded"];
const MAX_REASON_LENGTH = 300;
const MAX_REASONS = 10_000;

export const validate: Lens = {
  name: "validate",
  open({ top, units }) {
    const nudges = new Set(listHooks(units).filter(({ tier }) => tier === "nudge").map(({ name }) => name));
    const counts = (): Record<"blocked" | "asked" | "advised" | "overridden", number> => ({
      blocked: 0,
      asked: 0,
      advised: 0,
      overridden: 0,
    });
    const [byHook, byActor, all] = [new Groups(counts), new Groups(() => ({ records: 0, ...counts() })), counts()];
    const [events, reasons, nudged] = [new Tally(), new Tally(), new Tally()];
    const waysOut = new Groups(() => ({ count: 0, last: undefined as LoggedEvent | undefined }));
    return {
      trace(entry): void {
        const { event, actor, note } = entry;
        const hook = text(entry.hook);
        if (event === "gate_advisory" && nudges.has(hook)) return nudged.add(hook);
        events.add(event);
        const acting = byActor.at(actor);
        acting.records++;
        const decision = DECISIONS.get(event);
        if (decision) { for (const each of [byHook.at(hook), acting, all]) each[decision]++; }
        if (decision === "blocked" && reasons.size < MAX_REASONS) {
          reasons.add(`${hook}: ${text(note).split(". ", 1)[0].slice(0, MAX_REASON_LENGTH)}`);
        }
        // The older harness also traced settings that loosen nothing.
        if (!WAYS_OUT.includes(event) || (event === "gate_config_loaded" && !entry.v)) return;
        const way = waysOut.at(`${event} ${hook} ${actor}`);
        way.count++;
        way.last = entry;
      },
      report() {
        const hooks = [...byHook].map(([hook, each]) => ({ hook: shown(hook), ...each })).sort((a, b) =>
          b.blocked - a.blocked
        );
        const actors = [...byActor].map(([actor, each]) => ({ actor: shown(actor), ...each })).sort((a, b) =>
          b.records - a.records
        );
        const overrides = [...waysOut.values()].map(({ count, last }) => (
          {
            event: last!.event,
            hook: shown(text(last!.hook)),
            actor: shown(last!.actor),
            count,
            last: last!.ts.slice(0, 10),
          }
        )).sort((a, b) => b.count - a.count);
        const uses = overrides.reduce((sum, { count }) => sum + count, 0);
        return {
          verdict: `${plural(all.blocked, "denial")} and ${plural(all.asked, "question")}; ${
            plural(uses, "record")
          } of a guard being set aside.`,
          tone: uses ? "warn" : events.total ? "good" : "none",
          tables: [
            tableOf("Decisions by hook", hooks, "blocked"),
            tableOf("Overrides and other ways out", overrides),
            tableOf("Who acted", actors.slice(0, top), "records"),
            reasons.table("Reasons for denials", "reason", top),
            nudged.table("Nudges", "hook", top),
            events.table("The trace by event", "event"),
          ],
          data: {
            ...all,
            hooks,
            overrides,
            actors,
            top_reasons: reasons.list("reason", top),
            nudges: nudged.list("hook"),
            events: events.list("event"),
          },
          notMeasured: [
            ...tooFew(events.total, "trace record"),
            ...reasons.total < all.blocked ? [`the reasons of the last ${all.blocked - reasons.total} denials`] : [],
            "calls that passed, which leave no record; whether a denial was right; and identity, as an actor is only a label",
          ],
        };
      },
    };
  },
};
