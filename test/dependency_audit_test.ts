import { createServer } from "node:http";
import { afterEach, expect, test, vi } from "vitest";
import { scratchProject } from "#kit/testing/scratch.ts";
import { ECOSYSTEMS } from "../plugins/zeugnis/lib/dependency/audit.ts";
import { imitationFinder } from "../plugins/zeugnis/lib/dependency/typosquat.ts";
import { script } from "../plugins/zeugnis/scripts/dependency_audit.ts";

const servers = [];
afterEach(() => vi.unstubAllEnvs());
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

/** Has every name without "ghost" in it, unless `answer` says otherwise. */
async function registry(answer = (_request, _response) => false) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request);
    if (answer(request, response)) return;
    if (request.url.includes("ghost")) return response.writeHead(404).end();
    response.end(request.url.endsWith("/@v/list") ? "" : '{"name":"x"}');
  });
  servers.push(server);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, asked, paths: () => asked.map(({ url }) => url).sort() };
}

const everywhere = ({ url }) => ECOSYSTEMS.flatMap(({ id }) => ["--registry", `${id}=${url}`]);
const manifest = (dependencies, more = {}) => JSON.stringify({ dependencies, ...more }, null, 2);

async function audit(files, args, env = {}) {
  const project = scratchProject(files);
  Object.assign(project.env, env);
  const { out, err } = await project.run(script, "--json", ...args);
  expect(err).toBe("");
  const summary = JSON.parse(out);
  const found = summary.findings.map((each) =>
    `${each.evidence} ${each.package}${each.verification === "confirmed" ? "" : "?"}`
  );
  return { ...summary, out, found: found.sort() };
}

// A line with "ghost" must be a finding. A name with "secret" must reach no registry.
const MANIFESTS = {
  "package.json": manifest({
    "ghost-first": "1",
    react: "1",
    "secret-alias": "npm:ghost-real@1",
    "@types/ghost": "1",
    "secret-member": "^1",
    "secret-a": "workspace:*",
    "secret-b": "file:../b",
    "secret-c": "user/repo",
    "secret-d": "git+ssh://h/r",
    "secret-e": "catalog:",
    "@secret/private": "1",
    "@secret-yarn/private": "1",
    "@secret-own/other": "1",
  }, { name: "@secret-own/app" }),
  ".npmrc": "@secret:registry=https://npm.invalid\n",
  ".yarnrc.yml": "npmScopes:\n  secret-yarn:\n    npmRegistryServer: https://npm.invalid\n",
  "pnpm-workspace.yaml": "catalog:\n  secret-e: link:../e\n",
  "packages/a b/package.json": '{"name": "secret-member",\n"devDependencies": {\n"ghost-nested": "1"}}',
  "requirements.txt":
    "# a\nflask[async]>=2 ; python_version>'3' \\\n  --hash=sha256:0\nghost-a==1 # b\n-r more.txt\n-e ./secret\nsecret-u @ https://h.invalid/a.zip\ngit+https://h.invalid/r#egg=secret-g\nsecret-1.0-py3-none-any.whl\n",
  "more.txt": "ghost-included\n",
  "extra/requirements.txt": "--extra-index-url https://pypi.invalid\nsecret-extra\n",
  "pep/pyproject.toml": `[project]
name = "secret-self"
dependencies = [
  "requests", # "a"
  "ghost-b>=1",
  "secret-uv",
]
[project.optional-dependencies]
dev = ["pytest>=7", "secret-self[all]",
  'ghost-c']
[dependency-groups]
lint = [{ include-group = "dev" }, "ghost-d"]
[tool.uv.sources]
secret-uv = { path = "../x" }
`,
  "poetry/pyproject.toml": `[tool.poetry.dependencies]
python = "^3"
ghost-e = "1"
secret-p = { git = "x" }
secret-s = { version = "1", source = "corp" }
[tool.poetry.group.dev.dependencies]
ghost-f = { version = "1" }
`,
  "old/setup.py": 'from setuptools import setup\nsetup(install_requires=[\n  "six",\n  "ghost-setup",\n])\n',
  "Cargo.toml": `[workspace.dependencies]
ghost-w = "1"
[dependencies]
serde = "1"
secret-alias = { package = "ghost-renamed", version = "1" }
secret-p = { path = "p" }
secret-r = { version = "1", registry = "corp" }
secret-w.workspace = true
secret-patched = "1"
[dependencies.ghost-table]
version = "1"
[target.'cfg(unix)'.dev-dependencies]
ghost-unix = "1"
[patch.crates-io]
secret-patched = { git = "x" }
`,
  "go.mod": `module github.com/secret/app
require (
  github.com/BurntSushi/toml v1.0.0
  github.com/a/ghost v1.0.0 // indirect
  github.com/secret/sibling v1.0.0
  corp.invalid/secret/x v1.0.0
  github.com/a/secret-local v1.0.0
)
replace github.com/a/secret-local => ../local
replace github.com/a/secret-old => github.com/a/ghost-fork v1.0.0
`,
  Gemfile: `source "https://rubygems.org"
gem "rails"
# gem "secret-comment"
gem "secret-p",
  path: "p"
source "https://gems.invalid" do
  group :test do
    gem "secret-a"
  end
  gem "secret-b"
end
gem 'ghost-gem', "~> 1"
`,
  "a.gemspec": 'Gem::Specification.new do |s|\n  s.add_dependency "ghost-spec"\nend\n',
};

test.each([["plain", (text) => text], ["with a BOM and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`]])(
  "every invented name is found on its line, and no private name goes out: %s",
  async (_, saved) => {
    const server = await registry();
    const files = Object.fromEntries(Object.entries(MANIFESTS).map(([file, text]) => [file, saved(text)]));
    const { found, unchecked } = await audit(files, everywhere(server), {
      GOPRIVATE: "*.invalid",
      PIP_EXTRA_INDEX_URL: "https://pypi.invalid",
    });
    const wanted = Object.entries(MANIFESTS).flatMap(([file, text]) =>
      text.split("\n").flatMap((line, index) =>
        line.match(/(?:[@\w./]+\/)?ghost[\w-]*/g)?.map((name) => `${file}:${index + 1} ${name}`) ?? []
      )
    );
    expect(found).toEqual(wanted.sort());
    expect(unchecked.map(({ file }) => file)).toEqual(["extra/requirements.txt"]);
    expect(server.paths().filter((path) => /secret|python/.test(path))).toEqual([]);
    expect(server.paths()).toEqual(
      expect.arrayContaining(["/@types%2fghost", "/se/rd/serde", "/github.com/!burnt!sushi/toml/@v/list"]),
    );
    expect(new Set(server.asked.map(({ method }) => method))).toEqual(new Set(["GET"]));
  },
);

test.each([401, 403, 429, 500, 503, 200, "timeout"])("%s without a registry's answer is skipped", async (status) => {
  const server = await registry((_, response) => status === "timeout" || response.writeHead(status).end("<html>"));
  const summary = await audit({ "package.json": manifest({ ghost: "1" }) }, [
    ...everywhere(server),
    "--timeout",
    "0.2",
  ]);
  expect(summary).toMatchObject({
    findings: [],
    lookupCounts: { exists: 0, skipped: 1 },
    skipped: [{ name: "ghost", evidence: "package.json:3" }],
    unchecked: [{ file: "package.json" }],
  });
});

test("a name in the machine's folder of wheels is private", async () => {
  const [server, wheels] = [await registry(), scratchProject({ "ghost_own-1.0-py3-none-any.whl": "" })];
  const env = { PIP_INDEX_URL: `${server.url}/simple`, PIP_FIND_LINKS: wheels.root };
  const { found } = await audit({ "requirements.txt": "ghost-own\nghost\n" }, [], env);
  expect([found, server.paths().filter((path) => path.includes("own"))]).toEqual([["requirements.txt:2 ghost"], []]);
});

test("a scoped 404 may be a private package", async () => {
  const summary = await audit({ "package.json": manifest({ "@acme/ghost": "1" }) }, everywhere(await registry()));
  expect(summary).toMatchObject({ findings: [], lookupCounts: { skipped: 1 } });
});

test("the second address can refute, or fail to confirm", async () => {
  const server = await registry(({ url }, response) =>
    url.endsWith("/latest") && response.writeHead(url.includes("-a") ? 200 : 500).end('{"name":"x"}')
  );
  const { found } = await audit({ "package.json": manifest({ "ghost-a": "1", "ghost-b": "1" }) }, everywhere(server));
  expect(found).toEqual(["package.json:4 ghost-b?"]);
});

test("a look-alike with a long history is refuted", async () => {
  const versions = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`1.${index}.0`, {}]));
  const server = await registry(({ url }, response) => url === "/lodahs" && response.end(JSON.stringify({ versions })));
  const { found } = await audit({ "package.json": manifest({ lodahs: "1", expresss: "1" }) }, everywhere(server));
  expect(found).toEqual(["package.json:4 expresss"]);
});

test("the project's registries are asked, and their tokens go nowhere else", async () => {
  const other = await registry();
  const own = await registry(({ url }, response) =>
    url === "/moved" && response.writeHead(302, { location: `${other.url}/x` }).end()
  );
  const { found, out } = await audit({
    "package.json": manifest({ ghost: "1", moved: "1" }),
    ".npmrc": `registry=${own.url}/\n${own.url.slice(5)}/:_authToken=hush1\n`,
    "requirements.txt": `--index-url ${own.url.replace("//", "//me:hush2@")}/simple\nghost\n`,
  }, ["--registry", `pypi=${other.url}`]);
  expect(found).toEqual(["package.json:3 ghost", "requirements.txt:2 ghost"]);
  expect(new Set(own.asked.map(({ headers }) => headers.authorization))).toEqual(
    new Set(["Bearer hush1", `Basic ${btoa("me:hush2")}`]),
  );
  expect(other.asked).toEqual([]);
  expect(out).not.toContain("hush");
});

test("a checkout cannot have a variable sent, and a registry that hides everything confirms nothing", async () => {
  const own = await registry((_, response) => response.writeHead(404).end());
  const npmrc = `registry=${own.url}\n${own.url.slice(5)}/:_authToken=\${KEY}\n`;
  const { found } = await audit({ "package.json": manifest({ inner: "1" }), ".npmrc": npmrc }, [], { KEY: "hush" });
  expect(found).toEqual(["package.json:3 inner?"]);
  expect(own.asked.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("look-ups are parallel, bounded and made once, and a failing registry is left alone", async () => {
  const names = manifest(Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`name-${index}`, "1"])));
  let [open, most] = [0, 0];
  const slow = await registry((_, response) => {
    most = Math.max(most, ++open);
    return setTimeout(() => (open--, response.end('{"name":"x"}')), 20);
  });
  await audit({ "package.json": names, "a/package.json": names }, everywhere(slow));
  expect([slow.asked.length, most > 1 && most <= 8]).toEqual([60, true]);
  const failing = await registry((_, response) => response.writeHead(429).end());
  expect((await audit({ "package.json": names }, everywhere(failing))).lookupCounts.skipped).toBe(60);
  expect(failing.asked.length).toBeLessThan(30);
});

test("--offline asks nobody, and bad options are refused", async () => {
  const server = await registry();
  const { lookupCounts } = await audit({ "package.json": manifest({ ghost: "1" }) }, [
    ...everywhere(server),
    "--offline",
  ]);
  expect([lookupCounts.skipped, server.asked]).toEqual([1, []]);
  for (
    const args of [["--timeout", "61"], ["--timeout", "x"], ["--registry", "npm"], ["--registry", `mpn=${server.url}`]]
  ) {
    expect((await scratchProject().run(script, ...args)).code).toBe(2);
  }
});

test("honest names that are held out of the list are rarely taken for imitations", async () => {
  const popular = await ECOSYSTEMS[0].popular();
  const alarms = popular.slice(5000).filter(imitationFinder(popular.slice(0, 5000)));
  expect(alarms.length / (popular.length - 5000), alarms.join(" ")).toBeLessThan(0.002);
});

test("a version that the registry does not have is found, in each ecosystem", async () => {
  const server = await registry(({ url }, response) =>
    /\/42|v42/.test(url) ? response.writeHead(404).end() : response.end(
      url.endsWith("/list")
        ? "v1.0.0\n"
        : url.startsWith("/simple/")
        ? '<a href="x">pkg-1.0.0.tar.gz</a>'
        : url.includes("crate")
        ? '{"name":"x","vers":"1.0.0"}'
        : '{"name":"x","versions":{"1.0.0":{}}}',
    )
  );
  const { found } = await audit({
    "package.json": manifest({ late: "^42.0.0", good: "~1.0", tagged: "latest" }),
    "requirements.txt": "late==42.0\nlater>=42\ngood==1.0\nwide>=0.5,<9\nstar==1.*\n",
    "Cargo.toml": '[dependencies]\ncrate-late = "42"\ncrate-good = { version = "1.0" }\n',
    "go.mod":
      "module a.test/m\nrequire b.test/late v42.0.0\nrequire b.test/good v1.0.0\nrequire b.test/p v0.0.0-20200101000000-0123456789ab\n",
  }, everywhere(server));
  expect(found).toEqual([
    "Cargo.toml:2 crate-late",
    "go.mod:2 b.test/late",
    "package.json:3 late",
    "requirements.txt:1 late",
    "requirements.txt:2 later",
  ]);
});

const pip = (url) => `[global]\nindex-url = ${url}\n`;

test.each([
  ["PIP_CONFIG_FILE", "my.conf", pip, { PIP_CONFIG_FILE: "my.conf" }],
  ["a venv's pip.conf", ".venv/pip.conf", pip],
  ["macOS's pip.conf", "home/Library/Application Support/pip/pip.conf", pip],
  ["the user's uv.toml", "home/.config/uv/uv.toml", (url) => `[[index]]\nurl = "${url}"\ndefault = true\n`],
  ["the user's .yarnrc.yml", "home/.yarnrc.yml", (url) => `npmRegistryServer: ${url}\n`],
  ["pnpm's registries", "pnpm-workspace.yaml", (url) => `registries:\n  default: ${url}\n`],
])("%s names the registry, and its address is used as given", async (_, file, textOf, env) => {
  const [own, proxy] = [await registry(), await registry()];
  // A name that went to a public registry would arrive here.
  vi.stubEnv("https_proxy", proxy.url);
  const isNpm = /\.ya?ml$/.test(file);
  const project = scratchProject({
    [file]: textOf(`${own.url}/team`),
    ...isNpm ? { "package.json": manifest({ inner: "1" }) } : { "requirements.txt": "inner\n" },
  });
  Object.assign(project.env, { HOME: `${project.root}/home`, XDG_CONFIG_HOME: undefined }, env);
  await project.run(script);
  expect(own.paths()).toEqual([isNpm ? "/team/inner" : "/team/inner/"]);
});

test("the environment outranks .npmrc, and a proxy is honoured unless no_proxy names the host", async () => {
  const [other, own, proxy] = [await registry(), await registry(), await registry()];
  const ask = () =>
    audit({ "package.json": manifest({ inner: "1" }), ".npmrc": `registry=${other.url}` }, [], {
      npm_config_registry: own.url,
    });
  vi.stubEnv("http_proxy", proxy.url);
  await ask();
  vi.stubEnv("no_proxy", "127.0.0.1");
  await ask();
  expect([other.paths(), proxy.paths(), own.paths()]).toEqual([[], [`${own.url}/inner`], ["/inner"]]);
});

test("an https registry is reached through the proxy's tunnel", async () => {
  const [proxy, tunnels] = [await registry(), []];
  servers.at(-1).on("connect", ({ url }, socket) => (tunnels.push(url), socket.end("HTTP/1.1 502 No\r\n\r\n")));
  vi.stubEnv("https_proxy", proxy.url);
  const { lookupCounts } = await audit({ "package.json": manifest({ inner: "1" }) }, [
    "--registry",
    "npm=https://127.0.0.1:9",
  ]);
  expect([tunnels, lookupCounts.skipped]).toEqual([["127.0.0.1:9"], 1]);
});
