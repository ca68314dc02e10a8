import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { cyclesIn, imports, sources } from "./support/import_graph.ts";
import { git, installedProject, read, REPO } from "./support/projects.ts";

const filesIn = (root, top) =>
  (existsSync(join(root, top)) ? readdirSync(join(root, top), { recursive: true }) : []).map((path) => `${top}/${path}`)
    .filter((path) => statSync(join(root, path)).isFile());

const unitOf = (path) => /^(?:scripts\/kit|scripts|harness|plugins\/[^/]+)/.exec(path)[0];
const isShared = (path) => unitOf(path) === "scripts/kit" || path.startsWith(`${unitOf(path)}/lib/`);
const isSelftest = (path) => path.endsWith("_selftest.ts");
const scripts = sources.filter((path) => !isShared(path) && !isSelftest(path));
const hooks = scripts.filter((path) => /\/hooks\/(?:compliance|nudge|telemetry)\//.test(path));

async function importsBelow(entryPoints) {
  const options = { absWorkingDir: REPO, bundle: true, platform: "node", format: "esm", write: false, outdir: "out" };
  const external = ["esbuild", "tsx"];
  // Split, or the kit would be bundled anew for each of several hundred entries.
  const shared = { splitting: true, metafile: true, logLevel: "silent" };
  return Object.entries(
    (await build({ ...options, ...shared, entryPoints, external })).metafile.inputs,
  );
}

const production = imports.filter(({ from }) => !isSelftest(from));

test("a script imports only the kit and its own unit's lib/, and a selftest its subject too", () => {
  const allowed = ({ from, to, written }) => {
    if (isSelftest(from) && to === from.replace("_selftest", "")) return true;
    if (!isShared(to) || isSelftest(to)) return false;
    return unitOf(to) === unitOf(from) || written === to.replace("scripts/kit", "#kit");
  };
  expect(imports.length).toBeGreaterThan(1000);
  expect(imports.filter((edge) => !allowed(edge))).toEqual([]);
});

test("our own source uses none of the kit's paths from earlier releases", () => {
  const isOld = ({ from, to }) => !sources.includes(to) || (to.includes("/released/") && !from.includes("/released/"));
  expect(imports.filter(isOld)).toEqual([]);
});

/** From the bottom up. A folder of the kit imports only those on lower lines. */
const LAYERS = [
  ["util"],
  ["fs", "report"],
  ["formats", "git", "process"],
  ["globs", "project"],
  ["cli", "install", "shell"],
  ["engine"],
  ["evidence", "hosts"],
  ["start", "testing"],
  ["."],
  ["released"],
];

test("the kit's folders import only lower layers", () => {
  const folderOf = (path) => /^scripts\/kit\/(?:([^/]+)\/)?/.exec(path)[1] ?? ".";
  const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));
  const inKit = (path) => path.startsWith("scripts/kit/");
  expect(sources.filter((path) => inKit(path) && layerOf(path) < 0)).toEqual([]);
  expect(
    production.filter(({ from, to }) => inKit(from) && folderOf(from) !== folderOf(to) && layerOf(to) >= layerOf(from)),
  ).toEqual([]);
});

test("no files import each other in a cycle, and no folders", () => {
  expect(cyclesIn([["a", "b"], ["b", "c"], ["c", "a"]])).toEqual([["a", "b", "c", "a"]]);
  expect(cyclesIn(imports.map(({ from, to }) => [from, to]))).toEqual([]);
  // Compared where their paths part, so that a folder counts with all that is below it.
  const siblings = production.map(({ from, to }) => {
    const [a, b] = [from.split("/"), to.split("/")];
    const depth = a.findIndex((part, index) => part !== b[index]) + 1;
    return [a.slice(0, depth).join("/"), b.slice(0, depth).join("/")];
  });
  expect(cyclesIn(siblings)).toEqual([]);
});

test("no folder of shared code holds more than 25 modules", () => {
  const folders = sources.filter((path) => isShared(path) && !isSelftest(path)).map(dirname);
  expect([...new Set(folders)].filter((folder) => folders.filter((each) => each === folder).length > 25)).toEqual([]);
});

test("what serves only tests is in a testing/ folder", () => {
  const isForTests = (path) => isSelftest(path) || /\/testing\/|\/guard_cases\.ts$/.test(path);
  const importersOf = (path) => imports.filter(({ to }) => to === path).map(({ from }) => from);
  const servesTests = (path) =>
    importersOf(path).some((from) => from !== path.replace(/\.ts$/, "_selftest.ts")) &&
    importersOf(path).every(isForTests);
  expect(sources.filter((path) => isShared(path) && !isForTests(path) && servesTests(path))).toEqual([]);
});

const codeOf = (path) => read(REPO, path).replace(/^\s*(?:\/\/|\/?\*).*$|^\s*(?:stops|passes): \[[^]*?\],$/gm, "");

test("no hook names a tool, a variable or a payload field of Claude Code's", () => {
  const hostTerms =
    /"(?:Bash|Monitor|Read|Write|(?:Multi|Notebook)?Edit|Grep|Glob|Agent|Task|Skill|Workflow)"|CLAUDE_[A-Z]|\.payload\b|hosts\/claude\//;
  expect(hooks.length).toBeGreaterThan(40);
  expect(hooks.filter((path) => hostTerms.test(codeOf(path)))).toEqual([]);
});

test("only the layout spells out where an install is", () => {
  // These work on Riegel's own source tree, whose folder has the same name, or read another tool's install.
  const others =
    /^scripts\/(?:lib\/(?:build|import|bench|source)|build\.|bench|riegel\.|kit\/project\/layout\.)|\/testing\/|_selftest|claims\/files|lenses\/sources/;
  const spells = (path) => /["`/]harness(?:\/|["`])/.test(codeOf(path).replace(/^import .*$/gm, ""));
  expect(sources.filter((path) => !others.test(path) && spells(path))).toEqual([]);
});

test("every script has a selftest beside it, and every guard's has denials, near misses and sabotages", () => {
  expect(scripts.filter((path) => !sources.includes(path.replace(/\.ts$/, "_selftest.ts")))).toEqual([]);
  for (const path of hooks.filter((each) => each.includes("/compliance/"))) {
    expect(read(REPO, path.replace(/\.ts$/, "_selftest.ts")), path).toMatch(
      /deny: \[[^]+pass: \[[^]+sabotages: \[\s*\{/,
    );
  }
});

test("nothing that a hook imports can reach the network", async () => {
  const inputs = await importsBelow(hooks);
  const network = /^(?:node:)?(?:net|tls|dgram|dns|https?|http2|inspector|undici)(?:\/|$)/;
  const reaches = ([path, { imports }]) =>
    imports.some((each) => each.external && network.test(each.path)) ||
    /\b(?:fetch|WebSocket|EventSource)\(|\("node:(?:net|tls|dgram|dns|https?|http2)"\)/.test(read(REPO, path));
  expect(inputs.map(([path]) => path)).toContain("scripts/kit/engine/dispatch.ts");
  expect(inputs.filter(reaches).map(([path]) => path)).toEqual([]);
});

test("nothing under harness/ but uninstall knows the skills folder", () => {
  for (const root of [REPO, installedProject()]) {
    const knowing = filesIn(root, "harness").filter((path) => read(root, path).includes(".claude/skills/"));
    expect(knowing.filter((path) => !/\/(?:un)?install(?:_selftest)?\.[jt]s$/.test(path))).toEqual([]);
  }
});

test("the top level holds only what the layout names", () => {
  const top = new Set(
    git(REPO, "ls-files").split("\n").map((path) => path.split("/")[0]).filter((name) => name && name[0] !== "."),
  );
  const layout = "LICENSE README.md deno.json docs harness package-lock.json package.json plugins scripts state test"
    .split(" ");
  expect([...top].filter((name) => !layout.includes(name))).toEqual([]);
});
