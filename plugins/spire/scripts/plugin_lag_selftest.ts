import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./plugin_lag.ts";

const compared = (files: Record<string, string>) =>
  scratchProject({ "copy/a": "x\r\n", ...files }).run(script, "copy", "source");

selftest(import.meta, {
  "a like copy is current": async () => assert.equal((await compared({ "source/a": "x\n" })).code, 0),
  "names what lags": async () =>
    assert.match((await compared({ "source/a": "y", "source/b": "" })).out, /lags; changed a; missing b/),
  "a source that is gone is unknown": async () => assert.match((await compared({})).out, /copy: unknown/),
});
