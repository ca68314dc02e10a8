/** Tells a task's issue that it has been claimed. The claim holds whether or not this works. */
import type { Environment } from "#kit/fs/real_path.ts";
import type { Project } from "#kit/project/project.ts";
import { messageOf } from "#kit/util/errors.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { issueNumber, openTaskStore, storeSettings } from "./store.ts";

const MAX_WAIT_MS = 5000;
const MAX_NAME_LENGTH = 200;

/** In a code span, a name mentions nobody and links nowhere. */
const code = (text: string): string => `\`${printable(excerpt(text, MAX_NAME_LENGTH)).replaceAll("`", "'")}\``;

/** Never throws. `why` is set when a comment was due and was not posted; otherwise there is nothing to tell the user. */
export async function mirrorClaim(
  project: Project,
  env: Environment,
  claim: { task_id: string; actor: string; expires_ts: string },
): Promise<{ mirrored: boolean; why?: string }> {
  try {
    if (!issueNumber(claim.task_id)) return { mirrored: false };
    const { provider, mirror_claims = true } = storeSettings(project);
    if (provider !== "github" || !mirror_claims) return { mirrored: false };
    const comment = `Claimed by ${code(claim.actor)} until ${code(claim.expires_ts)}.`;
    await openTaskStore(project, env, MAX_WAIT_MS).add_comment(claim.task_id, comment);
    return { mirrored: true };
  } catch (error) {
    return { mirrored: false, why: messageOf(error) };
  }
}
