/** One line for each adept. A skill injects it, and a failure would abort that skill, so trouble is printed and exits 0. */
import { command, type Context, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join, resolve } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { readDomains, sessionsOf } from "../../lib/domains.ts";
import { driftOf } from "../../lib/drift.ts";
import { findWorkpad, rootAround } from "../../lib/workpad.ts";

const MAX_SUMMARY_LENGTH = 200;

function list({ cwd, env, value, report }: Context): void {
  const root = rootAround(cwd);
  const named = value("workpad");
  const workpad = named ? resolve(root, named) : findWorkpad(root, env)?.folder;
  if (!workpad) return report({ adepts: [] }, ["This project has no workpad, and so no adepts."]);
  const domains = readDomains(workpad);
  const drifts = driftOf(root, domains);
  const adepts = domains.map((domain, index) => {
    const { name, summary, status, related, problem } = domain;
    const [sessions, drift] = [sessionsOf(domain), drifts[index]];
    return {
      domain: name,
      summary,
      status,
      related,
      newest: sessions.at(-1) ?? null,
      sessions: sessions.length,
      drift: "count" in drift ? drift.count : "unknown",
      problem,
    };
  });
  const lines = adepts.map(({ domain, summary, status, related, newest, sessions, problem }, index) => {
    const drift = drifts[index];
    const stale = "unknown" in drift
      ? `unknown (${drift.unknown})`
      : drift.count
      ? `${drift.count} since ${drift.since.slice(0, 12)}`
      : "0";
    const about = problem ? `(not read: ${problem})` : excerpt(summary, MAX_SUMMARY_LENGTH) || "(no summary)";
    return `${domain}: ${about} | status ${status || "-"} | related ${related.join(", ") || "-"} | newest ${
      newest ?? "-"
    } | sessions ${sessions} | drift ${stale}`;
  });
  report(
    { adepts },
    (lines.length ? lines : [`There are no adepts yet in ${join(workpad, "adepts")}.`]).map(printable),
  );
}

export const script = command({
  summary: "Lists the adepts, and how far the code has moved since each one's handoff.",
  options: { "--workpad <folder>": "this workpad, from the project's root", ...JSON_OPTION },
  run(context): void {
    try {
      list(context);
    } catch (error) {
      context.report({ adepts: [], problem: messageOf(error) }, [
        printable(`The roster could not be read: ${messageOf(error)}`),
      ]);
    }
  },
});

runScriptIfMain(import.meta, script);
