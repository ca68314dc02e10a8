// A small project that StrykerJS can mutate, with plain Node as its test runner.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { read, REPO } from "./projects.ts";

export const checking = (module, check) =>
  `const { equal } = require("node:assert");\nconst f = require("../src/${module}.js");\n${check}\n`;

export const SMALL = {
  ".gitignore": "node_modules\n",
  "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  "src/adult.js": "module.exports = (age) => age >= 18;\n",
  "test/adult.test.js": checking("adult", "equal(f(30), true);\nequal(f(3), false);"),
};

export function withPackages(root) {
  symlinkSync(join(REPO, "node_modules"), join(root, "node_modules"));
  return root;
}

export const stored = (root, name) => JSON.parse(read(root, `analysis/zeugnis/${name}`));
