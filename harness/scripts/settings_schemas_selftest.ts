import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./settings_schemas.ts";

selftest(import.meta, {
  async "each file has a schema under its name, and the hooks are offered with their purposes"(): Promise<void> {
    const schemas = JSON.parse((await scratchProject().run(script)).out);
    assert.equal(schemas["rules.jsonc"].title, "Riegel's rules.jsonc");
    assert.match(schemas["harness-hooks.jsonc"].properties.hooks.properties.write_guard.description, /\w+ \w+/);
  },
});
