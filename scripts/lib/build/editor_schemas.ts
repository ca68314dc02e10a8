/** A JSON Schema for each settings file, so that an editor completes keys and marks mistakes. */
import { hookSettings } from "#kit/engine/hook_settings.ts";
import { jsonSchemaOf } from "#kit/formats/json_schema.ts";
import type { SettingsFile } from "#kit/project/settings.ts";
import { join, toFileUrl } from "#kit/util/path.ts";
import { SOURCE_ROOT } from "../source.ts";

export const SCHEMAS = "harness/schemas/";

interface Described {
  name: string;
  purpose: string;
}

/** The names are offered and not enforced, as a team's own guards add to them. */
function offerHooks(schema: object, hooks: Described[]): void {
  const allOf = [{ $ref: "#/properties/hooks/additionalProperties" }];
  Object.assign((schema as { properties: { hooks: object } }).properties.hooks, {
    properties: Object.fromEntries(hooks.map(({ name, purpose }) => [name, { description: purpose, allOf }])),
  });
}

/** Paths and texts. The rig's list of files is loaded by path, as its hooks are. */
export async function editorSchemas(hooks: Described[]): Promise<[string, string][]> {
  const { settingsFiles } = await import(toFileUrl(join(SOURCE_ROOT, "harness/lib/catalog/settings_files.ts")).href);
  return (settingsFiles() as SettingsFile<unknown>[]).map(({ name, schema }) => {
    // Without allowTrailingCommas, VS Code marks commas that Riegel accepts.
    const converted = { ...jsonSchemaOf(schema()), title: `Riegel's ${name}`, allowTrailingCommas: true };
    if (name === hookSettings().name) offerHooks(converted, hooks);
    return [SCHEMAS + name.replace(/\.jsonc$/, ".schema.json"), `${JSON.stringify(converted, null, 2)}\n`];
  });
}
