/** What goes into a project's `harness/`, in either form, with the manifest that describes it. */
import { Buffer } from "node:buffer";
import { readBytes, readText } from "#kit/fs/files.ts";
import { DEFAULT_HOST } from "#kit/hosts/hosts.ts";
import { HOST_SETUP } from "#kit/hosts/setup.ts";
import type { InstallForm, Manifest } from "#kit/install/manifest.ts";
import { packageHash } from "#kit/install/tree_hashes.ts";
import { LAYOUT, USER_FOLDER } from "#kit/project/layout.ts";
import { Refusal } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { basename, join } from "#kit/util/path.ts";
import { dispatcherText, eventsOf } from "../build/dispatcher.ts";
import { AWAY, buildTree, jsonFile, type Tree } from "../build/dist.ts";
import { SCHEMAS } from "../build/editor_schemas.ts";
import { KIT_IMPORTS, PACKAGE, packageFolder, SOURCE_ROOT, sourceFiles } from "../source.ts";
import { addLocalGuards, type LocalGuards } from "./local_guards.ts";
import { addSharedSkills } from "./shared_skills.ts";

export interface InstallTree {
  tree: Tree;
  manifest: Manifest;
  /** For the source form: the folder to copy each package from. */
  packages: Map<string, string>;
}

/** `!*` keeps the project's own patterns, such as `lib/` or `*.js`, from leaving part of the install out of git. */
const GIT_FILES = {
  [`${LAYOUT.code}/.gitignore`]: "!*\n/node_modules/\n/node_modules/**\n/package-lock.json\n.DS_Store\n*~\n.*.sw?\n",
  [`${LAYOUT.code}/.gitattributes`]: "* text=auto eol=lf linguist-generated gitlab-generated\n" +
    "data/** -linguist-generated -gitlab-generated\nlocal/** -linguist-generated -gitlab-generated\n",
};

function starterFor(path: string): Buffer {
  return Buffer.from(`// Starts ${basename(path)} under tsx.
import { fileURLToPath } from "node:url";
import { register } from "tsx/esm/api";

const source = new URL("./${basename(path)}", import.meta.url);
process.argv[1] = fileURLToPath(source);
register({ tsconfig: false });
await import(source.href);
`);
}

function sourceTree(): Tree {
  const files = [LAYOUT.code, "plugins", "scripts/kit"].flatMap(sourceFiles);
  const tree: Tree = new Map(
    files.map((path) => [path.replace(/^scripts\//, `${LAYOUT.code}/`), readBytes(join(SOURCE_ROOT, path))!]),
  );
  for (
    const path of files.filter((each) => /^(?:plugins\/)?[^/]+\/(?:scripts|skills)\/.*(?<!_selftest)\.ts$/.test(each))
  ) {
    tree.set(path.replace(/\.ts$/, ".js"), starterFor(path));
  }
  tree.set(
    `${LAYOUT.code}/package.json`,
    jsonFile({ private: true, type: "module", imports: KIT_IMPORTS, dependencies: PACKAGE.dependencies }),
  );
  tree.set(`${LAYOUT.code}/tsconfig.json`, jsonFile({}));
  tree.set(`${LAYOUT.code}/.npmrc`, Buffer.from("package-lock=false\n"));
  return tree;
}

/** The dependencies, and theirs, as far as they are installed on this platform. */
function runtimePackages(): Map<string, string> {
  const found = new Map<string, string>();
  const visit = (name: string, from: string, optional: boolean): void => {
    const folder = packageFolder(name, from);
    if (!folder && !optional) throw new Refusal(`the package ${name} is not installed; run npm ci`);
    if (!folder || found.has(name)) return;
    found.set(name, folder);
    const { dependencies = {}, optionalDependencies = {} } = JSON.parse(readText(join(folder, "package.json"))!);
    for (const each of Object.keys({ ...dependencies, ...optionalDependencies })) {
      visit(each, folder, each in optionalDependencies);
    }
  };
  for (const name of Object.keys(PACKAGE.dependencies)) visit(name, SOURCE_ROOT, false);
  return found;
}

export async function installTree(
  form: InstallForm,
  plugins: string[],
  local: LocalGuards,
  hosts: string[],
  forUser: boolean,
): Promise<InstallTree> {
  const built = await buildTree();
  const hooks = built.hooks.filter(({ plugin }) => plugin === undefined || plugins.includes(plugin));
  const tree: Tree = new Map([...built.tree].filter(([path]) => path.startsWith(SCHEMAS)));
  for (const [path, bytes] of form === "built" ? built.tree : sourceTree()) {
    const [top, plugin, ...rest] = path.split("/");
    if (top === LAYOUT.code) tree.set(path, bytes);
    // The rig's dispatcher runs a plugin's hooks, with the rig's copy of the kit and of any package.
    if (
      top !== "plugins" || !plugins.includes(plugin) || /^hooks\/(?:hooks\.json|dispatch\.js)$/.test(rest.join("/"))
    ) continue;
    const inside = rest.join("/");
    if (inside === "lib/zod.js" || inside === "lib/NOTICES.txt") continue;
    const isRigs = inside.startsWith("lib/") && built.tree.get(`${LAYOUT.code}/${inside}`)?.equals(bytes);
    const up = "../".repeat(rest.length + 1);
    tree.set(`${LAYOUT.code}/${path}`, isRigs ? Buffer.from(`module.exports = require("${up}${inside}");\n`) : bytes);
  }
  hooks.push(...await addLocalGuards(tree, local.accepted, form, built.hooks));
  tree.set(
    `${LAYOUT.hooks}/dispatch.${form === "built" ? "js" : "ts"}`,
    Buffer.from(dispatcherText(hooks, form, "all")),
  );
  for (const [path, text] of Object.entries(GIT_FILES)) tree.set(path, Buffer.from(text));
  const others = hosts.filter((name) => name !== DEFAULT_HOST.name);
  if (forUser) tree.set(LAYOUT.away, Buffer.from(AWAY));
  if (others.length) {
    tree.set(LAYOUT.hosts, Buffer.from(`${others.join("\n")}\n`));
    addSharedSkills(tree, forUser ? `$HOME/${USER_FOLDER}/` : "");
  }
  const packages = form === "source" ? runtimePackages() : new Map<string, string>();
  const direct = [...packages].filter(([name]) => name in PACKAGE.dependencies);
  const manifest: Manifest = {
    version: 1,
    riegel: PACKAGE.version,
    form,
    plugins,
    hosts: others.length ? hosts : undefined,
    files: Object.fromEntries([...tree.keys()].sort().map((path) => [path, contentHash(tree.get(path)!)])),
    packages: direct.length
      ? Object.fromEntries(direct.map(([name, folder]) => [name, packageHash(folder)]))
      : undefined,
    registration: HOST_SETUP.registration(
      hosts.includes(DEFAULT_HOST.name) ? eventsOf(hooks) : [],
      form,
      hosts,
      forUser,
    ),
  };
  for (const [path, bytes] of local.files) tree.set(path, bytes);
  return { tree, manifest, packages };
}
