import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./project.ts";

const printed = async (files: Record<string, string>): Promise<string> => (await scratchProject(files).run(script)).out;

selftest(import.meta, {
  "prints the project's own": async () =>
    assert.equal(await printed({ ".claude/spire/project.md": "\ufeffOurs\n" }), "Ours\n"),
  "prints the default": async () => assert.match(await printed({}), /spire:init/),
  "says when it cannot be read": async () =>
    assert.match(await printed({ ".claude/spire/project.md/x": "" }), /could not be read/),
});
