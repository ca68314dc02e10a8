import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./bench.ts";

selftest(import.meta, {
  "one round measures every subject, and the exit code follows the target": async () => {
    const { code, out, err } = await scratchProject().run(script, "--rounds", "1", "--json");
    assert.ok(out, err);
    const { rows, met } = JSON.parse(out) as { rows: { name: string; ms: number; node: number }[]; met: boolean };
    assert.deepEqual(rows.slice(0, 3).map(({ name }) => name), ["bare node", "cc-safety-net", "PreToolUse, shell"]);
    assert.equal(rows[2].node, rows[2].ms / rows[0].ms);
    const { calls } = JSON.parse(out) as { calls: { ms: Record<string, number>; peer: number }[] };
    assert.equal(calls[3].peer, (calls[3].ms.shell - calls[0].ms.shell) / (calls[2].ms.shell - calls[0].ms.shell));
    assert.ok(calls.every(({ ms }) => ms.shell > 0 && ms.edit > 0 && ms.read > 0));
    assert.equal(code, met ? 0 : 1);
  },
  "a bad count is refused": async () => assert.equal((await scratchProject().run(script, "--rounds", "0")).code, 2),
});
