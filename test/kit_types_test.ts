// harness/types/kit.d.ts is the kit's documented surface. It must be true, and enough for the manual's guard.
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installedProject, read, REPO, run, tempFolder, write } from "./support/projects.ts";

const TYPES = read(REPO, "harness/types/kit.d.ts");
const modules = [...TYPES.matchAll(/^declare module "#kit\/(\w+)\.ts" \{\n([^]*?)^\}/gm)];
const namesOf = (body, kinds) =>
  [...body.matchAll(new RegExp(`^  export (?:${kinds}) (\\w+)`, "gm"))].map(([, name]) => name);

function denoCheck(cwd, ...files) {
  const env = { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1" };
  return run(join(REPO, "node_modules/.bin/deno"), ["check", "--no-remote", ...files], { cwd, env });
}

/** Checks that each real export fits its declaration. */
function conformance(edit = (body) => body) {
  const copy = tempFolder();
  for (const name of ["scripts/kit", "package.json", "deno.json"]) {
    cpSync(join(REPO, name), join(copy, name), { recursive: true });
  }
  symlinkSync(join(REPO, "node_modules"), join(copy, "node_modules"));
  const checks = modules.map(([, name, body]) => {
    write(copy, { [`declared/${name}.d.ts`]: edit(body).replace(/"#kit\/(\w+)\.ts"/g, '"./$1.d.ts"') });
    const [real, said] = [`real_${name}`, `said_${name}`];
    return [
      `import * as ${real} from "#kit/${name}.ts"; import type * as ${said} from "./declared/${name}.d.ts";`,
      // As methods, whose parameters may be wider than the real ones: a guard passes on what the kit gave it.
      ...namesOf(body, "function").map((each) =>
        `export const ${each}: { f(...args: Parameters<typeof ${said}.${each}>): ReturnType<typeof ${said}.${each}> } = { f: ${real}.${each} };`
      ),
      ...namesOf(body, "interface|type").filter((each) => each !== "GuardTable").map((each) =>
        `export const fits${each} = (value: ${real}.${each}): ${said}.${each} => value;`
      ),
    ].join("\n");
  });
  const table = "export const takes = (table: said_guard_cases.GuardTable): real_guard_cases.GuardTable => table;";
  write(copy, { "check.ts": [...checks, table].join("\n") });
  return denoCheck(copy, "check.ts");
}

test("the declarations are true of the kit, and a false one is found", () => {
  const { status, stderr } = conformance();
  expect(status, stderr).toBe(0);
  expect(conformance((body) => body.replace("readonly cwd: string", "readonly cwd: number")).stderr).toContain(
    "TS2322",
  );
});

test("in an install, the manual's guard and its selftest are checked against them", () => {
  const [guard, selftest] = [...read(REPO, "docs/own-guards.md").matchAll(/^```ts\n([^]*?)^```/gm)].map(([, text]) =>
    text
  );
  const root = installedProject();
  const check = (text) => {
    write(root, { "harness/local/no_tags.ts": text, "harness/local/no_tags_selftest.ts": selftest });
    return denoCheck(root, "harness/local/no_tags.ts", "harness/local/no_tags_selftest.ts");
  };
  const { status, stderr } = check(guard);
  expect(status, stderr).toBe(0);
  expect(check(guard.replace("call.verb", "call.verbs")).stderr).toContain("Property 'verbs' does not exist");
});

test("docs/kit.md names every function, and every field of a call", () => {
  const fields = [.../interface Call \{([^]*?)^ {2}\}/m.exec(TYPES)[1].matchAll(/^ {4}(?:readonly )?(\w+)/gm)];
  const names = [...namesOf(TYPES, "function"), ...fields.map(([, name]) => name)];
  expect(names.length).toBeGreaterThan(30);
  expect(names.filter((name) => !new RegExp(`\`${name}[\`(]`).test(read(REPO, "docs/kit.md")))).toEqual([]);
});
