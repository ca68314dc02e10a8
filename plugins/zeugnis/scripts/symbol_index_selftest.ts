import assert from "node:assert/strict";
import { invoke } from "#kit/cli/command.ts";
import { replaceFile } from "#kit/fs/files.ts";
import { scratchFolder } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { script } from "./symbol_index.ts";

function project() {
  const cwd = scratchFolder();
  const write = (path: string, text: string) => replaceFile(join(cwd, path), text);
  write("a.ts", "export class Shop {\n  buy(item: string) {}\n}\n");
  write("b.py", "class Till:\n    def buy(self, n):\n        pass\n");
  const run = async (...args: string[]) => {
    let out = "";
    const code = await invoke("symbol_index", script, args, {
      cwd,
      env: {},
      out: (text) => out += text,
      err: (text) => out += text,
    });
    return `${code} ${out}`;
  };
  return { write, run };
}

selftest(import.meta, {
  async "finds a name in both languages, and says when there is none"() {
    const { run } = project();
    assert.equal(
      await run("--find", "buy"),
      "0 a.ts:2 method Shop.buy: buy(item: string)\nb.py:2 method Till.buy: def buy(self, n):\n",
    );
    assert.match(await run("--find", "sell"), /^1 no definition/);
  },
  async "is reused until a file changes or it is damaged"() {
    const { run, write } = project();
    assert.match(await run(), /^0 built/);
    assert.match(await run(), /^0 reused/);
    write("a.ts", "function (");
    assert.match(await run(), /^0 not checked: a.ts.*\nbuilt/);
    write("analysis/zeugnis/symbol_index/index.json", "{");
    assert.match(await run(), /\nbuilt/);
  },
});
