/** One screen: the active plan, the claims, the evidence, what blocks each stage, and the next step. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { STAGES } from "#kit/engine/shipping_stages.ts";
import { currentBranch } from "#kit/git/repository.ts";
import { standingChanges } from "#kit/project/held_changes.ts";
import { hasSettingsAt } from "#kit/project/project.ts";
import { isTrusted } from "#kit/project/trust.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { messageOf } from "#kit/util/errors.ts";
import { relative } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { hostStatuses } from "../lib/catalog/host_status.ts";
import { liveClaims } from "../lib/claims/known.ts";
import { readArtifact } from "../lib/gate/artifacts.ts";
import { contentAt, workTreeContent } from "../lib/gate/content_hash.ts";
import { describeExemption, judgeStage } from "../lib/gate/evidence.ts";
import { gateContextOf, gateInputOf, judgesCommits, planFor } from "../lib/gate/gate_input.ts";
import { nextStep } from "../lib/gate/next_step.ts";
import { filesOnDisk } from "../lib/gate/plan_files.ts";
import { EVIDENCE, ruleFor, stagePolicy } from "../lib/gate/policy.ts";

const MAX_CLAIMS_SHOWN = 8;
const MAX_LINE_LENGTH = 400;

const row = (label: string, text: string): string => printable(excerpt(`${label.padEnd(17)}${text}`, MAX_LINE_LENGTH));

export const script = command({
  summary: "Shows the active plan, the claims, the evidence, what blocks each stage, the hosts, and the next step.",
  options: { ...JSON_OPTION, ...ROOT_OPTION },
  run(context): number {
    const here = gateContextOf(context);
    const { project } = here;
    const { top } = project.repository;
    const problems: string[] = [];
    const attempt = <T>(look: () => T): T | undefined => {
      try {
        return look();
      } catch (error) {
        problems.push(messageOf(error));
      }
    };
    const profile = here.settings(projectSettings).profile ?? "solo";
    const branch = currentBranch(project.repository) ?? null;
    const { plan = null, folder } = attempt(() => planFor(context, project)) ?? {};
    const claims = attempt(() => liveClaims(project))?.map(({ task_id, actor, expires_ts, paths }) => ({
      task_id,
      actor,
      expires_ts,
      paths,
    }));
    const evidence = Object.fromEntries(
      EVIDENCE.map((
        kind,
      ) => [kind, folder && attempt(() => readArtifact(filesOnDisk(project.root), folder, kind)) || null]),
    );
    const present = gateInputOf(here, workTreeContent(top));
    const committed = gateInputOf(here, contentAt(top, "HEAD") ?? present.content);
    const stages = STAGES.map((stage) => {
      const rule = ruleFor(here.settings(stagePolicy), stage);
      const { gaps: missing, exemptions } = judgeStage(rule, judgesCommits(stage) ? committed : present);
      return { stage, open: missing.length === 0, enforced: rule.hard && profile === "team", missing, exemptions };
    });
    const next = problems.length ? "Mend what could not be read" : nextStep(here.settings(stagePolicy), present);
    const claimLines = (claims ?? []).map(({ task_id, actor, expires_ts, paths }) =>
      `${task_id}: ${actor}, until ${expires_ts}${paths?.length ? `, ${paths.join(" ")}` : ""}`
    );
    if (claimLines.length > MAX_CLAIMS_SHOWN) {
      claimLines.splice(
        MAX_CLAIMS_SHOWN,
        Infinity,
        `and ${claimLines.length - MAX_CLAIMS_SHOWN} more: ${here.riegel("claims list")}`,
      );
    }
    const hosts = attempt(() => hostStatuses(project, context.env)) ?? [];
    const held = standingChanges(project).held.map(({ path }) => relative(project.root, path));
    const lacks = (kind: string): boolean =>
      stages.some(({ missing }) => missing.some(({ evidence }) => evidence === kind));
    context.report({ profile, branch, plan, claims: claims ?? null, evidence, stages, hosts, held, next, problems }, [
      ...hasSettingsAt(project.root) && !isTrusted(project)
        ? [row("not trusted", `this project's settings only tighten, and are left out below: ${here.riegel("trust")}`)]
        : [],
      ...held.map((path) => row("held", `${path}, until a human runs ${here.riegel("accept_change")}`)),
      row("branch", `${branch ?? "detached"}, profile ${profile}`),
      row("plan", plan ? `plans/${plan.name}/plan.md, ${plan.status}` : folder ? "none in progress" : "not known"),
      ...(claimLines.length ? claimLines : [claims ? "none" : "not known"]).map((line, index) =>
        row(index ? "" : "claims", line)
      ),
      ...Object.entries(evidence).map(([kind, found]) =>
        row(
          kind,
          found
            ? [
              found.verdict,
              found.reviewer ?? found.actor,
              found.ts,
              found.verdict !== "BLOCKED" && lacks(kind) && "which opens no gate here",
            ].filter(Boolean).join(", ")
            : "none",
        )
      ),
      "",
      ...stages.map(({ stage, open, enforced, missing, exemptions }) =>
        row(
          stage,
          open
            ? ["open", ...exemptions.map(describeExemption)].join("; ")
            : `${enforced ? "blocked" : "advised"}: lacks ${missing.map(({ evidence }) => evidence).join(", ")}`,
        )
      ),
      "",
      ...hosts.flatMap(({ title, last_call, may_skip }) => [
        row(
          title,
          last_call ? `last called ${last_call.slice(0, 16).replace("T", " ")} UTC` : "has not called in this clone",
        ),
        ...may_skip.map((why) => row("", why)),
      ]),
      ...hosts.length ? [""] : [],
      ...problems.map((problem) => printable(`not read: ${problem}`)),
      printable(`next: ${next}.`),
    ]);
    return problems.length ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
