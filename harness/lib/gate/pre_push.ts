/** The gate as git's pre-push hook runs it: on the very commits that are about to leave. */
import { reasonWithRule } from "#kit/engine/decision.ts";
import { hookSettings, modeOf, ruleModeOf } from "#kit/engine/hook_settings.ts";
import { git } from "#kit/git/process.ts";
import { isOfSession, sessionOf } from "#kit/hosts/hosts.ts";
import { actorOf } from "#kit/project/actor.ts";
import { openCalls } from "#kit/project/open_calls.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { recordName } from "#kit/project/records.ts";
import { appendTrace, readTraceFile, traceFiles } from "#kit/project/trace.ts";
import { Refusal } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { describeSecrets, secretsInCommits, type ShippedSecret } from "../push/secret_scan.ts";
import { adviceFor } from "./advice.ts";
import { contentAt } from "./content_hash.ts";
import { describeGaps, exemptionRecord, judgeStage } from "./evidence.ts";
import { type GateContext, gateInputOf, type GitProject } from "./gate_input.ts";
import { ruleFor, stagePolicy } from "./policy.ts";
import { MISSING_EVIDENCE, PUSH_SECRET, PUSH_UNSCANNED } from "./push_rules.ts";

/** A call that the user declined leaves its record behind, so an answer counts only for so long. */
const ANSWER_MS = 600_000;

type Here = GateContext & { project: GitProject };

interface Update {
  commit: string;
  ref: string;
  /** What the remote has there now. */
  replaces: string;
}

function updatesIn(input: string): Update[] {
  return input.split("\n").filter((line) => line.trim()).map((line) => {
    const found = / ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})\r?$/.exec(line);
    if (!found) throw new Refusal("its input is not what git gives a pre-push hook");
    return { commit: found[1], ref: found[2], replaces: found[3] };
  }).filter(({ commit, ref }) => /[^0]/.test(commit) && !/^refs\/(?:riegel|notes)\//.test(ref));
}

/** Whether a human has let the running call pass this hook, by `allow_once` or by answering its question. */
function wasLetThrough({ project, env }: Here, hook: string): boolean {
  const session = sessionOf(env);
  return !!session &&
    traceFiles(project).slice(-2).flatMap((file) => readTraceFile(file).records).some((record) =>
      isOfSession(env, record.session) && record.hook === hook &&
      ["gate_override", "gate_ask"].includes(record.event) &&
      Date.now() - Date.parse(record.ts) < ANSWER_MS && openCalls(project).some(({ id, phase }) =>
        phase === "open" && id === recordName(String(record.tool_use_id))
      )
    );
}

function stageObjections(here: Here, updates: Update[]): string[] {
  const rule = ruleFor(here.settings(stagePolicy), "push");
  return updates.flatMap(({ commit, ref }) => {
    const name = ref.replace(/^refs\/(?:heads|tags)\//, "");
    const { top } = here.project.repository;
    // A tag on a commit that the remote has already sends no new content.
    if (ref.startsWith("refs/tags/") && git(top, ["rev-list", "-1", commit, "--not", "--remotes"]) === "") return [];
    const content = contentAt(top, commit, name);
    if (!content) return [];
    const input = gateInputOf(here, content, { branch: ref.startsWith("refs/heads/") ? name : undefined });
    const { gaps, exemptions } = judgeStage(rule, input);
    const who = { actor: actorOf(here.project, here.env), session: sessionOf(here.env), tool: "pre-push" };
    for (const each of gaps.length ? [] : exemptions) {
      appendTrace(here.project, { ...who, ...exemptionRecord(each, rule, input) });
    }
    return gaps.length ? [describeGaps("This push", name, gaps)] : [];
  });
}

function secretsIn({ project: { repository: { top } } }: Here, updates: Update[], remote: string): ShippedSecret[] {
  const isKnown = (commit: string): boolean => !!contentAt(top, commit);
  const known = [`--remotes=${remote}`, ...updates.map(({ replaces }) => replaces).filter(isKnown)];
  return secretsInCommits(top, updates.map(({ commit }) => commit), known);
}

/** Tells its objections, and returns whether the push may go on. */
export function prePush(here: Here, remote: string, input: string, tell: (text: string) => void): boolean {
  const { project, env } = here;
  const updates = updatesIn(input);
  const isHard = here.settings(projectSettings).profile === "team" && ruleFor(here.settings(stagePolicy), "push").hard;
  const scan = once(() => secretsIn(here, updates, remote));
  const secrets = (unchecked: boolean): string[] =>
    [describeSecrets(scan().filter((each) => !!each.unchecked === unchecked))].filter(Boolean);
  const hooks = [
    { hook: "stage_gate", rule: MISSING_EVIDENCE.id, hard: isHard, find: () => stageObjections(here, updates) },
    { hook: "secret_ship_guard", rule: PUSH_SECRET.id, hard: true, find: () => secrets(false) },
    { hook: "secret_ship_guard", rule: PUSH_UNSCANNED.id, hard: true, find: () => secrets(true) },
  ];
  return updates.length === 0 || hooks.map(({ hook, rule, find, ...defaults }) => {
    const ruleMode = ruleModeOf(here.settings(hookSettings()), hook, rule);
    const mode = ruleMode ?? modeOf(here.settings(hookSettings()), hook);
    const hard = ruleMode ? ruleMode !== "advisory" || defaults.hard : defaults.hard;
    const blocks = hard && mode !== "advisory";
    const advice = hard ? undefined : adviceFor(project, `pre-push-${hook}`);
    if (mode === "off" || (!hard && !advice)) return true;
    const reasons = find();
    if (reasons.length === 0 || wasLetThrough(here, hook)) return true;
    advice?.run();
    for (const note of reasons) {
      tell(
        `riegel: [${hook}] ${blocks ? "" : "Advice only; the push goes ahead. "}${
          reasonWithRule({ rule, reason: note })
        }\n`,
      );
      const event = blocks ? "gate_block" : "gate_advisory";
      appendTrace(project, {
        actor: actorOf(project, env),
        session: sessionOf(env),
        event,
        hook,
        rule,
        tool: "pre-push",
        note,
      });
    }
    return !blocks;
  }).every(Boolean);
}
