/** A JSON Schema for each settings file, so that an editor completes keys and marks mistakes. The build runs this. */
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { hookSettings } from "#kit/engine/hook_settings.ts";
import { harnessOf, loadHooks, unitsOf } from "#kit/engine/registry.ts";
import { jsonSchemaOf } from "#kit/formats/json_schema.ts";
import { settingsFiles } from "../lib/catalog/settings_files.ts";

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

export const script = command({
  summary: "Prints the JSON Schema of each settings file, as one JSON object by file name.",
  async run({ print }): Promise<void> {
    const hooks = await loadHooks(unitsOf(harnessOf(import.meta)));
    const schemas = settingsFiles().map(({ name, schema }): [string, object] => {
      // Without allowTrailingCommas, VS Code marks commas that Riegel accepts.
      const converted = { ...jsonSchemaOf(schema()), title: `Riegel's ${name}`, allowTrailingCommas: true };
      if (name === hookSettings().name) offerHooks(converted, hooks);
      return [name, converted];
    });
    print(JSON.stringify(Object.fromEntries(schemas), null, 2));
  },
});

runScriptIfMain(import.meta, script);
