/** Puts Riegel's entries into a host's JSON file of hooks, and takes them out again. Everything else in it stays as it is. */
import { setJson } from "../../formats/json_edit.ts";
import { isBlank, parse } from "../../formats/jsonc.ts";
import { isObject } from "../../formats/schema.ts";
import { Refusal } from "../../util/errors.ts";
import { handlersIn, identityOf, isOurs, type Listed } from "../shared/adapter.ts";
import type { Fields } from "../shared/requests.ts";

function valueOf(text: string): Fields {
  const value = isBlank(text) ? {} : parse(text.replace(/^\ufeff/, ""));
  if (!isObject(value) || !isObject(value.hooks ?? {})) {
    throw new Refusal("expected an object, with an object under hooks");
  }
  return value;
}

/** A list or an object that this empties goes too. */
function without(text: string, path: Listed["path"]): string {
  const holder = path.slice(0, -1).reduce<Fields>((value, key) => Object(value[key]), valueOf(text));
  const isLast = path.length > 1 && Object.keys(holder).length === 1;
  return isLast ? without(text, path.slice(0, path.length === 5 ? 3 : -1)) : setJson(text, path, undefined);
}

/** Afterwards it holds exactly `wanted` of the entries that `isOne` picks. One that is right already stays where it is. */
export function withEntries(
  original: string,
  wanted: Omit<Listed, "path">[],
  isGrouped: boolean,
  isOne = isOurs,
): string {
  const missing = new Map(wanted.map((entry) => [identityOf(entry), entry]));
  const stale = handlersIn(valueOf(original)).filter((entry) => isOne(entry) && !missing.delete(identityOf(entry)));
  let text = stale.reduceRight((current, { path }) => without(current, path), original);
  if (missing.size && !isGrouped && valueOf(text).version === undefined) text = setJson(text, ["version"], 1);
  for (const { event, handler } of missing.values()) {
    if (!Array.isArray(Object(valueOf(text).hooks)[event] ?? [])) throw new Refusal(`hooks.${event}: expected array`);
    text = setJson(text, ["hooks", event, -1], isGrouped ? { hooks: [handler] } : handler);
  }
  return stale.length && Object.keys(valueOf(text)).join() === "version" ? setJson(text, ["version"], undefined) : text;
}
