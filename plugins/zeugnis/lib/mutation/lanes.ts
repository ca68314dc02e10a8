/** Reads what the lanes claim. */
import { misspeltKeys, readDocument } from "#kit/formats/json_documents.ts";
import { isObject, validate, withKnownSpelling } from "#kit/formats/schema.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { type Lanes, lanesSchema } from "./formats.ts";

/** The file may also hold a bare list of lanes, or a single lane. */
export function readLanes(file: string): Lanes["lanes"] {
  const given = readDocument(file);
  const isBare = Array.isArray(given) || isObject(given) && "name" in given && !("lanes" in given);
  const value = withKnownSpelling(lanesSchema, isBare ? { lanes: [given].flat() } : given);
  try {
    const misspelt = misspeltKeys(lanesSchema, value);
    if (misspelt.length) throw new Error(misspelt.join(" | "));
    return validate(lanesSchema, value).lanes;
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}
