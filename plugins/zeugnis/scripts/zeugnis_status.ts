/** Shows what zeugnis has run, what is stale, and what to run next. It writes nothing. */
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { git } from "#kit/git/process.ts";
import { printable } from "#kit/util/quote.ts";
import { plural } from "#kit/util/text.ts";
import { readLedger } from "../lib/cycle/ledger.ts";
import { rootFrom } from "../lib/cycle/script_support.ts";
import { auditsOf, obstacles } from "../lib/cycle/standing.ts";
import { readScope } from "../lib/scope/scope.ts";
import { statOf } from "#kit/fs/files.ts";
import { dirname, join } from "#kit/util/path.ts";
import { type Finding, locationOf } from "../lib/findings/findings.ts";
import { OUTPUT } from "../lib/output.ts";

const skillFor = (domain: string): string => `zeugnis-${domain.replaceAll("_", "-")}`;

/** For a file that is gone, when its folder last changed. */
const changedAt = (path: string): number => statOf(path, false)?.mtimeMs ?? changedAt(dirname(path));

export const script = command({
  summary: "Shows what zeugnis has run, what is stale, and what to run next.",
  operands: "[root]",
  options: JSON_OPTION,
  run(context): void {
    const root = rootFrom(context, context.operands[0]);
    // Committing the reports themselves makes nothing stale.
    const committedAt = Number(git(root, ["log", "-1", "--format=%ct", "--", ".", ":!analysis/zeugnis"])) * 1000;
    const [found, ledger, scope] = [auditsOf(root), readLedger(root), readScope(root)];
    const uncommitted = [["diff", "--name-only", "--relative", "HEAD"], ["ls-files", "--others", "--exclude-standard"]]
      .flatMap((words) => git(root, [...words, "-z", "--", ".", `:!${OUTPUT}`])?.split("\0").filter(Boolean) ?? []);
    const isOutdated = (findings: Finding[], writtenAt: number): boolean =>
      [...uncommitted, ...findings.map(({ evidence }) => locationOf(evidence).file)].some((file) =>
        changedAt(join(root, file)) > writtenAt
      );
    const audits = found.map(({ domain, writtenAt, confirmed, unverified, unchecked, doubt }) => ({
      domain,
      state: writtenAt === undefined
        ? "never run"
        : isOutdated([...confirmed, ...unverified], writtenAt)
        ? "stale"
        : !committedAt
        ? "age unknown"
        : writtenAt < committedAt
        ? "stale"
        : "fresh",
      ranAt: writtenAt === undefined ? undefined : new Date(writtenAt).toISOString(),
      confirmed: confirmed.length,
      unverified: unverified.length,
      unchecked: unchecked.length,
      doubt,
    }));
    const due = audits.find(({ ranAt }) => !ranAt) ??
      audits.filter(({ state }) => state === "stale").sort((a, b) => a.ranAt!.localeCompare(b.ranAt!))[0] ??
      audits.find(({ doubt }) => doubt);
    const next = due ? skillFor(due.domain) : "zeugnis-cycle";
    const [open, closed, escalated] = ["open", "closed", "escalated"].map((status) =>
      Object.keys(ledger.findings).filter((id) => ledger.findings[id].status === status)
    );
    const notConvergedBecause = obstacles(ledger, found);
    const { totalPasses } = ledger;
    const cycle = { totalPasses, open: open.length, closed: closed.length, escalated, notConvergedBecause };
    const lines = [
      ...audits.map(({ domain, state, ranAt, confirmed, unchecked, doubt }) =>
        [
          `${domain.padEnd(20)} ${state}`,
          ranAt && `${confirmed} confirmed`,
          unchecked && `${plural(unchecked, "file")} unchecked`,
          doubt,
        ].filter(Boolean).join(", ")
      ),
      `cycle: ${plural(totalPasses, "pass", "passes")}, ${open.length} open, ${closed.length} closed`,
      totalPasses && (notConvergedBecause.length ? `not converged: ${notConvergedBecause.join("; ")}` : "converged"),
      escalated.length && `escalated to a human: ${escalated.join(", ")}`,
      scope && `a scope is open for ${scope.findingId}, and refuses other edits`,
      `next: ${next}`,
    ];
    context.report({ audits, cycle, scope, next }, lines.flatMap((line) => line ? [printable(line)] : []));
  },
});

runScriptIfMain(import.meta, script);
