/**
 * Puts Riegel's lines into the text of a Claude Code settings file, and takes them out again.
 *
 * ```ts
 * withRegistration("{}", manifest.registration)?.includes("PreToolUse"); // true
 * ```
 */
import { setJson } from "../../formats/json_edit.ts";
import { Refusal } from "../../util/errors.ts";
import { type Handler, isOurHandler } from "./hook_command.ts";
import { identityOf, parseHostSettings, registeredIn } from "./settings_file.ts";

export function withoutHandlers(
  original: string,
  goes: (each: ReturnType<typeof registeredIn>[number]) => boolean,
): string {
  let text = original;
  const stale = registeredIn(parseHostSettings(text)).filter(goes);
  // From the back, so that the earlier places stay valid. A list or object that this empties goes too.
  for (const { path } of stale.reverse()) {
    const hooks = parseHostSettings(text).hooks as Record<string, { hooks: unknown[] }[]>;
    const [, event, group] = path;
    const sizes = [hooks[event][group].hooks.length, hooks[event].length, Object.keys(hooks).length];
    text = setJson(text, path.slice(0, sizes[0] > 1 ? 5 : sizes[1] > 1 ? 3 : sizes[2] > 1 ? 2 : 1), undefined);
  }
  return text;
}

/** Afterwards the text holds exactly `wanted` of Riegel's lines. One that is right already stays where it is. */
export function withRegistration(original: string, wanted: Record<string, Handler>): string {
  const settings = parseHostSettings(original);
  const missing = new Map(
    Object.entries(wanted).map(([event, handler]) => [identityOf({ event, matcher: "", handler }), event]),
  );
  let text = withoutHandlers(original, (each) => isOurHandler(each.handler) && !missing.delete(identityOf(each)));
  for (const event of missing.values()) {
    if (!Array.isArray(settings.hooks?.[event] ?? [])) throw new Refusal(`hooks.${event}: expected array`);
    text = setJson(text, ["hooks", event, -1], { hooks: [wanted[event]] });
  }
  return text;
}
