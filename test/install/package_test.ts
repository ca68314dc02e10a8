// npm takes Riegel's dependencies from a registry on the loopback address, which serves this checkout's own copies.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanEnv, installedProject, read, REPO, run, tempFolder } from "../support/projects.ts";
import { expectWorking, repositoryWith, sourceCopy, succeeds } from "./support.ts";

let registry, cache, source;

const server = createServer(({ url }, response) => {
  const name = decodeURIComponent(url.slice(1)).replace(/\/-\/.*/, "");
  const folder = join(REPO, "node_modules", name);
  if (!existsSync(join(folder, "package.json"))) return response.writeHead(404).end("{}");
  if (url.endsWith(".tgz")) {
    return response.end(
      run("tar", ["-chf", "-", "-C", dirname(folder), basename(folder)], { encoding: "buffer" }).stdout,
    );
  }
  const own = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const versions = { [own.version]: { ...own, dist: { tarball: `${registry}/${name}/-/package.tgz` } } };
  response.end(JSON.stringify({ name, versions, "dist-tags": { latest: own.version } }));
});

async function npm(cwd, ...args) {
  const settings = { registry, cache, noproxy: "127.0.0.1", audit: "false", fund: "false", update_notifier: "false" };
  const env = cleanEnv(
    Object.fromEntries(Object.entries(settings).map(([key, value]) => [`npm_config_${key}`, value])),
  );
  return (await promisify(execFile)("npm", args, { cwd, env })).stdout;
}

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  registry = `http://127.0.0.1:${server.address().port}`;
  cache = tempFolder();
  // npm installs a git dependency's development packages before it packs it, and those are large.
  const manifest = { ...JSON.parse(read(REPO, "package.json")), devDependencies: {} };
  source = sourceCopy({ "package.json": JSON.stringify(manifest) });
});

afterAll(() => server.close());

/** These carry their own copy of the packages. */
const ownFiles = (root) =>
  Object.entries(JSON.parse(read(root, "harness/manifest.json")).files)
    .filter(([path]) => /^harness\/scripts\/(?:repair|uninstall|verify_install)\.js$/.test(path));

function expectInstalls(bin) {
  const root = repositoryWith({ "tsconfig.json": '{"extends": "./gone.json"}' });
  const riegel = (...args) => succeeds(run(bin, args, { cwd: root }));
  expect(riegel("install")).toMatch(/denied +git reset --hard/);
  expectWorking(root);
  expect(riegel("log")).toContain("destructive_guard");
  // Wherever npm has put the packages, the files are those that an install from a clone writes.
  expect(ownFiles(root)).toEqual(ownFiles(installedProject()));
}

test("the bin installs from npm pack's tarball, globally", async () => {
  const prefix = tempFolder();
  const tarball = (await npm(prefix, "pack", "--silent", source)).trim();
  await npm(prefix, "install", "--global", "--prefix", prefix, `./${tarball}`);
  expectInstalls(join(prefix, "bin/riegel"));
});

test("the bin installs from a local git URL, as a dependency", async () => {
  const prefix = tempFolder();
  await npm(prefix, "install", "--prefix", prefix, `git+file://${source}`);
  expectInstalls(join(prefix, "node_modules/.bin/riegel"));
});
