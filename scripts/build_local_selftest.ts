import assert from "node:assert/strict";
import { exists } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./build_local.ts";

const HOOK =
  'import { compliance } from "#kit/hook.ts";\nexport const hook = compliance({ purpose: "", on: {}, judge() {} });\n';

const refuses = (files: Record<string, string>, says: RegExp) => async (): Promise<void> => {
  const project = scratchProject(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`harness/local/${name}`, text])),
  );
  assert.match((await project.run(script)).err, says);
  assert.ok(!exists(`${project.root}/harness/lib`));
};

selftest(import.meta, {
  "needs a selftest": refuses({ "a.ts": HOOK }, /harness\/local\/a_selftest.ts is missing/),
  "takes no name of Riegel's": refuses({ "write_guard.ts": HOOK }, /has a hook of that name/),
  "needs a hook": refuses({ "a.ts": "export {};", "a_selftest.ts": "" }, /a.ts: it does not `export const hook/),
});
