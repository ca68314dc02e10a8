import { join } from "node:path";
import { expect, test } from "vitest";
import { toolIgnores } from "#kit/install/formatter_ignores.ts";
import { commit, git, REPO, run, tempFolder, write } from "../support/projects.ts";
import { expectWorking, install, repositoryWith, succeeds } from "./support.ts";

const CASES = {
  "Prettier and ESLint": {
    files: {
      ".prettierrc": '{ "useTabs": true, "semi": false, "singleQuote": true }',
      "eslint.config.mjs": 'export default [{\nrules: { "no-undef": "error", quotes: ["error", "single"] } }];',
    },
    runs: [["prettier", "--write", "."], ["eslint", "--fix", "."], ["prettier", "--check", "."]],
  },
  "Biome": {
    files: { "biome.json": '{\n"formatter": { "lineWidth": 120 } }' },
    runs: [["biome", "check", "--write", "."]],
  },
};

test.each(Object.entries(CASES))("%s neither change nor report anything of Riegel's", (_, { files, runs }) => {
  const root = repositoryWith(files);
  const runAll = () =>
    runs.map(([tool, ...args]) => succeeds(run(join(REPO, "node_modules/.bin", tool), args, { cwd: root })));
  runAll();
  commit(root);
  install(root);
  commit(root);
  expectWorking(root);
  expect(runAll().join("")).not.toMatch(/harness|state|\.claude/);
  expect(git(root, "status", "--porcelain")).toBe("");
  expectWorking(root);
  expect(install(root)).toContain("up to date");
});

function planned(files, paths = ["harness"]) {
  const root = tempFolder();
  write(root, files);
  return toolIgnores(root, paths);
}

test.each([
  ["eslint.config.js", "export default [];\n"],
  ["eslint.config.cjs", "module.exports = [\n  base,\n];\n"],
  ["eslint.config.ts", "export default tseslint.config(\n  base,\n);\n"],
  ["eslint.config.mjs", "const config = defineConfig([\n  base,\n]);\n\nexport default config;\n"],
  [".eslintignore", "dist\r\n"],
  [".prettierignore", "dist"],
  [".pre-commit-config.yaml", "repos: []\n"],
  ["biome.json", '{\n\t"$schema": "https://biomejs.dev/schemas/1.9.4/schema.json"\n}\n'],
  ["biome.jsonc", '{\n  "linter": {}, // Ours.\n}\n'],
])("%s gets its entry once, and gives it back: %j", (name, text) => {
  const edited = planned({ [name]: text }).edits.get(name);
  expect(edited).toContain("harness");
  expect(planned({ [name]: edited }).edits.size).toBe(0);
  expect(planned({ [name]: edited }, []).edits.get(name)).toBe(text);
});

test.each([
  ["eslint.config.js", "export default makeConfig();\n"],
  ["biome.json", '{"extends": ["./base.json"]}'],
  ["biome.json", "{"],
  ["deno.json", "{}"],
  ["tsconfig.json", '{"compilerOptions": {"allowJs": true}}'],
  ["tsconfig.json", '{"compilerOptions": {"allowJs": true}, "include": ["src", "**/*.js"]}'],
  ["tsconfig.json", '{"compilerOptions": {"allowJs": true}, "include": ["."]}'],
])("%s is left alone, with the line to add: %j", (name, text) => {
  expect(planned({ [name]: text })).toEqual({ edits: new Map(), advice: [expect.stringMatching(/: add .*harness/)] });
});

test("a tsconfig.json that includes only other folders needs no line", () => {
  const text = '{"compilerOptions": {"allowJs": true}, "include": ["bin/**/*", "./apps/*/src", "index.js"]}';
  expect(planned({ "tsconfig.json": text }).advice).toEqual([]);
});
