// Whatever the release's kit exports, a team's guard can still import under the same name.
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@babel/parser";
import { beforeAll, expect, test } from "vitest";
import { succeeds } from "../install/support.ts";
import { bash, read, REPO, send, tempFolder, write } from "../support/projects.ts";
import { bin, describeReleases, sourceOf, start, upgradedProject } from "./releases.ts";
import { TEAM_GUARD } from "./team_guard.ts";

/** The names that one statement exports. A form that this does not know is an error, so that none is passed over. */
function exportsOf({ type, exportKind, declaration, specifiers }) {
  if (!type.startsWith("Export")) return [];
  if (type !== "ExportNamedDeclaration") throw new Error(`cannot list the names of an ${type}`);
  const named = declaration ? declaration.declarations ?? [declaration] : specifiers;
  return named.map((each) => {
    const { name } = each.id ?? each.exported;
    if (!name) throw new Error(`cannot list the names of a ${each.id.type}`);
    return { name, isType: exportKind === "type" || each.exportKind === "type" };
  });
}

function kitExports(source) {
  const kit = join(source, "scripts/kit");
  return readdirSync(kit, { recursive: true }).filter((path) => /(?<!_selftest)\.ts$/.test(path)).sort()
    .flatMap((path) =>
      parse(read(kit, path), { sourceType: "module", plugins: ["typescript"] }).program.body.flatMap(exportsOf)
        .map((each) => ({ ...each, from: `#kit/${path}` }))
    );
}

const importsOf = (exported) =>
  exported.map(({ name, from, isType }, n) => `import ${isType ? "type " : ""}{ ${name} as _${n} } from "${from}";`)
    .join("\n");

/** Each import is used, or the compiler would drop it unchecked. The count shows that the guard got as far as judging. */
const guardOf = (values) =>
  `${importsOf(values)}
import { compliance, deny, runIfMain } from "#kit/hook.ts";

const values = () => [
${values.map(({ name, from }, n) => `  ["${from} ${name}", _${n}],`).join("\n")}
];

export const hook = compliance({
  purpose: "Counts the kit's values.",
  on: { PreToolUse: ["shell"] },
  judge({ command }) {
    if (command !== "count") return;
    const missing = values().filter(([, value]) => value === undefined).map(([name]) => name);
    return deny(\`of \${values().length} values, these are undefined: [\${missing}]\`, "That is all.");
  },
});

runIfMain(import.meta, hook);
`;

const SELFTEST = `import { guardSelftest } from "#kit/guard_cases.ts";
import { hook } from "./whole_kit.ts";

guardSelftest(import.meta, hook, {
  deny: ["count"],
  pass: ["ls"],
  sabotages: [{ edit: ['command !== "count"', "false"], breaks: ["ls"] }],
});
`;

describeReleases((release) => {
  let exported;

  beforeAll(async () => {
    exported = kitExports(await sourceOf(release));
    expect(exported).toContainEqual({ from: "#kit/hook.ts", name: "deny", isType: false });
    expect(exported).toContainEqual({ from: "#kit/shell/types.ts", name: "Shell", isType: true });
  });

  test.concurrent("a guard that imports every value compiles, and finds each when it judges", async () => {
    const root = await upgradedProject(release);
    const values = exported.filter(({ isType }) => !isType);
    write(root, { "harness/local/whole_kit.ts": guardOf(values), "harness/local/whole_kit_selftest.ts": SELFTEST });
    succeeds(await bin(REPO, ["build_local", root]));
    expect(send(root, bash("count")).reason).toContain(
      `[whole_kit] of ${values.length} values, these are undefined: []`,
    );
  });

  test.concurrent("an import of every type and value passes deno check, and so does a team's guard", async () => {
    // A copy of the package, as `#kit/` resolves only inside the package whose `imports` names it.
    const copy = tempFolder();
    const { files } = JSON.parse(read(REPO, "package.json"));
    for (const name of [...files, "package.json", "deno.json"]) {
      cpSync(join(REPO, name), join(copy, name), { recursive: true });
    }
    symlinkSync(join(REPO, "node_modules"), join(copy, "node_modules"));
    const guards = { "harness/local/whole_kit.ts": importsOf(exported), ...TEAM_GUARD };
    write(copy, guards);
    const env = { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1" };
    const args = ["check", "--no-remote", ...Object.keys(guards)];
    succeeds(await start(join(REPO, "node_modules/.bin/deno"), args, { cwd: copy, env }));
  });
});
