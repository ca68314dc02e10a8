import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { readText } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./zeugnis_preflight.ts";

const MANIFEST = '{"dependencies": {"ms": "2"}}';

async function verdicts(files: Record<string, string>, ...args: string[]): Promise<string[]> {
  const { run, root } = scratchProject(files);
  assert.equal((await run(script, ".", ...args)).code, 0);
  return Object.values(JSON.parse(readText(`${root}/analysis/zeugnis/preflight_summary.json`)!).verdicts);
}

selftest(import.meta, {
  async "each audit is rated by what is there"() {
    assert.deepEqual(await verdicts({}, "--offline"), ["not_ready", "ready", "degraded", "not_ready"]);
    assert.equal((await verdicts({ "package.json": "{" }, "--offline"))[0], "degraded");
    const full = { "web/package.json": MANIFEST, "tests/test_a.py": "", ".claude/agents/a.md": "" };
    assert.deepEqual(await verdicts(full, "--offline"), ["unknown", "ready", "ready", "ready"]);
  },
  async "a registry that refuses or hangs degrades the dependency audit"() {
    const server = createServer(({ url = "" }, response) => {
      if (!url.startsWith("/hangs")) {
        response.writeHead(Number(url.split("/")[1])).end('{"name":"a","versions":{"1.0.0":{}}}');
      }
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const base = `npm=http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    try {
      for (const [path, expected] of [["200", "ready"], ["403", "degraded"], ["hangs", "degraded"]]) {
        const [verdict] = await verdicts(
          { "package.json": MANIFEST },
          "--registry",
          `${base}/${path}`,
          "--timeout",
          "1",
        );
        assert.equal(verdict, expected);
      }
    } finally {
      server.closeAllConnections();
      server.close();
    }
  },
});
