import assert from "node:assert/strict";
import { removeFile } from "#kit/fs/files.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { script } from "./verify_install.ts";

const SETTINGS = "harness/data/harness-hooks.jsonc";

async function finds(scratch: Scratch, expected: RegExp): Promise<void> {
  const { code, out } = await scratch.run(script, "--strict");
  assert.match(out, expected);
  assert.equal(code, 1);
}

async function accepts(scratch: Scratch): Promise<void> {
  const { code, out } = await scratch.run(script, "--strict");
  assert.deepEqual([out, code], ["verify_install OK: manifest + hook registration consistent\n", 0]);
}

function committed(files: Record<string, string>): Scratch {
  const scratch = scratchProject(files);
  scratch.commit();
  return scratch;
}

selftest(import.meta, {
  "accepts an intact install": () => accepts(scratchProject()),
  "accepts CRLF line ends": () => accepts(scratchProject({ "harness/hooks/dispatch.js": "// dispatcher\r\n" })),
  "finds a changed file, committed or not": () =>
    finds(committed({ "harness/riegel": "x" }), /changed: harness\/riegel/),
  "finds an added file": () => finds(scratchProject({ "harness/x.js": "" }), /added: harness\/x\.js/),
  async "finds a missing file"() {
    const scratch = scratchProject();
    removeFile(join(scratch.root, "harness/hooks/dispatch.js"));
    await finds(scratch, /missing: harness\/hooks\/dispatch\.js/);
  },
  "finds an uncommitted setting": () => finds(scratchProject({ [SETTINGS]: '{"version": 1}' }), /commit it/),
  "accepts a committed setting": () => accepts(committed({ [SETTINGS]: '{"version": 1}' })),
  "finds a committed setting that is not valid": () => finds(committed({ [SETTINGS]: '{"hoks": {}}' }), /hoks/),
  "finds a missing registration": () =>
    finds(scratchProject({ ".claude/settings.json": "{}" }), /PreToolUse registration is missing/),
  "finds disableAllHooks in the user's settings": () =>
    finds(scratchProject({ "../home/.claude/settings.json": '{"disableAllHooks": true}' }), /disableAllHooks/),
  "finds allowManagedHooksOnly in the organisation's settings": () =>
    finds(
      scratchProject({ "../home/.claude/remote-settings.json": '{"allowManagedHooksOnly": true}' }),
      /remote-settings\.json: allowManagedHooksOnly is set/,
    ),
  "accepts broken settings of the user's": () => accepts(scratchProject({ "../home/.claude/settings.json": "{" })),
  async "exits 0 without --strict, and still says what is wrong"() {
    const { code, out } = await scratchProject({ "harness/x.js": "" }).run(script, "--json");
    assert.deepEqual([code, JSON.parse(out).problems], [0, ["added: harness/x.js"]]);
  },
  async "does not answer for another tree where Riegel is not installed"() {
    const scratch = scratchProject();
    scratch.git("switch", "-q", "before-riegel");
    assert.match((await scratch.run(script, "--strict")).err, /not installed/);
  },
});
