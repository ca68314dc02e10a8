/** What GitHub Actions or GitLab CI says about the pull request that a job runs for. */
import { validate, z } from "#kit/formats/schema.ts";
import { readText } from "#kit/fs/files.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import type { Request } from "./gate_input.ts";

const MAX_EVENT_BYTES = 2 ** 25;

export interface CiEvent extends Request {
  /** In a merge queue or train, the commit that this entry is put on top of. */
  onTopOf?: string;
  title?: string;
  body?: string;
}

function eventSchema() {
  const side = z.object({ ref: z.string(), repo: z.optional(z.unknown()) });
  return z.object({
    pull_request: z.optional(
      z.object({ head: side, base: side, draft: z.optional(z.boolean()), user: z.optional(z.unknown()) }),
    ),
    merge_group: z.optional(z.object({ base_ref: z.string(), base_sha: z.string() })),
  });
}

function gitHubEvent(path: string): CiEvent {
  let event;
  try {
    event = validate(eventSchema(), JSON.parse(readText(path, MAX_EVENT_BYTES) ?? "null"));
  } catch (error) {
    throw new Refusal(`${path}, the event in GITHUB_EVENT_PATH, cannot be read: ${messageOf(error)}`);
  }
  const { pull_request: request, merge_group: group } = event;
  if (group) return { base: group.base_ref.replace(/^refs\/heads\//, ""), isQueued: true, onTopOf: group.base_sha };
  if (!request) return {};
  const [from, to] = [request.head, request.base].map(({ repo }) => Object(repo).full_name);
  const [{ title, body }, text] = [Object(request), (value: unknown) => typeof value === "string" ? value : undefined];
  const { login } = Object(request.user);
  return {
    base: request.base.ref,
    branch: request.head.ref,
    isDraft: request.draft,
    title: text(title),
    body: body === null ? "" : text(body),
    isFork: from !== to,
    author: typeof login === "string" ? login : undefined,
  };
}

export function ciEvent(env: Environment): CiEvent {
  if (env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME) {
    return {
      base: env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME,
      branch: env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME || undefined,
      isDraft: env.CI_MERGE_REQUEST_DRAFT === "true",
      title: env.CI_MERGE_REQUEST_TITLE?.replace(/^Draft: /, ""),
      body: env.CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED === "true" ? undefined : env.CI_MERGE_REQUEST_DESCRIPTION,
      isFork: env.CI_MERGE_REQUEST_SOURCE_PROJECT_ID !== env.CI_MERGE_REQUEST_PROJECT_ID,
      // GitLab names only who has started the pipeline, who may be the reviewer pushing a verdict.
      starter: env.GITLAB_USER_LOGIN,
      onTopOf: env.CI_MERGE_REQUEST_EVENT_TYPE === "merge_train" ? "HEAD^" : undefined,
    };
  }
  return {
    base: env.GITHUB_BASE_REF || undefined,
    branch: env.GITHUB_HEAD_REF || undefined,
    ...env.GITHUB_EVENT_PATH ? gitHubEvent(env.GITHUB_EVENT_PATH) : {},
  };
}
