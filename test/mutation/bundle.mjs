// Bundles the selftests, so that their cases can be called in this process and evaluated afresh in milliseconds.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { compileFunction } from "node:vm";
import { build } from "esbuild";

const GUARDS = "harness/hooks/compliance";
const LOSSES = "harness/lib/losses";
const SCRATCH = "scripts/kit/testing/scratch.ts";

const selftestsIn = (root, folder) =>
  readdirSync(join(root, folder)).filter((name) => name.endsWith("_selftest.ts")).map((name) => `${folder}/${name}`);

export const isGuard = (path) => path.startsWith(GUARDS) || path.startsWith(LOSSES);
export const selftestOf = (path) =>
  path.startsWith(LOSSES) ? `${GUARDS}/destructive_guard_selftest.ts` : path.replace(/\.ts$/, "_selftest.ts");

/** The selftests that judge a file: a guard's own, or all of the shell reader's. */
export function judgesOf(root, path) {
  if (isGuard(path)) return [selftestOf(path)].filter((each) => existsSync(join(root, each)));
  const folders = ["scripts/kit/shell", "scripts/kit/shell/reader", "scripts/kit/shell/programs"];
  return folders.flatMap((folder) => selftestsIn(root, folder));
}

async function compile(root, contents, replaced) {
  const load = ({ path }) => ({
    loader: "ts",
    contents: replaced[relative(root, path)] ??
      readFileSync(path, "utf8").replaceAll("import.meta", `(${JSON.stringify({ filename: path })})`),
  });
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    write: false,
    platform: "node",
    format: "cjs",
    logLevel: "silent",
    plugins: [{
      name: "selftests",
      setup(bundler) {
        bundler.onResolve({ filter: /^[^#./]/ }, () => ({ external: true }));
        bundler.onLoad({ filter: /\.ts$/ }, load);
      },
    }],
  });
  const evaluate = compileFunction(outputFiles[0].text, ["module", "require", "host"]);
  const require = createRequire(join(root, "package.json"));
  return (host) => {
    const module = {};
    evaluate(module, require, host);
    return module.exports;
  };
}

/** Returns a function that makes a fresh copy of every module. Sabotages are left out. */
export async function bundleSelftests(root, selftests) {
  // Its template repository takes several runs of git to make, so all copies share one.
  const scratch = (await compile(root, `module.exports = require("./${SCRATCH}")`, {}))();
  const table = selftests.map((path) => `"${path}": () => require("./${path}")`);
  const evaluate = await compile(root, `module.exports = { ${table} }`, {
    "scripts/kit/testing/selftest.ts": "export const selftest = (_meta, cases) => host.register(cases);",
    [SCRATCH]: "export const { scratchProject, scratchFolder } = host;",
  });
  return () => {
    const folders = [];
    const loaded = new Map();
    let registered;
    const loaders = evaluate({
      register: (cases) => registered = cases,
      scratchFolder: () => (folders.push(scratch.scratchFolder()), folders.at(-1)),
      scratchProject(files) {
        const project = scratch.scratchProject(files);
        folders.push(dirname(project.root));
        return project;
      },
    });
    return {
      casesOf(path) {
        if (!loaded.has(path)) loaded.set(path, (loaders[path](), registered));
        return loaded.get(path);
      },
      projects: () => folders.length,
      dispose: () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })),
    };
  };
}
