import { existsSync, readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { git, installedProject, read, REPO } from "./support/projects.ts";

const filesIn = (root, top) =>
  (existsSync(join(root, top)) ? readdirSync(join(root, top), { recursive: true }) : []).map((path) => `${top}/${path}`)
    .filter((path) => statSync(join(root, path)).isFile());

const sources = ["scripts", "harness", "plugins"].flatMap((top) => filesIn(REPO, top)).filter((path) =>
  path.endsWith(".ts")
);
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

test("a script imports only the kit and its own unit's lib/, and a selftest its subject too", async () => {
  const edges = (await importsBelow(sources)).filter(([from]) => sources.includes(from))
    .flatMap(([from, { imports }]) =>
      imports.filter(({ path }) => sources.includes(path)).map(({ path, original }) => [from, path, original])
    );
  const allowed = ([from, to, written]) => {
    if (isSelftest(from) && to === from.replace("_selftest", "")) return true;
    if (!isShared(to) || isSelftest(to)) return false;
    return unitOf(to) === unitOf(from) ||
      written === `#kit/${relative("scripts/kit", to)}`;
  };
  expect(edges.length).toBeGreaterThan(100);
  expect(edges.filter((edge) => !allowed(edge))).toEqual([]);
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
