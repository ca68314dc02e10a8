/**
 * A repository's GitHub issues as tasks.
 *
 * ```ts
 * const { title } = await openTaskStore(project, process.env).get_task("42");
 * ```
 */
import type { Environment } from "#kit/fs/real_path.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import type { Project } from "#kit/project/project.ts";
import { readSettings } from "#kit/project/settings.ts";
import { messageOf } from "#kit/util/errors.ts";
import { findSecrets } from "#kit/util/secrets.ts";
import { ConfigError, NotFound, Unavailable } from "./errors.ts";
import { type Connection, get, post, routeOf } from "./http.ts";
import { taskStoreSettings } from "./settings.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 100;
const MAX_COMMENT_LENGTH = 65_536;
const DEFAULT_TIMEOUT_S = 15;

export interface Task {
  ref: string;
  title: string;
  state: string;
  body: string;
  labels: string[];
  /** Null for a deleted account. */
  author: string | null;
  url: string;
}

export interface TaskFilter {
  state?: "open" | "closed" | "all";
  labels?: string[];
  limit?: number;
}

export interface TaskStore {
  get_task(ref: string): Promise<Task>;
  /** `complete` is false when a limit ended the list early. */
  list_tasks(filter?: TaskFilter): Promise<{ tasks: Task[]; complete: boolean }>;
  add_comment(ref: string, body: string): Promise<{ id: number; url: string }>;
  whoami(): Promise<{ login: string }>;
}

interface Issue {
  number: number;
  title: string;
  state: string;
  html_url: string;
  body?: string | null;
  labels?: (string | { name?: string } | null)[];
  user?: { login?: string } | null;
  pull_request?: unknown;
}

/** The issue that `42`, `#42`, `gh-42` or `issue-42` names. */
export function issueNumber(ref: string): string | undefined {
  return /^(?:#|(?:gh|issue)[-_.]?)?0*([1-9]\d{0,9})$/i.exec(ref.trim())?.[1];
}

export function storeSettings({ root }: Project): ReturnType<typeof taskStoreSettings.parse> {
  try {
    return readSettings(root, taskStoreSettings).value;
  } catch (error) {
    throw new ConfigError(messageOf(error));
  }
}

const unexpected = (): Unavailable => new Unavailable("The answer is not in GitHub's form. Check github.base_url.");

function shaped<T>(data: unknown, types: Record<string, string>): T {
  const fields = Object(data) as Record<string, unknown>;
  if (Object.entries(types).some(([key, type]) => !type.includes(typeof fields[key]))) throw unexpected();
  return data as T;
}

const issueOf = (data: unknown): Issue =>
  shaped(data, { number: "number", title: "string", state: "string", html_url: "string" });

function taskOf({ number, title, state, body, labels, user, html_url }: Issue): Task {
  const names = (Array.isArray(labels) ? labels : []).flatMap((label) =>
    typeof label === "string" ? label : label?.name ?? []
  );
  return {
    ref: `${number}`,
    title,
    state,
    body: body ?? "",
    labels: names,
    author: user?.login ?? null,
    url: html_url,
  };
}

function tokenIn(env: Environment, name: string): string {
  const token = env[name]?.trim();
  if (!token) throw new ConfigError(`The environment variable ${name} is not set. Put a GitHub token in it.`);
  // fetch would refuse such a header with an error that quotes it.
  if (/[^!-~]/.test(token)) throw new ConfigError(`${name} holds a space or another character that no token has.`);
  return token;
}

/** `maxWaitMs` shortens the configured timeout. */
export function openTaskStore(project: Project, env: Environment, maxWaitMs = Infinity): TaskStore {
  const { provider, github, timeout_s = DEFAULT_TIMEOUT_S } = storeSettings(project);
  if (provider !== "github" || !github) {
    throw new ConfigError(
      `No task store is set up. Set "provider" and "github" in ${LAYOUT.settings}/task-store.jsonc.`,
    );
  }
  const { token_env = "GITHUB_TOKEN", base_url = "https://api.github.com", api_version = "2022-11-28" } = github;
  const connection: Connection = {
    baseUrl: new URL(base_url).href.replace(/[/?#]+$/, ""),
    token: tokenIn(env, token_env),
    tokenEnv: token_env,
    apiVersion: api_version,
    timeoutMs: Math.ceil(Math.min(timeout_s * 1000, maxWaitMs)),
    route: routeOf(env),
  };
  const issues = `${connection.baseUrl}/repos/${github.repo.trim()}/issues`;
  const issueUrl = (ref: string): string => {
    const number = issueNumber(ref);
    if (!number) throw new ConfigError("A task is an issue's number, such as 42, gh-42 or issue-42.");
    return `${issues}/${number}`;
  };
  return {
    async get_task(ref): Promise<Task> {
      const issue = issueOf((await get(connection, issueUrl(ref))).data);
      if (issue.pull_request) throw new NotFound(`#${issue.number} is a pull request, not a task.`);
      return taskOf(issue);
    },
    async list_tasks({ state = "open", labels = [], limit = Infinity } = {}) {
      const query = new URLSearchParams({ state, per_page: `${PAGE_SIZE}` });
      if (labels.length) query.set("labels", labels.join());
      // An issue opened meanwhile pushes one that was already seen onto the next page.
      const tasks = new Map<number, Task>();
      let url: string | undefined = `${issues}?${query}`;
      for (let page = 0; url && page < MAX_PAGES && tasks.size <= limit; page++) {
        const { data, next } = await get(connection, url);
        if (!Array.isArray(data)) throw unexpected();
        for (const issue of data.map(issueOf)) if (!issue.pull_request) tasks.set(issue.number, taskOf(issue));
        url = next;
      }
      return { tasks: [...tasks.values()].slice(0, limit), complete: !url && tasks.size <= limit };
    },
    async add_comment(ref, body) {
      if (body.trim() === "" || (body.length > MAX_COMMENT_LENGTH && [...body].length > MAX_COMMENT_LENGTH)) {
        throw new ConfigError(`A comment has 1 to ${MAX_COMMENT_LENGTH} characters.`);
      }
      const secret = body.includes(connection.token) ? "the store's own token" : findSecrets(body)[0]?.kind;
      if (secret) throw new ConfigError(`The comment holds a secret (${secret}), and was not posted.`);
      const { data } = await post(connection, `${issueUrl(ref)}/comments`, { body });
      const { id, html_url } = shaped<{ id: number; html_url: string }>(data, { id: "number", html_url: "string" });
      return { id, url: html_url };
    },
    async whoami() {
      const { data } = await get(connection, `${connection.baseUrl}/user`);
      return { login: shaped<{ login: string }>(data, { login: "string" }).login };
    },
  };
}
