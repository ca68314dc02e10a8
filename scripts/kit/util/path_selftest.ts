import assert from "node:assert/strict";
import * as node from "node:path";
import { selftest } from "../testing/selftest.ts";
import { join, relative, resolve } from "./path.ts";

const PATHS = [
  "",
  ".",
  "..",
  "/",
  "a",
  "a/",
  "../a",
  "...",
  "/a",
  "/a/",
  "/a/b",
  "/ab",
  "//a",
  "/a/.",
  "/a/../b",
  "/a/.b",
];

selftest(import.meta, {
  "answers as Node does"() {
    for (const a of PATHS) {
      for (const b of PATHS) {
        assert.deepEqual(
          [a, b, join(a, b), resolve(a, b), relative(a, b)],
          [a, b, node.join(a, b), node.resolve(a, b), node.relative(a, b)],
        );
      }
    }
  },
});
