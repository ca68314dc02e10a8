/**
 * Reads Claude Code's settings files as Claude Code does, to tell whether the hooks in them would run.
 *
 * ```ts
 * switchesIn(parseHostSettings('{"disableAllHooks": true}')); // ["disableAllHooks"]
 * ```
 */
import { parse } from "../../formats/jsonc.ts";
import { type Infer, type Schema, validate, z } from "../../formats/schema.ts";
import { readText } from "../../fs/files.ts";
import { type Environment, homeFolder } from "../../fs/real_path.ts";
import { messageOf, Refusal } from "../../util/errors.ts";
import { once } from "../../util/lazy.ts";
import { join, resolve } from "../../util/path.ts";
import { type Handler, isOurHandler } from "./hook_command.ts";

export const SHARED_SETTINGS = ".claude/settings.json";
export const LOCAL_SETTINGS = ".claude/settings.local.json";
const MAX_BYTES = 8 * 2 ** 20;

/** Variables that switch Riegel, one of its guards or all hooks off, or that point it elsewhere. */
export const SWITCH_VARIABLE =
  /^(?:RIEGEL_\w+|\w+_DISABLE_GUARD|HARNESS_TELEMETRY_DISABLED|(?:CLAUDE|COPILOT)_PROJECT_DIR|CLAUDE_CODE_(?:SIMPLE|SAFE_MODE|SHELL_PREFIX))$/;

/** One value of the wrong type makes Claude Code drop the whole file, hooks included. These are the common keys. */
const schema = once(() => {
  const each = (names: string, type: Schema): Record<string, Schema> =>
    Object.fromEntries(names.split(" ").map((name) => [name, z.optional(type)]));
  const list = z.array(z.unknown());
  const object = z.looseObject({});
  const handler = z.looseObject({ type: z.string(), ...each("command", z.string()), ...each("timeout", z.number()) });
  const group = z.looseObject({ matcher: z.optional(z.string()), hooks: z.array(handler) });
  const gate = z.optional(z.array(group));
  return z.looseObject({
    ...each("model apiKeyHelper outputStyle language agent plansDirectory", z.string()),
    ...each("includeCoAuthoredBy enableAllProjectMcpServers alwaysThinkingEnabled respectGitignore", z.boolean()),
    ...each("enabledMcpjsonServers disabledMcpjsonServers", list),
    ...each("enabledPlugins statusLine sandbox", object),
    ...each("cleanupPeriodDays", z.number()),
    permissions: z.optional(z.looseObject(each("allow deny ask additionalDirectories", list))),
    disableAllHooks: z.optional(z.boolean()),
    env: z.optional(object),
    hooks: z.optional(z.looseObject({ PreToolUse: gate, PermissionRequest: gate })),
  });
});

export type HostSettings = Infer<ReturnType<typeof schema>>;

export interface Registered {
  event: string;
  /** "" when it matches everything. */
  matcher: string;
  handler: unknown;
  /** Its place in the file. */
  path: [hooks: "hooks", event: string, group: number, hooks: "hooks", index: number];
}

export function userFolder(env: Environment): string {
  return resolve(env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude"));
}

export function userSettingsPath(env: Environment): string {
  return join(userFolder(env), "settings.json");
}

/** Throws a Refusal with the cause for text that Claude Code would not load. */
export function parseHostSettings(text: string): HostSettings {
  const source = text.replace(/^\ufeff/, "");
  let value: unknown = {};
  try {
    if (source.trim() !== "") value = JSON.parse(source);
  } catch {
    try {
      parse(source);
    } catch (error) {
      throw new Refusal(`not valid JSON (${messageOf(error)})`);
    }
    throw new Refusal("not valid JSON (Claude Code ignores a settings file that has comments or trailing commas)");
  }
  return validate(schema(), value);
}

/** An absent file is an empty one. */
export function readHostSettings(path: string): HostSettings {
  return parseHostSettings(readText(path, MAX_BYTES) ?? "");
}

export function registeredIn({ hooks = {} }: HostSettings): Registered[] {
  const listed = (value: unknown): { matcher?: unknown; hooks?: unknown }[] => Array.isArray(value) ? value : [];
  return Object.entries(hooks).flatMap(([event, groups]) =>
    listed(groups).flatMap((group, at) =>
      listed(group?.hooks).map((handler, index): Registered => ({
        event,
        matcher: String(group.matcher ?? "").replace(/^\*$/, ""),
        handler,
        path: ["hooks", event, at, "hooks", index],
      }))
    )
  );
}

/** The same for two registrations that do the same. */
export function identityOf({ event, matcher, handler }: Omit<Registered, "path">): string {
  return JSON.stringify([event, matcher, Object.entries(handler ?? {}).sort(([a], [b]) => a < b ? -1 : 1)]);
}

/** What in the settings turns hooks off. */
export function switchesIn({ disableAllHooks, env = {} }: HostSettings): string[] {
  const set = Object.keys(env).filter((name) =>
    SWITCH_VARIABLE.test(name) && !/^(?:0|false|)$/.test(String(env[name]))
  );
  return [...disableAllHooks ? ["disableAllHooks"] : [], ...set.map((name) => `env.${name}`)];
}

/** How the settings depart from the registration that the manifest holds. */
export function registrationProblems(settings: HostSettings, expected: Record<string, Handler>): string[] {
  const ours = registeredIn(settings).filter(({ handler }) => isOurHandler(handler));
  const events = new Set([...Object.keys(expected), ...ours.map(({ event }) => event)]);
  return [...events].flatMap((event) => {
    const found = ours.filter((each) => each.event === event).map(identityOf);
    const wanted = identityOf({ event, matcher: "", handler: expected[event] });
    if (found.length === 0) return [`the ${event} registration is missing`];
    return found.every((identity) => identity === wanted) ? [] : [`the ${event} registration is altered`];
  });
}
