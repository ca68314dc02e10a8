/** The checks on exploring: how many branches, which one wins, and whether a hybrid may be shown. */
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { filled, listOf, whole, z } from "#kit/formats/schema.ts";
import { exists, peek } from "#kit/fs/files.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { join } from "#kit/util/path.ts";
import { ANGLES, DEFAULT_BRANCHES, MAX_AXIS, MAX_BRANCHES, MAX_SOURCES } from "./bounds.ts";
import { check, demand, demandUnique, Violation } from "./check.ts";

const SETTINGS = ".claude/zirkel.local.md";
const MAX_SETTINGS_BYTES = 2 ** 20;
const MAX_SETTING = 999;

export const AXES = ["feasibility", "impact", "risk"] as const;

const axes = { feasibility: whole(1, MAX_AXIS), impact: whole(1, MAX_AXIS), risk: whole(1, MAX_AXIS) };
const text = z.optional(z.string());

function configuredCap(root: string): number {
  const file = join(root, SETTINGS);
  const settings = exists(file) ? peek(file, MAX_SETTINGS_BYTES) : "";
  if (settings === undefined) throw new Violation([`${SETTINGS}: expected a readable file of at most 1 MB`]);
  const written = frontmatterValue(splitFrontmatter(settings.trimStart()).head, "max_branch_count");
  const isValid = written === undefined
    ? !/^[ \t]*max.?branch\w*\s*:\s*\d/im.test(settings)
    : /^\d+$/.test(written) && +written >= 1 && +written <= MAX_SETTING;
  demand(isValid, SETTINGS, `expected "max_branch_count: <1 to ${MAX_SETTING}>" between two "---" lines at the top`);
  return Number(written ?? MAX_BRANCHES);
}

export const branchCap = check(
  z.looseObject({ requested: z.optional(whole(1, MAX_SETTING)), max_branch_count: z.optional(whole(1, MAX_SETTING)) }),
  ({ requested = DEFAULT_BRANCHES, max_branch_count = MAX_BRANCHES }, { root }) => {
    const cap = Math.min(requested, MAX_BRANCHES, max_branch_count, configuredCap(root));
    return { cap, angles: ANGLES.slice(0, cap) };
  },
);

export const branchScores = check(
  z.looseObject({
    branches: listOf(z.looseObject({ name: filled(), ...axes, biggest_blocker: text, description: text }), 1),
  }),
  ({ branches }) => {
    demandUnique(branches.map(({ name }) => name), "branches.name");
    const scored = branches.map((branch) => ({ ...branch, total: branch.feasibility + branch.impact + branch.risk }));
    const [winner, runnerUp] = scored.toSorted((a, b) => b.total - a.total || a.risk - b.risk);
    const merit = ({ total, risk }: typeof winner): number => total - risk;
    const [soundest] = scored.toSorted((a, b) => merit(b) - merit(a) || a.risk - b.risk);
    const wins_on_risk = soundest.risk < winner.risk;
    const risk_note = wins_on_risk
      ? `"${winner.name}" wins only because it is riskier (${winner.risk} against ${soundest.risk}): on feasibility and impact it has ${
        merit(winner)
      }, and "${soundest.name}" has ${merit(soundest)}.`
      : null;
    return {
      scored,
      selected: winner.name,
      winner,
      runner_up: runnerUp?.name ?? null,
      margin: runnerUp ? winner.total - runnerUp.total : null,
      wins_on_risk,
      risk_note,
    };
  },
);

export const overruleSchema = z.looseObject({ branch: filled(), reason: filled() });

/** The user's choice of another branch than the winner, as a state's `explore` section keeps it. */
export const overruled = check(
  z.looseObject({ branches: z.array(z.looseObject({ name: filled() })), overrule: overruleSchema }),
  ({ branches, overrule }) => {
    const names = branches.map(({ name }) => name);
    demand(names.includes(overrule.branch), "overrule.branch", unknownName("branch", overrule.branch, names));
    return overrule;
  },
  true,
);

export const negotiate = check(
  z.looseObject({
    explore_winner_selected: z.boolean(),
    sources: listOf(z.looseObject(axes), 2, MAX_SOURCES),
    hybrid: z.looseObject(axes),
  }),
  ({ explore_winner_selected, sources, hybrid }) => {
    demand(explore_winner_selected, "explore_winner_selected", "must be true; score the branches first");
    const gains = sources.map((source) => AXES.filter((axis) => hybrid[axis] > source[axis]));
    const unbeaten = gains.findIndex(({ length }) => !length);
    demand(
      unbeaten < 0,
      "hybrid",
      `is higher than sources.${unbeaten} on no axis; it must beat each source on at least one, or not be presented`,
    );
    const wins_on_risk = gains.some((gained) => gained.join() === "risk");
    const risk_note = wins_on_risk ? "Against at least one source, the hybrid is higher only in risk." : null;
    return { presentable: true, sources: sources.length, wins_on_risk, risk_note };
  },
);
