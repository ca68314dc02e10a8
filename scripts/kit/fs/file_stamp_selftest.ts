import assert from "node:assert/strict";
import { lstatSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { scratchProject } from "../testing/scratch.ts";
import { selftest } from "../testing/selftest.ts";
import { type Stamp, stampOf } from "./file_stamp.ts";

const numbers = (stamp?: Stamp) => [stamp?.mode, stamp?.ino, stamp?.size, stamp?.mtimeMs, stamp?.ctimeMs];

selftest(import.meta, {
  "a stamp has the numbers of a stat, for a file, a folder and a link": () => {
    const { root } = scratchProject();
    writeFileSync(`${root}/ä b`, "content");
    utimesSync(`${root}/ä b`, 1000, 2000.5);
    symlinkSync("ä b", `${root}/link`);
    for (const path of [root, `${root}/ä b`, `${root}/link`]) {
      assert.deepEqual(numbers(stampOf(path)), numbers(statSync(path)));
      assert.deepEqual(numbers(stampOf(path, false)), numbers(lstatSync(path)));
    }
  },
  "what is not there has none": () => {
    const { root } = scratchProject();
    writeFileSync(`${root}/file`, "");
    symlinkSync("gone", `${root}/link`);
    for (const name of ["gone", "file/below", "link", "file\0"]) assert.equal(stampOf(`${root}/${name}`), undefined);
  },
});
