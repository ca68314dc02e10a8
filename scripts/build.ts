/** Builds `dist/`: the compiled rig, and a plugin marketplace. */
import { renameSync, rmSync } from "node:fs";
import process from "node:process";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { statOf } from "#kit/fs/files.ts";
import { committedManifest, SOURCE_MANIFEST } from "#kit/install/tree_hashes.ts";
import { Refusal } from "#kit/util/errors.ts";
import { basename, join, resolve } from "#kit/util/path.ts";
import { addGuardsPlugin, buildTree, jsonFile, type Tree, writeTree } from "./lib/build/dist.ts";
import { SOURCE_ROOT } from "./lib/source.ts";

export const script = command({
  summary: "Compiles the rig and the plugins into dist/, which is also a plugin marketplace.",
  options: { "--out <folder>": "build into this new folder instead" },
  async run({ value, cwd, print }): Promise<void> {
    const named = value("out");
    const out = named === undefined ? join(SOURCE_ROOT, "dist") : resolve(cwd, named);
    if (named !== undefined && statOf(out)) throw new Refusal(`${out} exists already`);
    const { tree, hooks } = await buildTree();
    addGuardsPlugin(tree, hooks);
    if (statOf(join(SOURCE_ROOT, ".git"))) {
      tree.set(basename(SOURCE_MANIFEST), jsonFile(committedManifest(SOURCE_ROOT)));
    }
    replaceFolder(out, tree);
    print(`Built ${tree.size} files with ${hooks.length} hooks into ${out}`);
  },
});

function replaceFolder(out: string, tree: Tree): void {
  const fresh = join(out, `../.dist-${process.pid}`);
  writeTree(fresh, tree);
  rmSync(out, { recursive: true, force: true });
  renameSync(fresh, out);
}

runScriptIfMain(import.meta, script);
