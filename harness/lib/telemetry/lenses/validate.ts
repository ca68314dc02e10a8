/** What the gates decided, who set them aside, and who acted. */
import { listHooks } from "#kit/engine/registry.ts";
import { plural } from "#kit/util/text.ts";
import { byCall, type Decision, decisionOf } from "./calls.ts";
import { Groups, MAX_KEYS, shown, tableOf, Tally, text, tooFew } from "./counting.ts";
import type { Lens, LoggedEvent } from "./lens.ts";

const WAYS_OUT = ["gate_env_override", "gate_skip", "gate_config_loaded"];
const MAX_REASON_LENGTH = 300;
const MAX_REASONS = 10_000;

export const validate: Lens = {
  name: "validate",
  open({ top, units }) {
    const nudges = new Set(listHooks(units).filter(({ tier }) => tier === "nudge").map(({ name }) => name));
    const counts = (): Record<Decision, number> => ({
      blocked: 0,
      asked: 0,
      advised: 0,
      overridden: 0,
    });
    const [byHook, byActor, all] = [new Groups(counts), new Groups(() => ({ records: 0, ...counts() })), counts()];
    const [events, reasons, nudged] = [new Tally(), new Tally(), new Tally()];
    const waysOut = new Groups(() => ({ count: 0, last: undefined as LoggedEvent | undefined }));
    const setAside = (entry: LoggedEvent): void => {
      const way = waysOut.at(`${entry.event} ${text(entry.hook)} ${entry.actor}`);
      way.count++;
      way.last = entry;
    };
    /** By code: the guards that denied it, and each `allow_once` that no call has used yet. */
    const [deniedBy, grants] = [new Map<unknown, string>(), new Map<unknown, LoggedEvent[]>()];
    const guardsOf = (call: LoggedEvent[]): string => [...new Set(call.map(({ hook }) => text(hook)))].join(", ");
    const calls = byCall((call) => {
      for (const decision of new Set(call.flatMap((entry) => decisionOf(entry, call) ?? []))) {
        const own = call.filter((entry) => decisionOf(entry, call) === decision);
        const [first] = own;
        // An override is the doing of whoever ran allow_once, and not of whoever was denied.
        const actor = decision === "overridden" && grants.get(first.code)?.shift()?.actor || first.actor;
        const hooks = [...new Set(own.map(({ hook }) => text(hook)))].map((hook) => byHook.at(hook));
        for (const each of [...hooks, byActor.at(actor), all]) each[decision]++;
        if (decision === "overridden") setAside({ ...first, actor, hook: guardsOf(own) });
        if (decision === "blocked" && first.code && deniedBy.size < MAX_KEYS) deniedBy.set(first.code, guardsOf(own));
      }
    });
    let unlisted = 0;
    return {
      trace(entry): void {
        const { event, actor, note, code } = entry;
        const hook = text(entry.hook);
        if (event === "gate_advisory" && nudges.has(hook)) return nudged.add(hook);
        events.add(event);
        byActor.at(actor).records++;
        calls.add(entry);
        if (event === "gate_block" && reasons.size >= MAX_REASONS) unlisted++;
        else if (event === "gate_block") {
          reasons.add(`${hook}: ${text(note).split(". ", 1)[0].slice(0, MAX_REASON_LENGTH)}`);
        }
        if (event === "grant_written") grants.set(code, [...grants.get(code) ?? [], entry]);
        // The older harness also traced settings that loosen nothing.
        if (WAYS_OUT.includes(event) && (event !== "gate_config_loaded" || entry.v)) setAside(entry);
      },
      report() {
        calls.end();
        for (const grant of [...grants.values()].flat()) {
          setAside({ ...grant, hook: deniedBy.get(grant.code) ?? grant.hook });
        }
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
          verdict: `${plural(all.blocked, "call")} denied, ${plural(all.asked, "question")} and ${
            plural(all.overridden, "override")
          }${
            uses > all.overridden ? `; ${plural(uses - all.overridden, "other record")} of a guard being set aside` : ""
          }.`,
          tone: uses ? "warn" : events.total ? "good" : "none",
          tables: [
            tableOf("Decisions by hook", hooks, "blocked"),
            tableOf("Overrides and other ways out", overrides),
            tableOf(
              `Who acted${actors.length > top ? ` (top ${top} of ${actors.length})` : ""}`,
              actors.slice(0, top),
              "records",
            ),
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
            ...unlisted ? [`the reasons of the last ${unlisted} denials`] : [],
            "calls that passed, which leave no record; whether a denial was right; and identity, as an actor is only a label",
          ],
        };
      },
    };
  },
};
