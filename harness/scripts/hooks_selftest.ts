import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./hooks.ts";

const withHooks = (hooks: unknown) => scratchProject({ "harness/data/harness-hooks.jsonc": JSON.stringify({ hooks }) });

selftest(import.meta, {
  async "gives every hook a tier, a mode, a purpose and its events"() {
    const { hooks } = JSON.parse((await withHooks({}).run(script, "--json")).out);
    assert.ok(hooks.some(({ name }: { name: string }) => name === "write_guard"));
    for (const { name, tier, mode, purpose, events } of hooks) assert.ok(tier && mode && purpose && events[0], name);
  },
  async "shows the modes in force"() {
    const { out } = await withHooks({ destructive_guard: { mode: "ask" }, rule_guard: { enabled: false } }).run(script);
    for (const line of ["destructive_guard compliance ask", "rule_guard compliance off", "write_guard compliance bl"]) {
      assert.ok(out.replace(/ +/g, " ").includes(line), line);
    }
  },
  async "shows the last valid settings when they are broken, and says so"() {
    const { out, err } = await withHooks({ wirte_guard: { enabled: false } }).run(script);
    assert.match(out, /write_guard +compliance +blocking/);
    assert.match(err, /wirte_guard.*write_guard/);
  },
});
