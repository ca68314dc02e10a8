/** Runs a project's past sessions through the guards. It needs no install, runs no command and writes nothing. */
import { command, type Context, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { type Objection, outcomeOf } from "#kit/engine/decision.ts";
import type { PastCall, TranscriptCalls } from "#kit/engine/host_setup.ts";
import { harnessOf, loadHooks, unitsOf } from "#kit/engine/registry.ts";
import { isFolder } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { HOST_SETUP } from "#kit/hosts/setup.ts";
import { callsIn, sessionsOf } from "#kit/hosts/setup/past_calls.ts";
import { findProject, type Project, rootsOf } from "#kit/project/project.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { plural } from "#kit/util/text.ts";
import { replayer, settingsWith } from "../lib/replay/replay.ts";
import { problemsOfAll } from "../lib/rules/examples.ts";
import { ruleSettings } from "../lib/rules/rules.ts";

const MAX_SHOWN = 8;
const MAX_TARGET_LENGTH = 200;
const DAY_MS = 86_400_000;

interface Example {
  target: string;
  count: number;
  /** Of the latest such call. */
  reason: string;
  session?: string;
  ts: string;
}

/** Calls by hook and verdict, and within that by what they were. */
class Groups {
  private readonly groups = new Map<string, Map<string, Example>>();

  add(hook: string, verdict: string, { request, ts }: PastCall, masked: string, reason: string): void {
    const target = excerpt(masked, MAX_TARGET_LENGTH);
    const examples = this.groups.get(`${hook}\0${verdict}`) ?? new Map<string, Example>();
    examples.set(target, {
      target,
      count: (examples.get(target)?.count ?? 0) + 1,
      reason,
      session: request.session,
      ts,
    });
    this.groups.set(`${hook}\0${verdict}`, examples);
  }

  get sorted(): { hook: string; verdict: string; count: number; examples: Example[] }[] {
    const byCount = (a: { count: number }, b: { count: number }): number => b.count - a.count;
    return [...this.groups].map(([key, found]) => {
      const [[hook, verdict], examples] = [key.split("\0"), [...found.values()].sort(byCount)];
      return { hook, verdict, count: examples.reduce((sum, { count }) => sum + count, 0), examples };
    }).sort(byCount);
  }

  get lines(): string[] {
    return this.sorted.flatMap(({ hook, verdict, count, examples }) => [
      "",
      `${hook}: ${count} ${verdict}`,
      ...examples.slice(0, MAX_SHOWN).map((each) => `${`${each.count}`.padStart(6)}  ${each.target}`),
      ...examples.length > MAX_SHOWN ? [`        and ${examples.length - MAX_SHOWN} others, which --json lists`] : [],
      `        The first is told: ${examples[0].reason}`,
    ]);
  }
}

function sessionsFor({ values, cwd, env }: Context, project: Project): string[] {
  const given = values("transcripts").map((path) => resolve(cwd, path));
  const sessions = given.length
    ? given.flatMap((path) => isFolder(path) ? HOST_SETUP.sessionsIn(path) : [path])
    : sessionsOf(rootsOf(project), env);
  if (sessions.flatMap(HOST_SETUP.transcriptFiles).length) return sessions;
  throw new Refusal(
    `there is no transcript ${
      given.length ? `in ${given.join(", ")}` : `of a session in ${project.root}; name a folder with --transcripts`
    }`,
  );
}

const saidBy = (hook: string, objections: Objection[]): Objection[] => objections.filter((each) => each.hook === hook);

export const script = command({
  summary: "Shows what the guards would have refused in a project's past sessions. It changes nothing.",
  operands: "[project]",
  options: {
    "--config <file>": "show which verdicts this settings file would alter; may be repeated",
    "--transcripts <path>": "this transcript, or this folder of them, in place of the hosts' own",
    "--days <n>": "only the last n days",
    ...JSON_OPTION,
  },
  async run(context): Promise<void> {
    const { cwd, env, operands, value, values } = context;
    const start = resolve(cwd, operands[0] ?? ".");
    if (!isFolder(start)) throw new UsageError(`${start}: no such folder`);
    const days = Number(value("days") ?? Infinity);
    if (!(days > 0)) throw new UsageError("--days takes a number above 0");
    const since = new Date(Math.max(0, Date.now() - days * DAY_MS)).toISOString();
    const project = findProject(realPath(start));
    const all = await loadHooks(unitsOf(harnessOf(import.meta)));
    const guards = all.filter(({ tier, on }) => tier === "compliance" && on.PreToolUse);
    const replayed = guards.filter(({ needsPast, liveWhen }) => !needsPast && !liveWhen);
    const not_replayed = guards.filter((guard) => !replayed.includes(guard)).map(({ name, needsPast, liveWhen }) => ({
      hook: name,
      needs: needsPast ?? `${liveWhen![0]} as it was then`,
    }));
    const proposals = values("config").map((path) => resolve(cwd, path));
    const settings = [[], proposals].map((files) => settingsWith(project.root, all, files));
    const { rules = [] } = settings[1].get(ruleSettings.name) as ReturnType<typeof ruleSettings.parse>;
    const wrong = proposals.length ? await problemsOfAll(rules, project, env) : [];
    if (wrong.length) throw new Refusal(printable(wrong.join(" | ")));
    const [now, proposed] = settings.map((each) => replayer(project, env, replayed, each));
    const sessions = sessionsFor(context, project);

    const reading: TranscriptCalls = { unreadable: 0, problems: [], seen: new Set() };
    const [groups, changes, failed] = [new Groups(), new Groups(), new Set<string>()];
    const counts = { calls: 0, deny: 0, ask: 0, warn: 0, pass: 0, unjudged: 0, altered: 0 };
    for (const file of sessions.flatMap(HOST_SETUP.transcriptFiles)) {
      for (const past of callsIn(file, since, reading, project.root)) {
        const before = await now(past);
        const after = proposals.length ? await proposed(past) : before;
        const outcome = outcomeOf(before.objections);
        counts.calls++;
        counts[before.failures.length && outcome === "pass" ? "unjudged" : outcome]++;
        counts.altered += +(outcome !== outcomeOf(after.objections));
        for (const failure of [...before.failures, ...after.failures]) failed.add(failure);
        for (const hook of new Set([...before.objections, ...after.objections].map((each) => each.hook))) {
          const [was, would] = [saidBy(hook, before.objections), saidBy(hook, after.objections)];
          if (was.length) groups.add(hook, outcomeOf(was), past, before.target(), was[0].reason);
          if (outcomeOf(was) !== outcomeOf(would)) {
            changes.add(
              hook,
              `${outcomeOf(was)} -> ${outcomeOf(would)}`,
              past,
              before.target(),
              (would[0] ?? was[0]).reason,
            );
          }
        }
      }
    }

    const problems = [
      ...reading.problems,
      ...failed,
      ...reading.unreadable ? [`${reading.unreadable} lines could not be read`] : [],
    ];
    const scope = `${plural(counts.calls, "call")} in ${plural(sessions.length, "session")}`;
    context.report(
      {
        version: 1,
        sessions: sessions.length,
        ...counts,
        groups: groups.sorted,
        changes: proposals.length ? changes.sorted : undefined,
        not_replayed,
        problems,
      },
      [
        proposals.length
          ? `The change would alter the verdict on ${counts.altered} of ${scope}.`
          : `Of ${scope}, ${counts.deny} would have been denied, ${counts.ask} put to you and ${counts.warn} warned about.`,
        ...(proposals.length ? changes : groups).lines,
        "",
        "Files were judged as they are today. Not replayed, as each needs past state:",
        ...not_replayed.map(({ hook, needs }) => `  ${hook}: ${needs}`),
        ...problems.slice(0, MAX_SHOWN).map((problem) => `Not judged: ${problem}`),
      ].map(printable),
    );
  },
});

runScriptIfMain(import.meta, script);
