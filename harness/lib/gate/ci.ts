/** The gate for a pull request: its rules come from the base branch, and the checks are run, not taken on trust. */
import type { Context } from "#kit/cli/command.ts";
import type { Stage } from "#kit/engine/shipping_stages.ts";
import { decode } from "#kit/fs/files.ts";
import { committedBytes } from "#kit/git/process.ts";
import { currentBranch } from "#kit/git/repository.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import type { SettingsFile } from "#kit/project/settings.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { printable } from "#kit/util/quote.ts";
import { teamSettings } from "../settings/team.ts";
import { checkSettings } from "./check_settings.ts";
import { checksOf, runChecks } from "./checks.ts";
import { contentAt, differences, someOf, workTreeContent } from "./content_hash.ts";
import { checksFault, type Gap, gapsFor } from "./evidence.ts";
import type { GitProject } from "./gate_input.ts";
import { filesInTree } from "./plan_files.ts";
import { ruleFor, stagePolicy } from "./policy.ts";

export async function ciGaps(
  context: Context,
  project: GitProject,
  stage: Stage,
): Promise<{ gaps: Gap[]; hard: boolean }> {
  const { env } = context;
  const { root, repository } = project;
  const target = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  const named = context.value("base") ?? (target && `refs/remotes/origin/${target}`);
  if (!named) throw new UsageError("--base is missing, and this is no pull request's run");
  const base = contentAt(root, named);
  if (!base) {
    throw new Refusal(`git does not have the base ${printable(named)}; fetch it (actions/checkout: fetch-depth: 0)`);
  }
  const inBase = (path: string): string | undefined => {
    const bytes = committedBytes(root, path, base.tree);
    return bytes && decode(bytes);
  };
  const settings = <T>(file: SettingsFile<T>): T => {
    try {
      return file.parse(inBase(`${LAYOUT.settings}/${file.name}`) ?? "");
    } catch (error) {
      throw new Refusal(`${printable(named)}: ${LAYOUT.settings}/${file.name}: ${messageOf(error)}`);
    }
  };
  const content = contentAt(repository.top, "HEAD");
  if (!content) throw new Refusal("there is no commit to judge");
  const rule = ruleFor(settings(stagePolicy), stage);
  // These are judged first: the checks run the pull request's code, which could write anything.
  const gaps = gapsFor({ ...rule, requires: rule.requires.filter((kind) => kind !== "verification") }, {
    project,
    content,
    files: filesInTree(root, content),
    branch: env.GITHUB_HEAD_REF || env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME || currentBranch(repository),
    team: settings(projectSettings).profile === "team" ? settings(teamSettings) : undefined,
    riegel: (args) => `${LAYOUT.launcher} ${args}`,
  });
  if (rule.requires.includes("verification")) {
    const { changed } = differences(content, workTreeContent(repository.top));
    if (changed.length) {
      throw new Refusal(
        `the work tree differs from HEAD in ${someOf(changed)}, so the checks would test other content`,
      );
    }
    const why = checksFault(await runChecks(checksOf(settings(checkSettings).checks, inBase), root, env, context.err));
    if (why) {
      gaps.unshift({
        evidence: "verification",
        why,
        remedy: `Fix that; \`${LAYOUT.launcher} verify\` runs the same checks`,
      });
    }
  }
  return { gaps, hard: rule.hard };
}
