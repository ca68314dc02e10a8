/** What the adapters of all hosts but Claude Code have in common. */
import type { HookSummary, Host, OffSwitches } from "../../engine/host.ts";
import { parse } from "../../formats/jsonc.ts";
import { isObject } from "../../formats/schema.ts";
import type { Environment } from "../../fs/real_path.ts";
import { hidesInstall } from "../../project/installs.ts";
import { STARTER } from "../../project/layout.ts";
import type { Run } from "../../shell/model.ts";
import { messageOf } from "../../util/errors.ts";
import { join } from "../../util/path.ts";
import { claude } from "../claude/host.ts";
import type { Fields } from "./requests.ts";

export interface Listed {
  event: string;
  handler: Fields;
  /** Its place in the file. */
  path: (string | number)[];
}

/** The handlers under `hooks`, whether they stand in groups or by themselves. */
export function handlersIn(settings: unknown): Listed[] {
  const hooks = isObject(settings) && isObject(settings.hooks) ? settings.hooks : {};
  return Object.entries(hooks).flatMap(([event, entries]) =>
    (Array.isArray(entries) ? entries : []).flatMap((entry, at): Listed[] =>
      Array.isArray(entry?.hooks)
        ? entry.hooks.map((handler: unknown, index: number) => (
          {
            event,
            handler: { ...Object(handler), ...entry.matcher && { matcher: entry.matcher } },
            path: ["hooks", event, at, "hooks", index],
          }
        ))
        : [{ event, handler: Object(entry), path: ["hooks", event, at] }]
    )
  );
}

export const isOurs = ({ handler }: Pick<Listed, "handler">): boolean => String(handler.command).includes(STARTER);

export const identityOf = ({ event, handler }: Omit<Listed, "path">): string =>
  JSON.stringify([event, Object.entries(handler).sort(([a], [b]) => a < b ? -1 : 1)]);

/** Something that Riegel's hooks rest on, so that taking it away counts as removing one. */
export const relied = (what: string, value: unknown): HookSummary["hooks"][number] => (
  { identity: JSON.stringify([what, value]), event: what, ours: true }
);

/** `more` finds the switches in a file, and what else in it the hooks rest on. */
export function summaryOf(
  text: string,
  more: (settings: Fields) => Partial<HookSummary> = () => ({}),
  read: (text: string) => unknown = parse,
): HookSummary {
  try {
    const settings = text.trim() ? read(text.replace(/^\ufeff/, "")) : {};
    if (!isObject(settings)) throw new Error("expected an object");
    const { switches = [], hooks = [], broken } = more(settings);
    const listed = handlersIn(settings).map((each) => ({
      identity: identityOf(each),
      event: each.event,
      ours: isOurs(each),
    }));
    return broken ? { broken, switches, hooks: [] } : { switches, hooks: [...listed, ...hooks] };
  } catch (error) {
    // A parser's further lines quote the file, which may hold a secret.
    return { broken: messageOf(error).split("\n")[0], switches: [], hooks: [] };
  }
}

export interface Adapter extends
  Pick<
    Host,
    "name" | "title" | "lacks" | "parse" | "reply" | "startFolderVariable" | "sessionVariable" | "userFolder"
  > {
  processVariable?: string;
  incidentalInput: string[];
  instructions: string[];
  /** The files that register or switch off its hooks: from a project's root, and from the user's folder. The first of each registers Riegel. */
  projectFiles: string[];
  userFiles: string[];
  inText: RegExp[];
  summarize: OffSwitches["summarize"];
  /** The names of its program, and the arguments and variables that start it without hooks. */
  starts: { programs: RegExp; args?: RegExp; variables: RegExp };
}

export function hostOf({ instructions, projectFiles, userFiles, inText, summarize, starts, ...own }: Adapter): Host {
  const startsUnguarded = ({ program, args, env }: Run): boolean =>
    starts.programs.test(program) &&
    (args.some((arg, at) => starts.args?.test(arg) || starts.args?.test(`${arg} ${args[at + 1]}`)) ||
      Object.entries(env).some(([name, value]) =>
        (starts.variables.test(name) || (name === "HOME" && hidesInstall(name)) ||
          /^RIEGEL_|_DISABLE_GUARD$/.test(name)) && !/^0?$/.test(value)
      ));
  return {
    processVariable: "",
    ...own,
    lacks: [...own.lacks ?? [], "quick ends"],
    request: claude.request,
    pluginFolderVariable: claude.pluginFolderVariable,
    plansFolder: (env: Environment) => join(own.userFolder(env), "plans"),
    instructionFiles: () => instructions,
    isReadOnlyAgent: () => Promise.resolve(false),
    offSwitches: {
      files: (
        root,
        env,
      ) => [
        ...projectFiles.map((name) => join(root, name)),
        ...userFiles.map((name) => join(own.userFolder(env), name)),
      ],
      isProjectFile: (path) => projectFiles.some((name) => path.endsWith(`/${name}`)),
      sharedFile: projectFiles[0],
      repeatsShared: () => false,
      inText,
      summarize,
      afterChange: () => undefined,
      startsUnguarded,
    },
  };
}
