import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { scratchFolder } from "../testing/scratch.ts";
import { selftest } from "../testing/selftest.ts";
import { readValidText, replaceFile } from "./files.ts";

function reading(text: string, encoding: "latin1" | "utf8" | "utf16le"): string | undefined {
  const path = `${scratchFolder()}/settings.jsonc`;
  replaceFile(path, Buffer.from(text, encoding));
  return readValidText(path);
}

selftest(import.meta, {
  "text in another encoding is refused, with its line"() {
    for (const value of ['"données"', '"http://a/é"', '"a # é"', '"a/*é"', '/* a */ "é"', "name: é", '"é" // é']) {
      assert.throws(() => reading(`{\n${value}\n}`, "latin1"), /line 2 is not valid UTF-8/, value);
    }
    assert.throws(() => reading("{}", "utf16le"), /line 1 is not valid UTF-8/);
  },
  "a comment may hold any bytes"() {
    for (const line of ["// é", '"a": "//", // é', "/* é */", "/* é", " * é", "a: 1 # é"]) {
      assert.ok(reading(`{\n${line}\n}`, "latin1"), line);
    }
  },
  "valid text is read as it is"() {
    assert.equal(reading('"é\ufffd"', "utf8"), '"é\ufffd"');
    assert.equal(reading('\ufeff"é"', "utf16le"), '"é"');
  },
});
