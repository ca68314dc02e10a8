/** The JSON Schemas for editors. Only the rig knows its settings files, so a script of the rig is asked for them. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { SOURCE_ROOT } from "../source.ts";

export const SCHEMAS = "harness/schemas/";

/** Paths and texts. */
export async function editorSchemas(): Promise<[string, string][]> {
  const { stdout } = await promisify(execFile)("node", ["scripts/bin.js", "settings_schemas"], { cwd: SOURCE_ROOT });
  return Object.entries(JSON.parse(stdout)).map((
    [name, schema],
  ) => [SCHEMAS + name.replace(/\.jsonc$/, ".schema.json"), `${JSON.stringify(schema, null, 2)}\n`]);
}
