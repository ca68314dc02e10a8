/** How long sessions last, and what they do. */
import { plural } from "#kit/util/text.ts";
import { Groups, number, Spread, Tally, tooFew } from "./counting.ts";
import type { Lens, LoggedEvent } from "./lens.ts";

export const session: Lens = {
  name: "session",
  open({ top }) {
    const sessions = new Groups(() => ({
      day: "",
      actor: "",
      seconds: undefined as unknown,
      tools: undefined as unknown,
    }));
    const [files, compactions, permissions] = [new Tally(), new Tally(), new Tally()];
    const see = ({ session, ts, actor }: LoggedEvent): ReturnType<typeof sessions.at> => {
      const known = sessions.at(session || ts);
      known.day ||= ts.slice(0, 10);
      known.actor ||= actor;
      return known;
    };
    return {
      on: {
        session_start: see,
        session_summary(entry): void {
          const known = see(entry);
          known.seconds = entry.duration_s ?? known.seconds;
          known.tools = entry.tools ?? known.tools;
        },
        files_touched: ({ paths }) => Array.isArray(paths) && paths.forEach((path) => files.add(path)),
        compaction: ({ trigger }) => compactions.add(trigger),
        permission_request: ({ tool }) => permissions.add(tool),
      },
      report() {
        const [days, actors, tools, duration] = [new Tally(), new Tally(), new Tally(), new Spread()];
        for (const each of sessions.values()) {
          days.add(each.day);
          actors.add(each.actor);
          duration.add(each.seconds);
          for (const [tool, count] of Object.entries(Object(each.tools))) tools.add(tool, number(count));
        }
        const [p50, p90] = [duration.percentile(50), duration.percentile(90)];
        const open = sessions.size - duration.count;
        const byDay = days.table("Sessions by day", "day");
        byDay.rows.sort();
        return {
          verdict: `${plural(sessions.size, "session")}${
            p50 === null ? "" : `; half took at most ${p50} s, and nine in ten ${p90} s`
          }.`,
          tone: "none",
          figures: [["tool calls", tools.total], ["files touched", files.size], ["compactions", compactions.total], [
            "permission requests",
            permissions.total,
          ]],
          tables: [
            byDay,
            actors.table("Sessions by actor", "actor", top),
            tools.table("Tool mix", "tool", top),
            files.table("Files touched most", "path", top),
            permissions.table("Permission requests", "tool", top),
          ],
          data: {
            sessions: sessions.size,
            duration_s: { p50, p90 },
            by_day: byDay.rows.map(([day, count]) => ({ day, count })),
            actors: actors.list("actor"),
            tools: tools.list("tool"),
            files_touched: files.size,
            top_files: files.list("path", top),
            compactions: compactions.list("trigger"),
            permission_requests: permissions.list("tool"),
          },
          notMeasured: [
            ...tooFew(sessions.size, "session"),
            ...open ? [`the length and tools of ${plural(open, "session")} without a summary`] : [],
            "working time (a session's length includes its pauses), subagents' tool calls, and files that other programs wrote",
          ],
        };
      },
    };
  },
};
